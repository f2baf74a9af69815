package history_test

import (
	"fmt"
	"testing"
	"time"

	"satchel/internal/apitest"
	"satchel/internal/auth"
	"satchel/internal/dbproxy"
	"satchel/internal/fault"
)

func TestTradeIsUndoneOnBothSidesOrNeither(t *testing.T) {
	w := newWorld(t)
	sword := w.grant("ann", "sword", 1)
	w.pay("bob", 100)
	w.trade("ann", "bob", sword, 70)
	const sale = 3

	spent := w.pay("ann", -30)
	w.revert("ann", sale).Refused(fault.RevertConflict, `player "ann" has since spent or passed on 30 of the 70 gold`)
	w.revert("ann", spent).OK()
	passed := w.send("bob", "cy", sword)
	cause := fmt.Sprintf(`the item %s (sword) in the bag of player "bob" has since been spent, changed or passed on`, sword)
	w.revert("ann", sale).Refused(fault.RevertConflict, cause)
	w.restore("ann", 1).Refused(fault.RevertConflict, cause)
	w.holds("ann", "70 gold")
	w.holds("bob", "30 gold")

	w.revert("bob", passed).OK()
	w.revert("ann", sale).OK()
	w.holds("ann", sword+" 1 sword")
	w.holds("bob", "100 gold")
	w.holds("cy")
	w.revert("bob", 2).Refused(fault.RevertConflict, "version 2 was already undone, by version 5")
}

func TestIDGoesHomeWhenItsStackHasGrownElsewhere(t *testing.T) {
	w := newWorld(t)
	potions := w.grant("ann", "potion", 10)
	w.send("ann", "bob", potions)
	w.grant("bob", "potion", 5)
	w.restore("ann", 1).OK()
	w.holds("ann", potions+" 10 potion")
	rest := w.read("bob", "items { nodes { id } }").Text("i.items.nodes.0.id")
	w.holds("bob", rest+" 5 potion")
	equal(t, "the ids are the same", rest == potions, false)
}

func TestRevertedEditCannotUpgradeWhatJoinedTheStack(t *testing.T) {
	w := newWorld(t)
	id := w.grant("ann", "elixir", 1)
	watered := w.apply("ann", `{replacePrototype: {fromPrototypeId: "elixir", toPrototypeId: "potion"}}`)
	w.grant("ann", "potion", 19)
	w.revert("ann", watered).Refused(fault.RevertConflict, id)
	w.restore("ann", watered-1).OK()
	w.holds("ann", id+" 1 elixir")
}

func TestRevertKeepsLaterEditsToOtherValues(t *testing.T) {
	w := newWorld(t)
	id := w.grant("ann", "sword", 1)
	edit := func(set string) int64 { return w.apply("ann", `{updateItem: {itemId: %q, set: %s}}`, id, set) }
	first, second := edit("{a: 1}"), edit("{b: 1}")
	edit("{b: 2}")
	w.revert("ann", second).Refused(fault.RevertConflict, id)
	w.revert("ann", first).OK()
	w.holds("ann", id+` 1 sword {"b":2}`)
}

func TestRevertUnequipsWhatTheSlotNoLongerAccepts(t *testing.T) {
	w := newWorld(t)
	id := w.grant("ann", "potion", 1)
	forged := w.apply("ann", `{replacePrototype: {fromPrototypeId: "potion", toPrototypeId: "sword"}}`)
	w.apply("ann", `{equip: {itemId: %q, slot: "hand"}}`, id)
	w.revert("ann", forged).OK()
	w.holds("ann", id+" 1 potion")
}

func TestRevertedPurchaseFreesItsLimit(t *testing.T) {
	w := newWorld(t)
	const buy = `{buyItem: {shopId: "shop", prototypeId: "elixir"}}`
	w.pay("ann", 50)
	w.revert("ann", w.apply("ann", buy)).OK()
	w.holds("ann", "50 gold")
	w.apply("ann", buy)
}

func TestUndoNeedsRoom(t *testing.T) {
	w := newWorld(t)
	removed := w.apply("ann", `{removeItem: {itemId: %q}}`, w.grant("ann", "sword", 12))
	w.grant("ann", "potion", 1)
	w.revert("ann", removed).Refused(fault.InventoryFull, "would need 13 slots, and has 12")
	w.restore("ann", removed-1).OK()
}

// expire gives an item a short life, along with further operations, and waits until it is over.
func (w *world) expire(inventory, itemID, operations string) (version int64) {
	var end time.Time
	for life := 100 * time.Millisecond; version == 0; life *= 2 {
		end = time.Now().Add(life)
		response := w.try(inventory, `{updateItem: {itemId: %q, expiresAt: %q}} %s`, itemID, end.Format(time.RFC3339Nano), operations)
		if response.Code() == "" || time.Now().Before(end) {
			version = response.Int("r.version")
		}
	}
	w.eventually("the item has expired", func() bool { return time.Now().After(end) })
	return version
}

func TestRestoreRevivesWhatWasWronglyMadeToExpire(t *testing.T) {
	for _, purged := range []bool{false, true} {
		t.Run(fmt.Sprint("purged ", purged), func(t *testing.T) {
			w := newWorld(t)
			id := w.grant("ann", "sword", 1)
			doomed := w.expire("ann", id, "")
			if purged {
				w.pay("ann", 1)
			}
			w.revert("ann", doomed).Refused(fault.RevertConflict, "has since expired")
			equal(t, "the past", w.asOf("ann", "version: %d", doomed).lines(), []string{id + " 1 sword"})
			equal(t, "the present", w.asOf("ann", "time: %q", time.Now().Format(time.RFC3339Nano)).Items, []item{})
			if purged {
				w.restore("ann", doomed).OK()
			}
			w.holds("ann")
			w.restore("ann", doomed-1).OK()
			w.holds("ann", id+" 1 sword")
		})
	}
}

func TestExpiryElsewhereIsNoProofThatAnItemIsGone(t *testing.T) {
	w := newWorld(t)
	id := w.grant("ann", "sword", 1)
	w.expire("ann", id, fmt.Sprintf(`{transfer: {toPlayerId: "bob", items: [{itemId: %q}]}}`, id))
	w.restore("bob", 0).OK()
	w.holds("ann", id+" 1 sword")

	sent := w.expire("ann", id, fmt.Sprintf(`{transfer: {toPlayerId: "bob", items: [{itemId: %q}]}}`, id))
	w.restore("ann", sent-1).Refused(fault.RevertConflict, `in the bag of player "bob" has since expired`)
	w.holds("ann")
}

func TestDryRunShowsOnlyTheDifference(t *testing.T) {
	w := newWorld(t)
	sword, potions := w.grant("ann", "sword", 1), w.grant("ann", "potion", 10)
	w.revert("ann", w.send("ann", "bob", sword)).OK()
	w.apply("ann", `{sellItem: {shopId: "shop", itemId: %q, quantity: 4}}`, potions)
	const restore = `mutation { restore(playerId: "ann", version: 2, options: {dryRun: %t}) {
		version items { itemId before { quantity } after { quantity } } balances { before after } } }`
	difference := fmt.Sprintf(`{"restore": {"version": 6, "balances": [{"before": 20, "after": 0}],
		"items": [{"itemId": %q, "before": {"quantity": 6}, "after": {"quantity": 10}}]}}`, potions)
	w.do(restore, true).Is(difference)
	w.holds("ann", potions+" 6 potion", sword+" 1 sword", "20 gold")
	w.do(restore, false).Is(difference)
	w.holds("ann", potions+" 10 potion", sword+" 1 sword")
}

func TestRestoreToATime(t *testing.T) {
	w := newWorld(t)
	w.pay("ann", 5)
	then := w.tick()
	w.pay("ann", 7)
	w.archive("ann")
	equal(t, "the past", w.asOf("ann", "time: %q", then).lines(), []string{"5 gold"})
	const restore = `time: %q, options: {idempotencyKey: "k"}`
	w.mutate("restore", "ann", restore, then).OK()
	equal(t, "replayed", w.mutate("restore", "ann", restore, then).OK().At("r.replayed"), true)
	w.read("ann", `version capacity balance(currency: "gold")`).Is(`{"i": {"version": 6, "capacity": 12, "balance": 5}}`)
}

func TestMalformedUndoIsRefused(t *testing.T) {
	w := newWorld(t)
	w.pay("ann", 5)
	for cause, response := range map[string]*apitest.Response{
		"at least 1":                 w.revert("ann", 0),
		"no version 2":               w.revert("ann", 2),
		"no version 3":               w.restore("ann", 3),
		"cannot be negative":         w.restore("ann", -1),
		"nothing has changed":        w.restore("ann", 1),
		"either a version or a time": w.mutate("restore", "ann", "version: null"),
		"no version 4":               w.read("ann", "asOf(version: 4) { version }"),
		"asOf takes either":          w.read("ann", "asOf { version }"),
	} {
		response.Refused(fault.InvalidInput, cause)
	}
	w.revert("nobody", 1).Refused(fault.PlayerNotFound, "nobody")
}

func TestChangeIsUndoneOnceAfterItsMarkIsArchived(t *testing.T) {
	w := newWorld(t)
	w.pay("ann", 100)
	reverted, restored := w.pay("ann", -10), w.pay("ann", -20)
	w.restore("ann", restored-1).OK()
	w.revert("ann", reverted).OK()
	w.archive("ann")
	w.revert("ann", restored).Refused(fault.RevertConflict, "already undone, by version 4")
	w.revert("ann", reverted).Refused(fault.RevertConflict, "already undone, by version 5")
	w.holds("ann", "100 gold")
}

// later runs a request in the background. The result waits for its response.
func later(request func() *apitest.Response) func() *apitest.Response {
	done := make(chan *apitest.Response, 1)
	go func() { done <- request() }()
	return func() *apitest.Response { return <-done }
}

var writes = dbproxy.Command("update", "inventories")

func TestTwoServersUndoOnce(t *testing.T) {
	for _, slowIsRestore := range []bool{false, true} {
		t.Run(fmt.Sprint("restore ", slowIsRestore), func(t *testing.T) {
			w := newWorld(t)
			w.pay("ann", 100)
			spent := w.pay("ann", -10)
			slow, proxy := w.proxied()
			hold := proxy.HoldCommand(writes)
			answer := later(func() *apitest.Response {
				if slowIsRestore {
					return slow.restore("ann", spent-1)
				}
				return slow.revert("ann", spent)
			})
			hold.Wait()
			w.revert("ann", spent).OK()
			w.archive("ann")
			hold.Release()
			if slowIsRestore {
				answer().OK()
			} else {
				answer().Refused(fault.RevertConflict, "already undone")
			}
			w.holds("ann", "100 gold")
		})
	}
}

func TestSupportUndoesWithinOnePlayer(t *testing.T) {
	w := newWorld(t)
	sword := w.grant("ann", "sword", 1)
	sent := w.send("ann", "bob", w.grant("ann", "potion", 1))
	moved := w.apply("ann", `{moveItem: {itemId: %q, toContainer: "bank"}}`, sword)
	support := w.as(w.server.As(auth.Support, "sam"))
	const arguments = `version: %d, options: {reason: "ticket"}`
	support.mutate("revertChange", "ann", arguments, sent).Refused(fault.Forbidden, "two players")
	support.mutate("restore", "ann", arguments, 1).Refused(fault.Forbidden, "two players")
	w.as(w.server.As(auth.Player, "ann")).revert("ann", moved).Refused(fault.Forbidden, "revertChange")
	support.mutate("revertChange", "ann", arguments, moved).OK()
	w.holds("ann", sword+" 1 sword")
	w.holds("ann/bank")
}
