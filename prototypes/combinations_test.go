package prototypes

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

const gainsGold = "players can make gold from nothing by using several outputs of one step: "

func TestCombinationsThatMakeMoney(t *testing.T) {
	const (
		cut   = "- {id: cut, consumes: {items: {ore: %d}}, produces: {items: {key: 1, crown: 1}}}\n"
		join  = "- {id: join, consumes: {items: {key: 1, crown: 1}}, produces: {items: {axe: 1}}}\n"
		apart = `- {id: forge, consumes: {items: {key: 1}}, produces: {currencies: {gold: 25}}}
- {id: pawn, consumes: {items: {crown: 1}}, produces: {currencies: {gold: 25}}}
`
	)
	for name, c := range map[string]struct {
		recipes string
		want    []string
	}{
		"both in one recipe": {fmt.Sprintf(cut, 4) + join, []string{gainsGold + `recipe "cut", recipe "join"`}},
		"each in its own":    {fmt.Sprintf(cut, 4) + apart, []string{gainsGold + `recipe "cut", recipe "forge", recipe "pawn"`}},
		"breaking even":      {fmt.Sprintf(cut, 5) + join + apart, nil},
		"both out of a bundle": {
			join + "bundles: [{item: chest, table: t}]\n" +
				"lootTables: [{id: t, rolls: 2, entries: [{item: key}, {item: crown}]}]",
			[]string{gainsGold + `recipe "join", bundle "chest"`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			equal(t, economy(chainShop+"recipes:\n"+c.recipes).mustLoad(t).Warnings(), c.want)
		})
	}
}

// Every recipe of the web keeps the value of its inputs, and every shop pays that value.
func TestOneGainIsFoundInAWebOfFairRecipes(t *testing.T) {
	const raw, count = 50, 1000
	random := rand.New(rand.NewPCG(1, 2))
	shop := Shop{ID: "s", Currency: "gold", BuyBackPercent: 100, Prices: map[string]int64{}}
	var values []int64
	for i := range raw {
		values = append(values, 100)
		shop.Prices[fmt.Sprint(i)] = 100
	}
	var recipes []Recipe
	for len(recipes) < count {
		a, b, next := random.IntN(len(values)), random.IntN(raw), len(values)
		takes := map[string]int64{fmt.Sprint(a): 1}
		takes[fmt.Sprint(b)]++
		total := values[a] + values[b]
		values = append(values, total/2, total-total/2)
		gives := map[string]int64{fmt.Sprint(next): 1, fmt.Sprint(next + 1): 1}
		recipes = append(recipes, Recipe{ID: fmt.Sprint(next), Consumes: Goods{Items: takes}, Produces: Goods{Items: gives}})
	}
	for i := raw; i < len(values); i++ {
		recipes = append(recipes, Recipe{
			ID: fmt.Sprint("sell-", i), Consumes: Goods{Items: map[string]int64{fmt.Sprint(i): 1}},
			Produces: Goods{Currencies: map[string]int64{"gold": values[i]}},
		})
	}
	warnings := func() []string {
		return mustNew(t, Settings{Shops: []Shop{shop}, Recipes: recipes}, numbered(len(values))...).Warnings()
	}
	equal(t, warnings(), []string(nil))
	recipes[count].Produces.Currencies["gold"]++
	equal(t, warnings(), []string{
		gainsGold + `recipe "50", recipe "sell-50", recipe "sell-51"`,
	})
}

// The brute force tries every whole number of rounds up to a bound, which suffices for quantities this small.
func TestCombinationsAgreeWithBruteForce(t *testing.T) {
	const deals, goods, bound = 4, 2, 9
	random := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		var rows [goods + 1][deals]int
		sums := make([]linearSum, len(rows))
		for i := range rows {
			sums[i] = linearSum{}
			for d := range deals {
				if rows[i][d] = random.IntN(5) - 2; rows[i][d] != 0 {
					sums[i][d] = float64(rows[i][d])
				}
			}
		}
		want := false
		for n := range bound * bound * bound * bound {
			var totals [goods + 1]int
			for d, rest := 0, n; d < deals; d, rest = d+1, rest/bound {
				for i := range rows {
					totals[i] += rows[i][d] * (rest % bound)
				}
			}
			want = want || totals[0] > 0 && totals[1] >= 0 && totals[2] >= 0
		}
		steps := combinationSteps
		if got := gainfulAmounts(deals, sums[0], sums[1:], &steps) != nil; got != want {
			t.Fatalf("%v: found a gain: %v, want %v", rows, got, want)
		}
	}
}
