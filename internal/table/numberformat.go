package table

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// numberFormat is what a cell's format says about the number in it.
type numberFormat int

const (
	otherFormat numberFormat = iota
	dateFormat
	// timeFormat shows no day, as h:mm does.
	timeFormat
	// durationFormat counts hours beyond 24, as [h]:mm:ss does.
	durationFormat
	// paddedFormat shows the id 1 as 001.
	paddedFormat
)

const (
	// longestClockDays parts durations from moments among cells that show only a time.
	longestClockDays = 3650
	builtInDuration  = 46
	secondsInADay    = 24 * 60 * 60
)

var (
	// formatLiterals are quoted and escaped text, padding (_x), filling (*x), and colours or locales in brackets.
	formatLiterals = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]`)
	elapsedUnit    = regexp.MustCompile(`^\[(h+|m+|s+)\]$`)
	// dateCode has no place for digits, save fractions of a second, and no letters that dates do not use.
	dateCode     = regexp.MustCompile(`^(am/pm|a/p|s[.,]0+|[ymdhsegba]|[^a-z0#?])+$`)
	zeroPadded   = regexp.MustCompile(`^0\d+$`)
	builtInTimes = []int{18, 19, 20, 21, 32, 33, 45, 47}
)

func (w *Workbook) formatOf(styleID int) numberFormat {
	format, known := w.formats[styleID]
	if known {
		return format
	}
	if style, err := w.file.GetStyle(styleID); err == nil && style.CustomNumFmt != nil {
		format = customFormat(strings.ToLower(*style.CustomNumFmt))
	} else if err == nil {
		format = builtInFormat(style.NumFmt)
	}
	w.formats[styleID] = format
	return format
}

// builtInFormat knows the Western and the East Asian formats.
func builtInFormat(id int) numberFormat {
	switch {
	case id == builtInDuration:
		return durationFormat
	case slices.Contains(builtInTimes, id):
		return timeFormat
	case id >= 14 && id <= 22 || id >= 27 && id <= 36 || id >= 50 && id <= 58:
		return dateFormat
	}
	return otherFormat
}

func customFormat(code string) numberFormat {
	if slices.ContainsFunc(formatLiterals.FindAllString(code, -1), elapsedUnit.MatchString) {
		return durationFormat
	}
	// The first section is for positive numbers.
	code, _, _ = strings.Cut(formatLiterals.ReplaceAllString(code, ""), ";")
	switch {
	case zeroPadded.MatchString(code):
		return paddedFormat
	case !dateCode.MatchString(code) || !strings.ContainsAny(code, "ymdhs"):
		return otherFormat
	case strings.ContainsAny(code, "hs") && !strings.ContainsAny(code, "yd"):
		return timeFormat
	}
	return dateFormat
}

// durationValue writes a number of days as hours, minutes and seconds: 1.5 is 36:00:00.
func durationValue(days float64) string {
	milliseconds := int64(math.Round(math.Abs(days) * secondsInADay * 1000))
	seconds := milliseconds / 1000
	text := fmt.Sprintf("%02d:%02d:%02d.%03d", seconds/3600, seconds/60%60, seconds%60, milliseconds%1000)
	if days < 0 {
		text = "-" + text
	}
	return strings.TrimSuffix(text, ".000")
}

func (w *Workbook) dateValue(serial float64, plain string) string {
	properties, err := w.file.GetWorkbookProps()
	from1904 := err == nil && properties.Date1904 != nil && *properties.Date1904
	moment, err := excelize.ExcelDateToTime(serial, from1904)
	switch {
	case err != nil:
		return plain
	case serial < 1:
		return durationValue(serial)
	case serial == float64(int64(serial)):
		return moment.Format(time.DateOnly)
	}
	return moment.Format("2006-01-02T15:04:05")
}
