package prototypes

import (
	"fmt"
	"slices"
	"strings"

	"satchel/internal/attr"
	"satchel/internal/table"
)

// Cells reads the cells of a table that is not a catalog by a catalog's rules, a row at a time.
// It is not safe for concurrent use.
type Cells struct {
	reader  *tableReader
	columns []*column
	types   []valueType
}

// CellOptions settle what a sample cannot.
type CellOptions struct {
	Separator rune
	// Decimal is ".", "," or "" to go by the sample.
	Decimal string
	// Text lists the headings of columns that are text whatever they hold.
	Text []string
}

// NewCells settles the decimal mark and each column's type from a sample of the rows.
func NewCells(headings []string, sample []table.Row, options CellOptions) *Cells {
	reader := (&loader{}).newReader("", &source{Decimal: options.Decimal})
	reader.numbers = reader.numberStyleOf(sample, options.Separator)
	c := &Cells{reader: reader}
	for i, heading := range headings {
		in := &column{heading: heading}
		if slices.Contains(options.Text, heading) {
			in.declared = typeText
		}
		for _, row := range sample {
			if !IsEmptyCell(row.Cell(i)) {
				in.cells = append(in.cells, untyped(row.Cell(i)))
			}
		}
		c.columns, c.types = append(c.columns, in), append(c.types, reader.typeOf(in))
	}
	return c
}

func untyped(text string) cell { return cell{Node: &table.Node{Kind: table.Untyped, Text: text}} }

// IsEmptyCell recognizes what exporters write for no value.
func IsEmptyCell(text string) bool {
	return text == "" || text == "null" || text == "NULL" || text == `\N`
}

// Type names a column's type.
func (c *Cells) Type(column int) string { return describeType(c.columns[column], c.types[column]) }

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
	value, ok := c.reader.value(in, untyped(text), c.types[column])
	if c.reader.loader.problems != nil {
		c.reader.loader.problems = nil
		return mistyped(text, c.types[column])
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
