package resolvers

import (
	"cmp"
	"context"
	"time"

	"satchel/graph"
	"satchel/internal/auth"
	"satchel/internal/fault"
	"satchel/inventory"
	"satchel/resolvers/model"
	"satchel/store"
)

func (r inventoryResolver) History(ctx context.Context, of *model.Inventory, where *graph.ChangeFilter, first *int, after *string) (*graph.ChangeConnection, error) {
	size, sizeErr := pageSize("first", first)
	last, cursorErr := changeCursor.number(after)
	if err := cmp.Or(sizeErr, cursorErr); err != nil {
		return nil, err
	}
	query := store.HistoryQuery{Through: of.Version(), Where: historyFilterOf(ctx, orZero(where))}
	if last != 0 {
		query.Through = min(query.Through, last-1)
	}
	if where == nil {
		// With no filter, the versions that can be on the page are known.
		query.After = max(query.Through-int64(size)-1, 0)
	}
	history, err := r.store.History(ctx, of.Ref, query)
	if err != nil {
		return nil, err
	}
	var found []*inventory.Change
	bytes := 0
	for change, err := range history.Changes(ctx) {
		if err != nil {
			return nil, err
		}
		// A page of very large changes ends early.
		if bytes > store.MaxHistoryBytes {
			size = len(found)
		}
		if found, bytes = append(found, change), bytes+change.Bytes(); len(found) > size {
			break
		}
	}
	page, info := trimPage(found, size, after, func(c *inventory.Change) *string { return new(string(changeCursor.appendNumber(nil, c.Version))) })
	return &graph.ChangeConnection{Nodes: showChanges(ctx, page), PageInfo: info}, nil
}

func historyFilterOf(ctx context.Context, where graph.ChangeFilter) store.HistoryFilter {
	filter := store.HistoryFilter{Since: orZero(where.Since), Until: orZero(where.Until), ItemID: where.ItemID}
	if where.PrototypeID != nil {
		filter.PrototypeIDs = catalogOf(ctx).Resolve(*where.PrototypeID).StoredIDs()
	}
	if key := where.IdempotencyKey; key != nil {
		filter.KeyNames = []string{inventory.KeyName(inventory.PlayerRole, *key)}
		if !isPlayer(ctx) {
			filter.KeyNames = append(filter.KeyNames, inventory.KeyName(string(auth.Server), *key), inventory.KeyName(inventory.JobRole, *key))
		}
	}
	return filter
}

func (r inventoryResolver) Changes(ctx context.Context, of *model.Inventory, afterVersion int64, first *int) ([]model.Change, error) {
	size, err := pageSize("first", first)
	if err := cmp.Or(err, checkVersion(&afterVersion)); err != nil {
		return nil, err
	}
	changes, _, err := r.store.ChangesAfter(ctx, of.Ref, afterVersion, of.Version(), size)
	return showChanges(ctx, changes), err
}

func checkVersion(version *int64) error {
	if orZero(version) < 0 {
		return fault.Invalid("a version cannot be negative")
	}
	return nil
}

func (r inventoryResolver) AsOf(ctx context.Context, of *model.Inventory, version *int64, at *time.Time) (*model.PastInventory, error) {
	if (version == nil) == (at == nil) {
		return nil, fault.Invalid("asOf takes either a version or a time")
	}
	if err := checkVersion(version); err != nil {
		return nil, err
	}
	past, err := r.store.AsOf(ctx, of.Ref, version, orZero(at))
	if err != nil {
		return nil, err
	}
	return &model.PastInventory{Version: past.Version, All: past.LiveItems(), Balances: inventory.SortedAmounts(past.Balances)}, nil
}

func (pastInventoryResolver) Items(_ context.Context, past *model.PastInventory, first, offset *int) ([]inventory.Item, error) {
	return valuesOf(past.All, first, offset)
}

func (r queryResolver) ItemTrail(ctx context.Context, playerID, container, itemID string, first *int) ([]model.Change, error) {
	ref := inventory.Ref{Player: playerID, Container: container}
	size, err := pageSize("first", first)
	if err := cmp.Or(err, inventory.CheckRef(catalogOf(ctx), ref), inventory.CheckID("itemId", itemID)); err != nil {
		return nil, err
	}
	trail, err := r.store.Trail(ctx, ref, itemID, size)
	return showChanges(ctx, trail), err
}
