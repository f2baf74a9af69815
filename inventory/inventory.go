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
	// ExpiresAt is when the item vanishes, or zero for never.
	ExpiresAt time.Time
	// Slot is where it is equipped, if it is.
	Slot string
	// Sender is the player who put it in a mailbox, if one did.
	Sender string
}

// Expired reports whether the item's time has passed.
func (i *Item) Expired(now time.Time) bool { return due(i.ExpiresAt, now) }

func due(moment, now time.Time) bool { return !moment.IsZero() && !moment.After(now) }

// stacksWith reports whether two items of one prototype differ in nothing that a stack must share.
func (i *Item) stacksWith(other *Item) bool {
	return i.ExpiresAt.Equal(other.ExpiresAt) && i.Sender == other.Sender && attr.Alike(i.Attributes, other.Attributes)
}

// OwnAttributes returns Attributes, and never nil.
func (i *Item) OwnAttributes() attr.Map {
	if i.Attributes == nil {
		return attr.Map{}
	}
	return i.Attributes
}

// EquippedIn returns Slot, or nil if the item is in none.
func (i *Item) EquippedIn() *string {
	if i.Slot == "" {
		return nil
	}
	return &i.Slot
}

// State is what is known of one inventory.
type State struct {
	// Unknown is set when there is no such player.
	Unknown bool
	Version int64
	// ErasedAt is the version at which the player was last erased, or 0.
	ErasedAt int64
	LastSeq  int64
	Count    int
	// Bytes is the sum of [Item.Bytes] and [CounterBytes].
	Bytes int
	// SpareBytes is the sum of [Item.SpareBytes], or 0 if the [Need] does not ask for it.
	SpareBytes int
	// ExtraCapacity is this player's slots beyond the container's.
	ExtraCapacity int
	// Gifts counts the items with a Sender.
	Gifts int
	// NextExpiry is zero, or no later than any item's ExpiresAt. Once it has come, Items must be complete.
	NextExpiry time.Time
	// Balances has every currency that is held.
	Balances map[string]int64
	// Counters has at least those that the Need names.
	Counters map[string]Counter
	// Items has at least the items that the [Need] names, in order of Seq.
	Items []*Item
	// Receipts has the earlier changes that bear the keys and marks that the Need names.
	Receipts map[string]*Change
}

// HasExpiry reports whether an item may have expired.
func (s *State) HasExpiry(now time.Time) bool { return due(s.NextExpiry, now) }

// Counter counts purchases within a period, or rolls since a rare drop.
type Counter struct {
	// Period changes whenever the count starts again. For purchases it is when the count began, in
	// Unix seconds, or 0 if it never starts again. For pity it is the number of rare draws so far.
	Period int64
	Count  int64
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
	// Operations names what was asked for, in order. A space and a subject, such as a shop's id, may follow a name.
	Operations []string
	// Items are in the order in which the operations touched them.
	Items []ItemChange
	// Expired are items that were already gone to every reader, and left the document with this change.
	Expired  []*Item
	Balances []BalanceChange
	Counters []CounterChange
	// CapacityAdded is the change in ExtraCapacity.
	CapacityAdded int
	// Count is the slots in use afterwards.
	Count int
	Key   Key
	// Marks record, for ever, things that may happen only once: see [undoneMark] and [ImportRow].
	Marks []string
	// MarkNotes is empty, or says for each of Marks what happened: see [ImportRow].
	MarkNotes []string
	// Links are the same request's changes to other inventories.
	Links []Link
	// TradeIDs are the trades that it offered or closed.
	TradeIDs []string
}

// Link names one change.
type Link struct {
	Ref
	Version int64
}

// BalanceChange is one balance before and after.
type BalanceChange struct {
	Currency      string
	Before, After int64
}

// CounterChange is one counter before and after.
type CounterChange struct {
	Name          string
	Before, After Counter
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

// Names lists the key and the marks by which the change can be found.
func (c *Change) Names() []string {
	if c.Key.Name == "" {
		return c.Marks
	}
	return append([]string{c.Key.Name}, c.Marks...)
}
