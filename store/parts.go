package store

import (
	"sync"

	"go.mongodb.org/mongo-driver/v2/bson"
)

// Parts is a set of the lists in a change or a trade, which can be large. A query names those that it can do
// without, and they come back empty. Single values, such as a time or an actor, are always fetched.
type Parts uint16

// The parts.
const (
	// Operations, TouchedItems, ExpiredItems and Balances are a change's. Its Links come with its TradeIDs.
	Operations Parts = 1 << iota
	TouchedItems
	ExpiredItems
	Balances
	Links
	// Bookkeeping is a change's counters and marks, and the rest of its key.
	Bookkeeping
	// GivenItems and WantedItems are a trade's. Amounts are the prototypes and currencies on both of its sides.
	GivenItems
	WantedItems
	Amounts
	// Attributes are those of every item that is fetched.
	Attributes
	// laterAttributes are those that a change left its items with. Stepping back needs only the earlier ones.
	laterAttributes

	AllParts Parts = 1<<iota - 1
)

// AllBut returns the parts that a caller can do without who needs some.
func AllBut(needed Parts) Parts {
	if needed.Has(Attributes) {
		needed |= laterAttributes
	}
	return AllParts &^ needed
}

// Has reports whether any of some parts is in the set.
func (p Parts) Has(some Parts) bool { return p&some != 0 }

// perParts remembers what build gives for each set of parts.
func perParts[T any](build func(without Parts) T) func(Parts) T {
	var built sync.Map
	return func(without Parts) T {
		known, found := built.Load(without)
		if !found {
			known, _ = built.LoadOrStore(without, build(without))
		}
		return known.(T) //nolint:forcetypeassert // nothing else is stored
	}
}

// entriesWithout is the entries of a list whose versions are above after and up to through, less some of their parts.
// Wherever it meets a value of the wrong type it passes that on, to be found by a [layout].
func entriesWithout(without Parts, list, after, through string) bson.D {
	const version = "$$this." + entryVersion
	inBounds := op("$and", op("$gt", version, after), op("$lte", version, through))
	wanted := filter(list, op("$or", inBounds, op("$not", doc("$isNumber", version))))
	if without == 0 {
		return wanted
	}
	kept := doc()
	keep := func(part Parts, names ...string) {
		for _, name := range names {
			if !without.Has(part) {
				kept = append(kept, bson.E{Key: name, Value: trimmedPart(without, name)})
			}
		}
	}
	keep(0, entryVersion, entryTime, entryActor, entryRole, entryReason, entryKey, entryCount, entryCapacity)
	keep(Operations, entryOperations)
	keep(TouchedItems, entryItems)
	keep(ExpiredItems, entryExpired)
	keep(Balances, entryBalances)
	keep(Links, entryLinks, entryTrades)
	keep(Bookkeeping, entryCounters, entryMarks, entryMarkNotes, entryFingerprint, entryPermanent)
	return mapEach(wanted, "e", kept)
}

// trimmedPart is one field of the entry $$e.
func trimmedPart(without Parts, name string) any {
	stored := "$$e." + name
	each := func(trimmed any) any {
		return op("$cond", op("$isArray", stored), mapEach(stored, "c", trimmed), stored)
	}
	switch {
	case name == entryExpired && without.Has(Attributes):
		return each(bareItem("$$c"))
	case name == entryItems && without.Has(Attributes):
		return each(doc(changeBefore, bareItem("$$c."+changeBefore), changeAfter, bareItem("$$c."+changeAfter)))
	case name == entryItems && without.Has(laterAttributes):
		return each(doc(changeBefore, "$$c."+changeBefore, changeAfter, bareItem("$$c."+changeAfter)))
	}
	return stored
}

// bareItem is an item, if there is one, without its attributes.
func bareItem(item string) bson.D {
	bare := doc("$unsetField", doc("field", itemAttributes, "input", item))
	return op("$cond", item+"."+itemSeq, bare, item)
}
