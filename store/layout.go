package store

import (
	"reflect"
	"slices"
	"sync"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/x/bsonx/bsoncore"
)

// The layouts of stored documents, and of what projections make of them. See [layout].
var (
	attributesLayout = mapOf(anAttribute)
	wholeItemLayout  = itemLayout(&ItemFields{Seq: true, Prototype: true})
	counterLayout    = tupleOf(anInteger, anInteger)
	// A placed item is its position, and the item.
	placedItemsLayout = orItsSize(listOf(tupleOf(anInteger, wholeItemLayout)))

	// entryHead is what it takes to order an entry, and to copy it out of its document with its key. The rest is
	// tested only when it is decoded, so that it fails no request for another entry.
	entryHead = []member{
		required(entryVersion, anInteger), optional(entryTime, aTime), optional(entryKey, aText),
		optional(entryPermanent, aFlag), optional(entryMarks, listOf(aText)), optional(entryMarkNotes, listOf(aText)),
	}
	entriesLayout = listOf(documentOf(entryHead...))
	entryLayout   = documentOf(append(slices.Clone(entryHead),
		optional(entryActor, aText), optional(entryRole, aText), optional(entryReason, aText),
		optional(entryOperations, listOf(aText)), optional(entryCount, anInteger), optional(entryCapacity, anInteger),
		optional(entryItems, listOf(anItemChange)), optional(entryExpired, listOf(wholeItemLayout)),
		optional(entryBalances, listOf(tupleOf(aText, anInteger, anInteger))),
		optional(entryCounters, listOf(tupleOf(aText, anInteger, anInteger, anInteger, anInteger))),
		optional(entryLinks, listOf(tupleOf(aText, aText, anInteger))), optional(entryTrades, listOf(aText)),
		optional(entryFingerprint, aBinary), optional(entryCommit, anInteger),
	)...)
	editLayout       = recordOf(bsoncore.TypeArray, []member{required("0", aText), optional("1", anAttribute)})
	itemChangeLayout = documentOf(
		optional(changeBefore, wholeItemLayout), optional(changeAfter, wholeItemLayout),
		optional(changeEdits, listOf(editLayout)),
	)

	// inventoryHead is an inventory's fields but for its items and entries.
	inventoryHead = []member{
		optional(fieldVersion, anInteger), optional(fieldCount, anInteger), optional(fieldLastSeq, anInteger),
		optional(fieldItemBytes, anInteger), optional(fieldEntryBytes, anInteger), optional(fieldArchived, anInteger),
		optional(fieldBalances, mapOf(anInteger)), optional(fieldCounters, mapOf(counterLayout)),
		optional(fieldExtraCapacity, anInteger), optional(fieldGifts, anInteger), optional(fieldNextExpiry, aTime),
		optional(fieldErasedAt, anInteger), optional(fieldVacant, aFlag), optional(fieldFence, aBinary),
	}
	inventoryLayout = inventoryWith(
		optional(fieldItems, listOf(wholeItemLayout)), optional(fieldEntries, entriesLayout),
		optional(outAll, orItsSize(listOf(wholeItemLayout))), optional(outNamed, placedItemsLayout),
		optional(outStacks, placedItemsLayout), optional(outEquipped, placedItemsLayout),
		optional(outKeys, orItsSize(entriesLayout)), optional(outSpare, anInteger),
		optional(outCounters, orType(bsoncore.TypeNull, listOf(documentOf(required("v", counterLayout))))),
	)

	chunkLayout   = documentOf(optional(chunkEntries, entriesLayout))
	receiptLayout = documentOf(required(receiptEntry, orItsSize(documentOf(entryHead...))))
	playerLayout  = documentOf(
		optional(playerCreated, aTime), optional(playerAttributes, attributesLayout),
		optional(playerRevision, anInteger), optional(playerErasing, listOf(aText)),
	)

	countsLayout = listOf(documentOf(required("id", aText), required("n", anInteger)))
	sideLayout   = documentOf(
		optional("items", listOf(wholeItemLayout)), optional("kinds", countsLayout), optional("currencies", countsLayout),
	)
	tradeLayout = documentOf(
		required("players", tupleOf(aText, aText)), required("containers", tupleOf(aText, aText)),
		optional("offerer", aText), required("give", sideLayout), required("want", sideLayout),
		optional("message", aText), required("status", aText),
		required("created", aTime), required("expires", aTime), optional("closed", aTime),
	)
)

// itemLayout requires the fields that every item has, if they were fetched.
func itemLayout(fetched *ItemFields) layout {
	return documentOf(
		member{itemSeq, anInteger, fetched.Seq || fetched.ID}, member{itemPrototype, aText, fetched.Prototype},
		optional(itemQuantity, anInteger), optional(itemAttributes, attributesLayout), optional(itemID, aText),
		optional(itemExpiry, aTime), optional(itemSlot, aText), optional(itemSender, aText),
	)
}

func anItemChange(value bsoncore.Value) *damageError {
	if damage := itemChangeLayout(value); damage != nil {
		return damage
	}
	if field(value.Data, changeBefore).Type == 0 && field(value.Data, changeAfter).Type == 0 {
		return &damageError{problem: "has no item"}
	}
	return nil
}

// orItsSize allows the size that the committer gets in place of what is too large for its read.
func orItsSize(l layout) layout { return orType(bsoncore.TypeInt32, l) }

func inventoryWith(more ...member) layout { return documentOf(slices.Concat(inventoryHead, more)...) }

// layout is that of a plan's projection; see [variant] for whole.
func (p *Plan) layout(whole bool) layout {
	var computed []member
	for i := range p.Windows {
		w := &p.Windows[i]
		page := listOf(itemLayout(&w.Fields))
		if w.surveyed {
			page = listOf(itemLayout(w.surveyFields(whole)))
		} else if !w.plain() {
			page = documentOf(optional(pageItems, page))
		}
		computed = append(computed, optional(numbered(outWindow, i), page))
	}
	for i := range p.Lookups {
		computed = append(computed, optional(numbered(outLookup, i), itemLayout(&p.Lookups[i].Fields)))
	}
	return inventoryWith(computed...)
}

// trimmedItemsLayout is that of an inventory whose items have only some fields.
func trimmedItemsLayout(fetched *ItemFields) layout {
	return inventoryWith(optional(fieldItems, listOf(itemLayout(fetched))))
}

var collectionLayouts = map[string]layout{
	"inventories": inventoryLayout, "history": chunkLayout, "idempotency": receiptLayout, "players": playerLayout,
}

// checkDocument tests what a collection returned. If it is given no layout, it takes the collection's.
func checkDocument(from *mongo.Collection, l layout, stored bson.Raw) error {
	if l == nil {
		l = collectionLayouts[from.Name()]
	}
	if l == nil {
		return nil
	}
	return l.check(from.Name(), stored)
}

var structLayouts sync.Map

// unmarshal decodes a document that has a struct.
func unmarshal[T any](from *mongo.Collection, stored bson.Raw, into *T) error {
	t := reflect.TypeFor[T]()
	known, found := structLayouts.Load(t)
	if !found {
		known, _ = structLayouts.LoadOrStore(t, layoutOf(t))
	}
	if err := known.(layout).check(from.Name(), stored); err != nil { //nolint:forcetypeassert // nothing else is stored
		return err
	}
	return bson.Unmarshal(stored, into)
}
