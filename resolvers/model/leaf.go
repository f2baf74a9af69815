package model

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"satchel/internal/attr"
	"satchel/internal/fault"
)

// CoerceLeaf checks an input against a scalar or enum type, and returns it as a literal of that type would be parsed.
// It runs before gqlgen's own readers, which take almost anything: true as an ID, "2" as an Int, "" as a Time.
func CoerceLeaf(input any, definition *ast.Definition) (any, error) {
	if definition.Kind == ast.Enum {
		return input, checkEnum(input, definition)
	}
	switch definition.Name {
	case "Int":
		return wholeWithin(input, "an Int", math.MinInt32, math.MaxInt32)
	case "SafeInt":
		return UnmarshalSafeInt(input)
	case "Float":
		return UnmarshalFloat(input)
	case "ID":
		return coerceID(input)
	case "JSON":
		return UnmarshalValue(input)
	case "Boolean":
		if _, isBool := input.(bool); !isBool {
			return nil, fault.Invalid("%s is not true or false", Shown(input))
		}
	case "Time":
		if _, err := graphql.UnmarshalTime(input); err != nil || input == "" {
			return nil, fault.Invalid("%s is not a time in RFC 3339 form, such as 2030-01-31T12:00:00Z", Shown(input))
		}
	default:
		if _, isText := input.(string); !isText {
			return nil, fault.Invalid("%s is not a string", Shown(input))
		}
	}
	return input, nil
}

func checkEnum(input any, definition *ast.Definition) error {
	if name, _ := input.(string); definition.EnumValues.ForName(name) != nil {
		return nil
	}
	names := make([]string, len(definition.EnumValues))
	for i, value := range definition.EnumValues {
		names[i] = value.Name
	}
	choices := strings.Join(names, ", ")
	return fault.Invalid("%s is not a value of %s, which has %s", Shown(input), definition.Name, choices)
}

// coerceID refuses a number that its sender may have rounded, because that would be the id of someone else.
func coerceID(input any) (any, error) {
	// Lua's encoders keep 14 digits, and write a longer number with an exponent.
	const leastRoundedByLua = 1e14
	if _, isText := input.(string); isText {
		return input, nil
	}
	text := numberText(input)
	if text != "" && !strings.ContainsAny(text, ".eE") {
		return text, nil
	}
	number, _ := strconv.ParseFloat(text, 64) // One that is out of range is infinite.
	size := math.Abs(number)
	if size > attr.MaxSafeInt || size >= leastRoundedByLua && strings.ContainsAny(text, "eE") {
		return nil, fault.Invalid("%s may have been rounded; send so large an ID as a string", Shown(input))
	}
	whole, isWhole := wholeNumber(input)
	if !isWhole {
		return nil, fault.Invalid("%s is not an ID, which is a string or a whole number", Shown(input))
	}
	return strconv.FormatInt(whole, 10), nil
}

func wholeWithin(input any, typeName string, least, most int64) (int64, error) {
	number, isWhole := wholeNumber(input)
	if !isWhole || number < least || number > most {
		const format = "%s is not a whole number from %d to %d, as %s must be"
		return 0, fault.Invalid(format, Shown(input), least, most, typeName)
	}
	return number, nil
}

// wholeNumber reads 2, 2.0 and 0.2e1 alike, since many engines have only floats and JSON has only numbers.
func wholeNumber(input any) (int64, bool) {
	normal, _ := attr.Normalize(input) // What it refuses is not whole.
	number, isWhole := normal.(int64)
	if text, isText := input.(json.Number); isText && isWhole && strings.ContainsAny(string(text), ".eE") {
		// A float can lose the fraction of a number such as 4503599627370496.5.
		isWhole = significantDigits(string(text)) == significantDigits(strconv.FormatInt(number, 10))
	}
	return number, isWhole
}

func significantDigits(number string) string {
	mantissa, _, _ := strings.Cut(strings.ToLower(number), "e")
	return strings.Trim(strings.Replace(mantissa, ".", "", 1), "-0")
}

// numberText returns a variable's number as it was sent, a default's whole number in digits, and otherwise "".
func numberText(input any) string {
	switch number := input.(type) {
	case json.Number:
		return string(number)
	case int64:
		return strconv.FormatInt(number, 10)
	}
	return ""
}

// IsEmptyTable reports whether an input is [] or {}. Lua has one value for both, and its encoders pick either.
func IsEmptyTable(input any) bool {
	switch table := input.(type) {
	case []any:
		return len(table) == 0
	case map[string]any:
		return len(table) == 0
	}
	return false
}

// Shown returns the start of an input as the client wrote it, for a message.
func Shown(input any) string {
	const mostRunes = 40
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(input) // It came from JSON or a query.
	text := strings.TrimSpace(encoded.String())
	start := fmt.Sprintf("%.*s", mostRunes, text)
	if len(start) < len(text) {
		return start + "..."
	}
	return start
}
