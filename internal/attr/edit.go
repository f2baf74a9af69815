package attr

import (
	"maps"
	"slices"
	"strings"

	"satchel/internal/fault"
)

// Edit sets or removes the value at one path.
type Edit struct {
	Path   string
	Value  any
	Remove bool
}

// Edits lists the edits that set and unset describe, in a fixed order.
func Edits(set Map, unset []string) []Edit {
	edits := make([]Edit, 0, len(set)+len(unset))
	for _, path := range slices.Sorted(maps.Keys(set)) {
		edits = append(edits, Edit{Path: path, Value: set[path]})
	}
	for _, path := range slices.Compact(slices.Sorted(slices.Values(unset))) {
		edits = append(edits, Edit{Path: path, Remove: true})
	}
	return edits
}

// CheckEdits refuses edits whose paths or values cannot be stored, or whose order would matter.
func CheckEdits(edits []Edit) error {
	paths := make([]string, len(edits))
	for i, edit := range edits {
		if err := CheckPath(edit.Path); err != nil {
			return err
		}
		if err := checkValue(edit.Value, strings.Count(edit.Path, ".")+1); err != nil {
			return err
		}
		paths[i] = edit.Path
	}
	if len(paths) < 2 {
		return nil
	}
	outermost := Outermost(paths)
	slices.Sort(paths)
	for i, path := range paths {
		if i == len(outermost) || path != outermost[i] {
			return fault.Invalid("the attribute %q is changed twice in one update", path)
		}
	}
	return nil
}

// Apply returns a copy of the attributes with the edits made.
func Apply(attributes Map, edits []Edit) (Map, error) {
	edited := deepCopy(attributes)
	for _, edit := range edits {
		if err := edit.applyTo(edited, edit.Path); err != nil {
			return nil, err
		}
	}
	return edited, nil
}

func (e Edit) applyTo(object Map, path string) error {
	key, rest, nested := strings.Cut(path, ".")
	current, exists := object[key]
	child, isObject := current.(Map)
	switch {
	case !nested && e.Remove:
		delete(object, key)
	case !nested:
		object[key] = e.Value
	case isObject:
		return e.applyTo(child, rest)
	case e.Remove:
	case exists:
		return fault.Invalid("cannot set %q: %q is not an object", e.Path, strings.TrimSuffix(e.Path, "."+rest))
	default:
		child = Map{}
		object[key] = child
		return e.applyTo(child, rest)
	}
	return nil
}

// deepCopy copies the objects that an edit can reach. Lists are only ever replaced whole.
func deepCopy(object Map) Map {
	copied := make(Map, len(object))
	for key, value := range object {
		if child, isObject := value.(Map); isObject {
			value = deepCopy(child)
		}
		copied[key] = value
	}
	return copied
}

// Diff returns the smallest edits that turn before into after, sorted by path.
func Diff(before, after Map) []Edit {
	edits := appendDiff(nil, "", before, after)
	slices.SortFunc(edits, func(a, b Edit) int { return strings.Compare(a.Path, b.Path) })
	return edits
}

func appendDiff(edits []Edit, prefix string, before, after Map) []Edit {
	for key := range before {
		if _, kept := after[key]; !kept {
			edits = append(edits, Edit{Path: prefix + key, Remove: true})
		}
	}
	for key, value := range after {
		old, existed := before[key]
		oldObject, wasObject := old.(Map)
		newObject, isObject := value.(Map)
		switch {
		case wasObject && isObject:
			edits = append(edits, diffObject(prefix+key, oldObject, newObject)...)
		case !existed || !Equal(old, value):
			edits = append(edits, Edit{Path: prefix + key, Value: value})
		}
	}
	return edits
}

// diffObject replaces an object whole where that is shorter than editing its members.
// Each edit repeats its path, so those of one item could otherwise take megabytes.
func diffObject(path string, before, after Map) []Edit {
	edits := appendDiff(nil, path+".", before, after)
	if len(edits) < 2 {
		return edits
	}
	size := 0
	for _, edit := range edits {
		size += len(edit.Path) + Size(edit.Value)
	}
	if size > len(path)+Size(after) {
		return []Edit{{Path: path, Value: after}}
	}
	return edits
}
