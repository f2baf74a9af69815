package inventory

import (
	"cmp"
	"slices"

	"satchel/internal/fault"
)

// Equip puts a held item in an equipment slot, in place of whatever is there. The item stays in the inventory.
type Equip struct {
	ItemID string `json:"itemId"`
	Slot   string `json:"slot"`
}

// Name implements [Operation].
func (*Equip) Name() string { return "equip" }

func (e *Equip) check() error { return cmp.Or(CheckID("itemId", e.ItemID), CheckID("slot", e.Slot)) }

func (e *Equip) need(n *needer) {
	n.item(e.ItemID)
	n.Equipped = true
}

func (e *Equip) apply(d *draft) error {
	item, err := d.item(e.ItemID)
	if err != nil {
		return err
	}
	slot, prototype := d.catalog.Slot(e.Slot), d.catalog.Resolve(item.PrototypeID)
	switch {
	case slot == nil:
		return fault.Invalid("the catalog declares no slot %q", e.Slot)
	case prototype.Missing || !slot.Accepts(prototype):
		return fault.Invalid("the slot %q does not accept %q", e.Slot, prototype.ID)
	}
	d.about(e.Slot)
	if worn := d.inSlot(e.Slot); worn != nil && worn != item {
		if err := d.setSlot(worn, ""); err != nil {
			return err
		}
	}
	return d.setSlot(item, e.Slot)
}

// Unequip empties an equipment slot, even one that has left the catalog.
type Unequip struct {
	Slot string `json:"slot"`
}

// Name implements [Operation].
func (*Unequip) Name() string { return "unequip" }

func (u *Unequip) check() error { return CheckID("slot", u.Slot) }

func (*Unequip) need(n *needer) { n.Equipped = true }

func (u *Unequip) apply(d *draft) error {
	worn := d.inSlot(u.Slot)
	if worn == nil {
		return fault.New(fault.ItemNotFound, "nothing is equipped in the slot %q", u.Slot)
	}
	d.about(u.Slot)
	return d.setSlot(worn, "")
}

func (d *draft) inSlot(slot string) *Item {
	d.addCost(d.scanCost())
	if place := slices.IndexFunc(d.Items, func(item *Item) bool { return item.Slot == slot }); place >= 0 {
		return d.Items[place]
	}
	return nil
}

func (d *draft) setSlot(item *Item, slot string) error {
	updated := *item
	updated.Slot = slot
	return d.replace(item, updated)
}
