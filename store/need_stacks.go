package store

import (
	"math"

	"go.mongodb.org/mongo-driver/v2/bson"

	"satchel/internal/attr"
	"satchel/inventory"
)

// A want describes an [inventory.Stock] or [inventory.Room] to the projection, which knows it as $$want:
//
//	ids, anyKind  the prototypes of the stacks
//	limit         how many of the oldest are enough, unless they turn out to be in doubt
//	size          how many own attributes a stack can have without putting them in doubt
//	inOrderOfUse  set for a stock that is not taken oldest first
//	below         for a room, the quantity at which a stack is full
//	pairs, expiry for a room, what a stack must share with the grant

func wantStock(stock inventory.Stock, enough int64) bson.D {
	limit := min(enough, math.MaxInt32)
	if stock.PrototypeIDs == nil {
		return doc("anyKind", true, "limit", limit, "size", math.MaxInt32)
	}
	return doc("ids", stock.PrototypeIDs, "limit", limit, "size", 0, "inOrderOfUse", true)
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
	want = append(want, doc("size", len(pairs), "pairs", pairs)...)
	if len(pairs) == len(room.Like.Attributes) { // Otherwise some of the stacks found may not match.
		want = append(want, bson.E{Key: "limit", Value: min(enough, math.MaxInt32)})
	}
	if !room.Like.ExpiresAt.IsZero() {
		want = append(want, bson.E{Key: "expiry", Value: room.Like.ExpiresAt})
	}
	return want
}

// wantedPositions lists the positions of the stacks that the wants ask for, each once.
func wantedPositions() bson.D {
	const items = "$" + fieldItems
	// The second try has no limit, and is made only if what the first found is in doubt.
	tries := doc("$reduce", doc(
		"input", bson.A{"$$want.limit", nil}, "initialValue", nil,
		"in", op("$cond", op("$or", op("$not", "$$value"), inDoubt("$$value")), scan("$$this"), "$$value")))
	union := doc("$reduce", doc(
		"input", mapEach("$$a."+outStacks, "want", tries), "initialValue", bson.A{},
		"in", op("$setUnion", "$$value", "$$this")))
	// Every item has a prototype, so this list lines up with the items, and most are passed over on it alone.
	return let("kinds", items+"."+itemPrototype, union)
}

// scan lists the positions of the oldest stacks that match $$want, up to a limit that may be null.
func scan(limit string) bson.D {
	return doc("$filter", doc("input", candidates(), "as", "at", "limit", limit, "cond", op("$and",
		op("$or", "$$want.anyKind", op("$in", op("$arrayElemAt", "$$kinds", "$$at"), "$$want.ids")),
		op("$or", op("$not", "$$want.below"), withItemAt(hasRoom())))))
}

// withItemAt gives an expression the item at the position $$at as $$e.
func withItemAt(expression any) bson.D {
	return let("e", op("$arrayElemAt", "$"+fieldItems, "$$at"), expression)
}

func ownPairs() bson.D { return doc("$objectToArray", op("$ifNull", "$$e."+itemAttributes, doc())) }

// inDoubt tests whether a scan stopped at its limit, and the planner might prefer a stack beyond it.
// The choice among them is left to the planner, so that it is written only there.
func inDoubt(positions string) bson.D {
	unusual := op("$or",
		op("$gt", doc("$size", ownPairs()), "$$want.size"),
		op("$and", "$$want.inOrderOfUse", "$$e."+itemSlot))
	expiring := filter("$"+fieldItems,
		op("$and", "$$this."+itemExpiry, op("$in", "$$this."+itemPrototype, "$$want.ids")))
	return op("$and", op("$eq", doc("$size", positions), "$$want.limit"), op("$or",
		op("$anyElementTrue", mapEach(positions, "at", withItemAt(unusual))),
		op("$and", "$$want.inOrderOfUse", "$"+fieldNextExpiry, doc("$size", expiring))))
}

// candidates are the positions from the first item of the prototypes that $$want names to the last.
// Finding those ends is far cheaper than testing the items outside them.
func candidates() bson.D {
	size := doc("$size", "$$kinds")
	nearest := func(kinds any) any {
		firsts := let("list", kinds, mapEach("$$want.ids", "id", op("$indexOfArray", "$$list", "$$id")))
		found := filter(firsts, op("$gte", "$$this", 0))
		return op("$ifNull", doc("$min", found), size)
	}
	return op("$cond", "$$want.anyKind", op("$range", 0, size),
		op("$range", nearest("$$kinds"), op("$subtract", size, nearest(doc("$reverseArray", "$$kinds")))))
}

// hasRoom tests the item $$e against $$want. It ignores nested objects, whose keys may be in any
// order and which may be empty; the planner compares those.
func hasRoom() bson.D {
	flat := filter(ownPairs(), op("$ne", doc("$type", "$$this.v"), "object"))
	alike := op("$and", op("$eq", "$$e."+itemExpiry, "$$want.expiry"), op("$not", "$$e."+itemSender),
		op("$setEquals", flat, "$$want.pairs"))
	return op("$and", op("$lt", quantityOf("$$e"), "$$want.below"), op("$or", op("$not", "$$want.pairs"), alike))
}
