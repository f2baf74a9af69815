package store_test

import (
	"slices"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"

	"satchel/internal/attr"
	"satchel/internal/mongotest"
	"satchel/inventory"
	"satchel/store"
)

func TestSettingOneAttributeSendsOnlyThatAndBookkeeping(t *testing.T) {
	w := newWorld(t)
	s := w.server()
	w.apply(s, on(ann, &inventory.GrantItem{PrototypeID: "sword", Quantity: 3, Attributes: attr.Map{"health": int64(50), "name": "Edge"}}))
	s.traffic()
	w.apply(s, on(ann, &inventory.UpdateItem{ItemID: itemID(ann, 2), Set: attr.Map{"health": int64(38)}}))

	var got []map[string]map[string]any
	for _, command := range s.sent(writes) {
		var body struct {
			Updates []struct{ U map[string]map[string]any }
		}
		w.ok(bson.Unmarshal(command, &body))
		for _, statement := range body.Updates {
			got = append(got, statement.U)
		}
	}
	stored := w.document(ann)
	var entry bson.D
	w.ok(bson.Unmarshal(stored.Entries[1], &entry))
	w.equal("updates", got, []map[string]map[string]any{{
		"$set":  {"i.1.a.health": int32(38), "v": int64(2), "z": int32(stored.EntryBytes)},
		"$push": {"h": bson.D{{Key: "$each", Value: bson.A{entry}}}},
	}})
}

func TestChangingOneItemOfManyMovesLittle(t *testing.T) {
	w := newWorld(t)
	s := w.server()
	items := make([]*inventory.Item, 10_000)
	for i := range items {
		items[i] = &inventory.Item{PrototypeID: []string{"sword", "potion"}[i%2], Quantity: 1}
	}
	w.seed(s, veteran, items)
	// The first change takes one more read, which finds that the inventory is large.
	w.apply(s, on(veteran, grant("sword", 1)))
	for name, operations := range map[string][]inventory.Operation{
		"edit":                {&inventory.UpdateItem{ItemID: itemID(veteran, 5001), Set: attr.Map{"health": int64(38)}}},
		"remove by id":        {&inventory.RemoveItem{ItemID: new(itemID(veteran, 7001))}},
		"remove by prototype": {spend("sword", 1)},
		"remove by filter":    {&inventory.RemoveItems{Where: &inventory.Filter{Prototype: &inventory.PrototypeFilter{IDs: []string{"sword"}}}, Limit: new(2)}},
		"new slot":            {grant("sword", 1)},
		"stacking grant":      {grant("potion", 2)},
		"remove and grant":    {spend("sword", 1), grant("arrow", 1)},
	} {
		s.traffic()
		w.apply(s, on(veteran, operations...))
		commands, received := s.traffic()
		if sent := len(slices.Concat(commands...)); sent >= 8<<10 || received >= 8<<10 {
			t.Errorf("%s sent %d bytes and received %d", name, sent, received)
		}
	}
}

func TestConcernsAreMajorityWhateverTheURISays(t *testing.T) {
	w := newWorld(t)
	w.uri += "&w=1&journal=false&readConcernLevel=local&readPreference=nearest"
	s := w.server()
	w.overfill(s)
	w.apply(s, keyed("k", on(ann, grant("sword", 1))))
	w.apply(s, across(part(ann, spend("sword", 1)), part(bob, grant("sword", 1))))
	got := map[string]bool{}
	for _, command := range s.sent(func(bson.Raw) bool { return true }) {
		name := command.Index(0).Key()
		if name != "commitTransaction" && !command.Lookup("txnNumber").IsZero() {
			continue // The commit carries a transaction's concern.
		}
		read, _ := command.Lookup("readConcern", "level").StringValueOK()
		write, _ := command.Lookup("writeConcern", "w").StringValueOK()
		got[name+" "+read+write] = true
	}
	w.equal("concerns", got, map[string]bool{"find majority": true, "update majority": true, "commitTransaction majority": true})

	var indexes []struct{ Name string }
	w.ok(must(w.db.Collection("inventories").Indexes().List(t.Context())).All(t.Context(), &indexes))
	w.equal("indexes of inventories", indexes, []struct{ Name string }{{"_id_"}})
}

func TestNewerFormatIsRefused(t *testing.T) {
	w := newWorld(t)
	must(w.db.Collection("meta").InsertOne(t.Context(), bson.M{"_id": "format", "v": store.FormatVersion + 1}))
	if s, err := store.Open(t.Context(), store.Config{URI: w.uri, Database: w.db.Name()}); err == nil {
		s.Close()
		t.Error("the database was opened")
	}
	w.equal("collections", must(w.db.ListCollectionNames(t.Context(), bson.M{})), []string{"meta"})
}

func TestStandaloneServer(t *testing.T) {
	t.Parallel()
	w := worldAt(t, mongotest.Standalone(t), "satchel")
	a, b := w.server(), w.server()
	w.sellAtOnce(a, b)
	w.expect("INVALID_INPUT", w.start(a, across(part(ann, grant("sword", 1)), part(bob, grant("sword", 1)))))
	w.holds(a, bob, 0)

	// A refused request links two inventories in one batch, and each must still be written by itself.
	a.traffic()
	results := w.merge(a, on(ann, grant("sword", 1)), across(part(ann, grant("sword", 1)), part(bob, grant("sword", 1))), on(bob, grant("sword", 1)))
	for i, verdict := range []string{"applied", "INVALID_INPUT", "applied"} {
		w.expect(verdict, results[i])
	}
	w.equal("commands in transactions", len(a.sent(func(command bson.Raw) bool { return !command.Lookup("startTransaction").IsZero() })), 0)
}
