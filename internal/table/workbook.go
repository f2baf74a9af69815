package table

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/xuri/excelize/v2"
)

// lastCell is the bottom right corner of every sheet.
const lastCell = "XFD1048576"

// Workbook is an open XLSX file.
type Workbook struct {
	file    *excelize.File
	cells   int
	formats map[int]numberFormat
}

// OpenWorkbook reads an XLSX file. The caller closes it.
func OpenWorkbook(data []byte) (*Workbook, error) {
	// Equal limits keep every part in memory, out of temporary files.
	limits := excelize.Options{UnzipSizeLimit: MaxUnpackedBytes, UnzipXMLSizeLimit: MaxUnpackedBytes}
	file, err := excelize.OpenReader(bytes.NewReader(data), limits)
	switch {
	case err == nil:
		return &Workbook{file: file, formats: map[int]numberFormat{}}, nil
	case strings.Contains(err.Error(), "unzip size exceeds"):
		return nil, fmt.Errorf("the workbook unzips to more than %d MB; split it, or save it as CSV", MaxUnpackedBytes>>20)
	}
	return nil, fmt.Errorf("not a readable XLSX workbook (%w); it may be half-written, protected by a password, or of another format", err)
}

// Close releases the workbook.
func (w *Workbook) Close() error { return w.file.Close() }

// Sheets returns the names of all sheets, in order.
func (w *Workbook) Sheets() []string { return w.file.GetSheetList() }

// IsHidden reports whether a sheet's tab is hidden.
func (w *Workbook) IsHidden(sheet string) bool {
	visible, err := w.file.GetSheetVisible(sheet)
	return err == nil && !visible
}

// Rows returns a sheet's rows that are not blank. A cell gives its value rather than its display:
// numbers unrounded with a decimal point, dates as in ISO 8601, formulas as their results. Cells
// merged down several rows give their value to each.
func (w *Workbook) Rows(sheet string) ([]Row, error) {
	// This parses the sheet strictly, whereas reading rows stops quietly at broken XML.
	merged, err := w.file.GetMergeCells(sheet, true)
	if err != nil {
		if strings.Contains(err.Error(), "is not a worksheet") {
			return nil, nil
		}
		return nil, fmt.Errorf("the sheet is damaged: %w", err)
	}
	// The library would otherwise search every merged area for each cell that it is asked about.
	if err := w.file.UnmergeCell(sheet, "A1", lastCell); err != nil {
		return nil, err
	}
	grid, err := w.readGrid(sheet)
	if err != nil {
		return nil, err
	}
	for _, area := range merged {
		if err := w.fillDown(grid, area); err != nil {
			return nil, err
		}
	}
	var rows []Row
	for i, cells := range grid {
		if row := (Row{Number: i + 1, Cells: trimAll(cells)}); !row.isBlank() {
			rows = append(rows, row)
		}
	}
	return rows, nil
}

func (w *Workbook) readGrid(sheet string) (grid [][]string, err error) {
	rows, err := w.file.Rows(sheet)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, rows.Error(), rows.Close()) }()
	for rows.Next() {
		cells, err := rows.Columns(excelize.Options{RawCellValue: true})
		if err != nil {
			return nil, err
		}
		if w.cells += len(cells); w.cells > MaxValues {
			return nil, errTooManyValues
		}
		for column, stored := range cells {
			if cells[column], err = w.value(sheet, column+1, len(grid)+1, stored); err != nil {
				return nil, err
			}
		}
		grid = append(grid, cells)
	}
	return grid, nil
}

func (w *Workbook) fillDown(grid [][]string, area excelize.MergeCell) error {
	column, top, err := excelize.CellNameToCoordinates(area.GetStartAxis())
	if err != nil {
		return err
	}
	_, bottom, err := excelize.CellNameToCoordinates(area.GetEndAxis())
	if err != nil || top > len(grid) || column > len(grid[top-1]) {
		return err
	}
	for row := top; row < min(bottom, len(grid)); row++ {
		if len(grid[row]) == 0 {
			continue // A tall cell does not turn the empty rows beside it into data.
		}
		if missing := column - len(grid[row]); missing > 0 {
			if w.cells += missing; w.cells > MaxValues {
				return errTooManyValues
			}
			grid[row] = append(grid[row], make([]string, missing)...)
		}
		grid[row][column-1] = grid[top-1][column-1]
	}
	return nil
}
