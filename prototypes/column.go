package prototypes

import (
	"slices"
	"strings"

	"satchel/internal/table"
)

// layout is a table of any format, as columns.
type layout struct {
	columns []*column
	// rows holds the row or line of each record.
	rows []int
	// id is the heading of the id column, where the layout settles it.
	id string
	// isSingle marks a document that is one prototype rather than a table of them.
	isSingle bool
}

// column holds the cells under one heading that are not empty. The values that the objects in a
// column have for one key are a column too, headed by their dotted path.
type column struct {
	heading string
	// name is the heading without the type that it may state, as in "price(int)".
	name  string
	cells []cell
	// declared is the type given by a row of types, by the heading or by `sources`, if any.
	declared valueType
	// ignored is set by `sources`, and isField once a field takes its values from the column.
	ignored, isField bool

	// isNested marks a column inside another. It has the key in the objects, and keeps their nulls.
	isNested bool
	key      string
	nulls    []cell
	// inner is what nested has found.
	inner []*column
}

type cell struct {
	*table.Node
	// record counts the table's prototypes from 0.
	record int
}

// nested returns a column for each key of the objects in this one.
func (c *column) nested() []*column {
	if c.inner != nil {
		return c.inner
	}
	c.inner = []*column{}
	byKey := map[string]*column{}
	for _, at := range c.cells {
		if at.Kind != table.Object {
			continue
		}
		for i := range at.Children {
			member := cell{&at.Children[i], at.record}
			inner := byKey[member.Key]
			if inner == nil {
				suffix := "." + member.Key
				inner = &column{heading: c.heading + suffix, name: c.name + suffix, isNested: true, key: member.Key}
				byKey[member.Key] = inner
				c.inner = append(c.inner, inner)
			}
			if member.Kind == table.Null {
				inner.nulls = append(inner.nulls, member)
			} else {
				inner.cells = append(inner.cells, member)
			}
		}
	}
	return c.inner
}

func (l *layout) headings() []string {
	return mapped(l.columns, func(c *column) string { return c.heading })
}

// find returns the column with a heading or a dotted path, or nil. An exact spelling comes first.
func (l *layout) find(name string) *column {
	for _, spell := range []func(string) string{strings.TrimSpace, normalHeading, NormalHeading} {
		if found := findColumn(l.columns, spell(name), spell); found != nil {
			return found
		}
	}
	return nil
}

func findColumn(columns []*column, name string, spell func(string) string) *column {
	isWanted := func(c *column) bool { return spell(c.heading) == name || spell(c.name) == name }
	if i := slices.IndexFunc(columns, isWanted); i >= 0 {
		return columns[i]
	}
	for _, outer := range columns {
		if !strings.HasPrefix(name, spell(outer.heading)+".") {
			continue
		}
		if found := findColumn(outer.nested(), name, spell); found != nil {
			return found
		}
	}
	return nil
}

// isBlank reports whether a cell holds only what people write for "none".
func (at cell) isBlank() bool { return at.IsScalar() && (at.Text == "" || isBlankMark(at.Text)) }
