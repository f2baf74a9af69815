package prototypes

import (
	"cmp"
	"slices"
	"strings"

	"satchel/internal/attr"
	"satchel/internal/table"
)

// setAttributes fills one attribute from a column, and says what it became.
func (t *tableReader) setAttributes(records []Prototype, u use) (outcome string) {
	path := attributePath(u.target)
	kind := t.setAttributeAt(records, u.column, path)
	outcome = "attribute"
	if dotted := strings.Join(path, "."); dotted != u.heading {
		outcome += " " + dotted
	}
	return outcome + " (" + describeType(u.column, kind) + ")"
}

// setAttributeAt takes objects apart, so that stats.str has one type in a document as it has in a sheet.
func (t *tableReader) setAttributeAt(records []Prototype, c *column, path []string) valueType {
	dotted := strings.Join(path, ".")
	t.attributeHeadings[dotted] = c.heading
	if c.declared == typeText || c.declared == typeMixed {
		t.declaredText[dotted] = true
	}
	kind := typeOwn
	// A field has checked the values that it takes from inside an object, and the object stays as written.
	if !c.isNested || !c.isField {
		kind = t.typeOf(c)
	}
	set := func(at cell, value any) {
		p := &records[at.record]
		if p.Attributes == nil {
			p.Attributes = attr.Map{}
		}
		if !setPath(p.Attributes, path, value) {
			t.refuseCell(c, at, "another column also sets the attribute %s, or a part of it", dotted)
		}
	}
	for _, at := range c.cells {
		if at.Kind == table.Object {
			set(at, make(attr.Map, len(at.Children)))
		} else if value, ok := t.value(c, at, kind); ok {
			set(at, value)
		}
	}
	for _, at := range c.nulls {
		set(at, nil)
	}
	for _, inner := range c.nested() {
		if !inner.ignored {
			inner.declared = cmp.Or(inner.declared, c.declared)
			t.setAttributeAt(records, inner, slices.Concat(path, attributePath(inner.key)))
		}
	}
	return kind
}

// setPath adds a value below nested keys, and reports false if something is in its way.
func setPath(object attr.Map, path []string, value any) bool {
	existing, taken := object[path[0]]
	if len(path) == 1 {
		if !taken {
			object[path[0]] = value
		}
		return !taken
	}
	if !taken {
		existing = attr.Map{}
		object[path[0]] = existing
	}
	inner, isObject := existing.(attr.Map)
	return isObject && setPath(inner, path[1:], value)
}
