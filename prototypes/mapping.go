package prototypes

import (
	"regexp"
	"slices"
	"strings"

	"satchel/internal/table"
)

// attributesPrefix marks a column as an attribute whatever its name, as in attributes.price.
const attributesPrefix = "attributes"

// steamPrice is Steam's list of prices in real currencies, such as "1;USD100,EUR90".
var steamPrice = regexp.MustCompile(`^\d+;[A-Z]{3}\d`)

// layout is a table of any format, as columns.
type layout struct {
	columns []*column
	// rows holds the row or line of each record.
	rows []int
	// id is the heading of the id column, where the layout settles it.
	id string
}

func (l *layout) headings() []string {
	headings := make([]string, len(l.columns))
	for i, c := range l.columns {
		headings[i] = c.heading
	}
	return headings
}

// find returns the column with a heading, or makes one of the values at a dotted path.
func (l *layout) find(name string) *column {
	for _, spell := range []func(string) string{strings.TrimSpace, normalHeading} {
		if i := slices.IndexFunc(l.columns, func(c *column) bool { return spell(c.heading) == spell(name) }); i >= 0 {
			return l.columns[i]
		}
	}
	for _, outer := range l.columns {
		path, inside := strings.CutPrefix(name, outer.heading+".")
		if !inside {
			continue
		}
		inner := &column{heading: name, isPath: true}
		for _, at := range outer.cells {
			if value := follow(at.Node, path); value != nil && value.Kind != table.Null {
				inner.cells = append(inner.cells, cell{value, at.record})
			}
		}
		if len(inner.cells) > 0 {
			return inner
		}
	}
	return nil
}

// use is one meaning given to a column.
type use struct {
	*column
	field field
	// name is the locale of a column of names, or the dotted key of an attribute.
	name string
}

// mapper gives every column its meaning: first as `sources` says, then by synonym, else as an attribute.
type mapper struct {
	*tableReader
	layout
	uses    []use
	taken   map[*column]bool
	settled map[field]bool
}

func (t *tableReader) mapColumns(laid layout) []use {
	m := mapper{tableReader: t, layout: laid, taken: map[*column]bool{}, settled: map[field]bool{}}
	m.applySource()
	if !m.settled[fieldID] && laid.id != "" {
		m.assign(m.find(laid.id), fieldID, "")
	}
	normal := make([]string, len(laid.columns))
	for i, c := range laid.columns {
		normal[i] = normalHeading(c.heading)
	}
	for _, entry := range synonyms {
		for _, heading := range entry.headings {
			if m.settled[entry.field] {
				break
			}
			// Several columns can match, since the objects of a file may spell a key differently.
			for i, c := range laid.columns {
				if normal[i] == heading && !m.taken[c] && m.suits(c, entry.field) {
					m.assign(c, entry.field, "")
				}
			}
		}
	}
	for _, c := range laid.columns {
		if m.taken[c] || c.heading == keyColumn {
			continue
		}
		if locale := headingLocale(c.heading); locale != "" {
			m.assign(c, fieldNames, locale)
		} else {
			m.assign(c, fieldAttribute, strings.TrimPrefix(c.heading, attributesPrefix+"."))
		}
	}
	return m.uses
}

func (m *mapper) assign(c *column, f field, name string) {
	if c != nil {
		m.uses, m.taken[c], m.settled[f] = append(m.uses, use{c, f, name}), true, m.settled[f] || name == ""
	}
}

func (m *mapper) applySource() {
	find := func(setting, name string) *column {
		found := m.find(name)
		if found == nil {
			m.refuse(0, "", "%s in sources names %q, which is none of the columns %s", setting, name, quoteAll(m.layout.headings()))
		}
		return found
	}
	for _, name := range sortedKeys(m.source.Fields) {
		f, locale := field(name), headingLocale(name)
		if locale != "" {
			f = fieldNames
		} else {
			m.settled[f] = true
		}
		if heading := m.source.Fields[name]; heading != "" {
			m.assign(find("fields", heading), f, locale)
		}
	}
	for _, key := range sortedKeys(m.source.Attributes) {
		m.assign(find("attributes", m.source.Attributes[key]), fieldAttribute, key)
	}
	for _, heading := range sortedKeys(m.source.Types) {
		if c := find("types", heading); c != nil {
			c.declared = valueType(m.source.Types[heading])
		}
	}
	for _, heading := range m.source.Ignore {
		if c := find("ignore", heading); c != nil {
			m.taken[c] = true
			m.note("ignored the column %q, as sources says", c.heading)
		}
	}
}

// suits reports whether a column holds the kind of value that a field takes. One that does not,
// such as a cost of {quantity, unit}, stays an attribute. A few bad cells are problems instead.
func (m *mapper) suits(c *column, f field) bool {
	// Only under the field's own name is plain text sure to be meant for it.
	isOwnName := normalHeading(c.heading) == normalHeading(string(f))
	fits := func(at cell) bool {
		switch {
		case at.Kind == table.Object:
			return (f == fieldName || f == fieldNames) && isTranslations(at.Node)
		case at.Kind == table.List:
			return (f == fieldTags || f == fieldFormerIDs) && (len(at.Children) == 0 || at.Children[0].IsScalar())
		case f == fieldPrice || f == fieldMaxStack:
			return isNumber(at.Text) || isOwnName && !steamPrice.MatchString(at.Text)
		}
		return f != fieldNames
	}
	if len(c.cells) == 0 {
		return isOwnName && f != fieldID || f == fieldPrice
	}
	if slices.ContainsFunc(c.cells, fits) {
		return true
	}
	m.note("%q holds other values than %s takes, so it stays an attribute", c.heading, f)
	return false
}

func isTranslations(object *table.Node) bool {
	return !slices.ContainsFunc(object.Children, func(member table.Node) bool {
		return !member.IsScalar() || headingLocale("name."+member.Key) == ""
	})
}
