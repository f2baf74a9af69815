package inventory

import (
	"cmp"
	"strings"

	"satchel/internal/attr"
	"satchel/internal/fault"
	"satchel/prototypes"
)

// RemoveItem destroys one stack or part of it, or a quantity of a prototype, in order of use.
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
	if len(stacks) == 0 && d.request.Actor.Find(d.catalog, *r.PrototypeID) == nil {
		return ErrNoPrototype(*r.PrototypeID)
	}
	return d.consume(inOrderOfUse(stacks), *r.Quantity, prototype.ID)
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

// RemoveItems destroys every item that matches, as at the end of a season. It may find none.
type RemoveItems struct {
	Where *Filter `json:"where"`
	// All says that a Where with no condition is meant.
	All bool `json:"all,omitzero"`
	// Limit bounds the stacks removed, in order of use, for when all would be too large a change.
	Limit *int `json:"limit,omitzero"`
}

// Name implements [Operation].
func (*RemoveItems) Name() string { return "removeItems" }

func (r *RemoveItems) check() error {
	if err := r.Where.Check(); err != nil {
		return err
	}
	switch prototype := r.Where.Prototype; {
	case !r.All && prototype.Any() && len(r.Where.Attributes) == 0 && r.Where.Equipped == nil:
		return fault.Invalid("where has no condition, so every item would match; if that is meant, add all: true")
	case prototype != nil && strings.TrimSpace(prototype.Search) != "" && !prototypes.HasWords(prototype.Search):
		return fault.Invalid("the search %q has only accents, so it would match every prototype", prototype.Search)
	case r.Limit != nil:
		return checkQuantity("limit", int64(*r.Limit))
	}
	return nil
}

func (r *RemoveItems) need(n *needer) {
	// Without ids, finding the prototypes would take a pass over the catalog.
	if r.Where.Prototype == nil || r.Where.Prototype.IDs == nil || len(r.Where.Prototype.IDs) > maxIDsPerScan {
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
	d.addCost(len(d.Items) * r.Where.cost())
	var doomed []*Item
	matches := r.Where.Matcher(d.catalog)
	for _, item := range d.Items {
		d.addCost(ownAttributesCost(r.Where.Attributes, item))
		if err := d.checkCost(); err != nil {
			return err
		}
		if matches(item) {
			doomed = append(doomed, item)
		}
	}
	if r.Limit != nil {
		d.addCost(sortedItemCost * len(doomed))
		doomed = inOrderOfUse(doomed)[:min(*r.Limit, len(doomed))]
	}
	return d.dropAll(doomed)
}
