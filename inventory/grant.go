package inventory

import (
	"cmp"

	"satchel/internal/attr"
	"satchel/internal/fault"
	"satchel/prototypes"
)

// GrantItem makes items. It fills stacks with the same prototype and own attributes first.
type GrantItem struct {
	PrototypeID string   `json:"prototypeId"`
	Quantity    int64    `json:"quantity"`
	Attributes  attr.Map `json:"attributes,omitempty"`
}

// Name implements [Operation].
func (*GrantItem) Name() string { return "grantItem" }

func (g *GrantItem) check() error {
	return cmp.Or(CheckID("prototypeId", g.PrototypeID), checkQuantity("quantity", g.Quantity), attr.Check(g.Attributes))
}

func (g *GrantItem) need(n *needer) { n.room(g.PrototypeID, g.Quantity, g.Attributes) }

func (g *GrantItem) apply(d *draft) error {
	prototype, err := d.grantable(g.PrototypeID)
	if err != nil {
		return err
	}
	return d.grant(prototype, g.Quantity, g.Attributes)
}

func (d *draft) grantable(id string) (*prototypes.Prototype, error) {
	prototype := d.catalog.Find(id)
	switch {
	case prototype == nil:
		return nil, fault.New(fault.PrototypeNotFound, "the catalog has no prototype %q", id)
	case prototype.Retired:
		return nil, fault.New(fault.PrototypeNotFound, "the prototype %q is retired and can no longer be granted", id)
	}
	return prototype, nil
}

func (d *draft) grant(prototype *prototypes.Prototype, quantity int64, attributes attr.Map) error {
	for _, stack := range d.stacksOf(prototype) {
		added := min(quantity, prototype.MaxStack-stack.Quantity)
		if added <= 0 || !attr.Same(stack.Attributes, attributes) {
			continue
		}
		if err := d.setQuantity(stack, stack.Quantity+added); err != nil {
			return err
		}
		quantity -= added
	}
	slots := (quantity + prototype.MaxStack - 1) / prototype.MaxStack
	if free := int64(max(d.capacity()-d.Count, 0)); slots > free {
		return fault.New(fault.InventoryFull, "%q needs %d more slots, and %d of %d are free",
			prototype.ID, slots, free, d.capacity())
	}
	for ; quantity > 0; quantity -= prototype.MaxStack {
		err := d.add(Item{PrototypeID: prototype.ID, Quantity: min(quantity, prototype.MaxStack), Attributes: attributes})
		if err != nil {
			return err
		}
	}
	return nil
}
