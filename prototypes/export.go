package prototypes

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"time"

	"satchel/internal/attr"
	"satchel/internal/fault"
)

const (
	// exportFormat rises when an older Satchel would misread an export.
	exportFormat = 1
	// exportMarker is the key that holds the format, and that tells an export from a table.
	exportMarker = "satchelCatalog"
)

type export struct {
	Format     int                 `json:"satchelCatalog"`
	Settings   Settings            `json:"settings"`
	Prototypes []exportedPrototype `json:"prototypes"`
}

// exportedPrototype leaves out defaults. Attributes stand apart, so that none can pass for a field.
type exportedPrototype struct {
	ID         string            `json:"id"`
	Name       string            `json:"name,omitempty"`
	Names      map[string]string `json:"names,omitempty"`
	Category   string            `json:"category,omitempty"`
	Tags       []string          `json:"tags,omitempty"`
	Price      *int64            `json:"price,omitempty"`
	MaxStack   int64             `json:"maxStack"`
	ExpiresIn  int64             `json:"expiresIn,omitempty"`
	Tradable   *bool             `json:"tradable,omitempty"`
	Retired    bool              `json:"retired,omitempty"`
	Hidden     bool              `json:"hidden,omitempty"`
	FormerIDs  []string          `json:"formerIds,omitempty"`
	Attributes attr.Map          `json:"attributes,omitempty"`
}

// Export returns the catalog as one JSON file, a prototype to a line, which Load and Import read
// back to the same Version.
func (c *Catalog) Export() []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	write := func(prefix string, value any) {
		out.WriteString(prefix)
		if err := encoder.Encode(value); err != nil {
			panic(err) // A validated catalog holds only JSON values.
		}
		out.Truncate(out.Len() - len("\n"))
	}
	encoder.SetIndent("  ", "  ")
	write("{\n  \""+exportMarker+"\": ", exportFormat)
	write(",\n  \"settings\": ", c.settings)
	encoder.SetIndent("", "")
	out.WriteString(",\n  \"prototypes\": [")
	separator := "\n    "
	for _, p := range c.all {
		write(separator, exported(p))
		separator = ",\n    "
	}
	out.WriteString("\n  ]\n}\n")
	return out.Bytes()
}

func exported(p *Prototype) *exportedPrototype {
	e := &exportedPrototype{
		ID: p.ID, Name: p.Name, Names: p.Names, Category: p.Category, Tags: p.Tags, Price: p.Price,
		MaxStack: p.MaxStack, Retired: p.Retired, Hidden: p.Hidden, FormerIDs: p.FormerIDs, Attributes: p.Attributes,
		ExpiresIn: int64(p.Lifetime / time.Second),
	}
	if !p.Tradable {
		e.Tradable = new(false)
	}
	if holdsHugeNumber(p.Attributes) {
		e.Attributes, _ = withExponents(p.Attributes).(attr.Map)
	}
	return e
}

// encoding/json writes 1e19 as twenty digits, which would read back as an integer beyond 64 bits.
func holdsHugeNumber(value any) bool {
	switch typed := value.(type) {
	case float64:
		return math.Abs(typed) >= 1<<63
	case []any:
		if slices.ContainsFunc(typed, holdsHugeNumber) {
			return true
		}
	case attr.Map:
		for _, member := range typed {
			if holdsHugeNumber(member) {
				return true
			}
		}
	}
	return false
}

func withExponents(value any) any {
	switch typed := value.(type) {
	case float64:
		return json.Number(strconv.FormatFloat(typed, 'g', -1, 64))
	case []any:
		list := make([]any, len(typed))
		for i, element := range typed {
			list[i] = withExponents(element)
		}
		return list
	case attr.Map:
		object := make(attr.Map, len(typed))
		for key, member := range typed {
			object[key] = withExponents(member)
		}
		return object
	}
	return value
}

// Import reads what Export wrote. It refuses a format newer than it knows.
func Import(data []byte) (*Catalog, error) {
	settings, all, err := decodeExport(data)
	if err != nil {
		return nil, err
	}
	return new(validator).build(settings, all)
}

func decodeExport(data []byte) (Settings, []Prototype, error) {
	var file export
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&file)
	_, afterEnd := decoder.Token()
	switch {
	case file.Format > exportFormat:
		return Settings{}, nil, fault.Invalid("the catalog has format %d, and this Satchel reads up to %d: upgrade Satchel", file.Format, exportFormat)
	case err != nil:
		return Settings{}, nil, fault.Invalid("not a valid catalog export: %v", err)
	case file.Format < 1:
		return Settings{}, nil, fault.Invalid("not a catalog export: it has no %q number", exportMarker)
	case !errors.Is(afterEnd, io.EOF):
		return Settings{}, nil, fault.Invalid("not a valid catalog export: text follows its end")
	}
	all := make([]Prototype, len(file.Prototypes))
	for i, e := range file.Prototypes {
		for key, value := range e.Attributes {
			if e.Attributes[key], err = attr.Normalize(value); err != nil {
				return Settings{}, nil, fault.Invalid("prototype %.140q: %v", e.ID, err)
			}
		}
		all[i] = Prototype{
			ID: e.ID, Name: e.Name, Names: e.Names, Category: e.Category, Tags: e.Tags, Price: e.Price,
			MaxStack: e.MaxStack, Tradable: e.Tradable == nil || *e.Tradable, Retired: e.Retired,
			Hidden: e.Hidden, FormerIDs: e.FormerIDs, Attributes: e.Attributes, Lifetime: lifetimeOf(e.ExpiresIn, time.Second),
		}
	}
	return file.Settings, all, nil
}
