package inventory

import (
	"cmp"
	"slices"

	"satchel/internal/attr"
	"satchel/internal/fault"
)

// inOrderOfUse sorts stacks into the order in which every operation takes them when the caller has
// not named one, so that what a player would miss most goes last. [Stock] fetches enough for it.
func inOrderOfUse(stacks []*Item) []*Item {
	slices.SortFunc(stacks, func(a, b *Item) int {
		return cmp.Or(
			falseFirst(a.Slot != "", b.Slot != ""),
			falseFirst(a.hasOwnAttributes(), b.hasOwnAttributes()),
			falseFirst(a.ExpiresAt.IsZero(), b.ExpiresAt.IsZero()),
			a.ExpiresAt.Compare(b.ExpiresAt),
			cmp.Compare(a.Seq, b.Seq),
		)
	})
	return stacks
}

func (i *Item) hasOwnAttributes() bool { return !attr.Alike(i.Attributes, nil) }

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

// spendable returns those of the stacks that can pay for something, in order of use. What is equipped cannot.
func spendable(stacks []*Item) []*Item {
	return inOrderOfUse(slices.DeleteFunc(stacks, func(item *Item) bool { return item.Slot != "" }))
}

// share is a quantity from one stack.
type share struct {
	stack    *Item
	quantity int64
}

// choose makes up a quantity from the first of the stacks. The label names them in a refusal.
func (d *draft) choose(stacks []*Item, quantity int64, label string) ([]share, error) {
	d.addCost(sortedItemCost * len(stacks)) // They have just been put in order of use.
	var shares []share
	missing := quantity
	for _, stack := range stacks {
		taken := min(missing, stack.Quantity)
		shares = append(shares, share{stack, taken})
		missing -= taken
		if missing == 0 {
			return shares, nil
		}
	}
	return nil, d.errQuantity(label, quantity, quantity-missing)
}

// consume destroys a quantity from the first of the stacks.
func (d *draft) consume(stacks []*Item, quantity int64, label string) error {
	shares, err := d.choose(stacks, quantity, label)
	if err != nil {
		return err
	}
	// All but the last are used up.
	if err := d.dropAll(stacks[:len(shares)-1]); err != nil {
		return err
	}
	last := shares[len(shares)-1]
	return d.setQuantity(last.stack, last.stack.Quantity-last.quantity)
}

func (d *draft) errQuantity(label string, needed, held int64) error {
	return fault.New(fault.InsufficientQuantity, "%d of %q are needed, and %s", needed, label, d.holds(held))
}
