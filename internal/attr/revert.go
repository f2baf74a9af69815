package attr

import "maps"

// Revert returns current with the change from before to after taken back, and later edits to other
// values kept. It reports false if a value that the change touched has been edited since.
func Revert(current, before, after Map) (Map, bool) {
	reverted, keys := Map{}, Map{}
	maps.Copy(reverted, current)
	maps.Copy(keys, before)
	maps.Copy(keys, after)
	for key := range keys {
		if !sameAt(before, after, key) && !revertAt(reverted, before, after, key) {
			return nil, false
		}
	}
	return reverted, true
}

func revertAt(current, before, after Map, key string) bool {
	if sameAt(current, after, key) {
		delete(current, key)
		if old, existed := before[key]; existed {
			current[key] = old
		}
		return true
	}
	// An object comes and goes with its members, so one that is absent counts as empty.
	var objects [3]Map
	for i, side := range []Map{current, before, after} {
		value, found := side[key]
		object, isObject := value.(Map)
		if found && !isObject {
			return false
		}
		objects[i] = object
	}
	members, reverted := Revert(objects[0], objects[1], objects[2])
	current[key] = members
	if len(members) == 0 {
		delete(current, key)
	}
	return reverted
}

func sameAt(a, b Map, key string) bool {
	one, inA := a[key]
	other, inB := b[key]
	return inA == inB && Equal(one, other)
}
