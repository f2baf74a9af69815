package store

import (
	"math"
	"slices"
	"sync"

	"go.mongodb.org/mongo-driver/v2/bson"

	"satchel/internal/attr"
	"satchel/inventory"
)

// Past these, fetching every item once is cheaper than having MongoDB search for some.
const (
	maxScans      = 16
	maxIDsPerScan = 64
)

// sections are the optional parts of the projection that reads what the planner needs.
// A command has only those that some member uses, because MongoDB parses it each time.
type sections struct{ named, stacks, equipped, all, keys, counters bool }

// The computed fields of that projection, and their arguments.
const (
	outNamed    = "named"
	outStacks   = "stacks"
	outEquipped = "equipped"
	outAll      = "all"
	outKeys     = "keys"
	outCounters = "counters"
)

var stateShapes sync.Map

func (s sections) shape() *shape {
	known, found := stateShapes.Load(s)
	if !found {
		known, _ = stateShapes.LoadOrStore(s, newShape(s.projection()))
	}
	return known.(*shape) //nolint:forcetypeassert // nothing else is stored
}

func (s sections) projection() bson.D {
	const items = "$" + fieldItems
	projection := including(fieldVersion, fieldCount, fieldLastSeq, fieldItemBytes, fieldEntryBytes, fieldArchived,
		fieldBalances, fieldExtraCapacity, fieldGifts, fieldNextExpiry, fieldErasedAt, fieldVacant)
	add := func(wanted bool, name string, expression any) {
		if wanted {
			projection = append(projection, bson.E{Key: name, Value: withArguments(op("$cond", "$$a."+name, expression, "$$REMOVE"))})
		}
	}
	// An update names an item by its position, so each comes with it.
	placed := func(positions any) any {
		return mapEach(positions, "at", bson.A{"$$at", op("$arrayElemAt", items, "$$at")})
	}
	itemThere := op("$arrayElemAt", items, "$$this")

	if s.keys {
		projection = append(projection, including(fieldFence)...)
	}
	add(s.named, outNamed, placed(filter(mapEach("$$a."+outNamed, "key", positionOf(items, "$$key")), op("$gte", "$$this", 0))))
	// Every item has a prototype, so this list lines up with the items, and most are passed over on it alone.
	add(s.stacks, outStacks, let("kinds", items+"."+itemPrototype, mapEach("$$a."+outStacks, "want", placed(doc("$filter", doc(
		"input", candidates(), "limit", "$$want.limit",
		"cond", op("$and",
			op("$or", "$$want.anyKind", op("$in", op("$arrayElemAt", "$$kinds", "$$this"), "$$want.ids")),
			op("$or", op("$not", "$$want.unequipped"), let("e", itemThere, op("$not", "$$e."+itemSlot))),
			op("$or", op("$not", "$$want.below"), let("e", itemThere, hasRoom())))))))))
	add(s.equipped, outEquipped, placed(mapEach(filter(items, "$$this."+itemSlot), "worn", op("$indexOfArray", items+"."+itemSeq, "$$worn."+itemSeq))))
	add(s.all, outAll, items)
	add(s.keys, outKeys, filter("$"+fieldEntries, op("$or", op("$in", "$$this."+entryKey, "$$a."+outKeys),
		op("$and", "$$this."+entryMarks, doc("$size", op("$setIntersection", op("$ifNull", "$$this."+entryMarks, bson.A{}), "$$a."+outKeys))))))
	add(s.counters, outCounters, filter(doc("$objectToArray", "$"+fieldCounters), op("$in", "$$this.k", "$$a."+outCounters)))
	return projection
}

// candidates are the positions from the first item of the prototypes that $$want names to the last.
// Finding those ends is far cheaper than testing the items outside them.
func candidates() bson.D {
	size := doc("$size", "$$kinds")
	nearest := func(kinds any) any {
		found := filter(let("list", kinds, mapEach("$$want.ids", "id", op("$indexOfArray", "$$list", "$$id"))), op("$gte", "$$this", 0))
		return op("$ifNull", doc("$min", found), size)
	}
	return op("$cond", "$$want.anyKind", op("$range", 0, size),
		op("$range", nearest("$$kinds"), op("$subtract", size, nearest(doc("$reverseArray", "$$kinds")))))
}

// hasRoom tests the item $$e against $$want. It ignores the contents of nested objects,
// whose keys may be in any order; the planner compares those.
func hasRoom() bson.D {
	own := doc("$objectToArray", op("$ifNull", "$$e."+itemAttributes, doc()))
	alike := op("$and",
		op("$eq", "$$e."+itemExpiry, "$$want.expiry"), op("$not", "$$e."+itemSender),
		let("own", own, op("$and", op("$eq", doc("$size", "$$own"), "$$want.size"), op("$setIsSubset", "$$want.pairs", "$$own"))))
	return op("$and", op("$lt", quantityOf("$$e"), "$$want.below"), op("$or", op("$not", "$$want.pairs"), alike))
}

// needsAll reports whether every item is to be fetched.
func needsAll(need *inventory.Need) bool {
	return need.All || len(need.ItemIDs)+len(need.Stocks)+len(need.Rooms) > maxScans ||
		slices.ContainsFunc(need.Stocks, func(s inventory.Stock) bool { return len(s.PrototypeIDs) > maxIDsPerScan }) ||
		slices.ContainsFunc(need.Rooms, func(r inventory.Room) bool { return len(r.PrototypeIDs) > maxIDsPerScan })
}

// arguments describes the record's need to the projection, and notes the sections that it uses.
func (r *record) arguments(used *sections) bson.D {
	need, arguments := r.need, doc()
	add := func(wanted bool, section *bool, name string, value any) {
		if wanted {
			*section, arguments = true, append(arguments, bson.E{Key: name, Value: value})
		}
	}
	counters := make([]string, len(need.Counters))
	for i, name := range need.Counters {
		counters[i] = fieldName(name)
	}
	add(need.Keys != nil, &used.keys, outKeys, need.Keys)
	add(need.Counters != nil, &used.counters, outCounters, counters)
	if needsAll(need) {
		add(true, &used.all, outAll, true)
		return arguments
	}
	var named, stacks bson.A
	for _, id := range need.ItemIDs {
		named = append(named, itemKey(id, &r.origin))
	}
	for _, stock := range need.Stocks {
		stacks = append(stacks, doc("ids", append([]string{}, stock.PrototypeIDs...), "anyKind", stock.PrototypeIDs == nil,
			"unequipped", stock.Unequipped, "limit", min(need.StacksPerStock(), math.MaxInt32)))
	}
	for _, room := range need.Rooms {
		stacks = append(stacks, wantRoom(room, need.StacksPerRoom()))
	}
	add(named != nil, &used.named, outNamed, named)
	add(stacks != nil, &used.stacks, outStacks, stacks)
	add(need.Equipped, &used.equipped, outEquipped, true)
	return arguments
}

func wantRoom(room inventory.Room, enough int64) bson.D {
	want := doc("ids", room.PrototypeIDs, "below", room.MaxStack)
	if room.Like == nil {
		return want
	}
	pairs := bson.A{}
	for key, value := range room.Like.Attributes {
		if _, nested := value.(attr.Map); !nested {
			pairs = append(pairs, doc("k", key, "v", encodeAttribute(value)))
		}
	}
	want = append(want, doc("size", len(room.Like.Attributes), "pairs", pairs)...)
	if len(pairs) == len(room.Like.Attributes) { // Otherwise some of the stacks found may not match.
		want = append(want, bson.E{Key: "limit", Value: min(enough, math.MaxInt32)})
	}
	if !room.Like.ExpiresAt.IsZero() {
		want = append(want, bson.E{Key: "expiry", Value: room.Like.ExpiresAt})
	}
	return want
}
