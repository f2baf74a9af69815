package prototypes

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"satchel/internal/table"
)

// stackableLimit is the maxStack of a prototype that is stackable and states no limit.
const stackableLimit = math.MaxInt32

// roundedID is what Excel leaves of a long number when it saves CSV.
var roundedID = regexp.MustCompile(`^\d[.,]\d+E\+\d\d$`)

// assemble makes a prototype of each record, and hands them to the loader.
func (t *tableReader) assemble(laid layout) {
	uses := t.mapColumns(laid)
	idUse := slices.IndexFunc(uses, func(u use) bool { return u.field == fieldID })
	if idUse < 0 {
		t.abandon(laid.rows[0], "none of %s is known to be the id: %s", quoteAll(laid.headings()), t.advice("fields: {id: KEY}"))
		return
	}
	l := t.loader
	problemsBefore := len(l.problems)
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
			target := use{field: u.field, target: u.target}
			if filledBy[target] == nil {
				filledBy[target] = make([]*column, len(records))
			}
			outcome = t.setFields(records, u, filledBy[target])
		}
		if became[u.column] != "" {
			outcome = became[u.column] + ", " + outcome
		} else if u.isNested {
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
	t.dropRecordsWithoutID()
	if len(l.problems) == problemsBefore && !laid.isSingle {
		t.refuseBareIDs(uses, uses[idUse].heading)
	}
}

// dropRecordsWithoutID reports them as one problem, since they usually have one cause.
func (t *tableReader) dropRecordsWithoutID() {
	l := t.loader
	var missing []int
	kept := t.firstIndex
	for i := kept; i < len(l.all); i++ {
		if l.all[i].ID == "" {
			missing = append(missing, l.rows[i])
			continue
		}
		l.all[kept], l.rows[kept] = l.all[i], l.rows[i]
		kept++
	}
	if len(missing) == 0 {
		return
	}
	l.all, l.rows, t.reading.Prototypes = l.all[:kept], l.rows[:kept], kept-t.firstIndex
	t.refuse(missing[0], t.headings[fieldID], "the id is empty (%s %s). Each prototype takes one row, with no "+
		"continuation rows below it: put its values together, as in 1|2, or give each row an id of its own",
		rowWord(t.file), listRows(missing))
}

// refuseBareIDs reports a table that says nothing about its prototypes, as a lookup table or a misread one does.
func (t *tableReader) refuseBareIDs(uses []use, idHeading string) {
	saysMore := func(u use) bool { return u.field != fieldID && len(u.cells) > 0 }
	if t.source.Fields[string(fieldID)] != "" || slices.ContainsFunc(uses, saysMore) {
		return
	}
	t.refuse(0, idHeading, "the table has nothing but ids, so it may be a lookup table. To leave it out, %s; "+
		"if it holds prototypes, add a column such as name, or %s", t.advice("skip: true"),
		t.advice("fields: {id: %s}", yamlWord(idHeading)))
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
	if outcome = string(u.field); u.target != "" {
		outcome = "name in " + u.target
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
	if !u.negated {
		return outcome
	}
	for i := range records {
		// What is not marked as unstackable is stackable.
		if u.field == fieldStackable && records[i].MaxStack == 0 {
			records[i].MaxStack = stackableLimit
		}
	}
	return negationPrefix + outcome
}

func (t *tableReader) setField(p *Prototype, u use, at cell) {
	text := cleanText(at.Text)
	switch f := u.field; {
	case f == fieldTags && at.Kind != table.Object:
		p.Tags = t.textList(u.column, at)
	case f == fieldFormerIDs && at.Kind != table.Object:
		p.FormerIDs = t.textList(u.column, at)
	case (f == fieldName || f == fieldNames && u.target == "") && at.Kind == table.Object:
		for _, member := range at.Children {
			setName(p, cmp.Or(headingLocale("name."+member.Key), member.Key), t.shownText(u, cell{&member, at.record}))
		}
		if f == fieldName && len(at.Children) > 0 {
			p.Name = cmp.Or(p.Names["en"], cleanText(unwrapText(at.Children[0].Text)))
		}
	case !at.IsScalar():
		t.refuseCell(u.column, at, "%s cannot be a list or an object. Write a single value, or to take one key of "+
			"every object, %s", f, t.advice("fields: {%s: %s}", f, yamlWord(u.heading+".KEY")))
	case f == fieldID:
		if p.ID = text; at.Kind == table.Untyped && roundedID.MatchString(text) {
			t.refuseCell(u.column, at, "a spreadsheet has rounded this id to %s; format the column as text and enter it again", text)
		}
	case f == fieldName:
		p.Name = t.shownText(u, at)
	case f == fieldNames:
		setName(p, u.target, t.shownText(u, at))
	case f == fieldCategory:
		p.Category = t.shownText(u, at)
	case text == "" || isBlankMark(text):
	case f == fieldExpiresIn:
		var ok bool
		if p.Lifetime, ok = parseLifetime(text); !ok {
			t.refuseCell(u.column, at, "%.40q is not a lifetime such as 3600 (seconds), 90m, 12h or 7d. "+
				"Correct the cell, or %s", text, t.keepAsAttribute(f))
		}
	case f == fieldPrice || f == fieldMaxStack:
		t.setAmount(p, u, at)
	default:
		t.setFlag(p, u, at)
	}
}

// cleanText makes text that looks the same compare the same, whichever system saved it.
func cleanText(text string) string { return norm.NFC.String(strings.TrimSpace(text)) }

// shownText returns a name or a category, without the wrapper that an engine's translation puts around it.
func (t *tableReader) shownText(u use, at cell) string {
	if at.Kind == table.Null {
		return ""
	}
	text := cleanText(unwrapText(strings.TrimSpace(at.Text)))
	if isTextLookup(text) {
		t.refuseCell(u.column, at, "%.60q refers to a text that is kept elsewhere. Write the text itself, or to keep "+
			"the column as an attribute, %s", text, t.advice("attributes: {%s: %[1]s}", yamlWord(u.heading)))
	}
	return text
}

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
		t.refuseCell(u.column, at, "%s must be a whole number, not %s; %s", u.field, at.Text, t.keepAsAttribute(u.field))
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
	truth = truth != u.negated
	switch {
	case !ok:
		t.refuseCell(u.column, at, "%.40q is neither true nor false. Correct the cell, or %s", at.Text,
			t.keepAsAttribute(u.field))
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
