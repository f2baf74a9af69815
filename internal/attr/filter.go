package attr

// Filter is a condition on one attribute. With nothing but a Key, it asks that the attribute exists.
type Filter struct {
	Key string `json:"key"`
	// Eq is the value wanted, or nil for any.
	Eq  any      `json:"eq,omitzero"`
	Gte *float64 `json:"gte,omitzero"`
	Lte *float64 `json:"lte,omitzero"`
}

// Matches reports whether the attributes meet the condition.
func (f Filter) Matches(attributes Map) bool { return f.Accepts(Lookup(attributes, f.Key)) }

// Accepts reports whether the value at Key meets the condition. Bounds match numbers only.
func (f Filter) Accepts(value any, found bool) bool {
	if !found || f.Eq != nil && !Equal(value, f.Eq) {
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
