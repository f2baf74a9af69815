package economy_test

import (
	"fmt"
	"strings"
	"testing"

	"satchel/internal/apitest"
)

const consumeSettings = `
containers: [{id: bag, capacity: 100}]
recipes:
  - {id: byID, consumes: {items: {hero: 1}}, produces: {currencies: {gold: 1}}}
  - {id: byTag, consumes: {tags: {unit: 1}}, produces: {currencies: {gold: 1}}}
currencies: [{id: gold}]
bundles: [{item: gate, key: hero, contents: {currencies: {gold: 1}}}]
slots: [{id: leader, accepts: {tags: [unit]}}]
`

func TestEveryOperationTakesWhatIsLeastMissedFirst(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t, apitest.Config{Catalog: apitest.Files{
		"items.csv": "id,tags,maxStack\nhero,unit,1\ngate,,20\n", "catalog.yaml": consumeSettings,
	}})
	heroes := []string{
		``, `attributes: {level: 80}`, `attributes: {level: 2}, expiresIn: 900`, ``, `attributes: {s: {t: {}}}`, ``,
		`expiresIn: 7200`, `expiresIn: 3600`,
	}
	for name, c := range map[string]struct {
		input         string
		takesEquipped bool
	}{
		"removeItem":  {`{prototypeId: "hero", quantity: 1}`, true},
		"removeItems": {`{where: {prototype: {ids: ["hero"]}}, limit: 1}`, true},
		"craft id":    {input: `{recipeId: "byID"}`},
		"craft tag":   {input: `{recipeId: "byTag"}`},
		"openItem":    {input: `{itemId: #9}`},
		"acceptTrade": {},
	} {
		t.Run(name, func(t *testing.T) {
			g := newPlayers(t, server)
			for _, hero := range heroes {
				g.must("ann", "grantItem", `{prototypeId: "hero", `+hero+`}`)
			}
			g.must("ann", "apply", `[{grantItem: {prototypeId: "gate", quantity: 20}},
				{equip: {itemId: #1, slot: "leader"}}]`)
			var taken []string
			for range heroes {
				if name == "acceptTrade" {
					offer := g.offer("bob", `{toPlayerId: "ann", want: {prototypes: {prototypeId: "hero"}}}`)
					c.input = fmt.Sprintf(`{tradeId: %s}`, offer)
				}
				receipt := g.send(mutation("ann", strings.Fields(name)[0], c.input))
				if receipt.Code() != "" {
					taken = append(taken, string(receipt.Code()))
					continue
				}
				for _, change := range decode[[]struct{ ItemID, After any }](t, receipt.At("receipt.items")) {
					if _, seq, _ := strings.Cut(change.ItemID.(string), "-"); change.After == nil {
						taken = append(taken, seq)
					}
				}
			}
			want := "8 7 4 5 6 3 2 INSUFFICIENT_QUANTITY"
			if c.takesEquipped {
				want = "8 7 4 5 6 3 2 1"
			}
			equal(t, "the order", strings.Join(taken, " "), want)
		})
	}
}

func TestPlainStacksAreNotAllFetchedToChooseOne(t *testing.T) {
	t.Parallel()
	g := newPlayers(t, apitest.Start(t, apitest.Config{Catalog: apitest.Files{
		"items.csv": items, "catalog.yaml": "containers: [{id: bag, capacity: 2000}]",
	}}))
	g.must("ann", "apply", `[{grantItem: {prototypeId: "sword", quantity: 1000}}, {grantItem: {prototypeId: "cake"}},
		{grantItem: {prototypeId: "sword", attributes: {level: 80}}}]`)
	remove := func() { g.must("ann", "removeItem", `{prototypeId: "sword", quantity: 2}`) }
	// The first moves the grant's history out of the document.
	remove()
	for _, command := range g.Record(remove) {
		if len(command.Reply) > 1000 {
			t.Errorf("%s fetched %d bytes", command.Name, len(command.Reply))
		}
	}
}

func TestOffersAreCountedAsTheRequestLeavesThem(t *testing.T) {
	g := newGame(t, start(t))
	const offer = `{offerTrade: {toPlayerId: "bob", give: {items: [{itemId: #2}]}}}`
	g.must("ann", "apply", "["+strings.Repeat(offer, 48)+"]")
	g.must("ann", "apply", `[{declineTrade: {tradeId: "toAnn"}}`+offer+`]`)
	g.refuses("LIMIT_EXCEEDED", mutation("ann", "apply", "["+offer+"]"))
	g.refuses("LIMIT_EXCEEDED", mutation("ann", "apply", `[{cancelTrade: {tradeId: "toBob"}}`+offer+offer+`]`))
	g.must("ann", "apply", `[{cancelTrade: {tradeId: "toBob"}}`+offer+`]`)
}
