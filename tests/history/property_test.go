package history_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"satchel/internal/apitest"
	"satchel/internal/fault"
)

var inventories = []string{"ann/bag", "bob/bag", "cy/bag", "ann/bank", "ann/mailbox", "bob/mailbox", "cy/mailbox"}

// sums has no zeros, so that equal sums are equal maps.
type sums[K comparable] map[K]int64

func (s sums[K]) add(other sums[K], times int64) {
	for key, amount := range other {
		if s[key] += amount * times; s[key] == 0 {
			delete(s, key)
		}
	}
}

// request is one that was accepted.
type request struct {
	// made is its effect on the goods in circulation, and applied on how often each ordinary request is in force.
	made    sums[string]
	applied sums[*request]
	undone  bool
}

// moment is one version of one inventory.
type moment struct {
	content
	by *request
}

// game plays at random, and remembers everything.
type game struct {
	*world
	random  *rand.Rand
	past    map[string][]moment
	totals  sums[string]
	inForce sums[*request]
	counts  map[string]int
}

func TestRandomPlayWithUndo(t *testing.T) {
	t.Parallel()
	for seed := range uint64(4) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			g := &game{newWorld(t), rand.New(rand.NewPCG(seed, 6)), map[string][]moment{}, sums[string]{}, sums[*request]{}, map[string]int{}}
			g.observe()
			for range 200 {
				switch from := inventories[g.random.IntN(4)]; g.random.IntN(7) {
				case 0:
					g.revertRecent(from)
				case 1:
					g.restoreRecent(from)
				default:
					g.play(from)
				}
			}
			for inventory, moments := range g.past {
				for _, then := range moments {
					past := g.asOf(inventory, "version: %d", then.Version)
					equal(t, fmt.Sprint(inventory, " as of ", then.Version), past.lines(), then.lines())
				}
			}
			if g.counts["revert"] == 0 || g.counts["restore"] == 0 || g.counts["conflict"] == 0 {
				t.Errorf("the game was too dull to show anything: %v", g.counts)
			}
		})
	}
}

func (g *game) now(inventory string) content {
	return g.past[inventory][len(g.past[inventory])-1].content
}

func pick[T any](g *game, from ...T) T { return from[g.random.IntN(len(from))] }

func (g *game) anyItem(inventory string) string {
	if items := g.now(inventory).Items; len(items) > 0 {
		return pick(g, items...).ID
	}
	return "none"
}

func (g *game) operation(from, other string) string {
	id, few := g.anyItem(from), 1+g.random.IntN(8)
	portion := fmt.Sprintf(`itemId: %q, quantity: %s`, id, pick(g, "null", "null", fmt.Sprint(few)))
	gold := fmt.Sprintf(`currencies: [{currency: "gold", amount: %d}]`, 10*few)
	return pick(g,
		fmt.Sprintf(`{grantItem: {prototypeId: "potion", quantity: %d, mailOverflow: true}}`, few),
		fmt.Sprintf(`{grantItem: {prototypeId: %q, quantity: %d, mailOverflow: true}}`, pick(g, "sword", "potion", "elixir"), few),
		fmt.Sprintf(`{adjustBalance: {currency: "gold", amount: %d}}`, 20*few),
		fmt.Sprintf(`{removeItem: {%s}}`, portion),
		fmt.Sprintf(`{sellItem: {shopId: "shop", %s}}`, portion),
		fmt.Sprintf(`{buyItem: {shopId: "shop", prototypeId: "potion", quantity: %d}}`, few),
		fmt.Sprintf(`{splitStack: {itemId: %q, quantity: %d}}`, id, 1+few/3),
		fmt.Sprintf(`{mergeStacks: {fromItemId: %q, intoItemId: %q}}`, id, g.anyItem(from)),
		fmt.Sprintf(`{updateItem: {itemId: %q, %s}}`, id, pick(g, "set: {rank: 1}", `unset: ["rank"]`)),
		fmt.Sprintf(`{equip: {itemId: %q, slot: %q}}`, id, pick(g, "hand", "belt")),
		fmt.Sprintf(`{moveItem: {%s, toContainer: %q}}`, portion, map[bool]string{true: "bank", false: "bag"}[from == "ann/bag"]),
		fmt.Sprintf(`{transfer: {toPlayerId: %q, items: [{%s}]}}`, other, portion),
		fmt.Sprintf(`{transfer: {toPlayerId: %q, toContainer: %q, items: [{%s}], %s}}`, other, pick(g, "bag", "mailbox"), portion, gold),
		fmt.Sprintf(`{offerTrade: {toPlayerId: %q, give: {items: [{%s}]}, want: {items: [{itemId: %q}]}}}`, other, portion, g.anyItem(other+"/bag")),
		fmt.Sprintf(`{offerTrade: {toPlayerId: %q, give: {%s}, want: {prototypes: [{prototypeId: "potion", quantity: %d}]}}}`, other, gold, few),
		`{claimMail: {}}`,
		`{replacePrototype: {fromPrototypeId: "elixir", toPrototypeId: "potion"}}`,
	)
}

func (g *game) play(from string) {
	other := pick(g, "ann", "bob", "cy")
	operations := g.operation(from, other)
	if g.random.IntN(4) == 0 {
		operations += g.operation(from, other)
	}
	response := g.try(from, "%s", operations)
	g.notePlay(response)
	if trade := response.At("r.trades.0.id"); trade != nil {
		g.notePlay(g.try(other, `{acceptTrade: {tradeId: %q}}`, trade))
	}
}

func (g *game) notePlay(response *apitest.Response) {
	if response.Code() == fault.Internal {
		response.OK()
	}
	if response.Code() == "" {
		played := g.observe()
		played.applied[played] = 1
		g.inForce.add(played.applied, 1)
	}
}

// recent picks one of the last few versions but the first.
func (g *game) recent(inventory string) int64 {
	return max(g.now(inventory).Version-g.random.Int64N(pick[int64](g, 2, 5, 15)), 1)
}

func (g *game) revertRecent(inventory string) {
	version := g.recent(inventory)
	switch {
	case version > g.now(inventory).Version:
	case g.past[inventory][version].by.undone:
		g.revert(inventory, version).Refused(fault.RevertConflict, "already undone")
	default:
		g.noteUndo("revert", g.revert(inventory, version), g.past[inventory][version:version+1])
	}
}

func (g *game) restoreRecent(inventory string) {
	version := g.recent(inventory) - 1
	since := g.past[inventory][version+1:]
	if len(since) > 0 && g.noteUndo("restore", g.restore(inventory, version), since) {
		equal(g.t, fmt.Sprint(inventory, " restored to ", version),
			slices.Sorted(slices.Values(g.now(inventory).lines())), slices.Sorted(slices.Values(g.past[inventory][version].lines())))
	}
}

// noteUndo checks that an undo took back exactly what some changes made, or else nothing.
func (g *game) noteUndo(kind string, response *apitest.Response, changes []moment) (accepted bool) {
	undo, want := g.observe(), sums[string]{}
	if code := response.Code(); code == fault.RevertConflict || code == fault.InventoryFull {
		g.counts["conflict"]++
		equal(g.t, "the effect of a refusal", undo.made, want)
		return false
	}
	response.OK()
	g.counts[kind]++
	for _, change := range changes {
		change.by.undone = true
		want.add(change.by.made, -1)
		undo.applied.add(change.by.applied, -1)
	}
	equal(g.t, "the effect of a "+kind, undo.made, want)
	g.inForce.add(undo.applied, 1)
	if times := slices.Collect(maps.Values(g.inForce)); slices.ContainsFunc(times, func(n int64) bool { return n != 1 }) {
		g.t.Fatalf("a %s undid or redid a request twice: %v", kind, times)
	}
	return true
}

// observe reads every inventory, and puts what is new down to one request.
func (g *game) observe() *request {
	var query strings.Builder
	for i, inventory := range inventories {
		fmt.Fprintf(&query, "i%d: inventory(%s) { %s }", i, address(inventory), presentFields)
	}
	response, totals, places := g.do("{ %s }", query.String()), sums[string]{}, map[string]string{}
	latest := &request{made: sums[string]{}, applied: sums[*request]{}}
	for i, inventory := range inventories {
		present := presentAt(g.t, response, fmt.Sprint("i", i))
		if present.Version == int64(len(g.past[inventory])) {
			g.past[inventory] = append(g.past[inventory], moment{present, latest})
		}
		equal(g.t, inventory+" at one version", present, g.now(inventory))
		totals.add(sums[string]{"gold": present.gold()}, 1)
		for _, held := range present.Items {
			totals[held.Prototype.ID] += held.Quantity
			for _, unique := range []string{held.ID, inventory + " slot " + held.Slot} {
				if places[unique] != "" && !strings.HasSuffix(unique, " ") {
					g.t.Fatalf("%s is in use in both %s and %s", unique, places[unique], inventory)
				}
				places[unique] = inventory
			}
		}
	}
	latest.made.add(totals, 1)
	latest.made.add(g.totals, -1)
	g.totals = totals
	return latest
}
