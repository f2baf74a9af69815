package prototypes

import (
	"fmt"
	"slices"
	"testing"
)

// Ore costs 10 and sells for 5. An axe sells for 50, and no shop has a key or a crown.
const chainShop = `currencies: [{id: gold}, {id: gems}]
shops: [{id: s, currency: gold, stock: {items: [axe, bow, ore, chest]}, buyBackPercent: 50}]
`

func TestChainsThatMakeMoney(t *testing.T) {
	const (
		forge = "- {id: forge, consumes: {items: {key: 1}}, produces: {items: {axe: 1}}}\n"
		gains = `recipe "forge" makes money: what it consumes costs %d gold, and what it produces sells for 50 gold`
		via   = gains + "; the cheapest way there is through %s"
	)
	for name, c := range map[string]struct {
		recipes string
		want    []string
	}{
		"three steps": {forge + `- {id: cut, consumes: {items: {crown: 2}}, produces: {items: {key: 1}}}
- {id: smelt, consumes: {items: {ore: 4}}, produces: {items: {crown: 2}}}`,
			[]string{fmt.Sprintf(via, 40, `recipe "smelt", recipe "cut"`)}},
		"breaking even": {forge + `- {id: cut, consumes: {items: {ore: 5}}, produces: {items: {key: 1}}}`, nil},
		"the cheaper of two ways": {forge + `- {id: dear, consumes: {items: {ore: 4}}, produces: {items: {key: 1}}}
- {id: cheap, consumes: {tags: {rock: 3}}, produces: {items: {key: 1}}}`,
			[]string{fmt.Sprintf(via, 30, `recipe "cheap"`)}},
		"a by-product is sold": {forge + `- {id: cut, consumes: {items: {ore: 5}}, produces: {items: {key: 1, bow: 1}}}`,
			[]string{fmt.Sprintf(via, 43, `recipe "cut"`)}},
		"a tool is kept": {`- {id: forge, consumes: {items: {ore: 1, chest: 9}}, produces: {items: {axe: 1, chest: 9}}}`,
			[]string{fmt.Sprintf(gains, 10)}},
		"the tool cannot be had": {`- {id: forge, consumes: {items: {ore: 1, key: 1}}, produces: {items: {axe: 1, key: 1}}}`, nil},
		"through a currency": {`- {id: forge, consumes: {currencies: {gems: 6}}, produces: {items: {axe: 1}}}
- {id: grind, consumes: {items: {ore: 1}}, produces: {currencies: {gems: 2}}}`,
			[]string{fmt.Sprintf(via, 30, `recipe "grind"`), `recipe "grind" makes money: what it consumes costs 1.2 gems, ` +
				`and what it produces sells for 2 gems; the cheapest way there is through recipe "forge"`}},
		"through loot": {forge + `bundles: [{item: ore, table: t}]
lootTables: [{id: t, entries: [{table: u}, {nothing: true}]}, {id: u, entries: [{item: key}, {nothing: true}]}]`,
			[]string{fmt.Sprintf(via, 40, `bundle "ore"`)}},
		"through something retired": {forge + `- {id: cut, consumes: {items: {ore: 1}}, produces: {items: {key: 1, club: 1}}}`, nil},
		"a loop that multiplies": {forge + `- {id: cut, consumes: {items: {ore: 90}}, produces: {items: {key: 1}}}
- {id: sow, consumes: {items: {key: 1}}, produces: {items: {crown: 3}}}
- {id: reap, consumes: {items: {crown: 1}}, produces: {items: {key: 1}}}`,
			[]string{fmt.Sprintf(via, 0, `recipe "sow", recipe "reap"`)}},
		"only the step that gains": {`- {id: forge, consumes: {items: {ore: 1}}, produces: {items: {axe: 1}}}
- {id: scrap, consumes: {items: {axe: 1}}, produces: {items: {ore: 4}}}`,
			[]string{fmt.Sprintf(gains, 10)}},
	} {
		t.Run(name, func(t *testing.T) {
			equal(t, economy(chainShop+"recipes:\n"+c.recipes).mustLoad(t).Warnings(), c.want)
		})
	}
}

func numbered(count int) []Prototype {
	all := make([]Prototype, count)
	for i := range all {
		all[i].ID = fmt.Sprint(i)
	}
	return all
}

func TestALongChainIsFollowedInAnyOrder(t *testing.T) {
	const length = 20_000
	step := func(from, to int) Recipe {
		one := func(id int) Goods { return Goods{Items: map[string]int64{fmt.Sprint(id): 1}} }
		return Recipe{ID: fmt.Sprint(from, ">", to), Consumes: one(from), Produces: one(to)}
	}
	shop := Shop{ID: "s", Currency: "gold", BuyBackPercent: 1, Prices: map[string]int64{"0": 10, fmt.Sprint(length): 1100}}
	var recipes []Recipe
	for i := range length {
		// Every step can be undone, and can be skipped at a price that falls along the chain.
		recipes = append(recipes, step(i+1, i), step(i, i+1))
		if i > 0 {
			shop.Prices[fmt.Sprint(i)] = int64(99 - i*80/length)
		}
	}
	for range 2 {
		slices.Reverse(recipes)
		equal(t, mustNew(t, Settings{Shops: []Shop{shop}, Recipes: recipes}, numbered(length+1)...).Warnings(), []string{
			`recipe "19999>20000" makes money: what it consumes costs 10 gold, and what it produces sells for 11 gold; the cheapest way there is ` +
				`through ..., recipe "19994>19995", recipe "19995>19996", recipe "19996>19997", recipe "19997>19998", recipe "19998>19999"`,
		})
	}
}

func TestLootNestsOnlySoDeep(t *testing.T) {
	chain := func(depth int) (tables []LootTable) {
		for i := range depth {
			tables = append(tables, LootTable{ID: fmt.Sprint(i), Pity: 2, Entries: []LootEntry{{Item: "0", Rare: true}, {Table: fmt.Sprint(i + 1)}}})
		}
		tables[depth-1].Entries = tables[depth-1].Entries[:1]
		return tables
	}
	equal(t, len(mustNew(t, Settings{LootTables: chain(maxLootDepth)}, numbered(1)...).LootTable("0").PityTables()), maxLootDepth)
	_, err := New(Settings{LootTables: chain(20_000)}, numbered(1))
	wantProblems(t, err, `loot table "19799": tables nest more than 200 deep from here`)
}
