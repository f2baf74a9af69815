package prototypes

import (
	"fmt"
	"reflect"
	"testing"
	"time"
)

const goodsTable = `id,category,tags,price,maxStack,retired,formerIds
axe,weapon,sharp,100,1,,hatchet
bow,weapon,,15,1,,
club,weapon,,9,1,true,
crown,weapon,,0,1,,
ore,material,rock,10,5,,stone
chest,,,30,1,,
key,,,,1,,
`

func economy(settings string) folder {
	return folder{"a.csv": goodsTable, "catalog.yaml": settings + "\n# The end.\n"}
}

func equal(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestMailbox(t *testing.T) {
	for settings, want := range map[string][2]int{
		"": {1000, 50}, "mailbox: {capacity: 10}": {10, 10}, "mailbox: {gifts: 0}": {1000, 0}, "mailbox: {capacity: 9, gifts: 2}": {9, 2},
	} {
		c := economy(settings).mustLoad(t)
		mailbox, found := c.Container(Mailbox)
		equal(t, []any{mailbox, found, c.GiftSlots(), c.Containers()}, []any{Container{Mailbox, want[0]}, true, want[1], []Container{{"bag", 1000}}})
		assertRoundTrip(t, c)
	}
	equal(t, economy("mailbox: {capacity: 1000, gifts: 50}").mustLoad(t).Version(), economy("").mustLoad(t).Version())
}

func TestLifetimes(t *testing.T) {
	c := folder{"a.csv": "id,Expires In\na,\nb,0\nc,3600\nd,90m\ne,12h\nf,7 d\n"}.mustLoad(t)
	equal(t, mapped(c.All(), func(p *Prototype) time.Duration { return p.Lifetime }),
		[]time.Duration{0, 0, time.Hour, 90 * time.Minute, 12 * time.Hour, 168 * time.Hour})
	_, err := folder{"a.csv": "id,expiresIn\na,-5\nb,1M\nc,1.5h\nd,9223372036854775807d\n"}.load()
	wantProblems(t, err, `a.csv, row 2, column "expiresIn": "-5" is not`, `a.csv, row 3, column "expiresIn": "1M" is not`,
		`a.csv, row 4, column "expiresIn": "1.5h" is not`, `a.csv, row 5, column "expiresIn": expiresIn must be`)
}

func TestPeriods(t *testing.T) {
	// A Monday where it is said, and still Sunday in UTC.
	now := time.Date(2024, 1, 1, 5, 0, 0, 0, time.FixedZone("", 8*3600))
	for period, want := range map[Period]string{
		Ever: "0001-01-01 0001-01-01", Day: "2023-12-31 2024-01-01", Week: "2023-12-25 2024-01-01", Month: "2023-12-01 2024-01-01",
	} {
		equal(t, period.Start(now).Format(time.DateOnly)+" "+period.End(now).Format(time.DateOnly), want)
		equal(t, period.Start(period.End(now)), period.End(now))
	}
}

func TestShopOffers(t *testing.T) {
	c := economy(`
containers: [{id: bank, capacity: 1}, {id: bag, capacity: 1}]
shops:
  - id: s
    currency: gold
    stock: {categories: weapon, items: [stone, key]}
    buyBackPercent: 50
    prices: {hatchet: 81, bow: 0, chest: 1}
    limits: {hatchet: 3, ore: {count: 2, per: week}}
`).mustLoad(t)
	shop := c.Shop("s")
	equal(t, shop.Offers, []*Offer{
		{c.Find("axe"), 81, 40, 3, Ever}, {c.Find("club"), 9, 4, 0, Ever}, {c.Find("ore"), 10, 5, 2, Week}, {c.Find("chest"), 1, 0, 0, Ever},
	})
	equal(t, []any{shop.Container, shop.Offer(c.Find("stone"))}, []any{"bag", shop.Offers[2]})
	if shop.Offer(c.Find("crown")) != nil || shop.Offer(c.Resolve("gone")) != nil || c.Shop("none") != nil || c.Resolve("gone").Tradable {
		t.Error("something absent is on offer")
	}
	assertRoundTrip(t, c)
}

func TestSettingsMatchIDsHoweverAccentsAreStored(t *testing.T) {
	const apart, composed = "e\u0301pe\u0301e", "\u00e9p\u00e9e"
	c := folder{
		apart + ".csv": "ref\n" + apart + "\n",
		"catalog.yaml": fmt.Sprintf("shops: [{id: %s, currency: gold, prices: {%[1]s: 3}}]\nsources: [{file: %[1]s.csv, fields: {id: ref}}]", apart),
	}.mustLoad(t)
	equal(t, c.Shop(composed).Offers, []*Offer{{Prototype: c.Find(composed), Price: 3}})
}

func TestRecipesAndSlots(t *testing.T) {
	c := economy(`
recipes: [{id: r, consumes: {items: {ore: 1, stone: 2}, tags: {sharp: 1}}, produces: {items: {hatchet: 1}}}]
slots: [{id: hand, accepts: {tags: rock, items: hatchet}}]
`).mustLoad(t)
	equal(t, c.Recipe("r"), &Recipe{"r", "r", Goods{Items: map[string]int64{"ore": 3}, Tags: map[string]int64{"sharp": 1}}, Goods{Items: map[string]int64{"axe": 1}}})
	equal(t, mapped(c.All(), c.Slot("hand").Accepts), []bool{true, false, false, false, true, false, false})
	equal(t, []any{ids(c.Tagged("rock")), c.Recipe("none") == nil, c.Slot("none") == nil}, []any{"ore", true, true})
	assertRoundTrip(t, c)
}

func TestEconomyMistakes(t *testing.T) {
	const shop, table = "shops:\n- id: s\n  currency: gold\n  ", "lootTables:\n- id: t\n  entries:\n  - "
	for settings, want := range map[string]string{
		"containers: [{id: mailbox, capacity: 1}]":         `1: container "mailbox": every player has a mailbox already`,
		`mailbox: {capacity: "20"}`:                        `1: capacity: "20" is not a whole number; write digits alone`,
		"mailbox: {capacity: 0}":                           `1: capacity is 0`,
		"mailbox: {capacity: 5, gifts: 6}":                 `1: mailbox: gifts is 6`,
		shop + "container: mailbox":                        `2: shop "s": container "mailbox" is not declared`,
		shop + "prices: {gone: 1}":                         `4: shop "s": prices "gone", which is not`,
		shop + "prices: {axe: -1}":                         `4: shop "s": the price of axe is -1`,
		shop + "prices: {axe: 1, hatchet: 2}":              `4: shop "s": "axe" is listed twice`,
		shop + "limits: {axe: 1}":                          `4: shop "s": limits "axe", which it does not stock`,
		"slots: [{id: s}]":                                 `1: slot "s": accepts nothing`,
		"bundles: [{item: chest}]":                         `1: bundle "chest": has neither`,
		"bundles: [{item: chest, table: t}]":               `1: bundle "chest": rolls "t", which is not`,
		"bundles: [{item: key, contents: {tags: {a: 1}}}]": `1: bundle "key": contains tags`,
		table + "{item: axe, currency: gold}":              `4: loot table "t": an entry takes exactly one`,
		table + "{item: axe, weight: 0}":                   `4: weight is 0`,
		table + "{item: axe, quantity: 0}":                 `4: loot table "t": quantity must be`,
		table + "{item: axe, quantity: [3, 1]}":            `4: loot table "t": quantity must be`,
		table + "{item: axe, attributes: {a: [2, 1]}}":     `4: loot table "t": the range of a must be`,
		table + "{item: axe, attributes: {$set: 1}}":       `4: loot table "t": `,
		table + "{currency: gold, attributes: {a: 1}}":     `4: loot table "t": only an entry for an item`,
		table + "{nothing: true, rare: true}":              `4: loot table "t": nothing cannot be rare`,
		table + "{item: axe}\n  pity: 2":                   `2: loot table "t": has pity, but no entry`,
		table + "{item: ore, quantity: 5001}":              `2: loot table "t": at worst it comes to more than the limit of 1000 slots`,

		shop + "prices: {axe: 1}\n  limits: {axe: {count: 1, per: year}}":                                    `5: shop "s": per is "year"`,
		table + "{table: u}\n- {id: u, entries: [{table: t}]}":                                               `2: loot table "t": rolls itself: t -> u -> t`,
		table + "{currency: gold, quantity: 9007199254740991}\n  rolls: 2":                                   `2: loot table "t": at worst it comes to more than the limit of 9007199254740991 gold`,
		table + "{table: u, quantity: 9007199254740991}\n- {id: u, rolls: 9999, entries: [{nothing: true}]}": `2: loot table "t": at worst it comes to more than the limit of 10000 draws`,
	} {
		t.Run(want, func(t *testing.T) {
			_, err := economy(settings).load()
			wantProblems(t, err, "catalog.yaml, line "+want)
		})
	}
}

func TestShopsThatMintMoneyAreRefused(t *testing.T) {
	const refusal = "players can make money from nothing: "
	c := economy(`shops:
- {id: general, currency: gold, stock: {items: axe}, buyBackPercent: 50}
- {id: outlet, currency: gold, prices: {axe: 50}}`).mustLoad(t)
	dearer := *c.Find("axe")
	dearer.Price = new(int64(102))
	_, err := c.With(dearer).Build(Memory{})
	wantProblems(t, err, refusal+`buy "axe" from shop "outlet" for 50 gold and sell it to shop "general" for 51 gold`)

	// The rates are 1/3, 3/7 and price/1, and d is only fed by the cycle.
	const ring = `currencies: [{id: a}, {id: b}, {id: c}, {id: d}]
shops:
- {id: a1, currency: a, prices: {axe: 3}}
- {id: b1, currency: b, prices: {axe: 1}, buyBackPercent: 100}
- {id: b2, currency: b, prices: {bow: 7}}
- {id: c1, currency: c, prices: {bow: 3}, buyBackPercent: 100}
- {id: c2, currency: c, prices: {ore: 1}}
- {id: a2, currency: a, prices: {ore: %d}, buyBackPercent: 100}
- {id: a3, currency: a, prices: {key: 1}}
- {id: d1, currency: d, prices: {key: 9}, buyBackPercent: 100}`
	economy(fmt.Sprintf(ring, 7)).mustLoad(t)
	_, err = economy(fmt.Sprintf(ring, 8)).load()
	wantProblems(t, err, "catalog.yaml, line 4: "+refusal+`buy "axe" from shop "a1" for 3 a and sell it to shop "b1" for 1 b, then `+
		`buy "bow" from shop "b2" for 7 b and sell it to shop "c1" for 3 c, then buy "ore" from shop "c2" for 1 c and sell it to shop "a2" for 8 a`)
}

func TestWarnings(t *testing.T) {
	equal(t, economy(`
currencies: [{id: gold}, {id: gems}]
shops:
  - {id: s, currency: gold, stock: {items: [axe, bow, ore, chest]}, buyBackPercent: 50}
  - {id: premium, currency: gems, prices: {axe: 10}}
recipes:
  - {id: gains, consumes: {tags: {rock: 4}, currencies: {gold: 9}}, produces: {items: {axe: 1}}}
  - {id: even, consumes: {items: {ore: 5}}, produces: {items: {axe: 1}}}
  - {id: not-for-sale, consumes: {items: {key: 1}}, produces: {items: {axe: 9}}}
  - {id: exchange, consumes: {currencies: {gold: 4}}, produces: {currencies: {gems: 1}}}
bundles:
  - {item: chest, table: kind}
  - {item: bow, table: kind, key: key}
lootTables:
  - {id: kind, pity: 2, entries: [{item: axe, rare: true}, {nothing: true}]}
  - {id: spent, pity: 2, entries: [{item: club, rare: true}, {item: ore}]}
`).mustLoad(t).Warnings(), []string{
		`recipe "gains" makes money: what it consumes costs 49 gold, and what it produces sells for 50 gold`,
		`recipe "exchange" makes money: what it consumes costs 4 gold, and what it produces sells for 5 gold`,
		`bundle "chest" makes money: opening one costs 30 gold, and what it holds sells for 33.33 gold on average`,
		`loot table "spent" has no pity, because all of its rare entries are retired`,
	})
}

func TestDiffOfTheEconomy(t *testing.T) {
	const settings = "mailbox: {gifts: %d}\nbundles: [{item: chest, contents: {items: {ore: %[1]d}}}]"
	equal(t, Diff(economy(fmt.Sprintf(settings, 50)).mustLoad(t), economy(fmt.Sprintf(settings, 2)).mustLoad(t)).Settings,
		[]FieldChange{{"bundles.chest.contents.items.ore", int64(50), int64(2)}, {"mailbox.gifts", int64(50), int64(2)}})
}
