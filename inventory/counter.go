package inventory

import (
	"slices"
	"time"

	"satchel/prototypes"
)

// PityCounter names the count of a loot table's rolls since its last rare drop.
func PityCounter(tableID string) string { return "pity" + Separator + tableID }

// PurchaseCounters name the counts of purchases of an offer: under its prototype's id, then under
// each former one, so that renaming a prototype resets no limit.
func PurchaseCounters(shop *prototypes.OpenShop, offer *prototypes.Offer) []string {
	names := offer.Prototype.StoredIDs()
	for i, id := range names {
		names[i] = "bought" + Separator + shop.ID + Separator + id
	}
	return names
}

// PurchasesLeft returns how many more of a limited offer can be bought now.
func PurchasesLeft(shop *prototypes.OpenShop, offer *prototypes.Offer, counters map[string]Counter, now time.Time) int64 {
	left := offer.Limit
	for _, name := range PurchaseCounters(shop, offer) {
		left -= counters[name].within(periodOf(offer, now)).Count
	}
	return max(left, 0)
}

func periodOf(offer *prototypes.Offer, now time.Time) int64 {
	if start := offer.Period.Start(now); !start.IsZero() {
		return start.Unix()
	}
	return 0
}

// within starts the count again in a later period. A server whose clock is behind does not.
func (c Counter) within(period int64) Counter {
	if c.Period < period {
		return Counter{Period: period}
	}
	return c
}

func (d *draft) setCounter(name string, value Counter) {
	place := slices.IndexFunc(d.change.Counters, func(c CounterChange) bool { return c.Name == name })
	if place < 0 {
		place, d.change.Counters = len(d.change.Counters), append(d.change.Counters, CounterChange{Name: name, Before: d.Counters[name]})
	}
	d.Bytes += CounterBytes(name, value) - CounterBytes(name, d.Counters[name])
	d.change.Counters[place].After = value
	d.addCost(len(d.Counters))
	d.Counters = with(d.Counters, name, value)
}

// CounterBytes is what a counter counts towards [MaxInventoryBytes].
func CounterBytes(name string, value Counter) int {
	const fixedFields = 32
	if value == (Counter{}) {
		return 0
	}
	return fixedFields + len(name)
}
