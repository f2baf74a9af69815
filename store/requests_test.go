package store_test

import (
	"strconv"
	"strings"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"

	"satchel/internal/attr"
	"satchel/inventory"
)

// sellAtOnce has 60 callers on two servers spend 40 arrows.
func (w *world) sellAtOnce(servers ...*server) {
	w.apply(servers[0], on(ann, grant("arrow", 40)))
	var sales []func() result
	for i := range 60 {
		sales = append(sales, w.start(servers[i%2], on(ann, spend("arrow", 1), grant("sword", 1))))
	}
	verdicts := map[string]int{}
	for _, wait := range sales {
		verdicts[wait().verdict()]++
	}
	w.equal("verdicts", verdicts, map[string]int{"applied": 40, "INSUFFICIENT_QUANTITY": 20})
	w.holds(servers[0], ann, 41, ones(40)...)
}

func TestConcurrentChangesAreEachAppliedOnce(t *testing.T) {
	w := newWorld(t)
	w.sellAtOnce(w.server(), w.server())
}

func TestOpposedRequestsOnTwoInventoriesAllFinish(t *testing.T) {
	w := newWorld(t)
	servers, refs := []*server{w.server(), w.server()}, []inventory.Ref{ann, bob}
	w.apply(servers[0], across(part(ann, grant("sword", 20)), part(bob, grant("sword", 20))))
	var gifts []func() result
	for i := range 40 {
		gifts = append(gifts, w.start(servers[i/2%2], across(part(refs[i%2], spend("sword", 1)), part(refs[1-i%2], grant("sword", 1)))))
	}
	for _, wait := range gifts {
		w.expect("applied", wait)
	}
	w.expect("INSUFFICIENT_QUANTITY", w.start(servers[0], across(part(ann, grant("sword", 1)), part(bob, spend("sword", 21)))))
	w.holds(servers[0], ann, 41, ones(20)...)
	w.holds(servers[0], bob, 41, ones(20)...)
}

func TestKeysOutliveArchiving(t *testing.T) {
	w := newWorld(t)
	a, b := w.server(), w.server()
	permanent, players := keyed("forever", on(ann, grant("sword", 1))), keyed("k", on(ann, grant("sword", 1)))
	permanent.Options.Permanent, players.Actor.Role = true, inventory.PlayerRole
	requests := []*inventory.Request{keyed("k", on(ann, grant("sword", 1))), permanent, players}
	var firsts []result
	for _, request := range requests {
		firsts = append(firsts, w.apply(a, request))
	}
	for range 2 {
		for i, request := range requests {
			w.equal("receipt", plainChanges(w.expect("replayed", w.start(b, request)).Changes), plainChanges(firsts[i].Changes))
		}
		w.expect("IDEMPOTENCY_MISMATCH", w.start(b, keyed("k", on(ann, grant("sword", 2)))))
		w.overfill(a)
		w.apply(a, on(ann, spend("sword", 1)))
	}
	w.holds(a, ann, 7, ones(3)...)
	var lasting []string
	w.ok(w.db.Collection("idempotency").Distinct(t.Context(), "e.k", bson.M{"x": nil}).Decode(&lasting))
	w.equal("keys that never expire", lasting, []string{"sforever"})
}

func TestLoweredLimitsDestroyNothing(t *testing.T) {
	w := newWorld(t)
	s := w.server()
	w.apply(s, on(ann, grant("potion", 31)))
	lowered := func(operation inventory.Operation) func() result {
		request := on(ann, operation)
		request.Catalog = newCatalog(2, 4)
		return w.start(s, request)
	}
	w.expect("INVENTORY_FULL", lowered(grant("potion", 4)))
	w.expect("applied", lowered(grant("potion", 3)))
	w.expect("applied", lowered(spend("potion", 11)))
	w.holds(s, ann, 3, 9, 10, 4)
}

func TestBadRequestsDoNotFailTheirBatch(t *testing.T) {
	w := newWorld(t)
	s := w.server()
	must(w.db.RunCommand(t.Context(), bson.D{
		{Key: "collMod", Value: "inventories"}, {Key: "validator", Value: bson.M{"i.p": bson.M{"$ne": "arrow"}}},
	}).Raw())
	huge := &inventory.GrantItem{PrototypeID: "sword", Quantity: 500, Attributes: attr.Map{"lore": strings.Repeat("x", 30_000)}}
	results := w.merge(s, keyed("k", on(ann, grant("sword", 1))), on(ann, huge), on(ann, grant("arrow", 1)),
		on(ann, grant("sword", 1), spend("potion", 1)), keyed("k", on(ann, grant("sword", 1))), on(ann, grant("potion", 5)))
	for i, verdict := range []string{"applied", "LIMIT_EXCEEDED", "INTERNAL", "INSUFFICIENT_QUANTITY", "replayed", "applied"} {
		w.expect(verdict, results[i])
	}
	w.expect("PLAYER_NOT_FOUND", w.start(s, on(veteran, grant("sword", 1))))
	w.holds(s, ann, 2, 1, 5)
}

func TestManyEditsUnderALongPathFitInOneUpdate(t *testing.T) {
	w := newWorld(t)
	s := w.server()
	path, members := strings.Repeat(strings.Repeat("k", 128)+".", 14)+"k", attr.Map{}
	for i := range 2000 {
		members[strconv.Itoa(i)] = true
	}
	w.apply(s, on(ann, grant("sword", 6)))
	for _, value := range []attr.Map{{}, members, {}} {
		var edits []inventory.Operation
		for seq := range int64(6) {
			edits = append(edits, &inventory.UpdateItem{ItemID: itemID(ann, seq+1), Set: attr.Map{path: value}})
		}
		w.apply(s, on(ann, edits...))
	}
	w.holds(s, ann, 4, ones(6)...)
}

func TestAFilterThatMatchesNothingHidesNoMail(t *testing.T) {
	w := newWorld(t)
	s := w.server()
	w.apply(s, on(ann.Mailbox(), grant("potion", 5)))
	nothing := &inventory.RemoveItems{Where: &inventory.Filter{Prototype: &inventory.PrototypeFilter{IDs: []string{}}}}
	w.apply(s, across(part(ann.Mailbox(), nothing), part(ann, &inventory.ClaimMail{})))
	w.holds(s, ann, 1, 5)
}
