package attr

import (
	"bytes"
	"encoding/json"
	"io"

	"satchel/internal/fault"
)

// Filter is a condition on one attribute. With nothing but a Key, it asks that the attribute exists.
type Filter struct {
	Key string `json:"key"`
	// Eq is the value wanted, [Null] for null, or nil for any.
	Eq  any      `json:"eq,omitzero"`
	Gte *float64 `json:"gte,omitzero"`
	Lte *float64 `json:"lte,omitzero"`
}

// Null is the Eq of a Filter that wants null.
type Null struct{}

// MarshalJSON implements [json.Marshaler].
func (Null) MarshalJSON() ([]byte, error) { return []byte("null"), nil }

// UnmarshalGQL reads a Filter from decoded JSON; gqlgen's own code cannot tell a null eq from none.
// Beside a bound, even a null one, a null eq is a member that the client does not use: no null is within a bound.
func (f *Filter) UnmarshalGQL(input any) error {
	normal, err := Normalize(input)
	if err != nil {
		return err
	}
	members, _ := normal.(Map)
	key, hasKey := members["key"].(string)
	if !hasKey {
		return fault.Invalid("a condition on an attribute needs a key")
	}
	*f = Filter{Key: key, Eq: members["eq"]}
	for name, value := range members {
		switch name {
		case "key", "eq", "__typename":
		case "gte":
			f.Gte, err = parseBound(name, value)
		case "lte":
			f.Lte, err = parseBound(name, value)
		default:
			err = fault.Invalid("a condition on an attribute has no member %.60q", name)
		}
		if err != nil {
			return err
		}
	}
	_, hasEq := members["eq"]
	_, hasGte := members["gte"]
	_, hasLte := members["lte"]
	if hasEq && f.Eq == nil && !hasGte && !hasLte {
		f.Eq = Null{}
	}
	return nil
}

// MarshalGQL is never called, since a Filter is only input. Without it, gqlgen passes over UnmarshalGQL.
func (Filter) MarshalGQL(io.Writer) {}

func parseBound(name string, value any) (*float64, error) {
	if value == nil {
		return nil, nil
	}
	number, isNumber := Number(value)
	if !isNumber {
		return nil, fault.Invalid("%s is not a number", name)
	}
	return &number, nil
}

// UnmarshalJSON implements [json.Unmarshaler], for the operations of jobs.
func (f *Filter) UnmarshalJSON(text []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var input any
	if err := decoder.Decode(&input); err != nil {
		return err
	}
	return f.UnmarshalGQL(input)
}

// Wanted returns the value that the attribute must equal, if there is one.
func (f Filter) Wanted() (any, bool) {
	if _, isNull := f.Eq.(Null); isNull {
		return nil, true
	}
	return f.Eq, f.Eq != nil
}

// Matches reports whether the attributes meet the condition.
func (f Filter) Matches(attributes Map) bool { return f.Accepts(Lookup(attributes, f.Key)) }

// Accepts reports whether the value at Key meets the condition. Bounds match numbers only.
func (f Filter) Accepts(value any, found bool) bool {
	if wanted, exact := f.Wanted(); !found || exact && !Equal(value, wanted) {
		return false
	}
	if f.Gte == nil && f.Lte == nil {
		return true
	}
	number, isNumber := Number(value)
	return isNumber && (f.Gte == nil || number >= *f.Gte) && (f.Lte == nil || number <= *f.Lte)
}

// MatchAll reports whether the attributes meet every condition.
func MatchAll(filters []Filter, attributes Map) bool {
	for _, filter := range filters {
		if !filter.Matches(attributes) {
			return false
		}
	}
	return true
}
