package table

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// Uncalculated stands in a cell whose formula has no saved result and cannot be worked out.
const Uncalculated = "#UNCALCULATED!"

var (
	errorValues = []string{
		"#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!", Uncalculated,
	}
	formatLiterals = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|\\.`)
	zeroPadded     = regexp.MustCompile(`^0\d+$`)
)

// IsErrorValue reports whether a cell holds what a spreadsheet shows for a failed formula.
func IsErrorValue(cell string) bool {
	return strings.HasPrefix(cell, "#") && slices.Contains(errorValues, cell)
}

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

// value interprets what a cell stores, where booleans and dates are numbers too.
func (w *Workbook) value(sheet string, column, row int, stored string) (string, error) {
	number, notNumber := strconv.ParseFloat(stored, 64)
	if stored != "" && notNumber != nil {
		return stored, nil
	}
	cell, err := excelize.CoordinatesToCellName(column, row)
	if err != nil {
		return "", err
	}
	kind, err := w.file.GetCellType(sheet, cell)
	switch {
	case err != nil:
		return "", err
	case stored == "":
		return w.calculate(sheet, cell, kind), nil
	case kind == excelize.CellTypeBool:
		return strconv.FormatBool(number != 0), nil
	case kind != excelize.CellTypeNumber && kind != excelize.CellTypeUnset:
		return stored, nil
	}
	return w.numberValue(sheet, cell, number)
}

// calculate serves workbooks written by scripts, which save formulas without their results.
func (w *Workbook) calculate(sheet, cell string, kind excelize.CellType) string {
	if formula, err := w.file.GetCellFormula(sheet, cell); err != nil || formula == "" {
		return ""
	}
	result, err := w.file.CalcCellValue(sheet, cell, excelize.Options{RawCellValue: true})
	switch {
	case err == nil:
		return result
	case kind == excelize.CellTypeFormula:
		return "" // The saved result is the empty text.
	}
	return Uncalculated
}

func (w *Workbook) numberValue(sheet, cell string, number float64) (string, error) {
	// A spreadsheet has 15 digits. Those beyond are noise, as in 0.30000000000000004.
	if number != float64(int64(number)) {
		number, _ = strconv.ParseFloat(strconv.FormatFloat(number, 'g', 15, 64), 64)
	}
	plain := strconv.FormatFloat(number, 'f', -1, 64)
	styleID, err := w.file.GetCellStyle(sheet, cell)
	if err != nil || styleID == 0 {
		return plain, err
	}
	switch w.formatOf(styleID) {
	case dateFormat:
		return w.dateValue(number, plain), nil
	case paddedFormat:
		if shown, err := w.file.GetCellValue(sheet, cell); err == nil && zeroPadded.MatchString(shown) {
			return shown, nil
		}
	}
	return plain, nil
}

type numberFormat int

const (
	otherFormat numberFormat = iota
	dateFormat
	// paddedFormat shows the id 1 as 001.
	paddedFormat
)

func (w *Workbook) formatOf(styleID int) numberFormat {
	format, known := w.formats[styleID]
	if known {
		return format
	}
	if style, err := w.file.GetStyle(styleID); err == nil {
		var code string
		if style.CustomNumFmt != nil {
			code = strings.ToLower(formatLiterals.ReplaceAllString(*style.CustomNumFmt, ""))
		}
		// The built-in date and time formats, Western and East Asian.
		id := style.NumFmt
		builtInDate := id >= 14 && id <= 22 || id >= 27 && id <= 36 || id >= 45 && id <= 47 || id >= 50 && id <= 58
		if builtInDate || strings.ContainsAny(code, "ydhs") {
			format = dateFormat
		} else if zeroPadded.MatchString(code) {
			format = paddedFormat
		}
	}
	w.formats[styleID] = format
	return format
}

func (w *Workbook) dateValue(serial float64, plain string) string {
	properties, err := w.file.GetWorkbookProps()
	from1904 := err == nil && properties.Date1904 != nil && *properties.Date1904
	moment, err := excelize.ExcelDateToTime(serial, from1904)
	switch {
	case err != nil:
		return plain
	case serial < 1:
		return moment.Format(time.TimeOnly)
	case serial == float64(int64(serial)):
		return moment.Format(time.DateOnly)
	}
	return moment.Format("2006-01-02T15:04:05")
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
