// Package model has the Go types behind the schema's scalars, and behind the objects that are not
// plain domain types. The generated executor imports it.
package model

import (
	"strconv"

	"satchel/inventory"
	"satchel/store"
)

// Player has the stored fields that the query selects.
type Player struct {
	ID string
	// Stored is nil if the query selects no stored field.
	Stored *store.Player
	// Loaded holds, by alias, the inventories that were read along with the player.
	Loaded map[string][]Inventory
}

// Inventory has the stored fields that the query selects.
type Inventory struct {
	Ref inventory.Ref
	// BaseCapacity is the container's.
	BaseCapacity int
	Stored       *store.Inventory
	// Slots says, by alias, where in Stored to find each field that takes arguments.
	Slots map[string]Slot
}

// Slot is an index into one of a [store.Selection]'s lists, and how to write what it holds.
type Slot struct {
	Index int
	Write func(*store.Inventory) *Written
	// WriteItem serves a plain list of items instead.
	WriteItem func(store.Item) *Written
}

// ID joins the player and the container. The length makes the join unambiguous.
func (i *Inventory) ID() string {
	return strconv.Itoa(len(i.Ref.Player)) + ":" + i.Ref.Player + ":" + i.Ref.Container
}

// PlayerID returns the owner.
func (i *Inventory) PlayerID() string { return i.Ref.Player }

// Container returns the container's id.
func (i *Inventory) Container() string { return i.Ref.Container }

// Version returns the version that was read.
func (i *Inventory) Version() int64 { return i.Stored.Version() }

// ItemCount returns the slots in use.
func (i *Inventory) ItemCount() int { return i.Stored.Count() }

// Capacity returns the container's slots and this player's extra ones.
func (i *Inventory) Capacity() int { return i.BaseCapacity + i.Stored.ExtraCapacity() }

// Balance returns a balance that the query selects.
func (i *Inventory) Balance(currency string) int64 { return i.Stored.Balances()[currency] }

// RollsSinceRare returns a count that the query selects.
func (i *Inventory) RollsSinceRare(tableID string) int64 {
	return i.Stored.Counters()[inventory.PityCounter(tableID)].Count
}

// Receipt is the answer to a change.
type Receipt struct {
	*inventory.Change
	Replayed bool
	// Planned are the trades as the request left them, unless it was replayed.
	Planned []*inventory.Trade
	// Others are the changes that Links names, unless it was replayed.
	Others []*inventory.Change
}

// ItemCount returns the slots in use after the change.
func (r *Receipt) ItemCount() int { return r.Count }

// CatalogValueChange is one value that differs between two catalogs.
type CatalogValueChange struct {
	PrototypeID   *string
	Field         string
	Before, After any
}
