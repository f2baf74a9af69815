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
	without, selectionErr := unselectedParts(ctx)
	if err := cmp.Or(sizeErr, cursorErr, selectionErr); err != nil {
		return nil, err
	}
	query := store.HistoryQuery{Through: of.Version(), Where: historyFilterOf(ctx, orZero(where)), Without: without}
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
	page, more, err := history.Page(ctx, size)
	if err != nil {
		return nil, err
	}
	_, info := trimPage(page, size, after, func(c *inventory.Change) *string {
		return new(string(changeCursor.appendNumber(nil, c.Version)))
	})
	info.HasNextPage = more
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
	without, selectionErr := unselectedParts(ctx)
	if err := cmp.Or(err, checkVersion(&afterVersion), selectionErr); err != nil {
		return nil, err
	}
	query := store.HistoryQuery{After: afterVersion, Through: of.Version(), Without: without}
	changes, _, err := r.store.CatchUp(ctx, of.Ref, query, size)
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
	query, err := compiled(current(ctx), 'a', compilePast)
	if err != nil {
		return nil, err
	}
	query.Version, query.At = version, orZero(at)
	past, err := r.store.AsOf(ctx, of.Ref, query)
	if err != nil {
		return nil, err
	}
	return &model.PastInventory{
		Version: past.Version, ItemCount: past.Count, Balances: inventory.SortedAmounts(past.Balances), Stored: past,
	}, nil
}

// compilePast returns what a selection on PastInventory wants, for any moment.
func compilePast(field selected) (query store.PastQuery, err error) {
	children, err := field.children()
	if err != nil {
		return query, err
	}
	for _, child := range children {
		switch child.name() {
		case "itemCount":
			query.Count = true
		case "balances":
			query.Balances = true
		case "items":
			page, pageErr := positionsOf(argument[*int](child, "first"), argument[*int](child, "offset"))
			parts, err := selectedParts(child)
			if err := cmp.Or(pageErr, err); err != nil {
				return query, err
			}
			query.Items, query.Attributes = query.Items.With(page), query.Attributes || parts.Has(store.Attributes)
		}
	}
	return query, nil
}

func positionsOf(first, offset *int) (store.Positions, error) {
	size, err := pageSize("first", first)
	if orZero(offset) < 0 {
		err = errNegativeOffset
	}
	from := min(orZero(offset), store.AllPositions.Before-size)
	return store.Positions{From: from, Before: from + size}, err
}

func (pastInventoryResolver) Items(ctx context.Context, past *model.PastInventory, first, offset *int) ([]inventory.Item, error) {
	page, err := positionsOf(first, offset)
	if err != nil {
		return nil, err
	}
	return past.Stored.Items(ctx, page)
}

func (r queryResolver) ItemTrail(ctx context.Context, playerID, container, itemID string, first *int) ([]model.Change, error) {
	ref := inventory.Ref{Player: playerID, Container: container}
	size, err := pageSize("first", first)
	without, selectionErr := unselectedParts(ctx)
	err = cmp.Or(err, inventory.CheckRef(catalogOf(ctx), ref), inventory.CheckID("itemId", itemID), selectionErr)
	if err != nil {
		return nil, err
	}
	trail, err := r.store.Trail(ctx, ref, itemID, size, without)
	return showChanges(ctx, trail), err
}
