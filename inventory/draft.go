package inventory

import (
	"cmp"
	"slices"

	"satchel/internal/fault"
	"satchel/prototypes"
)

// draft is a private copy of one inventory that operations change. Items change only through
// add, replace and drop, which keep the counts and the record of the change in step.
type draft struct {
	State
	*work
	catalog *prototypes.Catalog
	change  *Change
	// touched finds an item's place in change.Items by its Seq.
	touched map[int64]int
}

func newDraft(w *work, ref Ref) *draft {
	d := &draft{State: *w.states[ref], work: w, catalog: w.request.Catalog, touched: map[int64]int{}}
	d.Items = slices.Clone(d.Items)
	d.change = &Change{Ref: ref, At: w.now, Actor: w.request.Actor, Reason: w.request.Options.Reason}
	return d
}

func (d *draft) item(id string) (*Item, error) {
	for _, item := range d.Items {
		if item.ID == id {
			return item, nil
		}
	}
	return nil, fault.New(fault.ItemNotFound, "the inventory holds no item %q", id)
}

// stacksOf returns the known stacks of a prototype, oldest first.
func (d *draft) stacksOf(prototype *prototypes.Prototype) []*Item {
	var stacks []*Item
	for _, item := range d.Items {
		if item.PrototypeID == prototype.ID || slices.Contains(prototype.FormerIDs, item.PrototypeID) {
			stacks = append(stacks, item)
		}
	}
	return stacks
}

func (d *draft) capacity() int {
	container, _ := d.catalog.Container(d.change.Ref.Container)
	return container.Capacity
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
	d.Count++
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
	d.Items = slices.Delete(d.Items, index, index+1)
	d.Count--
	return d.record(item, nil)
}

func (d *draft) indexOf(item *Item) int {
	index, _ := slices.BinarySearchFunc(d.Items, item.Seq, func(other *Item, seq int64) int {
		return cmp.Compare(other.Seq, seq)
	})
	return index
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
		return errChangeTooLarge
	}
	growth := 0
	if before != nil {
		growth -= before.Bytes()
	}
	if after != nil {
		growth += after.Bytes()
	}
	if d.Bytes += growth; growth > 0 && d.Bytes > MaxInventoryBytes {
		return fault.Limit("the inventory's items would take more than %d bytes", MaxInventoryBytes)
	}
	return nil
}

// maxItemsPerChange stops early a change that could not be within MaxChangeBytes.
var maxItemsPerChange = MaxChangeBytes / (&Item{}).Bytes()

var errChangeTooLarge = fault.Limit("one change touches at most %d bytes of items; split it", MaxChangeBytes)

func (d *draft) finish() (*Change, error) {
	d.change.Items = slices.DeleteFunc(d.change.Items, func(item ItemChange) bool { return item == ItemChange{} })
	if d.change.Bytes() > MaxChangeBytes {
		return nil, errChangeTooLarge
	}
	d.Version++
	d.change.Version, d.change.Count = d.Version, d.Count
	return d.change, nil
}

func (d *draft) commit() *State {
	if name := d.change.Key.Name; name != "" {
		if d.Receipts == nil {
			d.Receipts = map[string]*Change{}
		}
		d.Receipts[name] = d.change
	}
	return &d.State
}
