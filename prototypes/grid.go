package prototypes

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"satchel/internal/table"
)

var totalLabels = []string{"total", "totals", "sum", "grandtotal", "合计", "总计", "合計", "總計"}

// grid is the layout of a sheet or delimited file.
type grid struct {
	*tableReader
	header table.Row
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
	g := &grid{tableReader: t, header: header}
	if !g.readHeader(header, position == 0) {
		return
	}
	t.note("header on row %d", header.Number)
	g.noteRows("skipped above the header", rows[:position])
	data, isOneTable := g.dataRows(rows[position+1:])
	if !isOneTable {
		return
	}
	if len(data) == 0 {
		g.refuseEmpty(rows[position+1:])
		return
	}
	if g.isTransposed(data) {
		t.abandon(header.Number, "the names of fields run down the id column, so each prototype seems to have a "+
			"column. Transpose the table, so that each has a row; if they do have rows, %s",
			t.advice("fields: {id: %s}", yamlWord(g.headings[g.id])))
		return
	}
	t.note("data from row %d to %d", data[0].Number, data[len(data)-1].Number)
	problemsBefore := len(t.loader.problems)
	if separator != 0 {
		g.checkWidths(data)
		t.numbers = t.numberStyleOf(data, separator)
	}
	if len(t.loader.problems) == problemsBefore {
		g.checkBareRows(data)
	}
	t.assemble(g.columns(data))
}

// isTransposed reports whether fields are named in the id column, and not in the header.
func (g *grid) isTransposed(data []table.Row) bool {
	ids := mapped(data[:min(len(data), headerSearchRows)], func(row table.Row) string { return row.Cell(g.id) })
	namesField := func(cell string) bool { return !slices.Contains([]field{"", fieldID}, g.headingField(cell)) }
	if g.source.Fields[string(fieldID)] != "" || slices.ContainsFunc(g.headings, namesField) {
		return false
	}
	return slices.ContainsFunc(ids, func(id string) bool {
		return slices.Contains([]string{"name", "price", "maxstack"}, plainHeading(id))
	})
}

func (g *grid) refuseEmpty(rows []table.Row) {
	message := "there are no prototypes below the header"
	if g.id == 0 && slices.ContainsFunc(rows, g.isComment) {
		message += ". If ids start with #, " + g.advice("comments: false")
	}
	g.abandon(g.header.Number, "%s", message)
}

func (g *grid) readHeader(header table.Row, isFirstRow bool) bool {
	g.headings = slices.Clone(header.Cells)
	switch first := g.headings[0]; {
	case first != "" && g.source.mentions(first):
	case markerCell.MatchString(first):
		g.headings[0], g.marked = "", true
	default:
		g.headings[0] = cmp.Or(strings.TrimLeft(first, "#/ "), first)
	}
	g.id = g.idPosition(g.headings)
	id, mapped := g.source.Fields[string(fieldID)]
	if id == unrealRowKey && g.id < 0 && g.headings[0] == "" {
		g.headings[0], g.id = unrealRowKey, 0
	}
	if g.id < 0 && !mapped && !g.marked {
		// Unreal heads its row keys "Name", or nothing.
		if g.headings[0] == "" && isFirstRow {
			g.headings[0] = unrealRowKey
		}
		if g.headings[0] == unrealRowKey || plainHeading(g.headings[0]) == "name" {
			g.id = 0
		}
	}
	if g.id < 0 {
		g.abandon(header.Number, "none of the columns %s is known to be the id: %s. If these are no prototypes, %s",
			quoteAll(header.Cells), g.advice("headerRow: %d, fields: {id: COLUMN}", header.Number),
			g.advice("skip: true"))
		return false
	}
	for i, heading := range g.headings {
		switch first := slices.Index(g.headings, heading); {
		case len(heading) > 1 && heading[0] == '#' && heading[1] != ' ' && i != g.id && !g.source.mentions(heading):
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
func (g *grid) dataRows(rows []table.Row) (data []table.Row, isOneTable bool) {
	if last := g.source.LastDataRow; last > 0 {
		end := sort.Search(len(rows), func(i int) bool { return rows[i].Number > last })
		g.noteRows("skipped after lastDataRow", rows[end:])
		rows = rows[:end]
	}
	var early, comments []table.Row
	data = make([]table.Row, 0, len(rows))
	for _, row := range rows {
		switch {
		case row.Number < g.source.FirstDataRow:
			early = append(early, row)
		case g.isComment(row):
			comments = append(comments, row)
		default:
			data = append(data, row)
			continue
		}
		if len(data) == 0 && g.types == nil && g.typesIn(row) == surelyTypes {
			g.types = row.Cells
		}
	}
	g.noteRows("skipped before firstDataRow", early)
	g.noteRows("skipped as comments", comments)
	if g.source.FirstDataRow == 0 {
		data = g.withoutExtraHeader(data)
	}
	if len(data) == 0 {
		return nil, true
	}
	start := slices.IndexFunc(rows, func(row table.Row) bool { return row.Number == data[0].Number })
	if g.refuseStackedTables(rows[start:]) {
		return nil, false
	}
	return g.withoutTotals(g.withoutRepeatedHeaders(data)), true
}

func (g *grid) withoutExtraHeader(data []table.Row) []table.Row {
	count := g.extraHeaderCount(data)
	g.noteRows("skipped as more of the header", data[:count])
	data = data[count:]
	count = g.doubtfulHeaderCount(data)
	if count > 0 {
		g.refuse(data[count-1].Number, "", "this row has no id, names of types, or words where numbers follow. "+
			"If it holds types, labels or units, %s; if it is a prototype, %s",
			g.advice("firstDataRow: %d", data[count].Number), g.advice("firstDataRow: %d", data[0].Number))
	}
	return data[count:]
}

func (g *grid) withoutRepeatedHeaders(data []table.Row) []table.Row {
	var repeats []table.Row
	data = slices.DeleteFunc(data, func(row table.Row) bool {
		isRepeat := g.repeatsHeader(row)
		if isRepeat {
			repeats = append(repeats, row)
		}
		return isRepeat
	})
	g.noteRows("skipped as the header again", repeats)
	return data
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
	g.refuse(last.Number, "", "this looks like a row of totals. If it is, %s; if it is a prototype, %s",
		g.advice("lastDataRow: %d", before.Number), g.adviceToReadOn())
	return data[:len(data)-1]
}

// isBare reports whether a row has something where the id goes, and nothing else.
func (g *grid) isBare(row table.Row) bool {
	for i, cell := range row.Cells {
		if (cell != "") != (i == g.id) {
			return false
		}
	}
	return len(g.headings) > 1 && g.id < len(row.Cells)
}

// checkBareRows catches the titles of sections, in a table whose other rows show what a prototype looks like.
func (g *grid) checkBareRows(data []table.Row) {
	var bare []table.Row
	filled := make([]int, len(g.headings))
	for _, row := range data {
		if g.isBare(row) {
			bare = append(bare, row)
		}
		for i := range min(len(filled), len(row.Cells)) {
			if i != g.id && g.headings[i] != "" && row.Cells[i] != "" {
				filled[i]++
			}
		}
	}
	g.noteRows("prototypes with nothing but an id", bare)
	var alwaysFilled []string
	for i, count := range filled {
		if count > 0 && count == len(data)-len(bare) {
			alwaysFilled = append(alwaysFilled, g.headings[i])
		}
	}
	isName := func(heading string) bool { return g.headingField(heading) == fieldName }
	hasPattern := len(alwaysFilled) > 1 && len(data)-len(bare) > 1
	if !hasPattern && !slices.ContainsFunc(alwaysFilled, isName) {
		return
	}
	for _, row := range bare {
		// A number is an id that is kept for later, and no title.
		if id := row.Cell(g.id); !isDigits(id) {
			g.refuse(row.Number, "", "%.40q stands alone, where other rows have %s. If it is a title or a remark, "+
				"start the row with #; if it is a prototype, fill in another cell", id, quoteAll(alwaysFilled))
		}
	}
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
			if filled > 0 && (i == 0 || g.header.Cell(i) == "") {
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
	if len(rows) > 0 {
		g.note("%s: row %s", what, listRows(mapped(rows, func(row table.Row) int { return row.Number })))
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
