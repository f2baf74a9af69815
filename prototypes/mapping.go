package prototypes

import (
	"regexp"
	"slices"
	"strings"

	"satchel/internal/table"
)

// attributesPrefix marks a column as an attribute whatever its name, as in attributes.price.
const attributesPrefix = "attributes"

// priceInUnits is a price that names its currency: "3 USD", "USD 3", or Steam's "1;USD100,EUR90".
var priceInUnits = regexp.MustCompile(`^\d+;[A-Z]{3}\d|^\d[\d.,]*\s*(\pL\pL|\p{Han})|^[A-Z]{3}\s*\d`)

// use is one meaning given to a column.
type use struct {
	*column
	field field
	// target is the locale of a column of names, or the dotted key of an attribute.
	target string
	// negated marks a flag that says the opposite of its field, such as NoTrade.
	negated bool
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
	readTypedHeadings(laid.columns)
	m := mapper{tableReader: t, layout: laid, taken: map[*column]bool{}, settled: map[field]bool{}}
	m.applySource()
	if !m.settled[fieldID] && laid.id != "" {
		m.assign(use{column: m.find(laid.id), field: fieldID})
	}
	m.applySynonyms()
	for _, c := range laid.columns {
		if m.taken[c] || c.heading == keyColumn {
			continue
		}
		if locale := headingLocale(c.name); locale != "" {
			m.assign(use{column: c, field: fieldNames, target: locale})
			continue
		}
		key, isExplicit := strings.CutPrefix(c.name, attributesPrefix+".")
		m.assign(use{column: c, field: fieldAttribute, target: key})
		if !isExplicit {
			m.refuseNestedFields(c)
		}
	}
	// Stackable qualifies maxStack, so it is read after it.
	var others, stackable []use
	for _, u := range m.uses {
		if u.field == fieldStackable {
			stackable = append(stackable, u)
		} else {
			others = append(others, u)
		}
	}
	return append(others, stackable...)
}

func (m *mapper) assign(u use) {
	if u.column == nil {
		return
	}
	m.uses = append(m.uses, u)
	m.taken[u.column] = true
	u.isField = u.isField || u.field != fieldAttribute
	if u.target == "" {
		m.settled[u.field] = true
	}
}

func (m *mapper) applySynonyms() {
	// Several columns can have one name, since the objects of a file may spell a key differently.
	byName := map[string][]*column{}
	for _, outer := range m.columns {
		if outer.ignored {
			continue
		}
		for _, c := range append([]*column{outer}, outer.nested()...) {
			name := normalHeading(c.name)
			byName[name] = append(byName[name], c)
		}
	}
	for _, entry := range synonyms {
		for _, heading := range entry.headings {
			if m.settled[entry.field] {
				break
			}
			for _, c := range byName[heading] {
				if !m.taken[c] && m.suits(c, entry.field) {
					m.assign(use{column: c, field: entry.field, negated: entry.negated})
				}
			}
		}
	}
}

// refuseNestedFields reports a key such as flags.tradable, which may be about the item or about a part of it.
func (m *mapper) refuseNestedFields(c *column) {
	if c.ignored {
		return
	}
	for _, inner := range c.nested() {
		m.refuseNestedFields(inner)
	}
	path := attributePath(c.name)
	if len(path) == 1 || c.isField || len(c.cells) == 0 || !c.cells[0].IsScalar() {
		return
	}
	key := normalHeading(path[len(path)-1])
	f := fieldByHeading[key]
	if m.settled[f] || f != fieldMaxStack && !f.isFlag() {
		return
	}
	m.settled[f] = true
	mapping := c.heading
	if isNegation(key) {
		mapping = negationPrefix + mapping
	}
	m.refuseCell(c, c.cells[0], "this may be meant as the prototype's %s. If it is, %s; %s", f,
		m.advice("fields: {%s: %s}", f, yamlWord(mapping)), m.keepAsAttribute(f))
}

// mustFind returns the column that a setting of `sources` names, or reports that there is none.
func (m *mapper) mustFind(setting, name string) *column {
	found := m.find(name)
	if found == nil {
		m.refuse(0, "", "%s in sources names %q, which is none of the columns %s",
			setting, name, quoteAll(m.layout.headings()))
	}
	return found
}

func (m *mapper) applySource() {
	for _, name := range sortedKeys(m.source.Fields) {
		m.applyField(name, m.source.Fields[name])
	}
	for _, key := range sortedKeys(m.source.Attributes) {
		m.assign(use{column: m.mustFind("attributes", m.source.Attributes[key]), field: fieldAttribute, target: key})
	}
	for _, heading := range sortedKeys(m.source.Types) {
		if c := m.mustFind("types", heading); c != nil {
			c.declared = valueType(m.source.Types[heading])
		}
	}
	for _, heading := range m.source.Ignore {
		if c := m.mustFind("ignore", heading); c != nil {
			m.taken[c], c.ignored = true, true
			m.note("skipped the column %q, as sources says", c.heading)
		}
	}
}

func (m *mapper) applyField(name, heading string) {
	u := use{field: field(name), target: headingLocale(name)}
	if u.target != "" {
		u.field = fieldNames
	} else {
		m.settled[u.field] = true
	}
	if heading == "" {
		return
	}
	if u.field.isFlag() && m.find(heading) == nil {
		if plain, hasMark := strings.CutPrefix(heading, "!"); hasMark {
			m.refuse(0, "", "a flag is negated by the word not: %s",
				m.advice("fields: {%s: %s}", name, yamlWord(negationPrefix+plain)))
			return
		}
		heading, u.negated = strings.CutPrefix(heading, negationPrefix)
	}
	u.column = m.mustFind("fields", heading)
	m.assign(u)
}

// suits reports whether a column holds the kind of value that a field takes. One that does not,
// such as a cost of {quantity, unit}, stays an attribute. A few bad cells are problems instead.
func (m *mapper) suits(c *column, f field) bool {
	isOwnName := normalHeading(c.name) == normalHeading(string(f))
	fits := func(at cell) bool {
		switch {
		case at.Kind == table.Object:
			return (f == fieldName || f == fieldNames) && isTranslations(at.Node)
		case at.Kind == table.List:
			return (f == fieldTags || f == fieldFormerIDs) && (len(at.Children) == 0 || at.Children[0].IsScalar())
		case f == fieldPrice || f == fieldMaxStack:
			// Only under the field's own name is plain text sure to be meant for it.
			isMeant := isOwnName && (f == fieldMaxStack || !priceInUnits.MatchString(at.Text))
			isAmount := at.Kind == table.Number || resemblesNumber(at.Text) || table.IsErrorValue(at.Text)
			return isAmount || isMeant && !at.isBlank()
		}
		return f != fieldNames
	}
	if !slices.ContainsFunc(c.cells, func(at cell) bool { return !at.isBlank() }) {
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
