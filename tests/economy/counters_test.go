package economy_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"satchel/internal/apitest"
)

// Only pity draws the rare entry, so every third draw is rare.
const counterSettings = `
currencies: [{id: gold}]
shops: [{id: smith, currency: gold, prices: {axe: 1}, limits: {axe: {count: 3, per: month}}}]
bundles: [{item: chest, table: loot}]
lootTables:
  - {id: loot, pity: 3, entries: [{currency: gold, weight: 1000000000}, {currency: gold, quantity: 9, rare: true}]}
`

func startCounting(t *testing.T) *apitest.Server {
	t.Helper()
	t.Parallel()
	return apitest.Start(t, apitest.Config{Catalog: apitest.Files{"items.csv": items, "catalog.yaml": counterSettings}})
}

func TestRevertsGiveBackPurchasesInAnyOrder(t *testing.T) {
	server := startCounting(t)
	for _, order := range [][]int64{{2, 3, 4}, {2, 4, 3}, {3, 2, 4}, {4, 3, 2}} {
		g := newPlayers(t, server)
		left := func() int64 {
			return g.do(`{ player(id: "ann") { left: purchasesLeft(shopId: "smith", prototypeId: "axe") } }`).
				Int("player.left")
		}
		g.must("ann", "setBalance", `{currency: "gold", amount: 100}`)
		for range order {
			g.must("ann", "buyItem", `{shopId: "smith", prototypeId: "axe"}`)
		}
		for i, version := range order {
			g.revert(version)
			equal(t, fmt.Sprint("after reverting ", order[:i+1]), left(), int64(i+1))
		}
		g.revert(5)
		equal(t, "after reverting the first revert", left(), int64(2))
		g.do(`mutation { restore(playerId: "ann", version: 1) { version } }`)
		equal(t, "after a restore", left(), int64(3))
	}
}

func TestRevertsLeaveThePityOfTheDrawsThatStand(t *testing.T) {
	server := startCounting(t)
	// An opening of four or five hides a rare draw behind a count that has risen.
	quantities := []int{1, 1, 1, 1, 4, 1, 5, 1}
	for seed := range uint64(4) {
		g := newPlayers(t, server)
		g.must("ann", "apply", `[{grantItem: {prototypeId: "chest", quantity: 20}},
			{setBalance: {currency: "gold", amount: 99}}]`)
		// Each opening's draws are spelt with m for a miss and R for a rare one.
		draws, all := make([]string, len(quantities)), strings.Repeat("mmR", 10)
		for i, quantity := range quantities {
			g.must("ann", "openItem", fmt.Sprintf(`{itemId: #1, quantity: %d}`, quantity))
			draws[i], all = all[:quantity], all[quantity:]
		}
		check := func() {
			standing := strings.Join(draws, "")
			got := g.do(`{ inventory(playerId: "ann") { rollsSinceRare(tableId: "loot") } }`).
				Int("inventory.rollsSinceRare")
			equal(t, fmt.Sprintf("the pity of %q", draws), int(got), len(standing)-1-strings.LastIndex(standing, "R"))
		}
		order := rand.New(rand.NewPCG(seed, 0)).Perm(len(quantities))
		firstDraws, firstRevert := draws[order[0]], int64(len(quantities)+2)
		for _, i := range order {
			g.revert(int64(i + 2))
			draws[i] = ""
			check()
		}
		g.revert(firstRevert)
		draws[order[0]] = firstDraws
		check()
	}
}
