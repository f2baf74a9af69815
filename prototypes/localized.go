package prototypes

import (
	"regexp"
	"strings"
)

const quotedText = `\s*"(?:[^"\\]|\\.)*"\s*`

var (
	// unrealText is how Unreal exports text: the last argument is what players read.
	unrealText = regexp.MustCompile(`^(?:NSLOCTEXT\(` + quotedText + `,` + quotedText + `,|LOCTEXT\(` + quotedText +
		`,|INVTEXT\()(` + quotedText + `)\)$`)
	unrealEscapes = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\'`, `'`, `\n`, "\n", `\r`, "\r", `\t`, "\t")
	// textLookup is any other call that fetches a text, such as LOCTABLE("Items", "Cup") or tr("CUP").
	textLookup = regexp.MustCompile(`^[A-Za-z_.]+\(\s*["'].*["']\s*\)$`)
)

// unwrapText returns the text inside NSLOCTEXT("Goods", "Cup", "Tin Cup") and its relatives, and other text as it is.
func unwrapText(text string) string {
	if !strings.HasSuffix(text, ")") {
		return text
	}
	match := unrealText.FindStringSubmatch(text)
	if match == nil {
		return text
	}
	quoted := strings.TrimSpace(match[1])
	return unrealEscapes.Replace(quoted[1 : len(quoted)-1])
}

func isTextLookup(text string) bool {
	return strings.HasSuffix(text, ")") && textLookup.MatchString(text)
}

// localeByLanguage holds the names that Steam has for languages, and the usual names where those differ.
var localeByLanguage = map[string]string{
	"arabic": "ar", "brazilian": "pt-BR", "bulgarian": "bg", "chinese": "zh", "czech": "cs", "danish": "da",
	"dutch": "nl", "english": "en", "finnish": "fi", "french": "fr", "german": "de", "greek": "el",
	"hungarian": "hu", "indonesian": "id", "italian": "it", "japanese": "ja", "korean": "ko", "koreana": "ko",
	"latam": "es-419", "norwegian": "no", "polish": "pl", "portuguese": "pt", "romanian": "ro", "russian": "ru",
	"schinese": "zh-CN", "spanish": "es", "swedish": "sv", "tchinese": "zh-TW", "thai": "th", "turkish": "tr",
	"ukrainian": "uk", "vietnamese": "vi",
}

var (
	dottedName = regexp.MustCompile(`(?i)^(?:display[ _]?)?names?\.((?:[a-z]{2}|fil|yue)(?:[-_ ].+)?)$`)
	// Without the dot only common languages count, since name_id and name_no mean something else.
	suffixedName = regexp.MustCompile(`(?i)^(?:display[ _]?)?name[ _:-]+\(?` +
		`((?:ar|de|en|es|fr|it|ja|ko|nl|pl|pt|ru|th|tr|vi|zh)(?:[-_ ][-_ a-z0-9]+)?)\)?$`)
	nameWithLanguage = regexp.MustCompile(`(?i)^(?:display[ _]?)?names?[ _:.(-]*([a-z]+)\)?$`)
)

// headingLocale returns the locale of a column of translated names, or "".
func headingLocale(heading string) string {
	for _, pattern := range []*regexp.Regexp{dottedName, suffixedName} {
		if match := pattern.FindStringSubmatch(heading); match != nil {
			return parseLocale(strings.ReplaceAll(match[1], " ", "-")).canonical
		}
	}
	if match := nameWithLanguage.FindStringSubmatch(heading); match != nil {
		return localeByLanguage[strings.ToLower(match[1])]
	}
	return ""
}
