package prototypes

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"satchel/internal/attr"
	"satchel/internal/fault"
)

// Merge joins two edits of one prototype: mine, and theirs, which was published first. Each began from base.
// It keeps both, and refuses with VERSION_CONFLICT where they give one value different contents.
func Merge(base, mine, theirs Prototype) (Prototype, error) {
	normal, err := attr.Normalize(mine.Attributes)
	if err != nil {
		return Prototype{}, err
	}
	mine.Attributes, _ = normal.(attr.Map)

	var m merger
	merged := theirs
	merged.ID = mergeValue(&m, "id", base.ID, mine.ID, theirs.ID)
	merged.FormerIDs = slices.DeleteFunc(theirs.StoredIDs(), func(id string) bool { return id == merged.ID })
	merged.Name = mergeValue(&m, "name", base.Name, mine.Name, theirs.Name)
	merged.Category = mergeValue(&m, "category", base.Category, mine.Category, theirs.Category)
	merged.Price = mergeValue(&m, "price", base.Price, mine.Price, theirs.Price)
	merged.MaxStack = mergeValue(&m, "maxStack", base.MaxStack, mine.MaxStack, theirs.MaxStack)
	merged.Lifetime = mergeValue(&m, "expiresIn", base.Lifetime, mine.Lifetime, theirs.Lifetime)
	merged.Tradable = mergeValue(&m, "tradable", base.Tradable, mine.Tradable, theirs.Tradable)
	merged.Hidden = mergeValue(&m, "hidden", base.Hidden, mine.Hidden, theirs.Hidden)
	merged.Tags = mergeTags(base.Tags, mine.Tags, theirs.Tags)
	merged.Names = mergeMembers(&m, "name.", base.Names, mine.Names, theirs.Names)
	merged.Attributes = mergeMembers(&m, "attributes.", base.Attributes, mine.Attributes, theirs.Attributes)
	if m.conflicts != nil {
		return Prototype{}, fault.New(fault.VersionConflict, "someone else has changed %s of %q meanwhile; look at it again",
			strings.Join(m.conflicts, ", "), theirs.ID)
	}
	return merged, nil
}

// merger collects the names of the values that both edits have changed.
type merger struct{ conflicts []string }

func mergeValue[T any](m *merger, name string, base, mine, theirs T) T {
	if reflect.DeepEqual(mine, base) {
		return theirs
	}
	if !reflect.DeepEqual(theirs, base) && !reflect.DeepEqual(theirs, mine) {
		m.conflicts = append(m.conflicts, name)
	}
	return mine
}

// mergeMembers merges key by key, and enters the objects that both edits have.
func mergeMembers[V any](m *merger, prefix string, base, mine, theirs map[string]V) map[string]V {
	member := func(object map[string]V, key string) *V {
		if value, present := object[key]; present {
			return &value
		}
		return nil
	}
	merged := map[string]V{}
	maps.Copy(merged, theirs)
	for _, key := range distinct(slices.Concat(sortedKeys(base), sortedKeys(mine))) {
		baseObject, wasObject := any(base[key]).(map[string]V)
		myObject, isMyObject := any(mine[key]).(map[string]V)
		theirObject, isTheirObject := any(theirs[key]).(map[string]V)
		if isMyObject && isTheirObject && (wasObject || member(base, key) == nil) {
			merged[key], _ = any(mergeMembers(m, prefix+key+".", baseObject, myObject, theirObject)).(V)
		} else if value := mergeValue(m, prefix+key, member(base, key), member(mine, key), member(theirs, key)); value != nil {
			merged[key] = *value
		} else {
			delete(merged, key)
		}
	}
	return merged
}

// mergeTags adds to their tags those that I added, and takes away those that I took.
func mergeTags(base, mine, theirs []string) []string {
	if slices.Equal(theirs, base) {
		return mine
	}
	return slices.DeleteFunc(distinct(slices.Concat(theirs, mine)), func(tag string) bool {
		return slices.Contains(base, tag) && (!slices.Contains(mine, tag) || !slices.Contains(theirs, tag))
	})
}
