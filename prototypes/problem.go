package prototypes

import (
	"fmt"
	"strings"

	"satchel/internal/fault"
)

// problemsInError bounds an error's text, which reaches logs and clients.
const problemsInError = 20

// Problem is one mistake in a catalog. The parts of its place that are unknown are zero.
type Problem struct {
	// File is relative to the catalog's folder, and includes the sheet of a workbook.
	File string
	// Row is the row of a sheet or the line of a text file, counted from 1.
	Row     int
	Column  string
	Message string
}

func (p Problem) String() string {
	if place := p.place(); place != "" {
		return place + ": " + p.Message
	}
	return p.Message
}

func (p Problem) place() string {
	var parts []string
	if p.File != "" {
		parts = append(parts, p.File)
	}
	if p.Row > 0 {
		parts = append(parts, fmt.Sprintf("%s %d", rowWord(p.File), p.Row))
	}
	if p.Column != "" {
		parts = append(parts, fmt.Sprintf("column %q", p.Column))
	}
	return strings.Join(parts, ", ")
}

func rowWord(file string) string {
	for _, extension := range []string{".json", ".yaml", ".yml"} {
		if strings.HasSuffix(strings.ToLower(file), extension) {
			return "line"
		}
	}
	return "row"
}

// Problems is the error for a catalog that is refused. Its fault code is InvalidInput.
type Problems []Problem

func (ps Problems) Error() string {
	var lines []string
	for _, problem := range ps[:min(len(ps), problemsInError)] {
		lines = append(lines, problem.String())
	}
	if more := len(ps) - problemsInError; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more problems, which `satchel check` lists", more))
	}
	return strings.Join(lines, "\n")
}

// Unwrap gives the problems their fault code.
func (ps Problems) Unwrap() error { return fault.Invalid("%s", ps.Error()) }
