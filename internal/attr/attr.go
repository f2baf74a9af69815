// Package attr holds the rules for attributes: the free-form JSON on prototypes, items and players.
//
// A value is nil, bool, int64, float64, string, []any or map[string]any. A whole number is always
// an int64, so that equal values are equal in Go. Values are never changed in place.
package attr

import (
	"maps"
	"reflect"
	"slices"
	"strings"
)

// Map is a set of attributes.
type Map = map[string]any

// MaxSafeInt is the largest whole number that every JSON client reads exactly.
const MaxSafeInt = 1<<53 - 1

// Lookup follows a dotted path through nested objects. Paths do not enter lists.
func Lookup(attributes Map, path string) (any, bool) {
	for {
		key, rest, nested := strings.Cut(path, ".")
		value, found := attributes[key]
		if !nested {
			return value, found
		}
		attributes, _ = value.(Map)
		path = rest
	}
}

// Merge lays own over base: objects merge key by key, and any other own value replaces the base's.
func Merge(base, own Map) Map {
	if len(own) == 0 {
		return base
	}
	if len(base) == 0 {
		return own
	}
	merged := maps.Clone(base)
	for key, value := range own {
		merged[key] = mergeValue(base[key], value)
	}
	return merged
}

func mergeValue(base, own any) any {
	baseObject, baseIsObject := base.(Map)
	ownObject, ownIsObject := own.(Map)
	if baseIsObject && ownIsObject {
		return Merge(baseObject, ownObject)
	}
	return own
}

// Effective is Lookup on Merge(base, own), without merging the rest.
func Effective(base, own Map, path string) (any, bool) {
	for {
		key, rest, nested := strings.Cut(path, ".")
		value, found := own[key]
		switch object, isObject := value.(Map); {
		case !found:
			return Lookup(base, path)
		case !nested:
			return mergeValue(base[key], value), true
		case !isObject:
			return nil, false
		default:
			base, _ = base[key].(Map)
			own, path = object, rest
		}
	}
}

// Pick returns the effective values at the given paths, nested as they are stored.
func Pick(base, own Map, paths []string) Map {
	picked := make(Map, len(paths))
	for _, path := range Outermost(paths) {
		if value, found := Effective(base, own, path); found {
			plant(picked, path, value)
		}
	}
	return picked
}

func plant(tree Map, path string, value any) {
	key, rest, nested := strings.Cut(path, ".")
	if !nested {
		tree[key] = value
		return
	}
	branch, exists := tree[key].(Map)
	if !exists {
		branch = Map{}
		tree[key] = branch
	}
	plant(branch, rest, value)
}

// Outermost returns the paths sorted, without repeats and without those inside another.
func Outermost(paths []string) []string {
	listed := make(map[string]bool, len(paths))
	for _, path := range paths {
		listed[path] = true
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(listed)), func(path string) bool {
		for end := range len(path) {
			if path[end] == '.' && listed[path[:end]] {
				return true
			}
		}
		return false
	})
}

// Same reports whether two sets hold equal values. A nil set equals an empty one.
func Same(a, b Map) bool { return maps.EqualFunc(a, b, Equal) }

// Equal reports whether two values are equal.
func Equal(a, b any) bool { return reflect.DeepEqual(a, b) }

// Number returns a value as a float, if it is a number.
func Number(value any) (float64, bool) {
	switch number := value.(type) {
	case int64:
		return float64(number), true
	case float64:
		return number, true
	}
	return 0, false
}
