package prototypes

import (
	"cmp"
	"maps"
	"slices"
)

// Shop is a shop as declared: it sells its stock, and buys it back at a percentage of its own prices.
type Shop struct {
	ID string `json:"id"`
	// Name defaults to ID.
	Name     string `json:"name"`
	Currency string `json:"currency"`
	// Container is where purchases are counted against Limits: by default bag, or else the first.
	Container      string `json:"container"`
	Stock          Stock  `json:"stock"`
	BuyBackPercent int    `json:"buyBackPercent,omitempty"`
	// Prices stocks prototypes at other than their list price. A price of 0 takes one off sale.
	Prices map[string]int64 `json:"prices,omitempty"`
	Limits map[string]Limit `json:"limits,omitempty"`
}

// Limit is how many of one prototype a player may buy from a shop in a period.
type Limit struct {
	Count int64  `json:"count"`
	Per   Period `json:"per,omitempty"`
}

// OpenShop is a Shop with its stock resolved.
type OpenShop struct {
	ID, Name, Currency string
	BuyBackPercent     int
	// Container is where purchases are counted against limits.
	Container string
	// Offers are in the order of Catalog.All, and include retired and hidden prototypes.
	Offers []*Offer

	byID map[string]*Offer
}

// Offer is the terms on which a shop deals in one prototype.
type Offer struct {
	Prototype *Prototype
	// Price is for one unit, and above 0.
	Price int64
	// BuyBack is what the shop pays for one unit, or 0 if it does not buy it.
	BuyBack int64
	// Limit is how many a player may buy in each Period, or 0 for any number.
	Limit  int64
	Period Period
}

// Shops returns the shops in the order declared.
func (c *Catalog) Shops() []*OpenShop { return c.shops.all }

// Shop returns the shop with this id, or nil.
func (c *Catalog) Shop(id string) *OpenShop { return c.shops.find(id) }

// Offer returns the shop's terms for a prototype, or nil if it does not stock it.
func (s *OpenShop) Offer(p *Prototype) *Offer {
	if p == nil {
		return nil
	}
	return s.byID[p.ID]
}

func (s Shop) withDefaults(containers []Container) Shop {
	usual := max(0, slices.IndexFunc(containers, func(c Container) bool { return c.ID == DefaultContainer }))
	s.Name, s.Container = cmp.Or(s.Name, s.ID), cmp.Or(s.Container, containers[usual].ID)
	s.Stock, s.Prices, s.Limits = s.Stock.clone(), maps.Clone(s.Prices), maps.Clone(s.Limits)
	return s
}

func (v *validator) checkShop(index int, shop Shop, containers idSet, report reporter) {
	checkText(shop.Name, report)
	if _, declared := v.catalog.Currency(shop.Currency); !declared {
		report("currency %q is not declared under currencies", shop.Currency)
	}
	if !containers[shop.Container] {
		report("container %q is not declared under containers", shop.Container)
	}
	// Above 100, buying and selling back would mint money.
	checkBetween("buyBackPercent", shop.BuyBackPercent, 0, 100, report)
	v.checkStock("stocks", shop.Stock, report)

	priced, limited := namedOnce{}, namedOnce{}
	for _, id := range sortedKeys(shop.Prices) {
		report := v.inSettings("shops", index, "prices", id).about("shop", shop.ID)
		priced.add(v.checkItem("prices", id, report), report)
		checkRange("the price of "+id, shop.Prices[id], 0, report)
	}
	var stocked map[*Prototype]bool
	if len(shop.Limits) > 0 {
		stocked = v.catalog.stocked(shop.Stock)
	}
	for _, id := range sortedKeys(shop.Limits) {
		report, limit := v.inSettings("shops", index, "limits", id).about("shop", shop.ID), shop.Limits[id]
		p := v.checkItem("limits", id, report)
		limited.add(p, report)
		if p != nil && !priced[p] && !stocked[p] {
			report("limits %q, which it does not stock", id)
		}
		checkRange("the limit of "+id, limit.Count, 1, report)
		if !slices.Contains([]Period{Ever, Day, Week, Month}, limit.Per) {
			report("per is %q, and must be day, week or month; leave it out for a limit that never resets", limit.Per)
		}
	}
}

// namedOnce catches a prototype that is given two settings, perhaps one under a former id.
type namedOnce map[*Prototype]bool

func (named namedOnce) add(p *Prototype, report reporter) {
	if p != nil && named[p] {
		report("%q is listed twice, counting its former ids", p.ID)
	}
	named[p] = true
}

func (v *validator) resolveShops() {
	for _, shop := range v.catalog.settings.Shops {
		// Counts cannot follow a shop to another container, so it keeps the one in which it began to count.
		shop.Container = cmp.Or(v.memory.CountedIn[shop.ID], shop.Container)
		v.catalog.shops.add(shop.ID, v.catalog.openShop(shop))
	}
}

func (c *Catalog) openShop(shop Shop) *OpenShop {
	open := &OpenShop{
		ID: shop.ID, Name: shop.Name, Currency: shop.Currency, BuyBackPercent: shop.BuyBackPercent,
		Container: shop.Container, byID: map[string]*Offer{},
	}
	prices := map[*Prototype]*int64{}
	for p := range c.stocked(shop.Stock) {
		prices[p] = p.Price
	}
	for id, price := range shop.Prices {
		prices[c.Find(id)] = &price
	}
	for p, price := range prices {
		if price != nil && *price > 0 {
			offer := &Offer{Prototype: p, Price: *price, BuyBack: *price * int64(shop.BuyBackPercent) / 100}
			open.Offers, open.byID[p.ID] = append(open.Offers, offer), offer
		}
	}
	slices.SortFunc(open.Offers, func(a, b *Offer) int { return cmp.Compare(a.Prototype.Index, b.Prototype.Index) })
	for id, limit := range shop.Limits {
		if offer := open.Offer(c.Find(id)); offer != nil {
			offer.Limit, offer.Period = limit.Count, limit.Per
		}
	}
	return open
}
