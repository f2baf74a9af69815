package prototypes

import (
	"fmt"
	"slices"
	"strings"

	"satchel/internal/attr"
	"satchel/internal/table"
)

// readWorkbook reads all the sheets for all the file's entries in `sources`, when the first one asks.
func (t *tableReader) readWorkbook() {
	entries := t.loader.sourcesFor(t.file)
	if !t.source.is(entries[0]) {
		return
	}
	if !slices.ContainsFunc(entries, func(entry *source) bool { return !entry.Skip }) {
		t.note(skippedBySources)
		return
	}
	data, err := t.loader.files.read(t.file)
	var workbook *table.Workbook
	if err == nil {
		workbook, err = table.OpenWorkbook(data)
	}
	if err != nil {
		t.fail(err)
		return
	}
	t.readSheets(workbook, entries)
	if err := workbook.Close(); err != nil {
		t.fail(err)
	}
}

func (t *tableReader) readSheets(workbook *table.Workbook, entries []*source) {
	l, sheets := t.loader, workbook.Sheets()
	problemsBefore, readersBefore := len(l.problems), len(l.readers)
	entriesBySheet := map[string][]*source{}
	for _, entry := range entries {
		entriesBySheet[entry.Sheet] = append(entriesBySheet[entry.Sheet], entry)
		if entry.Sheet != "" && !entry.Skip && !slices.Contains(sheets, entry.Sheet) {
			t.abandon(0, "there is no sheet %q, only %s", entry.Sheet, quoteAll(sheets))
		}
	}
	for _, sheet := range sheets {
		covering := entriesBySheet[sheet]
		if covering == nil {
			covering = entriesBySheet[""]
		}
		if covering == nil {
			t.note("skipped the sheet %q, since sources names only others", sheet)
		}
		for _, entry := range covering {
			l.newReader(t.file, entry).readSheet(workbook, sheet)
		}
	}
	if len(l.problems) > problemsBefore {
		return
	}
	if len(l.all) == t.firstIndex && !slices.ContainsFunc(entries, func(entry *source) bool { return entry.Skip }) {
		t.abandon(0, "none of the sheets %s has an id column: %s", quoteAll(sheets),
			t.advice("sheet: NAME, fields: {id: COLUMN}"))
	}
	refuseLookupSheets(l.readers[readersBefore:])
}

func (t *tableReader) readSheet(workbook *table.Workbook, sheet string) {
	t.reading.File = fmt.Sprintf("%s [%s]", t.file, sheet)
	if len(workbook.Sheets()) > 1 {
		t.sheet = sheet
	}
	switch {
	case t.source.Skip:
		t.note(skippedBySources)
		return
	case t.source.Sheet != "":
	case workbook.IsHidden(sheet):
		t.note("skipped: the sheet is hidden")
		return
	case strings.IndexAny(sheet, "#@") == 0:
		t.note("skipped: the sheet's name starts with # or @")
		return
	}
	switch rows, err := workbook.Rows(sheet); {
	case err != nil:
		t.fail(err)
	case !t.isUnnamedSheet() || t.looksLikePrototypes(rows):
		t.readGrid(rows, 0)
	case len(rows) == 0:
		t.note("skipped: the sheet is empty")
	default:
		t.note("skipped: the sheet has no id column")
	}
}

// isUnnamedSheet reports whether this is one of several sheets, and `sources` does not ask for it by name.
func (t *tableReader) isUnnamedSheet() bool { return t.sheet != "" && t.source.Sheet == "" }

// looksLikePrototypes reports whether a sheet has an id column, or enough other fields that its lack is a problem.
func (t *tableReader) looksLikePrototypes(rows []table.Row) bool {
	position, _ := t.findHeader(rows)
	if position < 0 || position >= len(rows) {
		return false
	}
	return t.idPosition(rows[position].Cells) >= 0 || t.headerScore(rows[position]) >= tableScore
}

// refuseLookupSheets reports the sheets that have an id column, and yet seem to list categories or the like.
func refuseLookupSheets(sheets []*tableReader) {
	for _, t := range sheets {
		if !t.isUnnamedSheet() || t.reading.Prototypes == 0 || !t.hasOnlyIDsAndNames() {
			continue
		}
		for _, other := range sheets {
			if reason := t.lookupEvidence(other); reason != "" {
				t.refuse(0, "", "this sheet looks like a lookup table, not prototypes: %s. To leave it out, %s; "+
					"if it holds prototypes, %s", reason, t.advice("skip: true"), t.advice(""))
				break
			}
		}
	}
}

func (t *tableReader) hasOnlyIDsAndNames() bool {
	for f := range t.headings {
		if f != fieldID && f != fieldName && f != fieldNames {
			return false
		}
	}
	return true
}

// lookupEvidence says why this sheet seems only to serve another, or returns "".
func (t *tableReader) lookupEvidence(other *tableReader) string {
	if other == t || other.reading.Prototypes == 0 {
		return ""
	}
	isDefinite := func(sheet *tableReader) bool {
		return slices.Contains(definiteIDs, plainHeading(sheet.headings[fieldID]))
	}
	if isDefinite(other) && !isDefinite(t) {
		return fmt.Sprintf("it has %q where the sheet %q has %q",
			t.headings[fieldID], other.sheet, other.headings[fieldID])
	}
	const explains = "its ids are the values of %q in the sheet %q"
	if t.listsAll(other, func(p *Prototype) string { return p.Category }) {
		return fmt.Sprintf(explains, other.headings[fieldCategory], other.sheet)
	}
	for _, path := range sortedKeys(other.attributeHeadings) {
		// The sheet "Rarities" may explain a column "rarity" or "rarity_id".
		stem := strings.TrimSuffix(strings.TrimSuffix(normalHeading(path), "id"), "y")
		valueOf := func(p *Prototype) string { return attributeText(p.Attributes, path) }
		if stem != "" && strings.Contains(normalHeading(t.sheet), stem) && t.listsAll(other, valueOf) {
			return fmt.Sprintf(explains, other.attributeHeadings[path], other.sheet)
		}
	}
	return ""
}

func attributeText(attributes attr.Map, key string) string {
	if value := attributes[key]; value != nil {
		return fmt.Sprint(value)
	}
	return ""
}

// listsAll reports whether another table has some values, all of which are ids in this one.
func (t *tableReader) listsAll(other *tableReader, valueOf func(*Prototype) string) bool {
	values, records := map[string]bool{}, other.records()
	for i := range records {
		values[valueOf(&records[i])] = true
	}
	delete(values, "")
	hasValues := len(values) > 0
	for _, p := range t.records() {
		delete(values, p.ID)
	}
	return hasValues && len(values) == 0
}
