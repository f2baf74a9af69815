package inventory

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"satchel/internal/attr"
	"satchel/internal/fault"
)

// Undo takes back past changes with a new one: one change, or all since a version or a time.
// A request that touched several inventories is undone on all of them or on none.
type Undo struct {
	// Only names the one change to revert. Otherwise, this is a restore to Version or Time.
	Only    *int64     `json:"only,omitzero"`
	Version *int64     `json:"version,omitzero"`
	Time    *time.Time `json:"time,omitzero"`

	// Past is what the store found to undo.
	Past Past `json:"-"`
}

// Past is some requests' changes.
type Past struct {
	// Requests are newest first. Each has the inventory's own change, then those linked to it.
	Requests [][]*Change
	// Version is the inventory's when they were read.
	Version int64
	// Failure is why they could not all be found. It waits, so that a repeat is still replayed.
	Failure error
}

// ErrStalePast means that the inventory changed after a restore's Past was read.
var ErrStalePast = fault.New(fault.VersionConflict, "the inventory kept changing during the restore")

// undoneMark is on the change that undid a version.
func undoneMark(version int64) string { return "u" + strconv.FormatInt(version, 10) }

// Name implements [Operation].
func (u *Undo) Name() string {
	if u.Only != nil {
		return "revertChange"
	}
	return "restore"
}

func (u *Undo) check() error {
	switch {
	case u.Only != nil:
		return checkQuantity("version", *u.Only)
	case (u.Version == nil) == (u.Time == nil):
		return fault.Invalid("a restore takes either a version or a time")
	case u.Version != nil && *u.Version < 0:
		return fault.Invalid("a version cannot be negative")
	}
	return nil
}

func (u *Undo) reaches(*Request, Ref) (refs []Ref) {
	for _, changes := range u.Past.Requests {
		for _, change := range changes[1:] {
			refs = append(refs, change.Ref)
		}
	}
	return refs
}

func (u *Undo) need(n *needer) {
	if u.Only != nil {
		n.Keys = append(n.Keys, undoneMark(*u.Only))
	}
	for _, change := range slices.Concat(u.Past.Requests...) {
		in := n.in(change.Ref)
		for _, item := range change.Items {
			in.item(item.ItemID())
			in.Equipped = in.Equipped || item.Before != nil && item.Before.Slot != ""
		}
		for _, counter := range change.Counters {
			in.Counters = append(in.Counters, counter.Name)
		}
	}
}

func (u *Undo) apply(d *draft) error {
	switch {
	case u.Past.Failure != nil:
		return u.Past.Failure
	case u.Only != nil && d.Receipts[undoneMark(*u.Only)] != nil:
		return conflict("version %d was already undone, by version %d", *u.Only, d.Receipts[undoneMark(*u.Only)].Version)
	case u.Only == nil && d.Version != u.Past.Version:
		return ErrStalePast
	case len(u.Past.Requests) == 0:
		return fault.Invalid("nothing has changed since then")
	}
	oldest := u.Past.Requests[len(u.Past.Requests)-1][0].Version
	if u.Only == nil {
		oldest--
	}
	d.about(strconv.FormatInt(oldest, 10))
	undoing := undoing{work: d.work, restore: u.Only == nil, refunds: map[*draft]map[string]int64{}, counts: map[*draft]int{}}
	for _, changes := range u.Past.Requests {
		if err := undoing.undo(changes); err != nil {
			return err
		}
	}
	return undoing.settle()
}

func conflict(format string, args ...any) error {
	return fault.New(fault.RevertConflict, format, args...)
}

// undoing is one Undo at work. Balances and capacity are settled at the end, on the net effect.
type undoing struct {
	*work
	restore bool
	refunds map[*draft]map[string]int64
	// counts are the slots that were in use before.
	counts map[*draft]int
}

// undo takes back one request: first what it gave, everywhere, and only then what it took.
func (u *undoing) undo(changes []*Change) error {
	drafts := make([]*draft, len(changes))
	for i, change := range changes {
		var err error
		if drafts[i], err = u.begin(change); err != nil {
			return err
		}
	}
	for _, step := range []func(*draft, ItemChange) error{u.takeBack, u.giveBack} {
		for i, change := range changes {
			for _, item := range slices.Backward(change.Items) {
				if err := step(drafts[i], item); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// begin marks a change as undone, and undoes all of it but its items.
func (u *undoing) begin(change *Change) (*draft, error) {
	d, err := u.open(change.Ref)
	if err != nil {
		return nil, err
	}
	if _, begun := u.counts[d]; !begun {
		u.counts[d], u.refunds[d] = d.Count, map[string]int64{}
		if len(d.change.Operations) == 0 {
			d.join("revertChange")
		}
	}
	d.change.Marks = append(d.change.Marks, undoneMark(change.Version))
	for _, balance := range change.Balances {
		u.refunds[d][balance.Currency] += balance.Before - balance.After
	}
	for _, counter := range change.Counters {
		if d.Counters[counter.Name] == counter.After {
			d.setCounter(counter.Name, counter.Before)
		}
	}
	if change.CapacityAdded > d.ExtraCapacity {
		return nil, conflict("the %d extra slots of player %q have since been taken back", change.CapacityAdded, change.Ref.Player)
	}
	return d, d.addCapacity(-change.CapacityAdded)
}

// takeBack removes what a change added to an item, and reverses its edits.
func (u *undoing) takeBack(d *draft, change ItemChange) error {
	before, after := cmp.Or(change.Before, &Item{}), change.After
	if after == nil || change.Before != nil && !edited(before, after) && after.Quantity <= before.Quantity {
		return u.unequip(d, change)
	}
	current := d.find(after.ID)
	if current == nil && u.restore && after.Expired(u.now) {
		return nil
	}
	added := max(after.Quantity-before.Quantity, 0)
	if change.Before != nil && edited(before, after) {
		// Edits cannot be taken back from a part that has been split off.
		if current == nil || current.Quantity < after.Quantity || !reversible(before, after, current) {
			return errSpent(d, after)
		}
	} else if current == nil || current.Quantity < added || current.PrototypeID != after.PrototypeID || !current.stacksWith(after) {
		return errSpent(d, after)
	}
	reverted := *current
	if reverted.Quantity -= added; reverted.Quantity == 0 {
		return d.drop(current)
	}
	if change.Before != nil && edited(before, after) {
		var err error
		if reverted, err = reverse(before, after, reverted); err != nil {
			return errSpent(d, after)
		}
	}
	return cmp.Or(d.replace(current, reverted), u.unequip(d, change))
}

func errSpent(d *draft, item *Item) error {
	return conflict("the item %s (%s) in the %s of player %q has since been spent, changed or passed on",
		item.ID, item.PrototypeID, d.change.Ref.Container, d.change.Ref.Player)
}

func edited(before, after *Item) bool {
	return before.PrototypeID != after.PrototypeID || !before.stacksWith(after)
}

// reversible reports whether whatever differs between before and after is still as it was after.
func reversible(before, after, current *Item) bool {
	for _, edit := range attr.Diff(before.Attributes, after.Attributes) {
		if value, found := attr.Lookup(current.Attributes, edit.Path); found == edit.Remove || !attr.Equal(value, edit.Value) {
			return false
		}
	}
	return current.PrototypeID == after.PrototypeID && (before.ExpiresAt.Equal(after.ExpiresAt) || current.ExpiresAt.Equal(after.ExpiresAt))
}

func reverse(before, after *Item, item Item) (_ Item, err error) {
	if item.PrototypeID = before.PrototypeID; !before.ExpiresAt.Equal(after.ExpiresAt) {
		item.ExpiresAt = before.ExpiresAt
	}
	if item.Attributes, err = attr.Apply(item.Attributes, attr.Diff(after.Attributes, before.Attributes)); err != nil {
		return item, err
	}
	return item, attr.Check(item.Attributes)
}

// unequip empties the slot that a change filled, if the item is still there.
func (*undoing) unequip(d *draft, change ItemChange) error {
	if change.Before == nil || change.After == nil || change.Before.Slot == change.After.Slot {
		return nil
	}
	if current := d.find(change.After.ID); current != nil && current.Slot == change.After.Slot {
		return d.setSlot(current, "")
	}
	return nil
}

// giveBack returns what a change took from an item, and equips it again if its slot is empty.
func (u *undoing) giveBack(d *draft, change ItemChange) error {
	if change.Before == nil {
		return nil
	}
	piece, after := *change.Before, cmp.Or(change.After, &Item{})
	current := d.find(piece.ID)
	if piece.Slot != "" && (piece.Slot == after.Slot || d.inSlot(piece.Slot) != nil) {
		piece.Slot = ""
	}
	if piece.Quantity -= after.Quantity; piece.Quantity > 0 && !piece.Expired(u.now) {
		fits := current != nil && !edited(current, &piece) &&
			current.Quantity+piece.Quantity <= max(d.catalog.Resolve(piece.PrototypeID).MaxStack, change.Before.Quantity)
		if !fits {
			// An id comes back only if it left with this change and lives on nowhere.
			if change.After != nil || slices.ContainsFunc(u.drafts, func(other *draft) bool { return other.find(piece.ID) != nil }) {
				piece.ID = ""
			}
			return d.add(piece)
		}
		if err := d.setQuantity(current, current.Quantity+piece.Quantity); err != nil {
			return err
		}
	}
	if current = d.find(piece.ID); current != nil && current.Slot == "" && piece.Slot != "" {
		return d.setSlot(current, piece.Slot)
	}
	return nil
}

func (u *undoing) settle() error {
	for _, d := range u.drafts {
		for _, refund := range SortedAmounts(u.refunds[d]) {
			if held := d.Balances[refund.Currency]; held+refund.Amount < 0 {
				return conflict("player %q has since spent or passed on %d of the %d %s to be taken back",
					d.change.Ref.Player, -refund.Amount-held, -refund.Amount, refund.Currency)
			}
			if refund.Amount == 0 {
				continue
			}
			if err := d.credit(refund.Currency, refund.Amount); err != nil {
				return err
			}
		}
		if count, undone := u.counts[d]; undone && d.Count > max(count, d.capacity()) {
			return fault.New(fault.InventoryFull, "the %s of player %q would need %d slots, and has %d",
				d.change.Ref.Container, d.change.Ref.Player, d.Count, d.capacity())
		}
	}
	return nil
}
