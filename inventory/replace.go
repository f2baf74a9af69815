package inventory

import (
	"cmp"

	"satchel/internal/fault"
)

// ReplacePrototype turns every item of one prototype into another. Each keeps its id, quantity and
// own attributes, and is unequipped if its slot does not accept what it becomes.
type ReplacePrototype struct {
	FromPrototypeID string `json:"fromPrototypeId"`
	ToPrototypeID   string `json:"toPrototypeId"`
	// Limit bounds the stacks replaced, oldest first, for when all would be too large a change.
	Limit *int `json:"limit,omitzero"`
}

// Name implements [Operation].
func (*ReplacePrototype) Name() string { return "replacePrototype" }

func (r *ReplacePrototype) check() error {
	if r.FromPrototypeID == r.ToPrototypeID {
		return fault.Invalid("a prototype cannot replace itself")
	}
	if r.Limit != nil {
		if err := checkQuantity("limit", int64(*r.Limit)); err != nil {
			return err
		}
	}
	return cmp.Or(CheckID("fromPrototypeId", r.FromPrototypeID), CheckID("toPrototypeId", r.ToPrototypeID))
}

func (r *ReplacePrototype) need(n *needer) {
	// The new items could be anyone's stock or room, wherever they lie.
	n.All, n.replaces = true, true
}

func (r *ReplacePrototype) apply(d *draft) error {
	to, err := d.grantable(r.ToPrototypeID)
	if err != nil {
		return err
	}
	stacks := d.stacksOf(d.catalog.Resolve(r.FromPrototypeID))
	if stacks == nil {
		return fault.New(fault.ItemNotFound, "the inventory holds no %q", r.FromPrototypeID)
	}
	d.about(r.FromPrototypeID)
	if r.Limit != nil {
		stacks = stacks[:min(len(stacks), *r.Limit)]
	}
	bytes := 0
	for i, stack := range stacks {
		replaced := *stack
		replaced.PrototypeID = to.ID
		if slot := d.catalog.Slot(stack.Slot); slot == nil || !slot.Accepts(to) {
			replaced.Slot = ""
		}
		bytes += stack.Bytes() + replaced.Bytes()
		if bytes > MaxChangeBytes {
			return fault.Limit("one change touches at most %d bytes of items, and only %d of these %d stacks fit; "+
				"give replacePrototype a limit and repeat it, or use startReplaceJob", MaxChangeBytes, i, len(stacks))
		}
		if err := d.replace(stack, replaced); err != nil {
			return err
		}
	}
	return nil
}
