package inventory

import (
	"slices"

	"satchel/internal/fault"
	"satchel/prototypes"
)

// CheckContainer refuses a container that no catalog has declared. One that has left the catalog
// passes, because players' items and money are still in it.
func CheckContainer(catalog *prototypes.Catalog, id string) error {
	if _, declared := catalog.Container(id); !declared && !catalog.HadContainer(id) {
		return ErrNoContainer(id)
	}
	return nil
}

// ErrNoContainer is the refusal for a container that the catalog does not declare.
func ErrNoContainer(id string) error {
	return fault.Invalid("the catalog declares no container %.140q", id)
}

func (d *draft) capacity() int {
	container, declared := d.catalog.Container(d.change.Ref.Container)
	if !declared {
		// Only an undo can fill it, and puts back no more than it once held; see checkArrivals.
		return prototypes.MaxCapacity
	}
	return container.Capacity + d.ExtraCapacity
}

// checkArrivals refuses a change that puts anything in a container that has left the catalog, where its
// owner could not reach it. An undo may, since it only puts back what was there.
func (w *work) checkArrivals(change *Change) error {
	if !w.request.Catalog.HadContainer(change.Ref.Container) {
		return nil
	}
	if _, undoes := w.request.Parts[0].Operations[0].(*Undo); undoes {
		return nil
	}
	grows := func(item ItemChange) bool {
		return item.After != nil && (item.Before == nil || item.After.Quantity > item.Before.Quantity)
	}
	rises := func(balance BalanceChange) bool { return balance.After > balance.Before }
	if slices.ContainsFunc(change.Items, grows) || slices.ContainsFunc(change.Balances, rises) {
		return fault.Invalid("the container %q has left the catalog, and takes nothing new", change.Ref.Container)
	}
	return nil
}
