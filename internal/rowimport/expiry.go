package rowimport

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"satchel/prototypes"
)

// Between these years, no number is both Unix seconds and Unix milliseconds.
var (
	earliestExpiry = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)
	latestExpiry   = time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC)
)

var (
	foreverWords = []string{"0", "0.0", "-1", "-1.0", "never", "infinity"}
	unixTime     = regexp.MustCompile(`^\d+(\.\d+)?$`)
	// timestamp has a date, a time of day and a zone.
	timestamp = regexp.MustCompile(
		`^(\d{1,4}[-/.]\d\d?[-/.]\d{1,4})(?:[T ]+(\d\d?:[\d:.]+(?: [AP]M)?) ?(Z|UTC|GMT|[-+][\d:]+)?(?: UTC)?)?$`)
	dateSeparators = strings.NewReplacer("/", "-", ".", "-")
	dateLayouts    = map[string]string{"day-first": "2-1-2006", "month-first": "1-2-2006"}
	clockLayouts   = []string{"15:04:05", "15:04", "3:04:05 PM", "3:04 PM"}
	zoneLayouts    = []string{"Z07:00", "Z0700", "Z07", "MST"}
)

// isForever recognizes what other systems write for an item that does not expire.
func isForever(text string) bool {
	return slices.Contains(foreverWords, strings.ToLower(text)) || strings.HasPrefix(text, "0000-00-00")
}

func (f *File) readExpiresIn(row *Row, column int, text string) error {
	if isForever(text) {
		row.ExpiresIn = new(int64)
		return nil
	}
	if _, isMoment := parseUnixTime(text); isMoment || timestamp.MatchString(text) {
		fix := fmt.Sprintf("if it holds moments, give --column %q", string(roleExpiresAt)+"="+f.headings[column])
		return &doubtfulCell{fmt.Sprintf("%.40q is no length of time", text), fix}
	}
	lifetime, ok := prototypes.ParseLifetime(text)
	if !ok {
		return fmt.Errorf("%.40q is no length of time; write whole seconds, or 90m, 12h or 7d", text)
	}
	row.ExpiresIn = new(int64(lifetime / time.Second))
	return nil
}

func (f *File) readExpiresAt(row *Row, column int, text string) error {
	if isForever(text) {
		row.ExpiresIn = new(int64)
		return nil
	}
	if moment, ok := parseUnixTime(text); ok {
		row.ExpiresAt = moment
		return nil
	}
	if _, ok := prototypes.ParseLifetime(text); ok {
		fix := fmt.Sprintf("if it holds dates, such as a spreadsheet's day numbers, "+
			"write them like 2030-01-31T18:00:00Z; if it holds the time left, with numbers as seconds, "+
			"give --column %q", string(roleExpiresIn)+"="+f.headings[column])
		return &doubtfulCell{fmt.Sprintf("%.40q is no date or Unix time", text), fix}
	}
	return f.readTimestamp(row, text)
}

// roughMoment recognizes a date or a Unix time well enough to tell the past from the future. It leaves out
// numbers that would be more than a century away, as most serial numbers would.
func roughMoment(text string) (moment time.Time, ok bool) {
	const shortest = len("1/2/2040")
	if len(text) < shortest || text[0] < '0' || text[0] > '9' {
		return moment, false
	}
	if moment, ok := parseUnixTime(text); ok {
		return moment, moment.Before(time.Now().AddDate(100, 0, 0))
	}
	if parts := timestamp.FindStringSubmatch(strings.ToUpper(text)); parts != nil {
		for _, layout := range []string{"2006-1-2", "2-1-2006", "1-2-2006"} {
			if moment, err := time.Parse(layout, dateSeparators.Replace(parts[1])); err == nil {
				return moment, true
			}
		}
	}
	return moment, false
}

// checkTimeLeft refuses a lifetime of 0 for a perishable, where it could mean "for ever" as well as "none left".
func (f *File) checkTimeLeft(row *Row, cells []string) error {
	text, prototype := f.cell(cells, roleExpiresIn), f.catalog.Find(row.PrototypeID)
	if prototype != nil && prototype.Lifetime > 0 && row.ExpiresIn != nil && *row.ExpiresIn == 0 && strings.HasPrefix(text, "0") {
		return fmt.Errorf("a %q expires, so %q could mean for ever or no time left; write never, or remove the row",
			prototype.ID, text)
	}
	return nil
}

func parseUnixTime(text string) (moment time.Time, ok bool) {
	if !unixTime.MatchString(text) {
		return moment, false
	}
	// Digits such as 20300131180000 are a date without its punctuation, and not the year 2613.
	for _, layout := range []string{"200601021504", "20060102150405"} {
		if _, err := time.Parse(layout, text); err == nil && strings.HasPrefix(text, "20") {
			return moment, false
		}
	}
	number, _ := strconv.ParseFloat(text, 64)
	for _, milliseconds := range []float64{number * 1000, number} {
		if milliseconds >= float64(earliestExpiry.UnixMilli()) && milliseconds < float64(latestExpiry.UnixMilli()) {
			return time.UnixMilli(int64(math.Round(milliseconds))).UTC(), true
		}
	}
	return moment, false
}

func (f *File) readTimestamp(row *Row, text string) error {
	unreadable := func() error {
		return fmt.Errorf("%.40q is no date or Unix time; write it like 2030-01-31T18:00:00Z", text)
	}
	parts := timestamp.FindStringSubmatch(strings.ToUpper(text))
	if parts == nil {
		return unreadable()
	}
	date, clock, zone := dateSeparators.Replace(parts[1]), cmp.Or(parts[2], "0:00:00"), parts[3]
	dateLayout := "2006-1-2"
	if strings.Index(date, "-") < len("2006") {
		dateLayout = dateLayouts[f.options.DateOrder]
	}
	if dateLayout == "" {
		problem := fmt.Sprintf("%.40q does not start with its year", text)
		return &doubtfulCell{problem, "give --date-order day-first or --date-order month-first"}
	}
	moment, ok := parseTimestamp(dateLayout, date+" "+clock, zone, cmp.Or(f.options.TimeZone, time.UTC))
	switch {
	case !ok:
		return unreadable()
	case moment.Year() <= 1970 || moment.Year() >= 9999:
		row.ExpiresIn = new(int64) // The first and last dates that a database has stand for "never".
	case zone == "" && f.options.TimeZone == nil:
		problem := fmt.Sprintf("%.40q has no time zone", text)
		return &doubtfulCell{problem, "give --time-zone UTC, or another such as Europe/Berlin"}
	default:
		row.ExpiresAt = moment.UTC().Truncate(time.Millisecond)
	}
	return nil
}

func parseTimestamp(dateLayout, text, zone string, unstated *time.Location) (time.Time, bool) {
	layouts, location := zoneLayouts, time.UTC
	if zone == "" {
		layouts, location = []string{""}, unstated
	}
	for _, clockLayout := range clockLayouts {
		for _, zoneLayout := range layouts {
			moment, err := time.ParseInLocation(dateLayout+" "+clockLayout+" "+zoneLayout, text+" "+zone, location)
			if err == nil {
				return moment, true
			}
		}
	}
	return time.Time{}, false
}
