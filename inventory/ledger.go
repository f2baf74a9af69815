package inventory

import (
	"cmp"
	"maps"
	"slices"

	"satchel/internal/attr"
	"satchel/internal/fault"
)

// ledger is what one inventory is to hold once an [Undo] is done. Its items are copies, edited in place.
type ledger struct {
	draft *draft
	items map[string]*Item
	// loose are items that need a new id.
	loose   []*Item
	refunds map[string]int64
	// worn has every item that is equipped, and some that no longer are.
	worn map[*Item]bool
}

func newLedger(d *draft) *ledger {
	l := &ledger{draft: d, items: make(map[string]*Item, len(d.Items)), refunds: map[string]int64{}, worn: map[*Item]bool{}}
	d.addCost(sortedItemCost * len(d.Items))
	for _, item := range d.Items {
		l.items[item.ID] = new(*item)
		l.noteSlot(l.items[item.ID])
	}
	return l
}

func (l *ledger) addLoose(item Item) {
	item.ID = ""
	l.loose = append(l.loose, &item)
	l.noteSlot(&item)
}

func (l *ledger) all() []*Item { return append(slices.Collect(maps.Values(l.items)), l.loose...) }

func (l *ledger) noteSlot(item *Item) {
	if item.Slot != "" {
		l.worn[item] = true
	}
}

func (l *ledger) wears(slot string) bool {
	for item := range l.worn {
		switch gone := item.ID != "" && l.items[item.ID] != item; {
		case gone || item.Slot == "":
			delete(l.worn, item)
		case item.Slot == slot:
			return true
		}
	}
	return false
}

// begin marks a change as undone, and undoes all of it but its items and its pity.
func (l *ledger) begin(change *Change) error {
	d := l.draft
	if change.Version <= d.ErasedAt {
		return conflict("player %q has been erased since version %d", change.Ref.Player, change.Version)
	}
	d.change.Marks = append(d.change.Marks, undoneMark(change.Version))
	for _, balance := range change.Balances {
		l.refunds[balance.Currency] += balance.Before - balance.After
	}
	for _, counter := range change.Counters {
		if !counter.IsPity() {
			d.undoPurchases(counter)
		}
	}
	if change.CapacityAdded > d.ExtraCapacity {
		return conflict("the %d extra slots of player %q have since been taken back", change.CapacityAdded, change.Ref.Player)
	}
	return d.addCapacity(-change.CapacityAdded)
}

// takeBack removes what a change added to an item, reverses its edits, and empties the slot that it filled.
func (l *ledger) takeBack(change ItemChange) error {
	if change.After == nil {
		return nil
	}
	after, current := change.After, l.items[change.After.ID]
	before := change.Before
	if before == nil {
		before = new(*after)
		before.Quantity = 0
	}
	if after.Quantity > before.Quantity || edited(before, after) {
		if current == nil && after.Expired(l.draft.now) {
			return l.errItem(after, "expired")
		}
		if current == nil || !current.reverse(before, after) {
			return l.errItem(after, "been spent, changed or passed on")
		}
		if current.Quantity == 0 {
			delete(l.items, current.ID)
		}
	}
	if current != nil && before.Slot != after.Slot && current.Slot == after.Slot {
		current.Slot = ""
	}
	return nil
}

func (l *ledger) errItem(item *Item, fate string) error {
	ref := l.draft.change.Ref
	return conflict("the item %s (%s) in the %s of player %q has since %s", item.ID, item.PrototypeID, ref.Container, ref.Player, fate)
}

// edited reports whether two states of an item differ in more than quantity and slot.
func edited(before, after *Item) bool {
	return before.PrototypeID != after.PrototypeID || !before.stacksWith(after) ||
		!attr.Same(before.Attributes, after.Attributes)
}

// reverse takes off what was added between before and after, and reverses the edits.
// It reports false, and leaves the item of no use, if something since is in the way.
func (i *Item) reverse(before, after *Item) bool {
	added := max(after.Quantity-before.Quantity, 0)
	if added > 0 && (i.Quantity < added || edited(i, after)) {
		return false
	}
	// An edit covers a whole stack: it would miss a part that has left, and upgrade a part that has joined.
	if edited(before, after) && (i.Quantity != after.Quantity || !i.reverseEdits(before, after)) {
		return false
	}
	i.Quantity -= added
	return true
}

// reverseEdits keeps later edits to other values.
func (i *Item) reverseEdits(before, after *Item) bool {
	if !before.ExpiresAt.Equal(after.ExpiresAt) {
		if !i.ExpiresAt.Equal(after.ExpiresAt) {
			return false
		}
		i.ExpiresAt = before.ExpiresAt
	}
	attributes, reverted := attr.Revert(i.Attributes, before.Attributes, after.Attributes)
	if !reverted || attr.Check(attributes) != nil || i.PrototypeID != after.PrototypeID {
		return false
	}
	i.PrototypeID, i.Attributes = before.PrototypeID, attributes
	return true
}

// settle makes the draft hold what the ledger does. A step may overfill it with what later steps take out again.
func (l *ledger) settle(unfinished bool) error {
	d := l.draft
	allowed := max(d.Count, d.capacity())
	if err := cmp.Or(l.settleBalances(), l.settleItems()); err != nil {
		return err
	}
	if d.Count > allowed && !unfinished {
		return fault.New(fault.InventoryFull, "the %s of player %q would need %d slots, and has %d",
			d.change.Ref.Container, d.change.Ref.Player, d.Count, d.capacity())
	}
	return nil
}

func (l *ledger) settleBalances() error {
	for _, refund := range SortedAmounts(l.refunds) {
		if held := l.draft.Balances[refund.Currency]; held+refund.Amount < 0 {
			return conflict("player %q has since spent or passed on %d of the %d %s to be taken back",
				l.draft.change.Ref.Player, -refund.Amount-held, -refund.Amount, refund.Currency)
		}
		if refund.Amount == 0 {
			continue
		}
		if err := l.draft.credit(refund.Currency, refund.Amount); err != nil {
			return err
		}
	}
	return nil
}

// settleItems leaves in its place each item that stays, and adds the others in their old order.
func (l *ledger) settleItems() (err error) {
	d := l.draft
	for _, held := range slices.Clone(d.Items) {
		// An item's sender is fixed while it keeps its place.
		if wanted := l.items[held.ID]; wanted == nil || wanted.Expired(d.now) || wanted.Sender != held.Sender {
			err = d.drop(held)
		} else if delete(l.items, held.ID); !identical(held, wanted) {
			wanted.Seq = held.Seq
			err = d.replace(held, l.wearable(*wanted))
		}
		if err != nil {
			return err
		}
	}
	arrivals := slices.DeleteFunc(l.all(), func(item *Item) bool { return item.Expired(d.now) })
	slices.SortStableFunc(arrivals, func(a, b *Item) int { return cmp.Or(cmp.Compare(a.Seq, b.Seq), cmp.Compare(a.ID, b.ID)) })
	for _, item := range arrivals {
		if err := d.add(l.wearable(*item)); err != nil {
			return err
		}
	}
	return nil
}

// wearable takes an item out of a slot that does not accept it.
func (l *ledger) wearable(item Item) Item {
	if slot := l.draft.catalog.Slot(item.Slot); slot == nil || !slot.Accepts(l.draft.catalog.Resolve(item.PrototypeID)) {
		item.Slot = ""
	}
	return item
}
