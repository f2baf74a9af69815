package prototypes

import (
	"fmt"
	"slices"
	"strings"

	"satchel/internal/table"
)

// numberStyle is how a file writes numbers, as far as that is known.
type numberStyle struct {
	// mark is the decimal mark, or 0 where nothing settles it.
	mark byte
	// ungrouped says that a comma is never part of a number, as in a workbook, which stores them.
	ungrouped bool
	// assumed says that the mark is only the custom for this separator. A cell such as 1,5 or
	// 101,102 may then be a number or a list.
	assumed bool
}

// isNumber reports whether text is a number under either decimal mark.
func isNumber(text string) bool {
	if _, ok := table.ParseNumber(text, table.DecimalPoint); ok {
		return true
	}
	_, ok := table.ParseNumber(text, table.DecimalComma)
	return ok
}

// numberStyleOf lets the numbers of a file with semicolons speak for its decimal mark: one 2,5
// settles what 1.500 means. Files with other separators have a decimal point by custom.
func (t *tableReader) numberStyleOf(data []table.Row, separator rune) numberStyle {
	if t.source.Decimal != "" {
		return numberStyle{mark: t.source.Decimal[0]}
	}
	if separator != ';' {
		return numberStyle{mark: table.DecimalPoint, assumed: true}
	}
	var points, commas bool
	for _, row := range data {
		for _, text := range row.Cells {
			// With two marks of a kind, a cell may as well be a version or a list of ids.
			if strings.Count(text, ".") == 1 || strings.Count(text, ",") == 1 {
				_, withPoint := table.ParseNumber(text, table.DecimalPoint)
				_, withComma := table.ParseNumber(text, table.DecimalComma)
				points, commas = points || withPoint && !withComma, commas || withComma && !withPoint
			}
		}
	}
	switch {
	case commas && !points:
		t.note("numbers have a decimal comma")
		return numberStyle{mark: table.DecimalComma}
	case points && !commas:
		return numberStyle{mark: table.DecimalPoint, assumed: true}
	}
	return numberStyle{}
}

// parse returns the number in a cell. It is ambiguous when another reading is as likely.
func (s numberStyle) parse(text string) (number any, ok, ambiguous bool) {
	hasComma := strings.Contains(text, ",")
	switch {
	case s.ungrouped && hasComma:
		return nil, false, false
	case s.assumed && hasComma && !strings.Contains(text, "."):
		return nil, false, isNumber(text)
	case s.mark != 0:
		number, ok = table.ParseNumber(text, s.mark)
		return number, ok, false
	}
	withPoint, pointOK := table.ParseNumber(text, table.DecimalPoint)
	withComma, commaOK := table.ParseNumber(text, table.DecimalComma)
	if !pointOK {
		return withComma, commaOK, false
	}
	ambiguous = commaOK && withComma != withPoint
	return withPoint, !ambiguous, ambiguous
}

func (s numberStyle) mayBeNumber(text string) bool {
	_, ok, ambiguous := s.parse(text)
	return ok || ambiguous
}

// number returns a cell as a number, or reports why it is none.
func (t *tableReader) number(in *column, at cell) (any, bool) {
	if at.Kind == table.Number {
		number, err := at.NumberValue()
		if err != nil {
			t.refuseCell(in, at, "%v", err)
		}
		return number, err == nil
	}
	number, ok, ambiguous := t.numbers.parse(strings.TrimSpace(at.Text))
	var amount field
	for _, f := range []field{fieldPrice, fieldMaxStack} {
		if in.heading == t.headings[f] {
			amount = f
		}
	}
	isField := amount != ""
	if ambiguous && isField && t.numbers.assumed {
		// A price is neither a list nor a fraction, which leaves thousands.
		number, ok = table.ParseNumber(at.Text, table.DecimalPoint)
	} else if ok && isField && t.numbers.assumed {
		// Nobody writes a price of two as 2.000, but some write two thousand so.
		other, differs := table.ParseNumber(at.Text, table.DecimalComma)
		ambiguous = differs && other != number
		ok = !ambiguous
	}
	switch {
	case ok:
	case ambiguous && isField:
		t.refuseCell(in, at, "%q can be read in more than one way. %s", at.Text, t.decimalAdvice(at.Text))
	case ambiguous:
		t.refuseCell(in, at, "%q can be read in more than one way. %s; for a list or other text, %s", at.Text,
			t.decimalAdvice(at.Text), t.advice("types: {%s: text}", yamlWord(in.heading)))
	case isField:
		t.refuseCell(in, at, "%.40q is not a number. Correct the cell, or %s", at.Text, t.keepAsAttribute(amount))
	default:
		t.refuseCell(in, at, "%.40q is not a number, in a column of numbers. %s", at.Text, t.typeAdvice(in))
	}
	return number, ok
}

// decimalAdvice gives the entry of `sources` for each reading of a number, that with thousands first.
func (t *tableReader) decimalAdvice(text string) string {
	marks := []byte{table.DecimalPoint, table.DecimalComma}
	if strings.Contains(text, ".") {
		slices.Reverse(marks)
	}
	var readings []string
	for _, mark := range marks {
		if number, ok := table.ParseNumber(text, mark); ok {
			readings = append(readings, fmt.Sprintf("%v, %s", number, t.advice(`decimal: "%c"`, mark)))
		}
	}
	return "For " + strings.Join(readings, "; for ")
}
