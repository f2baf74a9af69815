package prototypes

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"satchel/internal/attr"
	"satchel/internal/table"
)

// stackableLimit is the maxStack of a prototype that is stackable and states no limit.
const stackableLimit = math.MaxInt32

// roundedID is what Excel leaves of a long number when it saves CSV.
var roundedID = regexp.MustCompile(`^\d[.,]\d+E\+\d\d$`)

// assemble makes a prototype of each record, and hands them to the loader.
func (t *tableReader) assemble(laid layout) {
	uses := t.mapColumns(laid)
	if !slices.ContainsFunc(uses, func(u use) bool { return u.field == fieldID }) {
		t.abandon(laid.rows[0], "none of %s is known to be the id: %s", quoteAll(laid.headings()), t.advice("fields: {id: KEY}"))
		return
	}
	l := t.loader
	l.all, l.rows = append(l.all, make([]Prototype, len(laid.rows))...), append(l.rows, laid.rows...)
	records := l.all[t.firstIndex:]
	for i := range records {
		records[i].Tradable = true
	}
	t.reading.Prototypes = len(records)

	became, filledBy := map[*column]string{}, map[use][]*column{}
	for _, u := range uses {
		u.cells = slices.DeleteFunc(u.cells, func(at cell) bool { return t.refuseErrorValue(u.column, at) })
		var outcome string
		if u.field == fieldAttribute {
			outcome = t.setAttributes(records, u)
		} else {
			target := use{field: u.field, name: u.name}
			if filledBy[target] == nil {
				filledBy[target] = make([]*column, len(records))
			}
			outcome = t.setFields(records, u, filledBy[target])
		}
		if became[u.column] != "" {
			outcome = became[u.column] + ", " + outcome
		} else if u.isPath {
			laid.columns = append(laid.columns, u.column)
		}
		became[u.column] = outcome
	}
	for i := range records {
		records[i].Name = cmp.Or(records[i].Name, records[i].Names["en"])
	}
	for _, c := range laid.columns {
		if became[c] != "" {
			t.reading.Columns = append(t.reading.Columns, ColumnReading{c.heading, became[c]})
		}
	}
}

func (t *tableReader) refuseErrorValue(in *column, at cell) bool {
	failed := at.Kind == table.Untyped && table.IsErrorValue(at.Text)
	if failed && at.Text == table.Uncalculated {
		t.refuseCell(in, at, "the formula has no saved result; open the workbook in a spreadsheet program and save it")
	} else if failed {
		t.refuseCell(in, at, "the cell holds the spreadsheet error %s", at.Text)
	}
	return failed
}

// setFields fills one field from a column. filledBy holds the column that each record has it from.
func (t *tableReader) setFields(records []Prototype, u use, filledBy []*column) (outcome string) {
	if outcome = string(u.field); u.name != "" {
		outcome = "name in " + u.name
	}
	t.headings[u.field] = u.heading
	for _, at := range u.cells {
		if other := filledBy[at.record]; other != nil {
			t.refuseCell(u.column, at, "%q gives the %s too", other.heading, outcome)
			continue
		}
		filledBy[at.record] = u.column
		t.setField(&records[at.record], u, at)
	}
	return outcome
}

func (t *tableReader) setField(p *Prototype, u use, at cell) {
	text := cleanText(at.Text)
	switch f := u.field; {
	case f == fieldTags && at.Kind != table.Object:
		p.Tags = t.textList(u.column, at)
	case f == fieldFormerIDs && at.Kind != table.Object:
		p.FormerIDs = t.textList(u.column, at)
	case (f == fieldName || f == fieldNames && u.name == "") && at.Kind == table.Object:
		for _, member := range at.Children {
			setName(p, cmp.Or(parseLocale(member.Key).canonical, member.Key), cleanText(member.Text))
		}
		if f == fieldName && len(at.Children) > 0 {
			p.Name = cmp.Or(p.Names["en"], cleanText(at.Children[0].Text))
		}
	case !at.IsScalar():
		t.refuseCell(u.column, at, "%s cannot be a list or an object; to take a part of it, %s", f,
			t.advice("fields: {%s: %s}", f, yamlWord(u.heading+".KEY")))
	case f == fieldID:
		if p.ID = text; at.Kind == table.Untyped && roundedID.MatchString(text) {
			t.refuseCell(u.column, at, "a spreadsheet has rounded this id to %s; format the column as text and enter it again", text)
		}
	case f == fieldName:
		p.Name = text
	case f == fieldNames:
		setName(p, u.name, text)
	case f == fieldCategory:
		p.Category = text
	case text == "" || isBlankMark(text):
	case f == fieldExpiresIn:
		var ok bool
		if p.Lifetime, ok = parseLifetime(text); !ok {
			t.refuseCell(u.column, at, "%.40q is not a lifetime such as 3600 (seconds), 90m, 12h or 7d", text)
		}
	case f == fieldPrice || f == fieldMaxStack:
		t.setAmount(p, u, at)
	default:
		t.setFlag(p, u, at)
	}
}

// cleanText makes text that looks the same compare the same, whichever system saved it.
func cleanText(text string) string { return norm.NFC.String(strings.TrimSpace(text)) }

func setName(p *Prototype, locale, name string) {
	if p.Names == nil {
		p.Names = map[string]string{}
	}
	p.Names[locale] = name
}

func (t *tableReader) setAmount(p *Prototype, u use, at cell) {
	number, ok := t.number(u.column, at)
	amount, isWhole := number.(int64)
	switch {
	case !ok:
	case !isWhole:
		t.refuseCell(u.column, at, "%s must be a whole number, not %s; to keep the column as an attribute, %s",
			u.field, at.Text, t.advice("fields: {%s: null}", u.field))
	case u.field == fieldPrice:
		p.Price = &amount
	case amount < 1:
		t.refuseCell(u.column, at, "maxStack is %d, and must be at least 1; leave it empty for an item that does not stack", amount)
	default:
		p.MaxStack = amount
	}
}

func (t *tableReader) setFlag(p *Prototype, u use, at cell) {
	truth, ok := parseFlag(at.Text)
	switch {
	case !ok:
		t.refuseCell(u.column, at, "%.40q is neither true nor false", at.Text)
	case u.field == fieldTradable:
		p.Tradable = truth
	case u.field == fieldRetired:
		p.Retired = truth
	case u.field == fieldHidden:
		p.Hidden = truth
	// What remains is stackable, which is read after maxStack.
	case !truth:
		p.MaxStack = 1
	case p.MaxStack == 0:
		p.MaxStack = stackableLimit
	}
}

func (t *tableReader) textList(in *column, at cell) []string {
	if at.IsScalar() {
		return splitList(at.Text)
	}
	var list []string
	for _, element := range at.Children {
		if !element.IsScalar() {
			t.refuseCell(in, at, "the list may hold only text")
		} else if text := cleanText(element.Text); text != "" && element.Kind != table.Null {
			list = append(list, text)
		}
	}
	return list
}

func (t *tableReader) setAttributes(records []Prototype, u use) (outcome string) {
	path := attributePath(u.name)
	dotted := strings.Join(path, ".")
	kind := t.typeOf(u.column)
	t.attributeHeadings[dotted] = u.heading
	if u.declared == typeText {
		t.declaredText[dotted] = true
	}
	for _, at := range u.cells {
		value, ok := t.value(u.column, at, kind)
		if !ok {
			continue
		}
		p := &records[at.record]
		if p.Attributes == nil {
			p.Attributes = attr.Map{}
		}
		if !setPath(p.Attributes, path, value) {
			t.refuseCell(u.column, at, "another column also sets the attribute %s, or a part of it", dotted)
		}
	}
	if outcome = "attribute"; dotted != u.heading {
		outcome += " " + dotted
	}
	return outcome + " (" + describeType(u.column, kind) + ")"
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
