package prototypes

import (
	"fmt"
	"math"
	"strconv"
)

// roundingMargin keeps an even deal from looking like a gain in floating point.
const roundingMargin = 1 + 1e-9

// Warnings points out what is allowed but probably a mistake: recipes and bundles whose inputs cost
// less than their outputs sell for, and pity that has no rare entry left to give.
func (c *Catalog) Warnings() []string { return c.warnings() }

func (c *Catalog) findWarnings() (warnings []string) {
	if _, declared := c.Container("bag"); !declared {
		warnings = append(warnings, `no container is called "bag", the API's default, so every call must name its container`)
	}
	markets := mapped(c.Currencies(), c.marketIn)
	compare := func(format, id string, deal func(*market) (cost, worth float64)) {
		for _, m := range markets {
			if cost, worth := deal(m); worth > cost*roundingMargin {
				warnings = append(warnings, fmt.Sprintf(format, id, m.amount(cost), m.amount(worth)))
				return
			}
		}
	}
	for _, recipe := range c.Recipes() {
		compare("recipe %q makes money: what it consumes costs %s, and what it produces sells for %s", recipe.ID,
			func(m *market) (float64, float64) { return m.cost(recipe.Consumes), m.worth(c.drops(recipe.Produces)) })
	}
	for _, bundle := range c.Bundles() {
		inputs := Goods{Items: map[string]int64{bundle.Prototype.ID: 1}}
		if bundle.Key != nil {
			inputs.Items[bundle.Key.ID] = 1
		}
		compare("bundle %q makes money: opening one costs %s, and what it holds sells for %s on average", bundle.Prototype.ID,
			func(m *market) (float64, float64) {
				return m.cost(inputs), m.worth(bundle.Contents) + m.lootWorth(bundle.Table)
			})
	}
	for _, table := range c.settings.LootTables {
		if table.Pity != c.LootTable(table.ID).Pity {
			warnings = append(warnings, fmt.Sprintf("loot table %q has no pity, because all of its rare entries are retired", table.ID))
		}
	}
	return warnings
}

// market values goods in one currency, at the best prices of all shops.
type market struct {
	catalog  *Catalog
	currency string
	// buys is how much of each currency one unit of this can become, and fetches is the reverse.
	buys, fetches map[string]float64
	tables        map[*Loot]float64
}

func (c *Catalog) marketIn(currency Currency) *market {
	m := &market{c, currency.ID, map[string]float64{currency.ID: 1}, map[string]float64{currency.ID: 1}, map[*Loot]float64{}}
	for range c.Currencies() {
		for _, e := range c.conversions {
			from, to, rate := e.seller.Currency, e.buyer.Currency, float64(e.got)/float64(e.paid)
			m.buys[to], m.fetches[from] = max(m.buys[to], m.buys[from]*rate), max(m.fetches[from], m.fetches[to]*rate)
		}
	}
	return m
}

func (m *market) amount(value float64) string {
	return strconv.FormatFloat(math.Round(value*100)/100, 'f', -1, 64) + " " + m.currency
}

// cheapest returns the lowest price of any of the prototypes, which is infinite if none is on sale.
func (m *market) cheapest(choices ...*Prototype) float64 {
	least := math.Inf(1)
	for _, shop := range m.catalog.Shops() {
		for _, p := range choices {
			if offer := shop.Offer(p); offer != nil && !p.Retired {
				least = min(least, float64(offer.Price)/m.buys[shop.Currency])
			}
		}
	}
	return least
}

func (m *market) cost(goods Goods) (total float64) {
	for id, quantity := range goods.Items {
		total += float64(quantity) * m.cheapest(m.catalog.Find(id))
	}
	for tag, quantity := range goods.Tags {
		total += float64(quantity) * m.cheapest(m.catalog.Tagged(tag)...)
	}
	for id, amount := range goods.Currencies {
		total += float64(amount) / m.buys[id]
	}
	return total
}

func (m *market) unitWorth(drop Drop) float64 {
	most := m.fetches[drop.Currency]
	for _, shop := range m.catalog.Shops() {
		if offer := shop.Offer(drop.Prototype); offer != nil {
			most = max(most, float64(offer.BuyBack)*m.fetches[shop.Currency])
		}
	}
	return most
}

func (m *market) worth(drops []Drop) (total float64) {
	for _, drop := range drops {
		total += float64(drop.Quantity) * m.unitWorth(drop)
	}
	return total
}

// lootWorth is the mean worth of a Roll in the long run, in which pity makes rare entries commoner.
func (m *market) lootWorth(l *Loot) float64 {
	if worth, known := m.tables[l]; known || l == nil {
		return worth
	}
	worth := m.worth(l.contents)
	for _, e := range l.any.entries {
		worth += float64(l.Rolls) * l.shareWithPity(e) * e.meanQuantity() * (m.unitWorth(e.drop) + m.lootWorth(e.table))
	}
	m.tables[l] = worth
	return worth
}
