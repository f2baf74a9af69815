package inventory

import (
	"cmp"
	"strconv"

	"satchel/internal/fault"
	"satchel/prototypes"
)

// SplitStack puts part of a stack in a new slot.
type SplitStack struct {
	ItemID   string `json:"itemId"`
	Quantity int64  `json:"quantity"`
}

// Name implements [Operation].
func (*SplitStack) Name() string { return "splitStack" }

func (s *SplitStack) check() error { return checkPortion(s.ItemID, &s.Quantity) }

func (s *SplitStack) need(n *needer) { n.item(s.ItemID) }

func (s *SplitStack) apply(d *draft) error {
	piece, err := d.detach(s.ItemID, &s.Quantity)
	if err != nil {
		return err
	}
	if piece.ID != "" {
		return fault.New(fault.InsufficientQuantity, "the stack holds only %d, and splitting must leave some", piece.Quantity)
	}
	return d.place(piece)
}

// detach takes a stack or part of it, to be placed elsewhere. Only a whole stack keeps its id.
func (d *draft) detach(itemID string, quantity *int64) (Item, error) {
	stack, taken, err := d.take(itemID, quantity)
	if err != nil {
		return Item{}, err
	}
	piece := *stack
	if piece.Quantity, piece.Slot = taken, ""; taken < stack.Quantity {
		piece.ID = ""
	}
	return piece, nil
}

// place gives an item a slot of its own.
func (d *draft) place(item Item) error {
	if d.freeSlots() == 0 {
		return d.needSlots(1, strconv.Quote(item.PrototypeID))
	}
	if item.Sender != "" && d.Gifts >= d.catalog.GiftSlots() {
		return fault.New(fault.InventoryFull, "the mailbox of player %q has no room for more than %d gifts",
			d.change.Ref.Player, d.catalog.GiftSlots())
	}
	return d.add(item)
}

// MergeStacks moves as much of one stack as fits, or an exact quantity, onto another like it.
type MergeStacks struct {
	FromItemID string `json:"fromItemId"`
	IntoItemID string `json:"intoItemId"`
	Quantity   *int64 `json:"quantity,omitzero"`
}

// Name implements [Operation].
func (*MergeStacks) Name() string { return "mergeStacks" }

func (m *MergeStacks) check() error {
	if m.FromItemID == m.IntoItemID {
		return fault.Invalid("a stack cannot be merged with itself")
	}
	return cmp.Or(checkPortion(m.FromItemID, m.Quantity), CheckID("intoItemId", m.IntoItemID))
}

func (m *MergeStacks) need(n *needer) {
	n.item(m.FromItemID)
	n.item(m.IntoItemID)
}

func (m *MergeStacks) apply(d *draft) error {
	from, fromErr := d.item(m.FromItemID)
	into, intoErr := d.item(m.IntoItemID)
	if err := cmp.Or(fromErr, intoErr); err != nil {
		return err
	}
	prototype := d.catalog.Resolve(into.PrototypeID)
	if !from.isOf(prototype) || !from.stacksWith(into) {
		return fault.Invalid("only stacks with the same prototype, own attributes and expiry can be merged")
	}
	room := max(prototype.MaxStack-into.Quantity, 0)
	moved := *cmp.Or(m.Quantity, new(min(from.Quantity, room)))
	if moved == 0 || moved > room {
		return fault.Invalid("the stack has room for %d more: %q stacks to %d", room, prototype.ID, prototype.MaxStack)
	}
	if err := d.consume([]*Item{from}, moved, from.ID); err != nil {
		return err
	}
	return d.setQuantity(into, into.Quantity+moved)
}

// AdjustCapacity gives one player more slots in a container, or takes such slots back.
type AdjustCapacity struct {
	Slots int `json:"slots"`
}

// Name implements [Operation].
func (*AdjustCapacity) Name() string { return "adjustCapacity" }

func (a *AdjustCapacity) check() error {
	if a.Slots == 0 {
		return fault.Invalid("slots cannot be 0")
	}
	return nil
}

func (*AdjustCapacity) need(*needer) {}

func (a *AdjustCapacity) apply(d *draft) error { return d.addCapacity(a.Slots) }

func (d *draft) addCapacity(slots int) error {
	switch {
	case slots < -d.ExtraCapacity:
		return fault.Invalid("the inventory has only %d extra slots to take back", d.ExtraCapacity)
	case slots > 0 && slots > prototypes.MaxCapacity-d.capacity():
		return fault.Limit("an inventory has at most %d slots", prototypes.MaxCapacity)
	}
	d.ExtraCapacity += slots
	d.change.CapacityAdded += slots
	return nil
}
