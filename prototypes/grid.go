package prototypes

import (
	"fmt"
	"slices"
	"strings"

	"satchel/internal/table"
)

var totalLabels = []string{"total", "totals", "sum", "grandtotal", "合计", "总计", "合計", "總計"}

// grid is the layout of a sheet or delimited file.
type grid struct {
	*tableReader
	// headings is "" for a column that is not read.
	headings []string
	types    []string
	id       int
	// marked says that the first column holds nothing but marks such as #.
	marked bool
}

// readGrid finds the header and the data among a file's rows. A sheet has the separator 0.
func (t *tableReader) readGrid(rows []table.Row, separator rune) {
	position, _ := t.findHeader(rows)
	switch {
	case len(rows) == 0:
		t.abandon(0, "the file is empty")
		return
	case position < 0:
		t.abandon(t.source.HeaderRow, "headerRow names a row that is empty")
		return
	}
	header := rows[position]
	g := &grid{tableReader: t}
	if !g.readHeader(header, position == 0) {
		return
	}
	t.note("header on row %d", header.Number)
	g.noteRows("skipped above the header", rows[:position])
	data := g.dataRows(rows[position+1:])
	if len(data) == 0 {
		t.abandon(header.Number, "there are no prototypes below the header")
		return
	}
	t.note("data from row %d to %d", data[0].Number, data[len(data)-1].Number)
	g.noteRows("prototypes with nothing but an id", g.bareRows(data))
	if separator != 0 {
		g.checkWidths(data)
		t.numbers = t.numberStyleOf(data, separator)
	}
	t.assemble(g.columns(data))
}

func (g *grid) readHeader(header table.Row, isFirstRow bool) bool {
	g.headings = slices.Clone(header.Cells)
	if g.marked = markerCell.MatchString(g.headings[0]) && g.source.Fields[string(fieldID)] != g.headings[0]; g.marked {
		g.headings[0] = ""
	} else if bare := strings.TrimLeft(g.headings[0], "#/ "); bare != "" {
		g.headings[0] = bare
	}
	g.id = g.idPosition(g.headings)
	if _, mapped := g.source.Fields[string(fieldID)]; g.id < 0 && !mapped && !g.marked {
		// Unreal heads its row keys "Name", or nothing.
		if g.headings[0] == "" && isFirstRow {
			g.headings[0] = unrealRowKey
		}
		if g.headings[0] == unrealRowKey || normalHeading(g.headings[0]) == "name" {
			g.id = 0
		}
	}
	if g.id < 0 {
		g.abandon(header.Number, "none of the columns %s is known to be the id: %s", quoteAll(header.Cells),
			g.advice("headerRow: %d, fields: {id: COLUMN}", header.Number))
		return false
	}
	for i, heading := range g.headings {
		switch first := slices.Index(g.headings, heading); {
		case len(heading) > 1 && heading[0] == '#' && heading[1] != ' ' && i != g.id:
			g.headings[i] = ""
			g.note("skipped the comment column %q", heading)
		case heading != "" && first < i:
			g.headings[i] = ""
			if !slices.Contains(g.source.Ignore, heading) {
				g.refuse(header.Number, heading, "columns %s and %s have the same heading", columnLetters(first), columnLetters(i))
			}
		}
	}
	return true
}

// isComment leaves a first cell such as #ff0000 alone, unless it is where ids or marks go.
func (g *grid) isComment(row table.Row) bool {
	first := row.Cell(0)
	if !strings.HasPrefix(first, "#") && !strings.HasPrefix(first, "//") || table.IsErrorValue(first) ||
		g.source.Comments != nil && !*g.source.Comments {
		return false
	}
	word, _, _ := strings.Cut(first, " ")
	return g.headings[0] == "" || g.id == 0 || row.Cell(g.id) == "" || markerCell.MatchString(word)
}

// dataRows drops what is not a prototype from the rows below the header.
func (g *grid) dataRows(rows []table.Row) []table.Row {
	var comments, headers []table.Row
	data := make([]table.Row, 0, len(rows))
	for _, row := range rows {
		switch {
		case g.source.LastDataRow > 0 && row.Number > g.source.LastDataRow:
		case row.Number < g.source.FirstDataRow || g.isComment(row):
			if len(data) == 0 && g.types == nil && g.isTypeRow(row) {
				g.types = row.Cells
			}
			comments = append(comments, row)
		case len(data) > 0 && row.Cell(g.id) == g.headings[g.id] && g.headerScore(row) > tableScore:
			headers = append(headers, row)
		default:
			data = append(data, row)
		}
	}
	if g.source.FirstDataRow == 0 {
		count := g.extraHeaderCount(data)
		headers, data = slices.Concat(data[:count], headers), data[count:]
		if g.mayBeHeader(data) {
			g.refuse(data[0].Number, "", "this row has no id, or words where numbers follow. If it holds labels or units, %s; "+
				"if it is a prototype, write %d there", g.advice("firstDataRow: %d", data[1].Number), data[0].Number)
			data = data[1:]
		}
	}
	g.noteRows("skipped as comments", comments)
	g.noteRows("skipped as more of the header", headers)
	if len(data) == 0 && len(comments) > 0 && g.id == 0 {
		g.note("if ids start with #, %s", g.advice("comments: false"))
	}
	return g.withoutTotals(data)
}

func (g *grid) withoutTotals(data []table.Row) []table.Row {
	if len(data) < 2 || g.source.LastDataRow > 0 {
		return data
	}
	last, before := data[len(data)-1], data[len(data)-2]
	words := slices.DeleteFunc(slices.Clone(last.Cells), func(cell string) bool { return cell == "" || isNumber(cell) })
	if len(words) != 1 || !slices.Contains(totalLabels, normalHeading(strings.TrimSuffix(words[0], ":"))) {
		return data
	}
	g.refuse(last.Number, "", "this looks like a row of totals. If it is, %s; if it is a prototype, write %d there",
		g.advice("lastDataRow: %d", before.Number), last.Number)
	return data[:len(data)-1]
}

// bareRows returns the rows that may be section titles rather than prototypes.
func (g *grid) bareRows(data []table.Row) (bare []table.Row) {
	for _, row := range data {
		id := row.Cell(g.id)
		if len(g.headings) > 1 && id != "" && !slices.ContainsFunc(row.Cells, func(cell string) bool { return cell != "" && cell != id }) {
			bare = append(bare, row)
		}
	}
	return bare
}

// checkWidths catches an unquoted separator, a line of prose, and a file cut off in its last row.
func (g *grid) checkWidths(data []table.Row) {
	width, full := len(g.headings), 0
	for _, row := range data {
		if len(row.Cells) >= width {
			full++
		}
	}
	for _, row := range data {
		switch cells := len(row.Cells); {
		case cells > width && strings.Join(row.Cells[width:], "") != "":
			g.refuse(row.Number, "", "the row has %d cells and the header %d; put quotes around a cell that holds the separator", cells, width)
		case cells < width && row.Unterminated && full > 0 && full == len(data)-1:
			g.refuse(row.Number, "", "the file ends after %d of this row's %d cells; is it half-written?", cells, width)
		case cells == 1 && width > 2 && full*2 > len(data):
			g.refuse(row.Number, "", "%.40q stands alone, where other rows have %d cells; if it is a remark, start it with #", row.Cells[0], width)
		}
	}
}

func (g *grid) columns(data []table.Row) layout {
	laid := layout{rows: make([]int, len(data)), id: g.headings[g.id]}
	filledCells := make([]int, len(g.headings))
	for record, row := range data {
		laid.rows[record] = row.Number
		filledCells = append(filledCells, make([]int, max(0, len(row.Cells)-len(filledCells)))...)
		for i, text := range row.Cells {
			if text != "" {
				filledCells[i]++
			}
		}
	}
	headings, types := table.Row{Cells: g.headings}, table.Row{Cells: g.types}
	var unnamed []string
	for i, filled := range filledCells {
		if headings.Cell(i) == "" {
			if filled > 0 && (i > 0 || !g.marked) {
				unnamed = append(unnamed, columnLetters(i))
			}
			continue
		}
		next := &column{heading: g.headings[i], declared: declaredType(types.Cell(i)), cells: make([]cell, 0, filled)}
		nodes := make([]table.Node, 0, filled)
		for record, row := range data {
			// Exporters write null for an empty cell.
			if text := row.Cell(i); text != "" && (i == g.id || text != "null" && text != "NULL") {
				nodes = append(nodes, table.Node{Kind: table.Untyped, Line: int32(row.Number), Text: text})
				next.cells = append(next.cells, cell{&nodes[len(nodes)-1], record})
			}
		}
		laid.columns = append(laid.columns, next)
	}
	if len(unnamed) > 0 {
		g.note("skipped columns without a heading of their own: %s", strings.Join(unnamed, ", "))
	}
	return laid
}

func (g *grid) noteRows(what string, rows []table.Row) {
	const shown = 10
	var numbers []string
	for _, row := range rows[:min(len(rows), shown)] {
		numbers = append(numbers, fmt.Sprint(row.Number))
	}
	if len(rows) > shown {
		numbers = append(numbers, fmt.Sprintf("and %d more", len(rows)-shown))
	}
	if len(rows) > 0 {
		g.note("%s: row %s", what, strings.Join(numbers, ", "))
	}
}

// columnLetters names a column as a spreadsheet does: 0 is A, and 26 is AA.
func columnLetters(position int) string {
	letter := string(rune('A' + position%26))
	if position < 26 {
		return letter
	}
	return columnLetters(position/26-1) + letter
}
