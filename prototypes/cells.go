package prototypes

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"satchel/internal/attr"
	"satchel/internal/table"
)

// Cells reads the cells of a table that is not a catalog by a catalog's rules, a row at a time.
// Every row must be observed before any is read. It is not safe for concurrent use.
type Cells struct {
	reader    *tableReader
	separator rune
	columns   []*column
	tallies   []typeTally
	// anyStyle is what is known of the numbers before any row is seen.
	anyStyle numberStyle
	// samples has a cell for each decimal mark that has been seen.
	samples map[byte]string
}

// CellOptions settle what the cells cannot.
type CellOptions struct {
	Separator rune
	// Decimal is ".", "," or "" to go by the cells.
	Decimal string
	// Text lists the headings of columns that are text whatever they hold.
	Text []string
}

// NewCells returns a reader that has observed no row yet.
func NewCells(headings []string, options CellOptions) *Cells {
	reader := (&loader{}).newReader("", &source{Decimal: options.Decimal})
	reader.numbers = reader.numberStyleOf(nil, options.Separator)
	c := &Cells{
		reader: reader, separator: options.Separator, tallies: make([]typeTally, len(headings)),
		anyStyle: reader.numbers, samples: map[byte]string{},
	}
	for _, heading := range headings {
		in := &column{heading: heading}
		if slices.Contains(options.Text, heading) {
			in.declared = typeText
		}
		c.columns = append(c.columns, in)
	}
	return c
}

// Observe lets a cell have its say in the decimal mark and in its column's type.
func (c *Cells) Observe(column int, text string) {
	if IsEmptyCell(text) || c.columns[column].declared != "" {
		return
	}
	c.tallies[column].add(text, c.anyStyle)
	if c.anyStyle.mark != 0 {
		return
	}
	if mark := markShownBy(text); mark != 0 && c.samples[mark] == "" {
		c.samples[mark] = text
		evidence := table.Row{Cells: slices.Collect(maps.Values(c.samples))}
		c.reader.numbers = c.reader.numberStyleOf([]table.Row{evidence}, c.separator)
	}
}

// markShownBy returns the decimal mark that one cell of a file with semicolons speaks for, or 0.
func markShownBy(text string) byte {
	if !strings.ContainsAny(text, ".,") {
		return 0
	}
	return (&loader{}).newReader("", &source{}).numberStyleOf([]table.Row{{Cells: []string{text}}}, ';').mark
}

func (c *Cells) typeOf(column int) valueType {
	return cmp.Or(c.columns[column].declared, c.tallies[column].kind())
}

// ParseFlag reads true or false in any of a catalog's spellings.
func ParseFlag(text string) (truth, ok bool) { return parseFlag(text) }

// ParseLifetime reads a length of time as a catalog's expiresIn is read.
func ParseLifetime(text string) (time.Duration, bool) {
	lifetime, ok := parseLifetime(text)
	return lifetime, ok && lifetime <= MaxLifetime
}

// PlainValue returns an attribute's value as it would be whatever the type of its column:
// text that spells a number, true or false becomes that, and text that stands for none becomes nil.
func PlainValue(value any) any {
	text, isText := value.(string)
	switch {
	case !isText:
		return value
	case isBlankMark(text):
		return nil
	case isTrueOrFalse(text):
		return strings.EqualFold(text, "true")
	}
	for _, mark := range []byte{table.DecimalPoint, table.DecimalComma} {
		if number, ok := table.ParseNumber(text, mark); ok {
			return number
		}
	}
	return text
}

func untyped(text string) cell { return cell{Node: &table.Node{Kind: table.Untyped, Text: text}} }

// IsEmptyCell recognizes what exporters write for no value.
func IsEmptyCell(text string) bool {
	return text == "" || text == "null" || text == "NULL" || text == `\N`
}

// Type names a column's type.
func (c *Cells) Type(column int) string { return string(c.typeOf(column)) }

// ID returns a cell as an id, or "" if it is empty.
func (c *Cells) ID(text string) (string, error) {
	switch {
	case IsEmptyCell(text):
		return "", nil
	case roundedID.MatchString(text):
		return "", fmt.Errorf("a spreadsheet has rounded this id to %s", text)
	}
	return cleanText(text), errorValue(text)
}

// Count returns a cell that must be a whole number.
func (c *Cells) Count(column int, text string) (int64, error) {
	in := c.columns[column]
	c.reader.headings[fieldMaxStack] = in.heading // Read alike: neither is ever a list or a fraction.
	number, ok := c.reader.number(in, untyped(text))
	c.reader.loader.problems = nil
	if !ok {
		return 0, mistyped(text, typeNumber)
	}
	count, isWhole := number.(int64)
	if !isWhole {
		return 0, fmt.Errorf("%.40q is not a whole number", text)
	}
	return count, nil
}

// SetAttribute adds a cell, unless it is empty, to attributes under its column's heading.
func (c *Cells) SetAttribute(attributes attr.Map, column int, text string) error {
	if err := errorValue(text); err != nil || IsEmptyCell(text) {
		return err
	}
	in := c.columns[column]
	value, ok := c.reader.value(in, untyped(text), c.typeOf(column))
	if c.reader.loader.problems != nil {
		c.reader.loader.problems = nil
		return mistyped(text, c.typeOf(column))
	}
	if path := attributePath(in.heading); ok && !setPath(attributes, path, value) {
		return fmt.Errorf("another column also sets the attribute %s, or a part of it", strings.Join(path, "."))
	}
	return nil
}

// CellTypeError is a cell that does not have its column's type.
type CellTypeError struct {
	Text, Type string
	// Ambiguous is set for a number whose value depends on the decimal mark.
	Ambiguous bool
}

func (e *CellTypeError) Error() string {
	if e.Ambiguous {
		return fmt.Sprintf("%.40q can be read in more than one way", e.Text)
	}
	return fmt.Sprintf("%.40q is not a %s", e.Text, e.Type)
}

func mistyped(text string, kind valueType) error {
	return &CellTypeError{Text: text, Type: string(kind), Ambiguous: kind == typeNumber && isNumber(text)}
}

func errorValue(text string) error {
	if table.IsErrorValue(text) {
		return fmt.Errorf("the cell holds the spreadsheet error %s", text)
	}
	return nil
}
