package prototypes

import (
	"fmt"
	"slices"
	"strings"
)

// removals says in words what a catalog takes away, and what that means for players.
func (d Difference) removals(before, after *Catalog) (sentences []string) {
	say := func(kind string, ids []string, consequence string) {
		if len(ids) > 0 {
			sentences = append(sentences, strings.TrimSpace(fmt.Sprintf("Removes %s. %s", named(kind, ids), consequence)))
		}
	}
	old, current := before.settings, after.settings
	say("prototype", d.Removed, "Players keep such items, as placeholders that cannot be sold, traded or used.")
	if len(d.Renamed) > 0 {
		sentences = append(sentences, merges(before, after)...)
	}
	say("container", missing(old.Containers, current.Containers, func(c Container) string { return c.ID }),
		"Players can no longer reach what is inside; staff can read it and move it out.")
	say("currency", missing(old.Currencies, current.Currencies, func(c Currency) string { return c.ID }),
		"Balances stay, and cannot be spent.")
	say("shop", missing(old.Shops, current.Shops, func(s Shop) string { return s.ID }),
		"A shop with another id counts purchases from 0.")
	say("recipe", missing(old.Recipes, current.Recipes, func(r Recipe) string { return r.ID }), "")
	say("bundle", missing(old.Bundles, current.Bundles, func(b Bundle) string { return after.Resolve(b.Item).ID }),
		"Such items can no longer be opened.")
	say("loot table", missing(old.LootTables, current.LootTables, func(t LootTable) string { return t.ID }),
		"A table with another id counts pity from 0.")
	say("equipment slot", missing(old.Slots, current.Slots, func(s Slot) string { return s.ID }),
		"Items stay there until they are unequipped.")
	say("playerMay word", missing(old.PlayerMay, current.PlayerMay, func(word string) string { return word }), "")
	for _, shop := range before.Shops() {
		offSale, unlimited := shop.lostTerms(after)
		say("offer", offSale, fmt.Sprintf("The shop %q stops selling and buying back.", shop.ID))
		say("purchase limit", unlimited, fmt.Sprintf("The shop %q will sell any number.", shop.ID))
	}

	losers := map[string][]string{}
	for _, change := range d.Changed {
		for _, value := range change.Fields {
			if value.After == nil {
				losers[value.Field] = append(losers[value.Field], change.ID)
			}
		}
	}
	for _, field := range sortedKeys(losers) {
		sentences = append(sentences, fmt.Sprintf("Removes %s from %s.", field, named("prototype", losers[field])))
	}
	return sentences
}

// merges describes each prototype that takes the place of several, which the difference counts as renamed.
func merges(before, after *Catalog) (sentences []string) {
	origins := map[*Prototype][]string{}
	for _, old := range before.all {
		origins[after.Find(old.ID)] = append(origins[after.Find(old.ID)], old.ID)
	}
	for _, p := range after.all {
		if len(origins[p]) > 1 {
			sentences = append(sentences, fmt.Sprintf("Merges %s into %q. All their items become that one.",
				named("prototype", origins[p]), p.ID))
		}
	}
	return sentences
}

// lostTerms lists the prototypes that the shop no longer offers, or no longer limits, though both still exist.
func (s *OpenShop) lostTerms(after *Catalog) (offSale, unlimited []string) {
	shop := after.Shop(s.ID)
	for _, offer := range s.Offers {
		switch p := after.Find(offer.Prototype.ID); {
		case shop == nil || p == nil:
		case shop.Offer(p) == nil:
			offSale = append(offSale, p.ID)
		case offer.Limit > 0 && shop.Offer(p).Limit == 0:
			unlimited = append(unlimited, p.ID)
		}
	}
	return offSale, unlimited
}

// missing returns the ids of the entries of before that after lacks.
func missing[T any](before, after []T, id func(T) string) []string {
	kept := idSet{}
	for _, entry := range after {
		kept[id(entry)] = true
	}
	return slices.DeleteFunc(mapped(before, id), func(id string) bool { return kept[id] })
}

// named gives `the shop "a"` or `2 shops ("a", "b")`.
func named(kind string, ids []string) string {
	if len(ids) == 1 {
		return fmt.Sprintf("the %s %q", kind, ids[0])
	}
	plural := strings.Replace(kind+"s", "currencys", "currencies", 1)
	return fmt.Sprintf("%d %s (%s)", len(ids), plural, quoteAll(ids))
}
