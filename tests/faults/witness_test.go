//go:build unix

package faults_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"satchel/tests/internal/rig"
)

const readPause = 20 * time.Millisecond

// witness watches one player through either server, by queries and by a subscription, and changes nothing.
type witness struct {
	player  string
	servers [2]*rig.Server

	mu    sync.Mutex
	reads []state
	feed  []entry
}

func (w *witness) keepReading(ctx context.Context) {
	for ; ctx.Err() == nil; time.Sleep(readPause) {
		var data struct {
			Inventory struct{ Version, Gold, Ore, Swords int64 }
		}
		attempt, cancel := context.WithTimeout(ctx, attemptLimit)
		err := w.servers[rand.IntN(len(w.servers))].Call(attempt, `query($player: ID!) { inventory(playerId: $player) {
			version gold: balance(currency: "gold") ore: quantityOf(prototypeId: "ore") swords: quantityOf(prototypeId: "sword")
		} }`, rig.Vars{"player": w.player}, &data)
		if cancel(); err == nil {
			found := data.Inventory
			w.reads = append(w.reads, state{found.Version, goods{found.Gold, found.Ore, found.Swords}})
		}
	}
}

// keepFollowing subscribes again, from the last version that it received, whenever a subscription ends.
func (w *witness) keepFollowing(ctx context.Context) {
	const query = `subscription($player: ID!, $after: SafeInt) { inventoryChanged(playerId: $player, afterVersion: $after) {
		version reason balances { before after } items { prototype { id } before { quantity } after { quantity } } } }`
	for ; ctx.Err() == nil; time.Sleep(retryPause) {
		server := w.servers[rand.IntN(len(w.servers))]
		for data := range rig.Subscribe[struct{ InventoryChanged shownChange }](ctx, server, query, rig.Vars{"player": w.player, "after": w.version()}) {
			w.mu.Lock()
			w.feed = append(w.feed, data.InventoryChanged.entry())
			w.mu.Unlock()
		}
	}
}

func (w *witness) version() int64 {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.feed == nil {
		return 0
	}
	return w.feed[len(w.feed)-1].version
}

// objections lists what the witness saw that the final history does not bear out.
func (w *witness) objections(history []entry) (problems []string) {
	if got, want := firstDifference(w.feed, history); len(got)+len(want) > 0 {
		problems = append(problems, fmt.Sprintf("a subscriber to %s got %+v where the history has %+v", w.player, got, want))
	}
	passed, now := map[state]bool{{}: true}, state{}
	for _, change := range history {
		now = state{change.version, now.plus(change.change)}
		passed[now] = true
	}
	for _, read := range w.reads {
		if !passed[read] {
			problems = append(problems, fmt.Sprintf("%s was read as %+v, which its history never reaches", w.player, read))
		}
	}
	if w.reads == nil {
		problems = append(problems, "no read of "+w.player+" was answered")
	}
	return problems
}
