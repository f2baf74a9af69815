package model

import (
	"strings"
	"time"

	"satchel/inventory"
)

// Change is a history entry as one caller may see it.
type Change struct {
	// Entry has been through [inventory.Actor.ViewOf].
	Entry *inventory.Change
}

// OperationRecord is one operation in a change.
type OperationRecord struct {
	Name    string
	Subject *string
}

// PlayerID returns the inventory's owner.
func (c *Change) PlayerID() string { return c.Entry.Ref.Player }

// Container returns the inventory's container.
func (c *Change) Container() string { return c.Entry.Ref.Container }

// Version returns the version that the change made.
func (c *Change) Version() int64 { return c.Entry.Version }

// At returns when it was made.
func (c *Change) At() time.Time { return c.Entry.At }

// Actor returns who made it.
func (c *Change) Actor() string { return c.Entry.Actor.ID }

// ActorRole returns the actor's role.
func (c *Change) ActorRole() string { return c.Entry.Actor.Role }

// Reason returns why, if the caller may know.
func (c *Change) Reason() *string { return Optional(c.Entry.Reason) }

// IdempotencyKey returns the key as it was sent, if the caller may know.
func (c *Change) IdempotencyKey() *string { return Optional(c.Entry.Key.Text()) }

// Operations returns what was asked for.
func (c *Change) Operations() []OperationRecord {
	records := make([]OperationRecord, len(c.Entry.Operations))
	for i, operation := range c.Entry.Operations {
		name, subject, _ := strings.Cut(operation, " ")
		records[i] = OperationRecord{name, Optional(subject)}
	}
	return records
}

// Items returns the items that it touched.
func (c *Change) Items() []inventory.ItemChange { return c.Entry.Items }

// Balances returns the balances that it touched.
func (c *Change) Balances() []inventory.BalanceChange { return c.Entry.Balances }

// Expired returns the items that left with it because their time had passed.
func (c *Change) Expired() []*inventory.Item { return c.Entry.Expired }

// CapacityAdded returns the slots that it added.
func (c *Change) CapacityAdded() int { return c.Entry.CapacityAdded }

// ItemCount returns the slots in use afterwards.
func (c *Change) ItemCount() int { return c.Entry.Count }

// Linked returns the same request's other changes.
func (c *Change) Linked() []inventory.Link { return c.Entry.Links }

// Optional returns nil for a zero value.
func Optional[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return &value
}
