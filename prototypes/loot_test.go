package prototypes

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"satchel/internal/attr"
)

const lootSettings = `
bundles: [{item: chest, key: key, table: outer, contents: {items: {stone: 2, club: 1}, currencies: {gold: 3}}}]
lootTables:
  - id: outer
    rolls: 2
    pity: 7
    contents: {currencies: {gold: 5}}
    entries:
      - {table: inner, weight: 10, quantity: [1, 3]}
      - {item: ore, weight: 4, quantity: [2, 11]}
      - {nothing: true, weight: 5}
      - {item: club, weight: 50}
      - {table: retired, weight: 50, rare: true}
      - {item: hatchet, rare: true, attributes: {attack: [10, 12], stats: {luck: [0.5, 1.5]}, origin: chest, new: true}}
  - id: inner
    pity: 4
    entries:
      - {item: ore, weight: 3}
      - {item: ore, weight: 2, attributes: {purity: [1, 9]}}
      - {currency: gold, weight: 2, quantity: [1, 10]}
      - {item: bow, rare: true}
  - {id: retired, entries: [{item: club}]}
`

func TestLootIsResolved(t *testing.T) {
	c := economy(lootSettings).mustLoad(t)
	outer, ore := c.LootTable("outer"), c.Find("ore")
	if bundle := c.Bundle(c.Find("chest")); bundle.Table != outer || bundle.Key != c.Find("key") || c.Bundle(ore) != nil {
		t.Errorf("got %+v", bundle)
	}
	equal(t, c.Bundles()[0].Contents, []Drop{{Prototype: ore, Quantity: 2}, {Currency: "gold", Quantity: 3}})
	equal(t, outer.PityTables(), []string{"inner", "outer"})
	axeBytes := len("axe") + attr.Size(attr.Map{"attack": 1, "stats": attr.Map{"luck": 1}, "origin": "chest", "new": true})
	equal(t, outer.Worst(), Worst{Slots: 6, Drops: 7, Draws: 8, AttributeBytes: axeBytes, Currencies: map[string]int64{"gold": 65}})
	equal(t, mapped(outer.Odds(), func(o Odds) bool { return o.Rare }), []bool{false, false, false, true, true})
	equal(t, c.LootTable("inner").Odds()[2], Odds{Currency: "gold", Chance: 0.25, Expected: 1.375, MinQuantity: 1, MaxQuantity: 10})
	equal(t, c.LootTable("retired").Roll(rand.New(rand.NewPCG(1, 1)), nil), []Drop(nil))
	assertRoundTrip(t, c)
}

func TestRollsMatchTheOdds(t *testing.T) {
	const rolls = 40_000
	table, random := economy(lootSettings).mustLoad(t).LootTable("outer"), rand.New(rand.NewPCG(5, 1))
	odds, attacks := table.Odds(), map[any]bool{}
	hits, totals := make([]float64, len(odds)), make([]float64, len(odds))
	for range rolls {
		hit := map[int]bool{}
		for _, drop := range table.Roll(random, nil) {
			i := slices.IndexFunc(odds, func(o Odds) bool {
				return o.Prototype == drop.Prototype && o.Currency == drop.Currency && len(o.Attributes) == len(drop.Attributes)
			})
			if i < 0 || drop.Quantity < odds[i].MinQuantity || drop.Quantity > odds[i].MaxQuantity || attr.Check(drop.Attributes) != nil {
				t.Fatalf("the odds do not allow %+v", drop)
			}
			if luck, isAxe := attr.Lookup(drop.Attributes, "stats.luck"); isAxe {
				if attacks[drop.Attributes["attack"]] = true; math.Abs(luck.(float64)-1) > 0.5 {
					t.Fatalf("got the luck %v", luck)
				}
			}
			hit[i], totals[i] = true, totals[i]+float64(drop.Quantity)
		}
		for i := range hit {
			hits[i]++
		}
	}
	for i, o := range odds {
		if math.Abs(hits[i]/rolls-o.Chance) > 0.008 || math.Abs(totals[i]/rolls/o.Expected-1) > 0.04 {
			t.Errorf("got a chance of %v and a mean of %v for %+v", hits[i]/rolls, totals[i]/rolls, o)
		}
	}
	equal(t, attacks, map[any]bool{int64(10): true, int64(11): true, int64(12): true})
}

func TestPityHolds(t *testing.T) {
	const rolls = 20_000
	table, random := economy(lootSettings).mustLoad(t).LootTable("inner"), rand.New(rand.NewPCG(5, 2))
	// More misses than the pity, as after it was lowered.
	misses := map[string]Streak{"inner": {Misses: 99}}
	run, longest, rares := int64(0), int64(0), 0.0
	for range rolls {
		if run++; table.Roll(random, misses)[0].Prototype == table.Odds()[3].Prototype {
			run, rares = 0, rares+1
		}
		if longest = max(longest, run); misses["inner"] != (Streak{Rares: int64(rares), Misses: run}) {
			t.Fatalf("got %v after %d misses", misses, run)
		}
	}
	if want := table.shareWithPity(table.rare.entries[0]); longest != 3 || math.Abs(rares/rolls-want) > 0.005 {
		t.Errorf("got up to %d misses, and a share of %v for %v", longest, rares/rolls, want)
	}
}
