package inventory

import (
	"satchel/internal/attr"
	"satchel/internal/fault"
)

// The parts of [Item.Bytes] for fields that many items do without. Only an item that has moved stores
// its id, and a quantity of 1 is not stored.
const (
	IDBytes       = 40
	QuantityBytes = 11
	ExpiryBytes   = 11
)

// Bytes is the most that the item can take in storage. Inventories store the running total, so
// changing it takes a migration.
func (i *Item) Bytes() int {
	const fixedFields = 34 + IDBytes + QuantityBytes + ExpiryBytes
	return fixedFields + len(i.PrototypeID) + len(i.Slot) + len(i.Sender) + attr.Size(i.Attributes)
}

// SpareBytes is the part of Bytes that is for fields which the item does not store in an inventory.
func (i *Item) SpareBytes(origin Origin) int {
	spare := 0
	if i.ID == "" || i.ID == origin.ID(i.Seq) {
		spare += IDBytes
	}
	if i.Quantity == 1 {
		spare += QuantityBytes
	}
	if i.ExpiresAt.IsZero() {
		spare += ExpiryBytes
	}
	return spare
}

// isLarge reports whether one update could bring the inventory to [MaxInventoryBytes].
func (s *State) isLarge() bool { return s.Bytes > MaxInventoryBytes/2 }

// bytesLeft is how far the inventory is from [MaxInventoryBytes].
func (s *State) bytesLeft() int { return MaxInventoryBytes - s.Bytes + s.SpareBytes }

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
