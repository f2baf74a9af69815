package prototypes

import (
	"fmt"
	"slices"
	"strings"

	"satchel/internal/table"
)

func (t *tableReader) readWorkbook() {
	data, err := t.loader.files.read(t.file)
	var workbook *table.Workbook
	if err == nil {
		workbook, err = table.OpenWorkbook(data)
	}
	if err != nil {
		t.fail(err)
		return
	}
	t.readSheets(workbook)
	if err := workbook.Close(); err != nil {
		t.fail(err)
	}
}

// readSheets reads the sheet that `sources` names, or else every sheet with an id column.
func (t *tableReader) readSheets(workbook *table.Workbook) {
	sheets, chosen := workbook.Sheets(), t.source.Sheet != ""
	if chosen {
		if !slices.Contains(sheets, t.source.Sheet) {
			t.abandon(0, "there is no sheet %q, only %s", t.source.Sheet, quoteAll(sheets))
			return
		}
		t.noteUnnamedSheets(sheets)
		sheets = []string{t.source.Sheet}
	}
	problemsBefore := len(t.loader.problems)
	for _, sheet := range sheets {
		reader := t.loader.newReader(t.file, t.source)
		reader.reading.File = fmt.Sprintf("%s [%s]", t.file, sheet)
		if len(workbook.Sheets()) > 1 {
			reader.sheet = sheet
		}
		if !chosen && (workbook.IsHidden(sheet) || strings.IndexAny(sheet, "#@") == 0) {
			reader.note("skipped: the sheet is hidden, or its name starts with # or @")
			continue
		}
		switch rows, err := workbook.Rows(sheet); {
		case err != nil:
			reader.fail(err)
		case len(sheets) == 1 || reader.hasIDColumn(rows):
			reader.readGrid(rows, 0)
		case len(rows) > 0:
			reader.note("skipped: the sheet has no id column")
		}
	}
	if len(t.loader.all) == t.firstIndex && len(t.loader.problems) == problemsBefore {
		t.abandon(0, "none of the sheets %s has an id column: %s", quoteAll(sheets), t.advice("sheet: NAME, fields: {id: COLUMN}"))
	}
}

// noteUnnamedSheets warns that naming one sheet in `sources` leaves the others out.
func (t *tableReader) noteUnnamedSheets(sheets []string) {
	unnamed := slices.DeleteFunc(slices.Clone(sheets), func(sheet string) bool {
		return slices.ContainsFunc(t.loader.settings.Sources, func(s source) bool { return s.covers(t.file) && s.Sheet == sheet })
	})
	if len(unnamed) > 0 {
		t.note("skipped the sheets without an entry in sources: %s", quoteAll(unnamed))
	}
}
