package table

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// Decimal marks.
const (
	DecimalPoint = '.'
	DecimalComma = ','
)

var (
	// No-break spaces group thousands under either mark.
	groupedWithPoint = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([,\x{a0}\x{202f}]\d{3})+(\.\d+)?$`)
	groupedWithComma = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([.\x{a0}\x{202f}]\d{3})+(,\d+)?$`)
	withoutCommas    = strings.NewReplacer(",", "", "\u00a0", "", "\u202f", "")
	withoutPoints    = strings.NewReplacer(".", "", "\u00a0", "", "\u202f", "")
)

// ParseNumber reads a decimal number written with the given mark, with or without thousands
// separators. It returns an int64 for a whole number and a float64 for any other. It refuses
// digits that would lose their meaning as a number: 007, or an integer beyond 64 bits.
func ParseNumber(text string, mark byte) (any, bool) {
	if text != "" && text[0] >= utf8.RuneSelf {
		text = strings.Replace(width.Narrow.String(text), "−", "-", 1) // Full-width digits, or a true minus.
	}
	if text == "" || !strings.ContainsRune("0123456789+-.,", rune(text[0])) {
		return nil, false
	}
	if number, ok := parsePlain(text, mark); ok {
		return number, true
	}
	if mark == DecimalComma && groupedWithComma.MatchString(text) {
		return parsePlain(withoutPoints.Replace(text), mark)
	}
	if mark == DecimalPoint && groupedWithPoint.MatchString(text) {
		return parsePlain(withoutCommas.Replace(text), mark)
	}
	return nil, false
}

func parsePlain(text string, mark byte) (any, bool) {
	digits := strings.TrimLeft(text, "+-")
	if len(digits) > 1 && digits[0] == '0' && isDigit(digits[1]) {
		return nil, false
	}
	integer := true
	for _, c := range []byte(digits) {
		if !isDigit(c) {
			if integer = false; c != mark && c != 'e' && c != 'E' && c != '+' && c != '-' {
				return nil, false
			}
		}
	}
	if integer {
		whole, err := strconv.ParseInt(text, 10, 64)
		return whole, err == nil
	}
	number, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	if number == math.Trunc(number) && math.Abs(number) < 1<<63 {
		return int64(number), err == nil
	}
	return number, err == nil
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }
