package store_test

import (
	"errors"
	"maps"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"satchel/inventory"
	"satchel/store"
)

// document is an inventory as MongoDB holds it, but for its items.
type document struct {
	Version    int64      `bson:"v"`
	Count      int        `bson:"n"`
	LastSeq    int64      `bson:"s"`
	ItemBytes  int        `bson:"w"`
	EntryBytes int        `bson:"z"`
	Archived   int64      `bson:"f"`
	Entries    []bson.Raw `bson:"h"`
	Fence      []byte     `bson:"r"`

	Counters map[string][2]int64 `bson:"k"`
}

func (w *world) document(ref inventory.Ref) (stored document) {
	w.Helper()
	if err := w.db.Collection("inventories").FindOne(w.Context(), bson.M{"_id": ref.Key()}).Decode(&stored); !errors.Is(err, mongo.ErrNoDocuments) {
		w.ok(err)
	}
	return stored
}

var everyItem = store.Compile(store.Selection{Windows: []store.Window{{
	Size: 100_000, Fields: store.ItemFields{Seq: true, ID: true, Prototype: true, Quantity: true, Expiry: true, Slot: true, Sender: true, AllAttributes: true},
}}})

func (w *world) items(s *server, ref inventory.Ref) (items []*inventory.Item) {
	w.Helper()
	view, err := s.Inventory(w.Context(), ref, everyItem)
	w.ok(err)
	for item := range view.Page(0).Items() {
		items = append(items, &inventory.Item{
			ID: string(item.AppendID(nil)), Seq: item.Seq, PrototypeID: string(item.PrototypeID),
			Quantity: item.Quantity, Attributes: item.Attributes(),
			ExpiresAt: item.ExpiresAt, Slot: string(item.Slot), Sender: string(item.Sender),
		})
	}
	return items
}

// history returns every entry. It fails unless each version has one, the same in every copy.
func (w *world) history(ref inventory.Ref) (changes []*inventory.Change) {
	w.Helper()
	stored := w.document(ref)
	bytes := 0
	for _, entry := range stored.Entries {
		bytes += len(entry)
	}
	w.equal("entries in the document, and their bytes",
		[]int{len(stored.Entries), bytes}, []int{int(stored.Version - stored.Archived), stored.EntryBytes})

	var chunks []document
	ids := bson.M{"$gt": ref.Key() + inventory.Separator, "$lt": ref.Key() + inventory.Separator + "g"}
	w.ok(must(w.db.Collection("history").Find(w.Context(), bson.M{"_id": ids})).All(w.Context(), &chunks))
	byVersion := map[int64]*inventory.Change{}
	for _, chunk := range append(chunks, stored) {
		for i, entry := range chunk.Entries {
			change := must(store.DecodeEntry(entry, ref))
			w.equal("an entry's version", change.Version, chunk.Version-int64(len(chunk.Entries)-1-i))
			if copied := byVersion[change.Version]; copied != nil {
				w.equal("two copies of an entry", change, copied)
			}
			byVersion[change.Version] = change
		}
	}
	w.equal("entries kept", int64(len(byVersion)), stored.Version)
	for _, version := range slices.Sorted(maps.Keys(byVersion)) {
		changes = append(changes, byVersion[version])
	}
	return changes
}

// holds checks an inventory's version, its history and the quantities of its stacks.
func (w *world) holds(s *server, ref inventory.Ref, version int, quantities ...int64) {
	w.Helper()
	var got []int64
	for _, item := range w.items(s, ref) {
		got = append(got, item.Quantity)
	}
	w.equal("stacks", got, quantities)
	w.equal("version and count", []int{len(w.history(ref)), w.document(ref).Count}, []int{version, len(quantities)})
}

func ones(count int) []int64 { return slices.Repeat([]int64{1}, count) }

// plainItem and plainChanges drop the difference between empty and nil.
func plainItem(item *inventory.Item) *inventory.Item {
	if item == nil {
		return nil
	}
	plain := *item
	plain.Attributes = item.OwnAttributes()
	return &plain
}

func plainItems(items []*inventory.Item) (plain []*inventory.Item) {
	for _, item := range items {
		plain = append(plain, plainItem(item))
	}
	return plain
}

func plainChanges(changes []*inventory.Change) (plain []inventory.Change) {
	for _, change := range changes {
		copied := *change
		copied.Items, copied.Expired = nil, plainItems(change.Expired)
		for _, item := range change.Items {
			copied.Items = append(copied.Items, inventory.ItemChange{Before: plainItem(item.Before), After: plainItem(item.After)})
		}
		plain = append(plain, copied)
	}
	return plain
}
