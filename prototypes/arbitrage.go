package prototypes

import (
	"fmt"
	"math/big"
	"slices"
	"strings"
)

// exchange is buying one prototype in a shop and selling it in another, or the same.
type exchange struct {
	seller, buyer *OpenShop
	prototype     *Prototype
	paid, got     int64
}

func (e exchange) rate() *big.Rat { return big.NewRat(e.got, e.paid) }

func (e exchange) String() string {
	return fmt.Sprintf("buy %q from shop %q for %d %s and sell it to shop %q for %d %s",
		e.prototype.ID, e.seller.ID, e.paid, e.seller.Currency, e.buyer.ID, e.got, e.buyer.Currency)
}

// bestTerms returns, by Index, each prototype's cheapest seller and highest buyer in each currency.
func (c *Catalog) bestTerms() [][]exchange {
	terms := make([][]exchange, len(c.all))
	for _, shop := range c.shops.all {
		for _, offer := range shop.Offers {
			p := offer.Prototype
			best := terms[p.Index]
			i := slices.IndexFunc(best, func(e exchange) bool { return e.seller.Currency == shop.Currency })
			if i < 0 {
				terms[p.Index] = append(best, exchange{shop, shop, p, offer.Price, offer.BuyBack})
				continue
			}
			if offer.Price < best[i].paid {
				best[i].seller, best[i].paid = shop, offer.Price
			}
			if offer.BuyBack > best[i].got {
				best[i].buyer, best[i].got = shop, offer.BuyBack
			}
		}
	}
	return terms
}

// exchangesOn returns the exchange from each currency to each that one prototype's best terms allow.
func exchangesOn(terms []exchange) (exchanges []exchange) {
	for _, from := range terms {
		for _, to := range terms {
			if to.got > 0 {
				exchanges = append(exchanges, exchange{from.seller, to.buyer, from.prototype, from.paid, to.got})
			}
		}
	}
	return exchanges
}

// refuseArbitrage refuses shops that mint money. Limits, and whether a prototype is hidden or
// retired, are no excuse: they slow or postpone the same mistake.
func (v *validator) refuseArbitrage() {
	c := v.catalog
	refuse := func(steps ...exchange) {
		v.inSettings("shops", c.shops.positions[steps[0].buyer.ID])("players can make money from nothing: %s",
			strings.Join(mapped(steps, exchange.String), ", then "))
	}
	positions := map[[2]string]int{}
	for _, terms := range c.bestTerms() {
		for _, e := range exchangesOn(terms) {
			pair := [2]string{e.seller.Currency, e.buyer.Currency}
			switch i, known := positions[pair]; {
			case pair[0] == pair[1]:
				if e.got > e.paid {
					refuse(e)
				}
			case !known:
				positions[pair], c.conversions = len(c.conversions), append(c.conversions, e)
			case e.rate().Cmp(c.conversions[i].rate()) > 0:
				c.conversions[i] = e
			}
		}
	}
	if cycle := gainingCycle(c.conversions, len(c.settings.Currencies)); cycle != nil {
		refuse(cycle...)
	}
}

// gainingCycle returns exchanges that end with more of the currency they began with, or nil. It is
// Bellman-Ford on exact fractions, so that a cycle that just breaks even passes.
func gainingCycle(exchanges []exchange, currencies int) []exchange {
	most, via := map[string]*big.Rat{}, map[string]exchange{}
	for _, e := range exchanges {
		most[e.seller.Currency], most[e.buyer.Currency] = big.NewRat(1, 1), big.NewRat(1, 1)
	}
	var rising string
	for range currencies {
		rising = ""
		for _, e := range exchanges {
			to := e.buyer.Currency
			if amount := new(big.Rat).Mul(most[e.seller.Currency], e.rate()); amount.Cmp(most[to]) > 0 {
				most[to], via[to], rising = amount, e, to
			}
		}
		if rising == "" {
			return nil
		}
	}
	// What still rises may only be fed by the cycle; this many steps back are on it.
	for range currencies {
		rising = via[rising].seller.Currency
	}
	cycle := []exchange{via[rising]}
	for cycle[0].seller.Currency != rising {
		cycle = slices.Insert(cycle, 0, via[cycle[0].seller.Currency])
	}
	return cycle
}
