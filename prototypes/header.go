package prototypes

import (
	"regexp"
	"slices"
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
	idLabel    = regexp.MustCompile(`^\P{Latin}+(?i:id)$|编号$|編號$`)
)

// headingField returns the field that a header cell names, by synonym or through `sources`.
func (t *tableReader) headingField(cell string) field {
	if t.isMappedID(cell) {
		return fieldID
	}
	return fieldByHeading[plainHeading(cell)]
}

// isMappedID reports whether `sources` names this heading as the id.
func (t *tableReader) isMappedID(heading string) bool {
	mapped := t.source.Fields[string(fieldID)]
	return mapped != "" && heading != "" && plainHeading(heading) == plainHeading(mapped)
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
	return t.firstOfStacked(rows, position), score
}

// headerScore weighs the fields that a row names. Where a table has both English names and
// labels in the designers' language, the names win.
func (t *tableReader) headerScore(row table.Row) int {
	weights, hasNumber := map[field]int{}, false
	for _, cell := range row.Cells {
		hasNumber = hasNumber || isNumber(cell)
		f, heading, weight := t.headingField(cell), plainHeading(cell), 2
		switch {
		case f == "":
			continue
		case f == fieldID && (slices.Contains(definiteIDs, heading) || t.isMappedID(cell)):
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

// idPosition returns the column with the preferred id heading, or -1.
func (t *tableReader) idPosition(headings []string) int {
	if mapped := t.source.Fields[string(fieldID)]; mapped != "" {
		if exact := slices.Index(headings, mapped); exact >= 0 {
			return exact
		}
		return slices.IndexFunc(headings, t.isMappedID)
	}
	for _, name := range synonyms[0].headings {
		matches := func(heading string) bool { return plainHeading(heading) == name }
		if position := slices.IndexFunc(headings, matches); position >= 0 {
			return position
		}
	}
	return -1
}

func (g *grid) typesIn(row table.Row) typeEvidence {
	if row.Cell(0) == "##type" {
		return surelyTypes
	}
	return g.typeEvidenceOf(g.headings, row, g.id)
}

// extraHeaderCount returns how many of the first rows surely belong to the header, and takes the
// columns' types from them.
func (g *grid) extraHeaderCount(rows []table.Row) int {
	count := 0
	for i, row := range rows[:min(len(rows), extraHeaderRows)] {
		id := row.Cell(g.id)
		namesID := slices.Contains(definiteIDs, plainHeading(id)) || id != "" && id == g.headings[g.id]
		switch {
		case slices.ContainsFunc(row.Cells, isNumber):
			return count
		case g.types == nil && g.typesIn(row) == surelyTypes:
			g.types, count = row.Cells, i+1
		// Below a row that is not part of the header, a heading for the id starts another table.
		case idLabel.MatchString(id), namesID && i == count, g.labelsTypedColumns(row):
			count = i + 1
		}
	}
	return count
}

// labelsTypedColumns reports whether a row contradicts the row of types in a way that no typo explains.
func (g *grid) labelsTypedColumns(row table.Row) bool {
	for i, cell := range row.Cells[:min(len(row.Cells), len(g.headings))] {
		f := g.headingField(cell)
		isLabel := f != "" && f == g.headingField(g.headings[i])
		if isLabel && g.contradictsTypes(row) || i == g.id && g.isWordForNumber(row, i) {
			return true
		}
	}
	return false
}

func (g *grid) contradictsTypes(row table.Row) bool {
	for i := range g.types {
		if g.isWordForNumber(row, i) {
			return true
		}
	}
	return false
}

func (g *grid) isWordForNumber(row table.Row, column int) bool {
	return column < len(g.types) && declaredType(g.types[column]) == typeNumber && isWord(row.Cell(column))
}

// isWord reports whether a cell holds text that cannot be a mistyped number.
func isWord(cell string) bool { return cell != "" && !isBlankMark(cell) && !resemblesNumber(cell) }

// doubtfulHeaderCount returns how many of the first rows may as well be more of the header as prototypes.
func (g *grid) doubtfulHeaderCount(rows []table.Row) int {
	count := 0
	for i, row := range rows[:max(0, min(len(rows)-1, extraHeaderRows-1))] {
		if slices.ContainsFunc(row.Cells, isNumber) {
			break
		}
		if g.contradictsTypes(row) || i == 0 && g.mayBeHeader(row, rows[1:min(len(rows), headerSearchRows)]) {
			count = i + 1
		}
	}
	return count
}

// mayBeHeader reports whether a row has no id, names of types, or words above columns of numbers.
func (g *grid) mayBeHeader(row table.Row, below []table.Row) bool {
	words := 0
	for i, cell := range row.Cells {
		if !isWord(cell) || slices.ContainsFunc(below, func(other table.Row) bool { return !isNumber(other.Cell(i)) }) {
			continue
		}
		if declaredType(cell) != "" {
			return true
		}
		words++
	}
	return words >= 2 || row.Cell(g.id) == "" || g.types == nil && g.typesIn(row) != noTypes
}
