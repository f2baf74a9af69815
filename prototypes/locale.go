package prototypes

import (
	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/text/language"
)

const (
	maxLocaleBytes = 35
	localesKept    = 1024
)

// locale is a parsed language tag, with the script and region it implies filled in.
type locale struct {
	// canonical is the usual spelling, or "" for text that is no locale.
	canonical string
	language  language.Base
	script    language.Script
	region    language.Region
	regional  bool
}

// Parsing a tag costs far more than the lookup of a name, which happens once per item sent.
var parsedLocales = newCache[string, locale](localesKept)

func newCache[K comparable, V any](size int) *lru.Cache[K, V] {
	cache, err := lru.New[K, V](size)
	if err != nil {
		panic(err) // Sizes are positive constants.
	}
	return cache
}

func parseLocale(text string) locale {
	if len(text) > maxLocaleBytes {
		return locale{}
	}
	parsed, known := parsedLocales.Peek(text)
	if known {
		return parsed
	}
	if tag, err := language.Parse(text); err == nil {
		if base, confidence := tag.Base(); confidence == language.Exact {
			script, _ := tag.Script()
			region, stated := tag.Region()
			parsed = locale{tag.String(), base, script, region, stated == language.Exact}
		}
	}
	parsedLocales.Add(text, parsed)
	return parsed
}

// closestLocale returns the key of names that serves a reader of wanted best, or "".
func closestLocale(wanted string, names map[string]string) string {
	reader := parseLocale(wanted)
	if reader.canonical == "" {
		return ""
	}
	closest, best := "", 0
	for key := range names {
		if score := reader.closeness(parseLocale(key)); score > best || score == best && key < closest {
			closest, best = key, score
		}
	}
	return closest
}

// closeness is 0 for a locale that is of no use to a reader of l, and rises with the fit.
func (l locale) closeness(other locale) int {
	switch {
	case l.canonical == other.canonical:
		return 5
	case l.language != other.language:
		return 0
	case l.script == other.script && l.region == other.region:
		return 4
	case l.script == other.script && !other.regional:
		return 3
	case l.script == other.script:
		return 2
	case other.canonical == other.language.String():
		return 1 // A plain "zh" is meant for all who read Chinese.
	}
	return 0
}
