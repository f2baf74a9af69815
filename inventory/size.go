package inventory

import (
	"satchel/internal/attr"
	"satchel/internal/fault"
)

// StoredIDBytes is the part of [Item.Bytes] that is for an id, which only an item that has moved stores.
const StoredIDBytes = 40

// Bytes is the most that the item can take in storage. Inventories store the running total, so
// changing it takes a migration.
func (i *Item) Bytes() int {
	const fixedFields = 56
	return fixedFields + StoredIDBytes + len(i.PrototypeID) + len(i.Slot) + len(i.Sender) + attr.Size(i.Attributes)
}

// isLarge reports whether one update could bring the inventory to [MaxInventoryBytes].
func (s *State) isLarge() bool { return s.Bytes > MaxInventoryBytes/2 }

// bytesLeft is how far the inventory is from [MaxInventoryBytes].
func (s *State) bytesLeft() int { return MaxInventoryBytes - s.Bytes + s.Unmoved*StoredIDBytes }

var errInventoryTooLarge = fault.Limit("the inventory's items would take more than %d bytes", MaxInventoryBytes)

// maxItemsPerChange stops early a change that could not be within MaxChangeBytes.
var maxItemsPerChange = MaxChangeBytes / (&Item{}).Bytes()

func errChangeTooLarge(limit int) error {
	return fault.Limit("one change touches at most %d bytes of items; split it", limit)
}

// changeLimit is [MaxChangeBytes], less room for the items that have expired. These stay in the
// document, in the change's history entry, while the change fills the space that they have freed.
func (d *draft) changeLimit() int {
	if !d.states[d.change.Ref].isLarge() {
		return MaxChangeBytes
	}
	expired := 0
	for _, item := range d.change.Expired {
		expired += item.Bytes()
	}
	return MaxChangeBytes - min(expired, MaxChangeBytes/2)
}
