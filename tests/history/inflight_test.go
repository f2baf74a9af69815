package history_test

import (
	"testing"

	"satchel/internal/apitest"
	"satchel/internal/dbproxy"
)

func TestADelayedRevertBringsNothingBackFromBeforeAnErasure(t *testing.T) {
	w := newWorld(t)
	removal := w.apply("ann", `{removeItem: {itemId: %q}}`, w.grant("ann", "sword", 1))
	slow, proxy := w.proxied()
	held := proxy.HoldCommand(writes)
	answer := later(func() *apitest.Response { return slow.revert("ann", removal) })
	held.Wait()
	w.erase("ann")
	w.create("ann")
	held.Release()
	answer()
	w.holds("ann")
}

func TestADelayedOfferLeavesNoTradeWithAnErasedPlayer(t *testing.T) {
	w := newWorld(t)
	w.create(victim)
	slow, proxy := w.proxied()
	held := proxy.HoldCommand(dbproxy.Command("update", "inventories"))
	answer := later(func() *apitest.Response {
		return slow.try("bob", `{offerTrade: {toPlayerId: %q, want: {prototypes: [{prototypeId: "sword"}]}}}`, victim)
	})
	held.Wait()
	w.erase(victim)
	held.Release()
	answer()
	equal(t, "what is left", w.remains(w.database()), nil)
}
