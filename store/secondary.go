package store

import (
	"context"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readpref"

	"satchel/internal/fault"
	"satchel/inventory"
)

// maxStaleness is the tightest bound that MongoDB accepts. A secondary further behind is not read.
const maxStaleness = 90 * time.Second

type staleKey struct{}

// WithStaleReads returns a context under which [Store.Inventory] may be answered by a secondary, if
// [Config.ReadFromSecondaries] is set. It affects nothing else: changes, history and players use the primary.
func WithStaleReads(ctx context.Context) context.Context {
	return context.WithValue(ctx, staleKey{}, true)
}

// onSecondaries keeps the majority read concern, so that nothing read can be rolled back.
func onSecondaries(collection *mongo.Collection) *mongo.Collection {
	return collection.Clone(options.Collection().SetReadPreference(readpref.SecondaryPreferred(readpref.WithMaxStaleness(maxStaleness))))
}

// inventoriesFor returns the collection that a query reads. Loads are batched by collection,
// so one that must be fresh never shares a command with one that need not be.
func (s *Store) inventoriesFor(ctx context.Context) *mongo.Collection {
	if s.staleInventories != nil && ctx.Value(staleKey{}) == true {
		return s.staleInventories
	}
	return s.inventories
}

// InventoryAtLeast is [Store.Inventory] at minVersion or later. It reads the primary if a secondary
// is behind, and returns UNAVAILABLE if the primary is too. A plan that selects the version saves a read.
func (s *Store) InventoryAtLeast(ctx context.Context, ref inventory.Ref, plan *Plan, minVersion int64) (*Inventory, error) {
	if minVersion <= 0 {
		return s.Inventory(ctx, ref, plan)
	}
	fresh := context.WithValue(ctx, staleKey{}, false)
	if !plan.Version {
		if _, err := s.InventoryAtLeast(fresh, ref, Compile(Selection{Version: true}), minVersion); err != nil {
			return nil, err
		}
		return s.Inventory(fresh, ref, plan)
	}
	view, err := s.Inventory(ctx, ref, plan)
	switch {
	case err != nil || view.Version() >= minVersion:
		return view, err
	case s.inventoriesFor(ctx) != s.inventories:
		return s.InventoryAtLeast(fresh, ref, plan, minVersion)
	}
	return nil, fault.New(fault.Unavailable, "the inventory is at version %d, and minVersion is %d", view.Version(), minVersion)
}
