package store_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"

	"satchel/internal/attr"
	"satchel/internal/budget"
	"satchel/internal/dbproxy"
	"satchel/inventory"
)

func swords(count int) []*inventory.Item {
	items := make([]*inventory.Item, count)
	for i := range items {
		items[i] = &inventory.Item{PrototypeID: "sword", Quantity: 1}
	}
	return items
}

func bagOf(player string) inventory.Ref { return inventory.Ref{Player: player, Container: "bag"} }

func byOwner(request *inventory.Request) *inventory.Request {
	request.Actor = inventory.Actor{ID: request.Parts[0].Ref.Player, Role: inventory.PlayerRole}
	return request
}

func dry(request *inventory.Request) *inventory.Request {
	request.Options.DryRun = true
	return request
}

// fruitless returns removals that test every item against some conditions, and match none.
func fruitless(operations, conditions int) []inventory.Operation {
	where := &inventory.Filter{Attributes: slices.Repeat([]attr.Filter{{Key: "health"}}, conditions)}
	where.Attributes[conditions-1].Key = "absent"
	return slices.Repeat([]inventory.Operation{&inventory.RemoveItems{Where: where}}, operations)
}

func removeAll(limit int) *inventory.RemoveItems {
	return &inventory.RemoveItems{Where: &inventory.Filter{}, All: true, Limit: &limit}
}

// account returns the context of one request by a player, on a server with some memory and no limit on rates.
func (w *world) account(bytes int) context.Context {
	account := budget.New(bytes, 0).Open(budget.Caller{ID: "player", Player: true})
	w.Cleanup(account.Close)
	return budget.With(w.Context(), account)
}

func TestPlanningIsBoundedAndCharged(t *testing.T) {
	w := newWorld(t)
	s := w.server()
	w.seed(s, veteran, swords(2000))
	worst := w.expect("LIMIT_EXCEEDED", w.start(s, dry(byOwner(on(veteran, fruitless(1000, 32)...)))))
	w.equal("the limit is named", strings.Contains(worst.err.Error(), fmt.Sprint(inventory.MaxPlayerCost)), true)

	// Each of these is within the bound, and one request cannot pay for many.
	ctx := w.account(0)
	verdicts := ""
	for range 4 {
		verdicts += w.startUntil(ctx, s, dry(byOwner(on(veteran, fruitless(40, 32)...))))().verdict() + " "
	}
	w.equal("the verdicts", verdicts, "applied applied LIMIT_EXCEEDED LIMIT_EXCEEDED ")
	_, err := s.Preview(ctx, []*inventory.Request{byOwner(on(veteran, spend("sword", 1)))})
	w.equal("a preview", result{err: err}.verdict(), "LIMIT_EXCEEDED")

	// The same work is too much to keep another player waiting for.
	gift := &inventory.Transfer{ToPlayerID: "bob", ToContainer: "bag", Items: []inventory.Portion{{ItemID: itemID(veteran, 1)}}}
	w.expect("LIMIT_EXCEEDED", w.start(s, byOwner(on(veteran, append(fruitless(40, 32), gift)...))))
}

func TestSlowChangesHoldUpNoOtherInventory(t *testing.T) {
	for name, slow := range map[string]struct {
		items      int
		operations []inventory.Operation
	}{
		"a large inventory":  {5000, []inventory.Operation{grant("sword", 1)}},
		"many operations":    {1, fruitless(500, 1)},
		"long planning":      {1000, fruitless(1, 32)},
		"many items touched": {0, []inventory.Operation{grant("sword", 1000)}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			s := w.server()
			var holds []*dbproxy.Hold
			var results []func() result
			// There are more of them than committers.
			for _, player := range []string{"slow1", "slow2", "slow3"} {
				w.seed(s, bagOf(player), swords(slow.items))
				hold := s.proxy.HoldCommand(writes)
				results = append(results, w.start(s, byOwner(on(bagOf(player), slow.operations...))))
				hold.Wait()
				holds = append(holds, hold)
			}
			// A gift that waits behind its sender's slow change does not hold its recipient.
			gift := &inventory.Transfer{ToPlayerID: "bob", ToContainer: "bag", Items: []inventory.Portion{{ItemID: "none"}}}
			gifted := w.start(s, byOwner(on(bagOf("slow1"), gift)))
			w.until(func() bool { return s.Waiting() == 1 })
			w.apply(s, on(ann, grant("sword", 1)))
			w.apply(s, on(inventory.Ref{Player: "bob", Container: "mailbox"}, grant("sword", 1)))
			for i, hold := range holds {
				hold.Release()
				w.expect("applied", results[i])
			}
			w.expect("ITEM_NOT_FOUND", gifted)
		})
	}
}

func TestASlowOfferDoesNotHoldUpItsRecipient(t *testing.T) {
	w := newWorld(t)
	s := w.server()
	w.seed(s, veteran, swords(5000))
	wanted := inventory.Goods{Items: []inventory.Portion{{ItemID: itemID(ann, 1)}}}
	offer := &inventory.OfferTrade{ToPlayerID: ann.Player, ToContainer: ann.Container, Want: wanted}
	hold := s.proxy.HoldCommand(writes)
	offered := w.start(s, byOwner(on(veteran, offer)))
	hold.Wait()
	w.apply(s, on(ann, grant("sword", 1)))
	hold.Release()
	w.expect("applied", offered)
}

func TestLargeInventoriesAreFetchedOneAtATime(t *testing.T) {
	w := newWorld(t)
	s := w.server()
	bulky := swords(50)
	for _, item := range bulky {
		item.Attributes = attr.Map{"lore": strings.Repeat("x", 30_000)}
	}
	var results []func() result
	for i := range 6 {
		w.seed(s, bagOf(fmt.Sprint("hoarder", i)), bulky)
	}
	// Only a read with more than the slow lane's limit can fetch all of the items.
	whole := s.proxy.HoldCommand(func(command bson.Raw) bool {
		most, _ := command.Lookup("let", "arguments", "$literal", "0", "most").AsInt64OK()
		return reads(command) && most > 1<<20
	})
	s.traffic()
	for i := range 6 {
		results = append(results, w.start(s, on(bagOf(fmt.Sprint("hoarder", i)), removeAll(1))))
	}
	whole.Wait()
	w.until(func() bool { return s.Waiting() == 5 })
	if _, received := s.traffic(); received > 100_000 {
		t.Errorf("%d bytes were fetched outside the large lane", received)
	}
	whole.Release()
	for _, wait := range results {
		w.expect("applied", wait)
	}
}

func TestTheLargestInventoryCanBeChanged(t *testing.T) {
	w := newWorld(t)
	s := w.server()
	w.seed(s, veteran, swords(100_000))
	largest := func(operations ...inventory.Operation) *inventory.Request {
		request := on(veteran, operations...)
		request.Catalog = newCatalog(100_000, 10)
		return request
	}
	var removals, grants []inventory.Operation
	for i := range inventory.MaxOperations {
		removals = append(removals, &inventory.RemoveItem{ItemID: new(itemID(veteran, int64(100*i+1)))})
		grants = append(grants, &inventory.GrantItem{PrototypeID: "potion", Quantity: 1, Attributes: attr.Map{"n": int64(i)}})
	}
	w.apply(s, largest(removals...))
	w.apply(s, largest(grants...))
	// Even the smallest budget lets its player make a change that reads all of it.
	w.expect("applied", w.startUntil(w.account(budget.MinBytes), s, byOwner(largest(removeAll(1)))))
	refusals, err := s.Preview(w.account(budget.MinBytes), []*inventory.Request{
		byOwner(largest(removeAll(1))), byOwner(largest(spend("arrow", 1))),
	})
	w.ok(err)
	w.equal("the previews", []string{result{err: refusals[0]}.verdict(), result{err: refusals[1]}.verdict()},
		[]string{"applied", "INSUFFICIENT_QUANTITY"})
}

func TestOutcomeIsPaidForBeforeItCommits(t *testing.T) {
	w := newWorld(t)
	s := w.server()
	w.seed(s, veteran, swords(10_000))
	removal := func() *inventory.Request { return keyed("clear", byOwner(on(veteran, removeAll(9000)))) }
	const tooLittle = 4 << 20
	w.expect("LIMIT_EXCEEDED", w.startUntil(w.account(tooLittle), s, removal()))
	state := must(s.State(w.Context(), veteran))
	w.equal("the version", state.Version, int64(0))
	var stored struct{ R []byte }
	w.ok(w.db.Collection("inventories").FindOne(w.Context(), bson.M{"_id": veteran.Key()}).Decode(&stored))
	w.equal("the refusal is fenced", stored.R != nil, true)

	w.expect("applied", w.startUntil(w.account(0), s, removal()))
	for _, place := range []string{"the document", "the archive"} {
		ctx := w.account(tooLittle)
		replay := w.expect("replayed", w.startUntil(ctx, s, removal()))
		w.equal("the items in the receipt from "+place, len(replay.Changes[0].Items), 9000)
		// The replay has used the memory up. Its key is not looked up again, so the answer must stay open.
		w.expect("UNAVAILABLE", w.startUntil(ctx, s, removal()))
		w.apply(s, on(veteran, grant("sword", 1)))
	}
}

func TestDamageFailsOnlyTheChangesThatMeetIt(t *testing.T) {
	for name, damage := range map[string]struct {
		path    string
		request *inventory.Request
	}{
		"a receipt that is replayed": {"h.0.a", keyed("k", on(ann, grant("sword", 1)))},
		"an entry that is archived":  {"h.0.t", on(ann, grant("sword", 1))},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			s := w.server()
			w.apply(s, keyed("k", on(ann, grant("sword", 1))))
			lore := attr.Map{"lore": strings.Repeat("x", 10_000)}
			w.apply(s, on(ann, &inventory.GrantItem{PrototypeID: "sword", Quantity: 1, Attributes: lore}))
			must(w.db.Collection("inventories").UpdateByID(w.Context(), ann.Key(), bson.M{"$set": bson.M{damage.path: 7}}))
			// The move brings bob's bag into the same group.
			move := across(part(ann, damage.request.Parts[0].Operations...), part(bob, grant("sword", 1)))
			move.Options = damage.request.Options
			hold := s.proxy.HoldCommand(reads)
			first := w.start(s, dry(on(bob, grant("sword", 1))))
			hold.Wait()
			damaged := w.start(s, move)
			w.until(func() bool { return s.Waiting() == 1 })
			innocent := w.start(s, on(bob, grant("sword", 1)))
			w.until(func() bool { return s.Waiting() == 2 })
			hold.Release()
			w.expect("applied", first)
			w.expect("INTERNAL", damaged)
			w.expect("applied", innocent)
			w.expect("INTERNAL", w.start(s, damage.request))
		})
	}
}

func TestManyPreviewsDoNotEachPassOverALargeInventory(t *testing.T) {
	w := newWorld(t)
	s := w.server()
	potions := []*inventory.Item{{PrototypeID: "potion", Quantity: 2}}
	w.seed(s, veteran, slices.Concat(potions, swords(50_000), []*inventory.Item{{PrototypeID: "potion", Quantity: 3}}))
	// The first has all of the items fetched.
	requests, want := []*inventory.Request{byOwner(on(veteran, removeAll(1)))}, []string{"applied"}
	for range 500 {
		requests = append(requests, byOwner(on(veteran, spend("potion", 5))), byOwner(on(veteran, spend("potion", 6))))
		want = append(want, "applied", "INSUFFICIENT_QUANTITY")
	}
	refusals, err := s.Preview(w.account(0), requests)
	w.ok(err)
	for i, refusal := range refusals {
		w.equal("the verdict", result{err: refusal}.verdict(), want[i])
	}
}
