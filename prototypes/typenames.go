package prototypes

import (
	"regexp"
	"slices"
	"strings"

	"satchel/internal/table"
)

var (
	typeName = regexp.MustCompile(`(?i)^(?:(u?int(?:8|16|32|64|eger)?|u?long|u?short|byte|float(?:32|64)?|double|` +
		`number|decimal)|(bool(?:ean)?)|(string|str|text|fstring|fname|ftext))\??(?:[#&].*)?$`)
	collectionType = regexp.MustCompile(`(?i)^\(?(list|array|set|map)([<(\[#]|,\w)|^repeated \w+$|\w\[\]$|^\[\]\w|` +
		`^(int|float|bool|boolean|string)?(array|list)$`)
	// typedHeading matches "price(int)", "price [int]", "price:int", and a type on a line of its own.
	typedHeading = regexp.MustCompile(`^(.+?)\s*(?:[(\[<（](.+)[)\]>）]|[:|\n]\s*(.+))$`)
	// everydayTypes are also words that a heading has for other reasons, as in "Description (long)".
	everydayTypes = []string{"long", "short", "byte", "double", "number", "decimal", "str", "text", "list"}
)

// declaredType returns the type that a word such as int32 stands for, or "" if it names none.
func declaredType(word string) valueType {
	match := typeName.FindStringSubmatch(word)
	switch {
	case match == nil && collectionType.MatchString(word):
		return typeText // Engines differ in how they split it, so that is left to `types`.
	case match == nil:
		return ""
	case match[1] != "":
		return typeNumber
	case match[2] != "":
		return typeBool
	}
	return typeText
}

// splitHeading parts a heading from what follows it where a type would.
func splitHeading(heading string) (name, suffix string) {
	if !strings.ContainsAny(heading, "([<（:|\n") {
		return heading, ""
	}
	match := typedHeading.FindStringSubmatch(heading)
	if match == nil {
		return heading, ""
	}
	return match[1], strings.TrimSpace(match[2] + match[3])
}

// plainHeading is NormalHeading without the type that a heading may state.
func plainHeading(heading string) string {
	if name, suffix := splitHeading(heading); suffix != "" && declaredType(suffix) != "" {
		heading = name
	}
	return NormalHeading(heading)
}

// readTypedHeadings gives each column its name, and the type that its heading states. In a table
// whose id has a type, every heading is taken to have one, be it the game's own.
func readTypedHeadings(columns []*column) {
	allTyped := slices.ContainsFunc(columns, func(c *column) bool {
		_, suffix := splitHeading(c.heading)
		return suffix != "" && fieldByHeading[plainHeading(c.heading)] == fieldID
	})
	for _, c := range columns {
		name, suffix := splitHeading(c.heading)
		kind := declaredType(suffix)
		isCertain := kind != "" && !slices.Contains(everydayTypes, strings.ToLower(suffix))
		c.name = c.heading
		if isCertain || allTyped && suffix != "" && headingLocale(c.heading) == "" {
			c.name = name
			if c.declared == "" {
				c.declared = kind
			}
		}
	}
}

// typeEvidence weighs whether a row is one of types, such as "int, string, float".
type typeEvidence int

const (
	noTypes typeEvidence = iota
	// maybeTypes is a row that names a type where the id goes, and few others.
	maybeTypes
	surelyTypes
)

// typeEvidenceOf judges the cells of a row that have a heading. Some types may be the game's own.
func (t *tableReader) typeEvidenceOf(headings []string, row table.Row, idColumn int) typeEvidence {
	if slices.ContainsFunc(row.Cells, isNumber) {
		return noTypes
	}
	id := row.Cell(idColumn)
	var filled, types, textTypes int
	var isItem bool
	for i, heading := range headings {
		if heading == "" {
			continue
		}
		value := row.Cell(i)
		// An item "string" named "String" differs from two columns of one type by its capital.
		isItem = isItem || value != id && strings.EqualFold(value, id) && t.headingField(heading) == fieldName
		kind := declaredType(value)
		if value != "" {
			filled++
		}
		if kind != "" {
			types++
		}
		if kind == typeText {
			textTypes++
		}
	}
	idIsType := declaredType(id) != ""
	switch {
	case isItem && (types == 2 || types == textTypes):
		return noTypes
	case types > 1 && types*2 >= filled && (idIsType || types > textTypes):
		return surelyTypes
	case idIsType:
		return maybeTypes
	}
	return noTypes
}
