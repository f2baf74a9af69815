//go:build unix

package growth_test

import (
	"context"
	"testing"

	"satchel/internal/fault"
	"satchel/internal/mongotest"
	"satchel/inventory"
	"satchel/store"
	"satchel/tests/internal/rig"
)

func TestOnlyMarkedReadsSeeASecondaryThatIsBehind(t *testing.T) {
	t.Parallel()
	set := mongotest.StartReplicaSet(t, 1, 1)
	server := rig.NewSite(t).Serve("--mongo-uri", set.URI(), "--read-from-secondaries")
	open := func(secondaries bool) *store.Store {
		s, err := store.Open(t.Context(), store.Config{URI: set.URI(), Database: "satchel", ReadFromSecondaries: secondaries})
		rig.Check(t, err)
		t.Cleanup(s.Close)
		return s
	}
	with, without := open(true), open(false)
	ann, stale := inventory.Ref{Player: "ann", Container: "bag"}, store.WithStaleReads(t.Context())
	versioned := store.Compile(store.Selection{Version: true, AllBalances: true})
	gold := func(ctx context.Context, s *store.Store, plan *store.Plan, minVersion int64) int64 {
		view, err := s.InventoryAtLeast(ctx, ann, plan, minVersion)
		rig.Check(t, err)
		return view.Balances()["gold"]
	}
	server.CreatePlayers("ann")
	pay(server, "ann", 1)
	rig.Until(t, "the secondary has the first coin", func() bool { return gold(stale, with, versioned, 0) == 1 })
	set.FreezeFollowers()
	pay(server, "ann", 2)

	equal(t, "an unmarked read", gold(t.Context(), with, versioned, 0), int64(2))
	equal(t, "a marked read", gold(stale, with, versioned, 0), int64(1))
	equal(t, "a marked read without the option", gold(stale, without, versioned, 0), int64(2))
	equal(t, "a version that the secondary has", gold(stale, with, versioned, 1), int64(1))
	equal(t, "a version that it lacks", gold(stale, with, versioned, 2), int64(2))
	equal(t, "the same, not selected", gold(stale, with, store.Compile(store.Selection{AllBalances: true}), 2), int64(2))
	_, err := with.InventoryAtLeast(stale, ann, versioned, 3)
	equal(t, "a version that nobody has", fault.CodeOf(err), fault.Unavailable)
	state, err := with.State(stale, ann)
	rig.Check(t, err)
	equal(t, "the state that changes are planned on", state.Version, int64(2))

	server.Expect(`{
		behind: inventory(playerId: "ann") { balance(currency: "gold") }
		caughtUp: inventory(playerId: "ann", minVersion: 2) { balance(currency: "gold") }
		player(id: "ann") { inventory(minVersion: 2) { version } }
	}`, `{"behind": {"balance": 1}, "caughtUp": {"balance": 2}, "player": {"inventory": {"version": 2}}}`)

	// The secondary has neither the second key nor the second coin.
	pay(server, "ann", 2)
	server.Expect(`mutation { adjustBalance(playerId: "ann", input: {currency: "gold", amount: -2}) {
		inventory { version balance(currency: "gold") }
	} }`, `{"adjustBalance": {"inventory": {"version": 3, "balance": 0}}}`)
}
