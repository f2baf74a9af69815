package inventory

import (
	"cmp"

	"satchel/internal/attr"
	"satchel/internal/fault"
)

// RemoveItem destroys one stack or part of it, or a quantity of a prototype, oldest stack first.
type RemoveItem struct {
	ItemID      *string `json:"itemId,omitzero"`
	PrototypeID *string `json:"prototypeId,omitzero"`
	Quantity    *int64  `json:"quantity,omitzero"`
}

// Name implements [Operation].
func (*RemoveItem) Name() string { return "removeItem" }

func (r *RemoveItem) check() error {
	switch {
	case (r.ItemID == nil) == (r.PrototypeID == nil):
		return fault.Invalid("removeItem takes either itemId or prototypeId")
	case r.ItemID != nil:
		return checkPortion(*r.ItemID, r.Quantity)
	case r.Quantity == nil:
		return fault.Invalid("removeItem by prototypeId needs a quantity")
	}
	return cmp.Or(CheckID("prototypeId", *r.PrototypeID), checkQuantity("quantity", *r.Quantity))
}

func (r *RemoveItem) need(n *needer) {
	if r.ItemID != nil {
		n.item(*r.ItemID)
	} else {
		n.stock(*r.PrototypeID, *r.Quantity)
	}
}

func (r *RemoveItem) apply(d *draft) error {
	if r.ItemID != nil {
		_, _, err := d.take(*r.ItemID, r.Quantity)
		return err
	}
	prototype := d.catalog.Resolve(*r.PrototypeID)
	stacks := d.stacksOf(prototype)
	if prototype.Missing && len(stacks) == 0 {
		return ErrNoPrototype(prototype.ID)
	}
	return d.consume(stacks, *r.Quantity, prototype.ID)
}

// checkPortion checks an item id with an optional quantity.
func checkPortion(itemID string, quantity *int64) error {
	if err := CheckID("itemId", itemID); err != nil || quantity == nil {
		return err
	}
	return checkQuantity("quantity", *quantity)
}

// take removes a quantity from one stack, or all of it. It returns the stack as it was.
func (d *draft) take(itemID string, quantity *int64) (stack *Item, taken int64, err error) {
	if stack, err = d.item(itemID); err != nil {
		return nil, 0, err
	}
	taken = *cmp.Or(quantity, &stack.Quantity)
	return stack, taken, d.consume([]*Item{stack}, taken, itemID)
}

// consume removes a quantity from the stacks, in order. The label names them in a refusal.
func (d *draft) consume(stacks []*Item, quantity int64, label string) error {
	missing := quantity
	for _, stack := range stacks {
		taken := min(missing, stack.Quantity)
		if err := d.setQuantity(stack, stack.Quantity-taken); err != nil {
			return err
		}
		if missing -= taken; missing == 0 {
			return nil
		}
	}
	return d.errQuantity(label, quantity, quantity-missing)
}

func (d *draft) errQuantity(label string, needed, held int64) error {
	return fault.New(fault.InsufficientQuantity, "%d of %q are needed, and %s", needed, label, d.holds(held))
}

// RemoveItems destroys every item that matches, as at the end of a season. It may find none.
type RemoveItems struct {
	Where *Filter `json:"where"`
	All   bool    `json:"all,omitzero"`
	// Limit bounds the stacks removed, oldest first, for when all would be too large a change.
	Limit *int `json:"limit,omitzero"`
}

// Name implements [Operation].
func (*RemoveItems) Name() string { return "removeItems" }

func (r *RemoveItems) check() error {
	if r.Limit != nil {
		return cmp.Or(checkQuantity("limit", int64(*r.Limit)), r.Where.Check())
	}
	return r.Where.Check()
}

func (r *RemoveItems) need(n *needer) {
	// Without ids, finding the prototypes would take a pass over the catalog.
	if r.Where.Prototype == nil || r.Where.Prototype.IDs == nil {
		n.All = true
		return
	}
	stacks := int64(attr.MaxSafeInt)
	if r.Limit != nil && r.Where.Attributes == nil && r.Where.Equipped == nil {
		stacks = int64(*r.Limit)
	}
	n.addStock(Stock{PrototypeIDs: r.Where.Prototype.StoredIDs(n.catalog), Quantity: stacks})
}

func (r *RemoveItems) apply(d *draft) error {
	var doomed []*Item
	matches := r.Where.Matcher(d.catalog)
	for _, item := range d.Items {
		if (r.Limit == nil || len(doomed) < *r.Limit) && matches(item) {
			doomed = append(doomed, item)
		}
	}
	for _, item := range doomed {
		if err := d.drop(item); err != nil {
			return err
		}
	}
	return nil
}
