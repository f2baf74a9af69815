package prototypes

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	dayLength = 24 * time.Hour
	// MaxLifetime is the longest Lifetime short of for ever.
	MaxLifetime = 36_500 * dayLength
)

var lifetimeUnits = map[string]time.Duration{"": time.Second, "s": time.Second, "m": time.Minute, "h": time.Hour, "d": dayLength}

// clockDuration is how a spreadsheet writes a duration: hours, minutes and seconds.
var clockDuration = regexp.MustCompile(`^(\d{1,6}):([0-5]\d):([0-5]\d)$`)

// parseLifetime reads 36:00:00, or a whole number with an optional unit. Units are lower case: 1M could be a month.
func parseLifetime(text string) (time.Duration, bool) {
	if clockDuration.MatchString(text) {
		lifetime, err := time.ParseDuration(clockDuration.ReplaceAllString(text, "${1}h${2}m${3}s"))
		return lifetime, err == nil
	}
	suffix := strings.TrimLeft(text, "0123456789")
	count, err := strconv.ParseInt(strings.TrimSuffix(text, suffix), 10, 64)
	unit, known := lifetimeUnits[strings.TrimSpace(suffix)]
	if err != nil || !known {
		return 0, false
	}
	return lifetimeOf(count, unit), true
}

// lifetimeOf multiplies without overflow: what is out of range stays out of range.
func lifetimeOf(count int64, unit time.Duration) time.Duration {
	return time.Duration(max(-1, min(count, int64(MaxLifetime/unit)+1))) * unit
}

func checkLifetime(lifetime time.Duration, report reporter) {
	if lifetime < 0 || lifetime > MaxLifetime || lifetime%time.Second != 0 {
		report("expiresIn must be a whole number of seconds from 0 (for ever) to %d days", int64(MaxLifetime/dayLength))
	}
}
