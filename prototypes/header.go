package prototypes

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"satchel/internal/table"
)

const (
	// headerSearchRows is how far down the header may be, in rows that are not blank.
	headerSearchRows = 30
	// extraHeaderRows is how many rows of types, options and labels may follow it unmarked.
	extraHeaderRows = 3
	// tableScore is what a header earns for a definite id, or for two other known headings.
	tableScore = 4
)

var (
	// markerCell fills the column that Luban and Game Framework reserve for marking rows.
	markerCell = regexp.MustCompile(`^(#+|##\w+|//)$`)
	typeName   = regexp.MustCompile(`(?i)^(?:(u?int(?:8|16|32|64|eger)?|u?long|u?short|byte)|(float(?:32|64)?|double|number|decimal)|` +
		`(bool(?:ean)?)|(string|str|text))\??(?:[#&].*)?$`)
	collectionType = regexp.MustCompile(`(?i)^\(?(list|array|set|map|repeated)[^a-z]|\[\]`)
	idLabel        = regexp.MustCompile(`^\P{Latin}+(?i:id)$|编号$|編號$`)
)

// headingField returns the field that a header cell names, by synonym or through `sources`.
func (t *tableReader) headingField(cell string) field {
	heading := NormalHeading(cell)
	if mapped := t.source.Fields[string(fieldID)]; mapped != "" && heading == normalHeading(mapped) {
		return fieldID
	}
	return fieldByHeading[heading]
}

// findHeader returns the position of the row that looks most like a header, and how much it does.
func (t *tableReader) findHeader(rows []table.Row) (position, score int) {
	if t.source.HeaderRow > 0 {
		return slices.IndexFunc(rows, func(row table.Row) bool { return row.Number == t.source.HeaderRow }), tableScore
	}
	for i, row := range rows[:min(len(rows), headerSearchRows)] {
		if t.source.FirstDataRow > 0 && row.Number >= t.source.FirstDataRow {
			break
		}
		if row.Cell(0) == "##var" {
			return i, tableScore
		}
		if candidate := t.headerScore(row); candidate > score {
			position, score = i, candidate
		}
	}
	return position, score
}

// headerScore weighs the fields that a row names. Where a table has both English names and
// labels in the designers' language, the names win.
func (t *tableReader) headerScore(row table.Row) int {
	weights, hasNumber := map[field]int{}, false
	for _, cell := range row.Cells {
		hasNumber = hasNumber || isNumber(cell)
		f, heading, weight := t.headingField(cell), NormalHeading(cell), 2
		switch {
		case f == "":
			continue
		case f == fieldID && (slices.Contains(definiteIDs, heading) || t.source.Fields[string(fieldID)] != ""):
			weight = tableScore
		case heading[0] >= utf8.RuneSelf:
			weight = 1
		}
		weights[f] = max(weights[f], weight)
	}
	score := 0
	for _, weight := range weights {
		score += weight
	}
	// A row of data can hold such words too: a key of the category "key".
	if hasNumber && weights[fieldID] < tableScore {
		return 0
	}
	return score
}

func (t *tableReader) hasIDColumn(rows []table.Row) bool {
	position, _ := t.findHeader(rows)
	return position >= 0 && position < len(rows) && t.idPosition(rows[position].Cells) >= 0
}

// idPosition returns the column with the preferred id heading, or -1.
func (t *tableReader) idPosition(headings []string) int {
	wanted := synonyms[0].headings
	if mapped := t.source.Fields[string(fieldID)]; mapped != "" {
		wanted = []string{normalHeading(mapped)}
	}
	for _, name := range wanted {
		matches := func(heading string) bool { return NormalHeading(heading) == name }
		if position := slices.IndexFunc(headings, matches); position >= 0 {
			return position
		}
	}
	return -1
}

// declaredType returns the type that a cell of a row of types gives, or "" if it names none.
func declaredType(cell string) valueType {
	match := typeName.FindStringSubmatch(cell)
	switch {
	case match == nil && collectionType.MatchString(cell):
		return typeText // Engines differ in how they split it, so that is left to `types`.
	case match == nil:
		return ""
	case match[3] != "":
		return typeBool
	case match[4] != "":
		return typeText
	}
	return typeNumber
}

// isTypeRow recognizes a row such as "int, string, float", in which some types may be the game's own.
func (g *grid) isTypeRow(row table.Row) bool {
	if row.Cell(0) == "##type" {
		return true
	}
	types, filled := 0, 0
	for i, cell := range row.Cells {
		if isNumber(cell) {
			return false
		}
		if cell != "" && i < len(g.headings) && g.headings[i] != "" {
			filled++
			if declaredType(cell) != "" {
				types++
			}
		}
	}
	// An item "string" named "String" differs from two columns of one type by its capital.
	id := row.Cell(g.id)
	isItem := slices.ContainsFunc(row.Cells, func(cell string) bool { return cell != id && strings.EqualFold(cell, id) })
	return declaredType(id) != "" && types > 1 && types*2 >= filled && !isItem
}

// isLabelRow recognizes a second header in another language, or the first one again.
func (g *grid) isLabelRow(row table.Row) bool {
	id := row.Cell(g.id)
	isLabel := idLabel.MatchString(id) || slices.Contains(definiteIDs, normalHeading(id)) || id != "" && id == g.headings[g.id]
	return isLabel && !slices.ContainsFunc(row.Cells, isNumber)
}

// extraHeaderCount returns how many of the first rows still belong to the header, and takes the
// columns' types from them.
func (g *grid) extraHeaderCount(rows []table.Row) int {
	count := 0
	for i, row := range rows[:min(len(rows), extraHeaderRows)] {
		switch {
		case slices.ContainsFunc(row.Cells, isNumber):
			return count
		case g.types == nil && g.isTypeRow(row):
			g.types, count = row.Cells, i+1
		case g.isLabelRow(row) || g.contradictsTypes(row):
			count = i + 1
		}
	}
	return count
}

// contradictsTypes reports whether a row without numbers has words where numbers were declared.
func (g *grid) contradictsTypes(row table.Row) bool {
	for i, cell := range g.types {
		if declaredType(cell) == typeNumber && row.Cell(i) != "" && !isBlankMark(row.Cell(i)) {
			return true
		}
	}
	return false
}

// mayBeHeader reports whether the first row has no number, and either no id or words above
// columns of numbers.
func (g *grid) mayBeHeader(rows []table.Row) bool {
	if len(rows) < 2 || slices.ContainsFunc(rows[0].Cells, isNumber) {
		return false
	}
	below, evidence := rows[1:min(len(rows), headerSearchRows)], 0
	for i, cell := range rows[0].Cells {
		if cell == "" || isBlankMark(cell) || slices.ContainsFunc(below, func(row table.Row) bool { return !isNumber(row.Cell(i)) }) {
			continue
		}
		evidence++
	}
	return evidence >= 2 || rows[0].Cell(g.id) == ""
}
