package store

import (
	"sync"

	"go.mongodb.org/mongo-driver/v2/bson"

	"satchel/inventory"
)

// sections are the optional parts of the projection that reads what the planner needs.
// A command has only those that some member uses, because MongoDB parses it each time.
type sections struct{ named, stacks, equipped, all, keys, counters, spare bool }

// The computed fields of that projection, and their arguments.
const (
	outNamed    = "named"
	outStacks   = "stacks"
	outEquipped = "equipped"
	outAll      = "all"
	outKeys     = "keys"
	outCounters = "counters"
	outSpare    = "spare"

	// The arguments for a record's limits, which are absent or 0 where it has none.
	argMostBytes = "most"
	argLargest   = "largest"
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

	if s.keys {
		projection = append(projection, including(fieldFence)...)
	}
	add(s.named, outNamed, limited(placed(filter(mapEach("$$a."+outNamed, "key", positionOf(items, "$$key")), op("$gte", "$$this", 0)))))
	add(s.stacks, outStacks, limited(placed(wantedPositions())))
	add(s.equipped, outEquipped, limited(placed(mapEach(filter(items, "$$this."+itemSlot), "worn", op("$indexOfArray", items+"."+itemSeq, "$$worn."+itemSeq)))))
	add(s.all, outAll, limited(items))
	add(s.spare, outSpare, spareBytes())
	// An entry whose key cannot be read may be this request's. It is fetched to fail the read, or a retry could double.
	unreadable := op("$not", op("$and", "$$this."+entryVersion,
		op("$in", doc("$type", "$$this."+entryKey), bson.A{"string", "missing"})))
	add(s.keys, outKeys, limited(filter("$"+fieldEntries, op("$or", op("$in", "$$this."+entryKey, "$$a."+outKeys), unreadable,
		op("$and", "$$this."+entryMarks, doc("$size", op("$setIntersection", op("$ifNull", "$$this."+entryMarks, bson.A{}), "$$a."+outKeys)))))))
	add(s.counters, outCounters, filter(doc("$objectToArray", "$"+fieldCounters), op("$in", "$$this.k", "$$a."+outCounters)))
	return projection
}

// limited is a section within the record's limits: nothing if the inventory is too large to search, and otherwise
// the section or its size.
func limited(section any) bson.D {
	const largest = "$$a." + argLargest
	return op("$cond", op("$and", largest, op("$gt", "$"+fieldItemBytes, largest)), "$$REMOVE", orSize(section))
}

// orSize is a value, or its size if that is more than the argument argMostBytes.
func orSize(value any) bson.D {
	const most = "$$a." + argMostBytes
	size := doc("$bsonSize", doc("v", "$$found"))
	return let("found", value, op("$cond", op("$and", most, op("$gt", size, most)), size, "$$found"))
}

// spareBytes is the sum of [inventory.Item.SpareBytes].
func spareBytes() bson.D {
	without := func(name string, bytes int) bson.D {
		return op("$multiply", bytes, op("$subtract", "$"+fieldCount, doc("$size", "$"+fieldItems+"."+name)))
	}
	return op("$add", without(itemID, inventory.IDBytes), without(itemQuantity, inventory.QuantityBytes),
		without(itemExpiry, inventory.ExpiryBytes))
}

// arguments describes the record's need to the projection, and notes the sections that it uses.
func (r *record) arguments(used *sections) bson.D {
	need, arguments := r.need, doc()
	add := func(wanted bool, section *bool, name string, value any) {
		if wanted {
			*section, arguments = true, append(arguments, bson.E{Key: name, Value: value})
		}
	}
	if r.limits.section > 0 {
		arguments = doc(argMostBytes, r.limits.section, argLargest, r.largestSearched())
	}
	counters := make([]string, len(need.Counters))
	for i, name := range need.Counters {
		counters[i] = fieldName(name)
	}
	add(need.Keys != nil, &used.keys, outKeys, need.Keys)
	add(need.Counters != nil, &used.counters, outCounters, counters)
	add(need.SpareBytes, &used.spare, outSpare, true)
	if need.All {
		add(true, &used.all, outAll, true)
		return arguments
	}
	var named, stacks bson.A
	for _, id := range need.ItemIDs {
		named = append(named, itemKey(id, &r.origin))
	}
	for _, stock := range need.Stocks {
		stacks = append(stacks, wantStock(stock, need.StacksPerStock()))
	}
	for _, room := range need.Rooms {
		stacks = append(stacks, wantRoom(room, need.StacksPerRoom()))
	}
	add(named != nil, &used.named, outNamed, named)
	add(stacks != nil, &used.stacks, outStacks, stacks)
	add(need.Equipped, &used.equipped, outEquipped, true)
	return arguments
}
