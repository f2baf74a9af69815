package prototypes

import "time"

// Period is how often a purchase limit starts afresh. Periods are in UTC, and weeks start on Monday.
type Period string

// The periods.
const (
	Ever  Period = ""
	Day   Period = "day"
	Week  Period = "week"
	Month Period = "month"
)

// Start returns the first instant of the period that holds now, or the zero time for Ever.
func (p Period) Start(now time.Time) time.Time { return p.boundary(now, 0) }

// End returns the first instant of the next period, or the zero time for Ever.
func (p Period) End(now time.Time) time.Time { return p.boundary(now, 1) }

func (p Period) boundary(now time.Time, ahead int) time.Time {
	now = now.UTC()
	year, month, day := now.Date()
	switch p {
	case Day:
		day += ahead
	case Week:
		sinceMonday := (int(now.Weekday()) + 6) % 7
		day += 7*ahead - sinceMonday
	case Month:
		month, day = month+time.Month(ahead), 1
	default:
		return time.Time{}
	}
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}
