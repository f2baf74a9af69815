package inventory

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"satchel/internal/fault"
	"satchel/prototypes"
)

// draft is a private copy of one inventory that operations change. Items change only through
// add, replace, drop and dropAll, which keep the counts and the record of the change in step.
type draft struct {
	State
	*work
	catalog *prototypes.Catalog
	change  *Change
	// touched finds an item's place in change.Items by its Seq.
	touched map[int64]int
	// seqs finds an item's Seq by its id. It is made once searching for ids has cost as much as making it does.
	seqs     map[string]int64
	searches int
}

func newDraft(w *work, ref Ref) *draft {
	d := &draft{State: *w.states[ref], work: w, catalog: w.request.Catalog, touched: map[int64]int{}}
	d.Items = slices.Clone(d.Items)
	d.addCost(len(d.Items) / itemsPerCopyCost)
	d.change = &Change{Ref: ref, At: w.now, Actor: w.request.Actor, Reason: w.request.Options.Reason}
	if d.HasExpiry(d.now) {
		d.purge()
	}
	return d
}

// purge takes out the items whose time has passed.
func (d *draft) purge() {
	d.NextExpiry = time.Time{}
	d.Items = slices.DeleteFunc(d.Items, func(item *Item) bool {
		if !item.Expired(d.now) {
			d.noteExpiry(item)
			return false
		}
		d.change.Expired = append(d.change.Expired, item)
		d.tally(item, -1)
		return true
	})
}

func (d *draft) noteExpiry(item *Item) {
	if !item.ExpiresAt.IsZero() && (d.NextExpiry.IsZero() || item.ExpiresAt.Before(d.NextExpiry)) {
		d.NextExpiry = item.ExpiresAt
	}
}

// tally counts an item, if there is one, into the totals or out of them.
func (d *draft) tally(item *Item, sign int) {
	if item == nil {
		return
	}
	d.Count, d.Bytes = d.Count+sign, d.Bytes+sign*item.Bytes()
	if item.Sender != "" {
		d.Gifts += sign
	}
	if d.SpareBytes > 0 {
		d.SpareBytes += sign * item.SpareBytes(d.change.Ref.Origin())
	}
}

// about says what the operation being applied is about, for the history.
func (d *draft) about(subject string) {
	d.change.Operations[len(d.change.Operations)-1] += " " + subject
}

// find returns a known item, or nil.
func (s *State) find(id string) *Item {
	for _, item := range s.Items {
		if item.ID == id {
			return item
		}
	}
	return nil
}

// find is [State.find] for operations, of which a thousand may each name an item among a hundred thousand.
func (d *draft) find(id string) *Item {
	if d.searches < itemsPerScanCost {
		d.searches++
		d.addCost(d.scanCost())
		return d.State.find(id)
	}
	if d.seqs == nil {
		d.addCost(len(d.Items))
		d.seqs = make(map[string]int64, len(d.Items))
		for _, item := range d.Items {
			d.seqs[item.ID] = item.Seq
		}
	}
	if index, held := d.search(d.seqs[id]); held {
		return d.Items[index]
	}
	return nil
}

func (d *draft) item(id string) (*Item, error) {
	if item := d.find(id); item != nil {
		return item, nil
	}
	return nil, fault.New(fault.ItemNotFound, "the inventory holds no item %q", id)
}

// stacksOf returns the known stacks of a prototype, oldest first.
func (d *draft) stacksOf(prototype *prototypes.Prototype) []*Item {
	var stacks []*Item
	for _, item := range d.Items {
		if item.isOf(prototype) {
			stacks = append(stacks, item)
			if len(item.Attributes) > 0 && item.Quantity < prototype.MaxStack {
				d.addCost(1) // A grant compares its attributes with these.
			}
		}
	}
	d.addCost(d.scanCost()*(1+len(prototype.FormerIDs)/4) + len(stacks)/4)
	return stacks
}

func (i *Item) isOf(prototype *prototypes.Prototype) bool {
	return i.PrototypeID == prototype.ID || slices.Contains(prototype.FormerIDs, i.PrototypeID)
}

func (d *draft) freeSlots() int64 { return int64(max(d.capacity()-d.Count, 0)) }

// needSlots refuses what does not fit. The label names it.
func (d *draft) needSlots(slots int64, label string) error {
	if slots <= d.freeSlots() {
		return nil
	}
	if d.private() {
		return fault.New(fault.InventoryFull, "%s does not fit in the %s of player %q", label, d.change.Ref.Container, d.change.Ref.Player)
	}
	return fault.New(fault.InventoryFull, "%s needs %d more slots in the %s of player %q, and %d of %d are free",
		label, slots, d.change.Ref.Container, d.change.Ref.Player, d.freeSlots(), d.capacity())
}

// add puts an item in a new slot. One without an id is newly made.
func (d *draft) add(item Item) error {
	d.LastSeq++
	item.Seq = d.LastSeq
	if item.ID == "" {
		origin := d.change.Ref.Origin()
		item.ID = origin.ID(item.Seq)
	}
	d.Items = append(d.Items, &item)
	if d.seqs != nil {
		d.seqs[item.ID] = item.Seq
	}
	return d.record(nil, &item)
}

func (d *draft) replace(old *Item, updated Item) error {
	d.Items[d.indexOf(old)] = &updated
	return d.record(old, &updated)
}

func (d *draft) setQuantity(item *Item, quantity int64) error {
	if quantity == 0 {
		return d.drop(item)
	}
	updated := *item
	updated.Quantity = quantity
	return d.replace(item, updated)
}

func (d *draft) drop(item *Item) error {
	index := d.indexOf(item)
	d.addCost((len(d.Items) - index) / itemsPerCopyCost)
	d.Items = slices.Delete(d.Items, index, index+1)
	return d.record(item, nil)
}

// dropAll is drop for many items, in one pass over the inventory.
func (d *draft) dropAll(items []*Item) error {
	switch len(items) {
	case 0:
		return nil
	case 1:
		return d.drop(items[0])
	}
	indexes := make([]int, len(items))
	for i, item := range items {
		if err := d.record(item, nil); err != nil {
			return err
		}
		indexes[i] = d.indexOf(item)
	}
	for _, index := range indexes {
		d.Items[index] = nil
	}
	d.addCost(d.scanCost())
	d.Items = slices.DeleteFunc(d.Items, func(item *Item) bool { return item == nil })
	return nil
}

func (d *draft) indexOf(item *Item) int {
	index, _ := d.search(item.Seq)
	return index
}

func (d *draft) search(seq int64) (index int, held bool) {
	return slices.BinarySearchFunc(d.Items, seq, func(item *Item, seq int64) int { return cmp.Compare(item.Seq, seq) })
}

func (d *draft) record(before, after *Item) error {
	change := ItemChange{before, after}
	if place, seen := d.touched[change.Item().Seq]; seen {
		d.change.Items[place].After = after
	} else {
		d.touched[change.Item().Seq] = len(d.change.Items)
		d.change.Items = append(d.change.Items, change)
	}
	if len(d.change.Items) > maxItemsPerChange {
		return errChangeTooLarge(MaxChangeBytes)
	}
	left := d.bytesLeft()
	d.tally(before, -1)
	if d.tally(after, 1); after != nil {
		d.noteExpiry(after)
	}
	if d.bytesLeft() < min(left, 0) {
		return errInventoryTooLarge
	}
	d.addCost(changedItemCost + change.Item().Bytes()/bytesPerCost)
	return d.checkCost()
}

func (d *draft) finish() *Change {
	d.change.Items = slices.DeleteFunc(d.change.Items, func(item ItemChange) bool { return item == ItemChange{} })
	d.Version++
	d.change.Version, d.change.Count = d.Version, d.Count
	return d.change
}

// commit returns the inventory's next state. It shares no map with the last that it has changed.
func (d *draft) commit() *State {
	if names := d.change.Names(); names != nil {
		receipts := make(map[string]*Change, len(d.Receipts)+len(names))
		maps.Copy(receipts, d.Receipts)
		for _, name := range names {
			receipts[name] = d.change
		}
		d.Receipts = receipts
	}
	return &d.State
}
