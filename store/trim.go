package store

import (
	"slices"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"

	"satchel/internal/attr"
)

// stored lists the wanted fields of a stored item, as dotted paths.
func (f *ItemFields) stored() []string {
	var paths []string
	for _, part := range []struct {
		wanted bool
		name   string
	}{
		{f.Seq || f.ID, itemSeq}, {f.ID, itemID}, {f.Prototype, itemPrototype}, {f.Quantity, itemQuantity},
		{f.Expiry, itemExpiry}, {f.Slot, itemSlot}, {f.Sender, itemSender}, {f.AllAttributes, itemAttributes},
	} {
		if part.wanted {
			paths = append(paths, part.name)
		}
	}
	return attr.Outermost(append(paths, storedPaths(itemAttributes, f.Paths)...))
}

// storedPaths places attribute paths under a field. It cuts each short where nothing can be
// stored, which also keeps users' text from becoming an operator.
func storedPaths(under string, paths []string) []string {
	var stored []string
	for _, path := range paths {
		for path != "" && attr.CheckPath(path) != nil {
			path = path[:max(strings.LastIndexByte(path[:min(len(path), attr.MaxPathBytes)], '.'), 0)]
		}
		if path != "" {
			stored = append(stored, under+"."+path)
		}
	}
	return attr.Outermost(stored)
}

// trimmed is a list of items with only the wanted fields.
func trimmed(items any, fields *ItemFields) any {
	return mapEach(items, "e", pruned("$$e", fields.stored(), 0))
}

// pruned is the object at a path with only some of the paths below it.
func pruned(object string, paths []string, depth int) any {
	var keys []string
	below := map[string][]string{}
	for _, path := range paths {
		key, rest, nested := strings.Cut(path, ".")
		if _, seen := below[key]; !seen {
			keys, below[key] = append(keys, key), nil
		}
		if nested {
			below[key] = append(below[key], rest)
		}
	}
	kept := doc()
	for _, key := range keys {
		var value any = object + "." + key
		if below[key] != nil {
			value = pruned(object+"."+key, below[key], depth+1)
		}
		kept = append(kept, bson.E{Key: key, Value: value})
	}
	// An item and its attributes are objects. Anything deeper that is not one hides what the
	// prototype has below it, and null says so.
	if depth < 2 {
		return kept
	}
	return ifObject(object, kept, "$$REMOVE", nil)
}

// ifObject chooses by whether a path holds an object, nothing, or something else.
func ifObject(path string, then, missing, otherwise any) bson.D {
	is := func(kind string) any { return op("$eq", doc("$type", path), kind) }
	return op("$cond", is("object"), then, op("$cond", is("missing"), missing, otherwise))
}

// minTrimmedFirst is the page size from which trimming first can pay.
const minTrimmedFirst = 32

// trimmableFirst returns the paths to keep if the plan's one list of items can be trimmed before
// it is sliced, or nil. MongoDB trims a whole array about ten times faster per item than $map does.
func (p *Plan) trimmableFirst() (paths []string) {
	if len(p.Windows) != 1 || len(p.Lookups)+len(p.Quantities) > 0 {
		return nil
	}
	w := &p.Windows[0]
	fields := &w.Fields
	if w.surveyed {
		fields = w.surveyFields(false)
	}
	stored := fields.stored()
	if w.condition != nil || w.Size < minTrimmedFirst && !w.surveyed || !w.plain() && !slices.Contains(stored, itemSeq) {
		return nil
	}
	for _, path := range stored {
		if strings.Count(path, ".") > 1 {
			return nil // A plain projection would enter lists, and drop what hides the prototype's values.
		}
		paths = append(paths, fieldItems+"."+path)
	}
	return paths
}
