package model

import "satchel/inventory"

// PastInventory is an inventory at a past moment.
type PastInventory struct {
	Version  int64
	All      []*inventory.Item
	Balances []inventory.Amount
}

// ItemCount returns the slots in use then.
func (p *PastInventory) ItemCount() int { return len(p.All) }
