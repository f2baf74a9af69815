// Package catalogcheck is the body of `satchel check`: it reads a catalog, with no database, and
// shows how it was understood.
package catalogcheck

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"golang.org/x/text/width"

	"satchel/internal/attr"
	"satchel/prototypes"
)

// Run checks the catalog at path. It writes how each file was read, and any warnings, to stdout and
// every problem to stderr.
// With asJSON, stdout gets only an array of the prototypes, and the rest goes to stderr.
// The error for a refused catalog just counts the problems.
func Run(path string, asJSON bool, stdout, stderr io.Writer) error {
	catalog, readings, err := prototypes.Inspect(path)
	problems, refused := errors.AsType[prototypes.Problems](err)
	if err != nil && !refused {
		return err
	}
	var report bytes.Buffer
	report.WriteString(Describe(readings))
	if !refused {
		for _, warning := range catalog.Warnings() {
			fmt.Fprintf(&report, "Warning: %s\n", warning)
		}
		writeSummary(&report, catalog)
	}
	reportTo := stdout
	if asJSON {
		reportTo = stderr
	}
	if _, err := report.WriteTo(reportTo); err != nil {
		return err
	}

	if refused {
		for _, problem := range problems {
			fmt.Fprintln(&report, problem)
		}
		_, err := report.WriteTo(stderr)
		return errors.Join(fmt.Errorf("the catalog has %s", count(len(problems), "problem", "problems")), err)
	}
	if asJSON {
		return writeJSON(stdout, catalog)
	}
	return nil
}

// Describe says in words how each file was read, and what was skipped.
func Describe(readings []prototypes.Reading) string {
	var text bytes.Buffer
	for _, reading := range readings {
		writeReading(&text, reading)
	}
	return text.String()
}

func writeReading(out *bytes.Buffer, reading prototypes.Reading) {
	fmt.Fprintf(out, "%s: %s\n", reading.File, count(reading.Prototypes, "prototype", "prototypes"))
	for _, note := range reading.Notes {
		fmt.Fprintf(out, "  %s\n", note)
	}
	widest := 0
	for _, column := range reading.Columns {
		widest = max(widest, displayWidth(column.Heading))
	}
	for _, column := range reading.Columns {
		padding := strings.Repeat(" ", widest-displayWidth(column.Heading))
		fmt.Fprintf(out, "    %s%s -> %s\n", column.Heading, padding, column.Became)
	}
	out.WriteByte('\n')
}

// displayWidth counts East Asian characters twice, as terminals do.
func displayWidth(text string) (cells int) {
	for _, r := range text {
		cells++
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			cells++
		}
	}
	return cells
}

func writeSummary(out *bytes.Buffer, catalog *prototypes.Catalog) {
	settings := catalog.Settings()
	fmt.Fprintf(out, "OK: %s, %s, %s, %s, %s. Version %s.\n",
		count(len(catalog.All()), "prototype", "prototypes"), count(len(settings.Containers), "container", "containers"),
		count(len(settings.Currencies), "currency", "currencies"), count(len(settings.Shops), "shop", "shops"),
		count(len(settings.Recipes), "recipe", "recipes"), catalog.Version())
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

// prototypeJSON has the fields of the API's Prototype type.
type prototypeJSON struct {
	ID         string            `json:"id"`
	Name       string            `json:"name"`
	Names      map[string]string `json:"names,omitempty"`
	Category   *string           `json:"category"`
	Tags       []string          `json:"tags"`
	Price      *int64            `json:"price"`
	MaxStack   int64             `json:"maxStack"`
	ExpiresIn  int64             `json:"expiresIn,omitempty"`
	Tradable   bool              `json:"tradable"`
	Retired    bool              `json:"retired"`
	Hidden     bool              `json:"hidden"`
	Missing    bool              `json:"missing"`
	FormerIDs  []string          `json:"formerIds"`
	Attributes attr.Map          `json:"attributes"`
}

func writeJSON(out io.Writer, catalog *prototypes.Catalog) error {
	list := make([]prototypeJSON, len(catalog.All()))
	for i, p := range catalog.All() {
		list[i] = prototypeJSON{
			ID: p.ID, Name: p.Name, Names: p.Names, Tags: append([]string{}, p.Tags...), Price: p.Price,
			MaxStack: p.MaxStack, Tradable: p.Tradable, Retired: p.Retired, Hidden: p.Hidden,
			FormerIDs: append([]string{}, p.FormerIDs...), Attributes: p.Attributes, ExpiresIn: int64(p.Lifetime / time.Second),
		}
		if p.Category != "" {
			list[i].Category = &p.Category
		}
	}
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(list)
}
