package model

import (
	"encoding/json/jsontext"
	"io"
	"maps"
	"slices"
	"strconv"

	"github.com/99designs/gqlgen/graphql"

	"satchel/internal/attr"
	"satchel/internal/fault"
)

// MarshalSafeInt writes a SafeInt.
func MarshalSafeInt(number int64) graphql.Marshaler { return graphql.MarshalInt64(number) }

// UnmarshalSafeInt reads a SafeInt.
func UnmarshalSafeInt(input any) (int64, error) {
	return wholeWithin(input, "a SafeInt", -attr.MaxSafeInt, attr.MaxSafeInt)
}

// MarshalFloat writes a Float.
func MarshalFloat(number float64) graphql.Marshaler { return MarshalValue(number) }

// UnmarshalFloat reads a Float. gqlgen's own accepts text, and so "NaN".
func UnmarshalFloat(input any) (float64, error) {
	value, err := attr.Normalize(input)
	number, isNumber := attr.Number(value)
	if err == nil && !isNumber {
		return 0, fault.Invalid("%s is not a number", Shown(input))
	}
	return number, err
}

// MarshalObject writes JSON that is an object.
func MarshalObject(object attr.Map) graphql.Marshaler { return MarshalValue(object) }

// UnmarshalObject reads JSON that must be an object.
func UnmarshalObject(input any) (attr.Map, error) {
	if IsEmptyTable(input) {
		return attr.Map{}, nil
	}
	value, err := attr.Normalize(input)
	object, isObject := value.(attr.Map)
	if err == nil && !isObject {
		return nil, fault.Invalid("%s is not a JSON object", Shown(input))
	}
	return object, err
}

// MarshalValue writes any JSON.
func MarshalValue(value any) graphql.Marshaler {
	return graphql.WriterFunc(func(w io.Writer) { _, _ = w.Write(AppendJSON(nil, value)) })
}

// UnmarshalValue reads any JSON.
func UnmarshalValue(input any) (any, error) { return attr.Normalize(input) }

// AppendString appends text as a JSON string.
func AppendString[Text ~string | ~[]byte](out []byte, text Text) []byte {
	out, _ = jsontext.AppendQuote(out, text) // The only error is invalid UTF-8, which it replaces.
	return out
}

// AppendJSON appends an attribute value, with the keys of objects sorted.
func AppendJSON(out []byte, value any) []byte {
	switch typed := value.(type) {
	case bool:
		return strconv.AppendBool(out, typed)
	case int64:
		return strconv.AppendInt(out, typed, 10)
	case float64:
		return jsontext.AppendFloat(out, typed, 64)
	case string:
		return AppendString(out, typed)
	case jsontext.Value:
		return append(out, typed...) // It is JSON already.
	case []any:
		out = append(out, '[')
		for _, element := range typed {
			out = append(AppendJSON(out, element), ',')
		}
		return CloseJSON(out, ']')
	case attr.Map:
		keys := slices.AppendSeq(make([]string, 0, 16), maps.Keys(typed))
		slices.Sort(keys)
		out = append(out, '{')
		for _, key := range keys {
			out = append(AppendJSON(append(AppendString(out, key), ':'), typed[key]), ',')
		}
		return CloseJSON(out, '}')
	}
	return append(out, "null"...)
}

// CloseJSON ends a list or object whose every member was followed by a comma.
func CloseJSON(out []byte, bracket byte) []byte {
	if out[len(out)-1] == ',' {
		out = out[:len(out)-1]
	}
	return append(out, bracket)
}
