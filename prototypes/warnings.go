package prototypes

import (
	"fmt"
	"slices"
	"strings"
)

// stepsShown bounds the steps of a chain that one warning names.
const stepsShown = 5

// Warnings points out what is allowed but probably a mistake: recipes and bundles whose inputs can be
// had for less than their outputs sell for, and pity that has no rare entry left to give.
func (c *Catalog) Warnings() []string { return c.warnings() }

func (c *Catalog) findWarnings() (warnings []string) {
	if _, declared := c.Container(DefaultContainer); !declared {
		warnings = append(warnings,
			fmt.Sprintf("no container is called %q, the API's default, so every call must name its container", DefaultContainer))
	}
	for _, shop := range c.settings.Shops {
		if counted := c.Shop(shop.ID).Container; counted != shop.Container && len(shop.Limits) > 0 {
			warnings = append(warnings, fmt.Sprintf("shop %q goes on counting purchases in %q, which holds its counts, "+
				"and not in %q", shop.ID, counted, shop.Container))
		}
	}
	warnings = append(warnings, c.gainfulDeals()...)
	for _, table := range c.settings.LootTables {
		if table.Pity != c.LootTable(table.ID).Pity {
			warnings = append(warnings, fmt.Sprintf("loot table %q has no pity, because all of its rare entries are retired", table.ID))
		}
	}
	return warnings
}

// gainfulDeals describes each recipe and bundle that makes money, in the first currency in which it does.
func (c *Catalog) gainfulDeals() []string {
	if len(c.Recipes())+len(c.Bundles()) == 0 {
		return nil
	}
	book := newDealBook(c)
	warnings, blamed := make([]string, len(book.named)), map[*deal]bool{}
	for _, currency := range c.Currencies() {
		m := book.marketIn(currency.ID)
		for i, d := range book.named {
			if warnings[i] == "" && m.proceeds(d) > m.outlay(d)*roundingMargin {
				warnings[i], blamed[d] = m.describeGain(d), true
			}
		}
	}
	warnings = append(warnings, book.gainfulCombinations(blamed)...)
	return slices.DeleteFunc(warnings, func(warning string) bool { return warning == "" })
}

func (m *market) describeGain(d *deal) string {
	text := d.name + " makes money: " + fmt.Sprintf(d.comparison, m.amount(m.outlay(d)), m.amount(m.proceeds(d)))
	steps := m.stepsBefore(d, stepsShown+1)
	if len(steps) == 0 {
		return text
	}
	if len(steps) > stepsShown {
		steps[stepsShown] = "..."
	}
	slices.Reverse(steps)
	return text + "; the cheapest way there is through " + strings.Join(steps, ", ")
}
