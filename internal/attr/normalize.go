package attr

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"

	"satchel/internal/fault"
)

// Normalize turns a decoded JSON or YAML value into an attribute value.
// It refuses numbers that could not come back as they were sent.
func Normalize(value any) (any, error) {
	switch typed := value.(type) {
	case nil, bool, string, int64:
		return value, nil
	case int:
		return int64(typed), nil
	case float64:
		return FromFloat(typed)
	case json.Number:
		return fromText(typed)
	case []any:
		return normalizeList(typed)
	case Map:
		return normalizeObject(typed)
	}
	return nil, fault.Invalid("%v is not a JSON value", value)
}

// FromFloat returns a number as an attribute value.
func FromFloat(number float64) (any, error) {
	if math.IsNaN(number) || math.IsInf(number, 0) {
		return nil, fault.Invalid("a number is out of range")
	}
	if number == math.Trunc(number) && math.Abs(number) < 1<<63 {
		return int64(number), nil
	}
	return number, nil
}

func fromText(text json.Number) (any, error) {
	// Some clients write every number with a fraction, and a float would round a large one.
	if whole, err := json.Number(strings.TrimSuffix(string(text), ".0")).Int64(); err == nil {
		return whole, nil
	}
	number, err := text.Float64()
	// A larger whole number is kept only if it will come back as it was sent, as a float that was read does.
	isWhole := !strings.ContainsAny(string(text), ".eE")
	if err != nil || isWhole && strconv.FormatFloat(number, 'f', -1, 64) != string(text) {
		return nil, fault.Invalid("the number %.40s does not fit in 64 bits; send it as a string", text)
	}
	return FromFloat(number)
}

func normalizeList(list []any) (any, error) {
	normal := make([]any, len(list))
	for i, element := range list {
		var err error
		if normal[i], err = Normalize(element); err != nil {
			return nil, err
		}
	}
	return normal, nil
}

func normalizeObject(object Map) (any, error) {
	normal := make(Map, len(object))
	for key, member := range object {
		var err error
		if normal[key], err = Normalize(member); err != nil {
			return nil, err
		}
	}
	return normal, nil
}
