package prototypes

import (
	"fmt"
	"slices"
	"strings"

	"satchel/internal/table"
)

// firstOfStacked returns the position of the highest header above the best one that has data of its
// own, or else best. Its table would otherwise be skipped as a title.
func (t *tableReader) firstOfStacked(rows []table.Row, best int) int {
	if best == 0 {
		return best
	}
	id := max(0, t.idPosition(rows[best].Cells))
	for i, row := range rows[:best] {
		hasSameID := row.Cell(id) != "" && row.Cell(id) == rows[best].Cell(id)
		isData := func(below table.Row) bool {
			if strings.HasPrefix(below.Cell(0), "#") {
				return false
			}
			return slices.ContainsFunc(below.Cells, isNumber) || hasSameID && declaredType(below.Cell(id)) == ""
		}
		isHeader := t.headerScore(row) >= tableScore || t.headerScore(row) > 0 && hasSameID
		hasID := hasSameID || t.idPosition(row.Cells) >= 0
		if isHeader && hasID && slices.ContainsFunc(rows[i+1:best], isData) {
			return i
		}
	}
	return best
}

// repeatsHeader recognizes the header or the row of types again, as where files were joined.
func (g *grid) repeatsHeader(row table.Row) bool {
	equals := func(cells []string) bool {
		other := table.Row{Cells: cells}
		for i := range max(len(cells), len(row.Cells)) {
			if !strings.EqualFold(row.Cell(i), other.Cell(i)) {
				return false
			}
		}
		return true
	}
	return equals(g.header.Cells) || g.types != nil && equals(g.types)
}

// startsTable reports whether a row among the data may be the header of another table, and whether it surely is.
func (g *grid) startsTable(row, above table.Row) (maybe, surely bool) {
	if g.repeatsHeader(row) {
		hasTitle := g.isBare(above) && !g.isComment(above) && !isDigits(above.Cell(g.id))
		return hasTitle, hasTitle
	}
	id := row.Cell(g.id)
	followsBreak := row.Number > above.Number+1 || g.isBare(above)
	if !followsBreak && g.headingField(id) == "" {
		return false, false
	}
	score, hasSameID := g.headerScore(row), plainHeading(id) == plainHeading(g.headings[g.id])
	surely = hasSameID && score > tableScore
	// Whoever states where the data ends has looked at it, so only the plainest sign counts then.
	if g.source.LastDataRow > 0 || g.isComment(row) {
		return surely, surely
	}
	return score >= tableScore || hasSameID && score > 0 || followsBreak && g.repeatsAHeading(row), surely
}

// repeatsAHeading reports whether any cell but the id says what its column's heading says.
func (g *grid) repeatsAHeading(row table.Row) bool {
	for i, heading := range g.header.Cells {
		if i != g.id && heading != "" && strings.EqualFold(row.Cell(i), heading) {
			return true
		}
	}
	return false
}

// refuseStackedTables reports the headers among rows, which start with the first row of data.
func (g *grid) refuseStackedTables(rows []table.Row) (refused bool) {
	var headers []table.Row
	var entries []string
	var isCertain bool
	start := fmt.Sprintf("headerRow: %d", g.header.Number)
	for i := 1; i < len(rows); i++ {
		maybe, surely := g.startsTable(rows[i], rows[i-1])
		if !maybe {
			continue
		}
		isCertain = isCertain || surely
		last := i - 1
		if last > 0 && g.isBare(rows[last]) {
			last-- // That row is the next table's title.
		}
		headers = append(headers, rows[i])
		entries = append(entries, fmt.Sprintf("%s, lastDataRow: %d", start, rows[last].Number))
		start = fmt.Sprintf("headerRow: %d, firstDataRow: null", rows[i].Number)
	}
	if len(headers) == 0 {
		return false
	}
	advice := g.adviceFor(append(entries, start)...)
	if !isCertain {
		advice += ". If the row is a prototype, " + g.adviceToReadOn()
	}
	g.abandon(headers[0].Number, "this is a second header (%s), so the rows below it are another table. "+
		"Give each table a file or a sheet of its own, or %s", quoteAll(headers[0].Cells), advice)
	return true
}
