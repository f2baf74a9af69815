package model

import (
	"satchel/inventory"
	"satchel/store"
)

// PastInventory is an inventory at a past moment. It has the fields that the query selects.
type PastInventory struct {
	Version   int64
	ItemCount int
	Balances  []inventory.Amount
	Stored    *store.AsOf
}
