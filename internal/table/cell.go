package table

import (
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// Uncalculated stands in a cell whose formula has no saved result and cannot be worked out.
const Uncalculated = "#UNCALCULATED!"

var (
	errorValues = []string{
		"#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!", Uncalculated,
	}
)

// IsErrorValue reports whether a cell holds what a spreadsheet shows for a failed formula.
func IsErrorValue(cell string) bool {
	return strings.HasPrefix(cell, "#") && slices.Contains(errorValues, cell)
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
	case timeFormat:
		if number < longestClockDays {
			return durationValue(number), nil
		}
		return w.dateValue(number, plain), nil
	case durationFormat:
		return durationValue(number), nil
	case paddedFormat:
		if shown, err := w.file.GetCellValue(sheet, cell); err == nil && zeroPadded.MatchString(shown) {
			return shown, nil
		}
	}
	return plain, nil
}
