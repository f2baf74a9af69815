package prototypes

import (
	"cmp"
	"strings"
)

// SortKey is a value in the form in which it is sorted. Its JSON form goes into cursors.
type SortKey struct {
	Kind   int8    `json:"k,omitempty"`
	Number float64 `json:"n,omitempty"`
	// Whole separates integers that are too large to differ as floats.
	Whole int64  `json:"w,omitempty"`
	Text  string `json:"t,omitempty"`
}

// The kinds of SortKey, in their order.
const (
	numberKey = iota
	textKey
	boolKey
	absentKey
)

// KeyOf returns the key of an attribute value. Lists, objects and null count as absent.
func KeyOf(value any) SortKey {
	switch typed := value.(type) {
	case int64:
		return SortKey{Kind: numberKey, Number: float64(typed), Whole: typed}
	case float64:
		return SortKey{Kind: numberKey, Number: typed}
	case string:
		return SortKey{Kind: textKey, Text: fold(typed)}
	case bool:
		if typed {
			return SortKey{Kind: boolKey, Whole: 1}
		}
		return SortKey{Kind: boolKey}
	}
	return SortKey{Kind: absentKey}
}

// Compare orders two keys. Absent ones come last in both directions.
func (k *SortKey) Compare(other *SortKey, descending bool) int {
	order := cmp.Or(cmp.Compare(k.Kind, other.Kind), cmp.Compare(k.Number, other.Number),
		cmp.Compare(k.Whole, other.Whole), strings.Compare(k.Text, other.Text))
	if descending && k.Kind != absentKey && other.Kind != absentKey {
		return -order
	}
	return order
}
