package attr

import "strings"

// Alike is Same, but for objects that hold nothing, which say nothing about an item.
func Alike(a, b Map) bool { return covers(a, b) && covers(b, a) }

// covers reports whether every value in part, apart from empty objects, is also in whole.
func covers(whole, part Map) bool {
	for key, value := range part {
		other, found := whole[key]
		if object, isObject := value.(Map); isObject {
			otherObject, _ := other.(Map)
			if !covers(otherObject, object) {
				return false
			}
		} else if !found || !Equal(value, other) {
			return false
		}
	}
	return true
}

// PruneParents removes the objects on the way to a path that are empty. It edits them in place,
// so it is for the copy that [Apply] returns.
func PruneParents(attributes Map, path string) {
	key, rest, nested := strings.Cut(path, ".")
	if child, isObject := attributes[key].(Map); nested && isObject {
		PruneParents(child, rest)
		if len(child) == 0 {
			delete(attributes, key)
		}
	}
}
