// Package inventory holds the rules for changing inventories, as pure functions:
// states and a request go in, and changes or a refusal come out. See [States.Apply].
package inventory

import (
	"time"

	"satchel/internal/attr"
)

// Ref names one inventory.
type Ref struct {
	Player    string `json:"player"`
	Container string `json:"container"`
}

// Item is one slot of an inventory. A change makes a new Item and never edits an old one.
type Item struct {
	ID string
	// Seq numbers an inventory's items in order of arrival, from 1, and is never used again.
	Seq         int64
	PrototypeID string
	Quantity    int64
	// Attributes are only those set on this item.
	Attributes attr.Map
}

// Bytes is what the item counts towards [MaxInventoryBytes].
func (i *Item) Bytes() int {
	const fixedFields = 96
	return fixedFields + len(i.PrototypeID) + attr.Size(i.Attributes)
}

// OwnAttributes returns Attributes, and never nil.
func (i *Item) OwnAttributes() attr.Map {
	if i.Attributes == nil {
		return attr.Map{}
	}
	return i.Attributes
}

// State is what is known of one inventory.
type State struct {
	// Unknown is set when there is no such player.
	Unknown bool
	Version int64
	LastSeq int64
	Count   int
	Bytes   int
	// Items has at least the items that the [Need] names, in order of Seq.
	Items []*Item
	// Receipts has the earlier changes made with the keys that the Need names.
	Receipts map[string]*Change
}

// States holds every inventory that some requests touch.
type States map[Ref]*State

// Change is one accepted request's effect on one inventory: a receipt and a history entry.
type Change struct {
	Ref     Ref
	Version int64
	At      time.Time
	Actor   Actor
	Reason  string
	// Operations names what was asked for, in order.
	Operations []string
	// Items are in the order in which the operations touched them.
	Items []ItemChange
	// Count is the slots in use afterwards.
	Count int
	Key   Key
}

// ItemChange is one item before and after. Before is nil if it arrived, After if it left.
type ItemChange struct {
	Before, After *Item
}

// Item returns the newest state of the item that there is.
func (c ItemChange) Item() *Item {
	if c.After != nil {
		return c.After
	}
	return c.Before
}

// ItemID returns the item's id.
func (c ItemChange) ItemID() string { return c.Item().ID }

// Bytes is what the change counts towards [MaxChangeBytes].
func (c *Change) Bytes() int {
	total := 0
	for _, item := range c.Items {
		if item.Before != nil {
			total += item.Before.Bytes()
		}
		if item.After != nil {
			total += item.After.Bytes()
		}
	}
	return total
}
