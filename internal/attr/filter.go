package attr

// Filter is a condition on one attribute. With nothing but a Key, it asks that the attribute exists.
type Filter struct {
	Key string
	// Eq is the value wanted, or nil for any.
	Eq       any
	Gte, Lte *float64
}

// Matches reports whether the attributes meet the condition. Bounds match numbers only.
func (f Filter) Matches(attributes Map) bool {
	value, found := Lookup(attributes, f.Key)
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
