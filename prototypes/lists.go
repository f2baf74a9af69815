package prototypes

import (
	"maps"
	"slices"
)

// listing holds resolved settings in the order declared, and by id.
type listing[T any] struct {
	all       []T
	positions map[string]int
}

func (l *listing[T]) add(id string, entry T) {
	if l.positions == nil {
		l.positions = map[string]int{}
	}
	l.positions[id], l.all = len(l.all), append(l.all, entry)
}

func (l *listing[T]) find(id string) (entry T) {
	if position, found := l.positions[id]; found {
		return l.all[position]
	}
	return entry
}

// mapped returns a new list of what convert makes of each element, or nil for none.
func mapped[From, To any](list []From, convert func(From) To) (converted []To) {
	for _, element := range list {
		converted = append(converted, convert(element))
	}
	return converted
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// distinct returns a new list without repeats, or nil for none.
func distinct(list []string) []string {
	var kept []string
	seen := map[string]bool{}
	for _, element := range list {
		if !seen[element] {
			seen[element] = true
			kept = append(kept, element)
		}
	}
	return kept
}
