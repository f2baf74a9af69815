//go:build unix

package faults_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/anishathalye/porcupine"

	"satchel/tests/internal/rig"
)

// step is what an accepted operation did to one inventory. A transfer has two.
type step struct {
	*operation
	version int64
	change  goods
	// own is set on the inventory that the receipt describes.
	own bool
}

// steps returns each player's accepted operations, in order of version.
func (r *record) steps() map[string][]step {
	steps := map[string][]step{}
	for _, op := range r.operations {
		if op.err != nil {
			continue
		}
		steps[op.player] = append(steps[op.player], step{op, op.receipt.Version, op.adds, true})
		if op.to != "" {
			arrival := step{operation: op, change: goods{gold: -op.adds.gold, swords: 1}}
			for _, link := range op.receipt.Linked {
				if link.PlayerID == op.to {
					arrival.version = link.Version
				}
			}
			steps[op.to] = append(steps[op.to], arrival)
		}
	}
	for _, own := range steps {
		slices.SortFunc(own, func(a, b step) int { return cmp.Compare(a.version, b.version) })
	}
	return steps
}

type state struct {
	version int64
	goods
}

// model is one inventory: each write takes the next version, overdraws nothing, and reports the state
// that it leaves. Each refusal is of something that would overdraw.
var model = porcupine.Model{
	Init: func() any { return state{} },
	Step: func(before, input, _ any) (bool, any) {
		s := input.(step)
		after := state{before.(state).version + 1, before.(state).plus(s.change)}
		overdraws := min(after.gold, after.ore, after.swords) < 0
		if s.err != nil {
			return overdraws, before
		}
		legal := s.version == after.version && !overdraws
		if s.own {
			legal = legal && s.receipt.ItemCount == after.swords+min(after.ore, 1) &&
				(s.change.gold == 0 || len(s.receipt.Balances) == 1 && s.receipt.Balances[0].After == after.gold)
		}
		return legal, after
	},
}

func checkLinearizable(seen *record) (problems []string) {
	all := seen.steps()
	for _, op := range seen.operations {
		if op.err != nil {
			all[op.player] = append(all[op.player], step{operation: op, change: op.adds})
		}
	}
	for player, steps := range all {
		history := make([]porcupine.Operation, len(steps))
		for i, s := range steps {
			history[i] = porcupine.Operation{ClientId: s.client, Input: s, Call: int64(s.called), Return: int64(s.ended)}
		}
		if result := porcupine.CheckOperationsTimeout(model, history, rig.Patience); result != porcupine.Ok {
			problems = append(problems, fmt.Sprintf("Porcupine's verdict on the %d requests to %s is %s", len(steps), player, result))
		}
	}
	return problems
}

// holdings are an inventory as the API shows it in the end.
type holdings struct {
	state
	itemCount int64
	swordIDs  []string
	history   []entry
}

// entry is one change in a history.
type entry struct {
	version int64
	key     string
	change  goods
}

func readHoldings(server *rig.Server) map[string]*holdings {
	all := map[string]*holdings{}
	for _, player := range players {
		var data struct {
			Inventory struct {
				Version, ItemCount, Balance, Ore, Swords int64
				Items                                    struct {
					Nodes []struct{ ID, PrototypeID string }
				}
			}
		}
		server.Must(`query($player: ID!) { inventory(playerId: $player) {
			version itemCount balance(currency: "gold") ore: quantityOf(prototypeId: "ore") swords: quantityOf(prototypeId: "sword")
			items(first: 1000) { nodes { id prototypeId } }
		} }`, rig.Vars{"player": player}, &data)
		found := data.Inventory
		held := &holdings{state: state{found.Version, goods{found.Balance, found.Ore, found.Swords}}, itemCount: found.ItemCount}
		for _, item := range found.Items.Nodes {
			if item.PrototypeID == "sword" {
				held.swordIDs = append(held.swordIDs, item.ID)
			}
		}
		slices.Sort(held.swordIDs)
		held.history, all[player] = readHistory(server, player), held
	}
	return all
}

// readHistory returns the entries oldest first.
func readHistory(server *rig.Server, player string) (history []entry) {
	var after *string
	for {
		var data struct {
			Inventory struct {
				History struct {
					Nodes    []shownChange
					PageInfo struct {
						HasNextPage bool
						EndCursor   *string
					}
				}
			}
		}
		server.Must(`query($player: ID!, $after: String) { inventory(playerId: $player) { history(first: 100, after: $after) {
			nodes { version reason balances { before after } items { prototype { id } before { quantity } after { quantity } } }
			pageInfo { hasNextPage endCursor }
		} } }`, rig.Vars{"player": player, "after": after}, &data)
		page := data.Inventory.History
		for _, change := range page.Nodes {
			history = append(history, change.entry())
		}
		if after = page.PageInfo.EndCursor; !page.PageInfo.HasNextPage {
			slices.Reverse(history)
			return history
		}
	}
}

type shownChange struct {
	Version  int64
	Reason   string
	Balances []struct{ Before, After int64 }
	Items    []struct {
		Prototype     struct{ ID string }
		Before, After struct{ Quantity int64 }
	}
}

func (c shownChange) entry() entry {
	added := map[string]int64{}
	for _, balance := range c.Balances {
		added["gold"] += balance.After - balance.Before
	}
	for _, item := range c.Items {
		added[item.Prototype.ID] += item.After.Quantity - item.Before.Quantity
	}
	return entry{c.Version, c.Reason, goods{added["gold"], added["ore"], added["sword"]}}
}

// audit checks that each inventory, and its history, holds every accepted operation once and nothing else.
func audit(seen *record, all map[string]*holdings) (problems []string) {
	steps := seen.steps()
	for player, held := range all {
		var want state
		var history []entry
		swords := map[string]bool{}
		for _, s := range steps[player] {
			want, history = state{want.version + 1, want.plus(s.change)}, append(history, entry{s.version, s.key, s.change})
			if s.change.swords > 0 {
				swords[s.sword] = true
			} else if s.change.swords < 0 {
				delete(swords, s.sword)
			}
		}
		if held.state != want || held.itemCount != want.swords+min(want.ore, 1) {
			problems = append(problems, fmt.Sprintf("%s has %+v in %d slots, and should have %+v", player, held.state, held.itemCount, want))
		}
		if ids := slices.Sorted(maps.Keys(swords)); !slices.Equal(held.swordIDs, ids) {
			problems = append(problems, fmt.Sprintf("%s has the swords %v, and should have %v", player, held.swordIDs, ids))
		}
		if got, want := firstDifference(held.history, history); len(got)+len(want) > 0 {
			problems = append(problems, fmt.Sprintf("the history of %s has %+v where it should have %+v", player, got, want))
		}
	}
	return problems
}

// firstDifference returns a few entries of each list, from where they part.
func firstDifference(a, b []entry) (fromA, fromB []entry) {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	return a[:min(len(a), 3)], b[:min(len(b), 3)]
}
