package inventory

import (
	"cmp"

	"satchel/internal/fault"
	"satchel/prototypes"
)

// BuyItem pays a shop's price and grants what was bought.
type BuyItem struct {
	ShopID            string `json:"shopId"`
	PrototypeID       string `json:"prototypeId"`
	Quantity          int64  `json:"quantity"`
	ExpectedUnitPrice *int64 `json:"expectedUnitPrice,omitzero"`
}

// Name implements [Operation].
func (*BuyItem) Name() string { return "buyItem" }

func (b *BuyItem) check() error {
	return cmp.Or(CheckID("shopId", b.ShopID), CheckID("prototypeId", b.PrototypeID), checkQuantity("quantity", b.Quantity))
}

// Offer returns what a shop has on sale, or the refusal that the actor gets for trying to buy it.
func Offer(
	actor Actor, catalog *prototypes.Catalog, shopID, prototypeID string,
) (*prototypes.OpenShop, *prototypes.Offer, error) {
	shop, prototype := catalog.Shop(shopID), actor.Find(catalog, prototypeID)
	switch {
	case shop == nil:
		return nil, nil, errNoShop(shopID)
	case prototype == nil:
		return nil, nil, ErrNoPrototype(prototypeID)
	case !OnSale(shop.Offer(prototype)):
		return nil, nil, fault.New(fault.NotForSale, "the shop %q does not sell %q", shopID, prototypeID)
	}
	return shop, shop.Offer(prototype), nil
}

// OnSale reports whether an offer can be bought. One that cannot may still be bought back.
func OnSale(offer *prototypes.Offer) bool {
	return offer != nil && !offer.Prototype.Retired && !offer.Prototype.Hidden
}

func errNoShop(id string) error {
	return fault.New(fault.NotForSale, "the catalog has no shop %.140q", id)
}

// A limit is the player's, so it is counted in one container whichever receives the purchase.
func (b *BuyItem) reaches(request *Request, own Ref) []Ref {
	shop, offer, err := Offer(request.Actor, request.Catalog, b.ShopID, b.PrototypeID)
	if err == nil && offer.Limit > 0 {
		return []Ref{{own.Player, shop.Container}}
	}
	return nil
}

func (b *BuyItem) need(n *needer) {
	shop, offer, err := Offer(n.request.Actor, n.catalog, b.ShopID, b.PrototypeID)
	if err != nil {
		return
	}
	n.room(offer.Prototype, fresh(offer.Prototype, b.Quantity, nil, n.now))
	for _, ledger := range b.reaches(n.request, n.ref) {
		counting := n.in(ledger)
		counting.Counters = append(counting.Counters, PurchaseCounters(shop, offer)...)
	}
}

func (b *BuyItem) apply(d *draft) error {
	shop, offer, err := Offer(d.request.Actor, d.catalog, b.ShopID, b.PrototypeID)
	if err != nil {
		return err
	}
	d.about(shop.ID)
	total, err := totalPrice(offer.Price, b.ExpectedUnitPrice, b.Quantity)
	if err != nil {
		return err
	}
	for _, ledger := range b.reaches(d.request, d.change.Ref) {
		if err := d.countPurchase(ledger, shop, offer, b.Quantity); err != nil {
			return err
		}
	}
	if err := d.credit(shop.Currency, -total); err != nil {
		return err
	}
	return d.grant(offer.Prototype, fresh(offer.Prototype, b.Quantity, nil, d.now), false)
}

func totalPrice(unit int64, expected *int64, quantity int64) (int64, error) {
	if expected != nil && *expected != unit {
		return 0, fault.New(fault.PriceChanged, "the price is %d, not %d", unit, *expected)
	}
	return times(unit, quantity, "the total price")
}

func (d *draft) countPurchase(ref Ref, shop *prototypes.OpenShop, offer *prototypes.Offer, quantity int64) error {
	ledger, err := d.open(ref)
	if err != nil {
		return err
	}
	if left := PurchasesLeft(shop, offer, ledger.Counters, d.now); quantity > left {
		return fault.Limit("the purchase limit of %q is %d, and %d are left", offer.Prototype.ID, offer.Limit, left)
	}
	name := PurchaseCounters(shop, offer)[0]
	counter := ledger.Counters[name].within(periodOf(offer, d.now))
	counter.Count += quantity
	ledger.setCounter(name, counter)
	if ledger != d {
		ledger.join("buyItem " + shop.ID)
	}
	return nil
}

// SellItem sells one stack, or part of it, to a shop that buys it back.
type SellItem struct {
	ShopID            string `json:"shopId"`
	ItemID            string `json:"itemId"`
	Quantity          *int64 `json:"quantity,omitzero"`
	ExpectedUnitPrice *int64 `json:"expectedUnitPrice,omitzero"`
}

// Name implements [Operation].
func (*SellItem) Name() string { return "sellItem" }

func (s *SellItem) check() error {
	return cmp.Or(CheckID("shopId", s.ShopID), checkPortion(s.ItemID, s.Quantity))
}

func (s *SellItem) need(n *needer) { n.item(s.ItemID) }

func (s *SellItem) apply(d *draft) error {
	shop := d.catalog.Shop(s.ShopID)
	if shop == nil {
		return errNoShop(s.ShopID)
	}
	d.about(shop.ID)
	stack, sold, err := d.take(s.ItemID, s.Quantity)
	if err != nil {
		return err
	}
	prototype := d.catalog.Resolve(stack.PrototypeID)
	if prototype.Missing || shop.Offer(prototype) == nil || shop.Offer(prototype).BuyBack == 0 {
		return fault.New(fault.NotForSale, "the shop %q does not buy %q", shop.ID, prototype.ID)
	}
	total, err := totalPrice(shop.Offer(prototype).BuyBack, s.ExpectedUnitPrice, sold)
	if err != nil {
		return err
	}
	return d.credit(shop.Currency, total)
}
