package resolvers

import (
	"context"
	"slices"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"satchel/graph"
	"satchel/internal/budget"
	"satchel/internal/fault"
	"satchel/inventory"
	"satchel/prototypes"
	"satchel/resolvers/model"
	"satchel/store"
)

// MaxInventoryFields bounds the fields of one inventory that each make MongoDB pass over its items.
const MaxInventoryFields = 200

// inventoryPlan is a selection on Inventory, compiled: what to fetch, and how to write it.
type inventoryPlan struct {
	*store.Plan
	slots map[string]model.Slot
	// bytes estimates the memory that it holds.
	bytes int
}

func inventoryPlanOf(field selected) (*inventoryPlan, error) {
	return compiled(field, 'i', compileInventory)
}

func compileInventory(field selected) (*inventoryPlan, error) {
	children, err := field.children()
	if err != nil {
		return nil, err
	}
	selection := store.Selection{Catalog: catalogOf(field.ctx), Version: field.Field.Arguments.ForName("minVersion") != nil}
	selection.Sized = isPlayer(field.ctx)
	slots := map[string]model.Slot{}
	for _, child := range children {
		switch child.name() {
		case "version", "history", "changes":
			selection.Version = true
		case "itemCount":
			selection.Count = true
		case "capacity":
			selection.Capacity = true
		case "balances":
			selection.AllBalances = true
		case "balance":
			currency := argument[string](child, "currency")
			selection.Balances = append(selection.Balances, currency)
			if _, declared := selection.Catalog.Currency(currency); !declared {
				err = inventory.ErrNoCurrency(currency)
			}
		case "rollsSinceRare":
			table := argument[string](child, "tableId")
			if selection.Counters = append(selection.Counters, inventory.PityCounter(table)); selection.Catalog.LootTable(table) == nil {
				err = fault.Invalid("the catalog has no loot table %.140q", table)
			}
		case "equipment":
			slots[child.alias()], err = selectEquipment(child, &selection)
		case "quantityOf":
			slots[child.alias()], err = selectQuantity(child, &selection)
		case "item":
			slots[child.alias()], err = selectItem(child, &selection)
		case "items":
			slots[child.alias()], err = selectItems(child, &selection)
		}
		if err != nil {
			return nil, err
		}
		if len(slots) > MaxInventoryFields {
			return nil, fault.Limit("a query selects at most %d of item, items and quantityOf on one inventory", MaxInventoryFields)
		}
	}
	plan := &inventoryPlan{Plan: store.Compile(selection), slots: slots}
	plan.bytes = plan.Bytes() + len(slots)*slotBytes
	return plan, budget.Of(field.ctx).Take(plan.bytes)
}

func selectQuantity(field selected, selection *store.Selection) (model.Slot, error) {
	id := argument[string](field, "prototypeId")
	selection.Quantities = append(selection.Quantities, catalogOf(field.ctx).Resolve(id).StoredIDs())
	return model.Slot{Index: len(selection.Quantities) - 1}, inventory.CheckID("prototypeId", id)
}

func selectItem(field selected, selection *store.Selection) (model.Slot, error) {
	lookup, index, catalog := store.Lookup{ID: argument[string](field, "id")}, len(selection.Lookups), catalogOf(field.ctx)
	if err := inventory.CheckID("the item id", lookup.ID); err != nil {
		return model.Slot{}, err
	}
	write, err := compileItem(field, &lookup.Fields)
	selection.Lookups = append(selection.Lookups, lookup)
	return model.Slot{Write: func(stored *store.Inventory) *model.Written {
		if item := stored.Item(index); item != nil {
			return write.of(&joined{Item: item, catalog: catalog})
		}
		return nil
	}}, err
}

func selectItems(field selected, selection *store.Selection) (model.Slot, error) {
	window, err := windowOf(field)
	if err != nil {
		return model.Slot{}, err
	}
	write, err := compileItems(field, &window)
	index := len(selection.Windows)
	selection.Windows = append(selection.Windows, window)
	return model.Slot{Write: func(stored *store.Inventory) *model.Written { return write.of(stored.Page(index)) }}, err
}

func selectEquipment(field selected, selection *store.Selection) (model.Slot, error) {
	window := store.Window{Where: &inventory.Filter{Equipped: new(true)}, Size: MaxPageSize}
	write, err := compileItem(field, &window.Fields)
	selection.Windows = append(selection.Windows, window)
	catalog := selection.Catalog
	return model.Slot{Index: len(selection.Windows) - 1, WriteItem: func(item store.Item) *model.Written {
		return write.of(&joined{Item: &item, catalog: catalog})
	}}, err
}

// loadInventory reads what a field of type Inventory selects. It does not look for the player.
func (r *resolver) loadInventory(field selected, ref inventory.Ref) (*model.Inventory, error) {
	plan, err := inventoryPlanOf(field)
	if err != nil {
		return nil, err
	}
	minVersion, _ := field.Args["minVersion"].(*int64)
	return r.loadPlanned(field.ctx, ref, plan, orZero(minVersion))
}

func (r *resolver) loadPlanned(ctx context.Context, ref inventory.Ref, plan *inventoryPlan, minVersion int64) (*model.Inventory, error) {
	catalog := catalogOf(ctx)
	if err := inventory.CheckRef(catalog, ref); err != nil {
		return nil, err
	}
	stored, err := r.store.InventoryAtLeast(perhapsStale(ctx), ref, plan.Plan, minVersion)
	if err != nil {
		return nil, err
	}
	return new(plan.bind(catalog, ref, stored)), nil
}

// loadAll reads the same containers of several players, and returns each player's together.
func (r *resolver) loadAll(field selected, playerIDs, containers []string) ([][]model.Inventory, error) {
	plan, err := inventoryPlanOf(field)
	if err != nil {
		return nil, err
	}
	var refs []inventory.Ref
	for _, id := range playerIDs {
		for _, container := range containers {
			refs = append(refs, inventory.Ref{Player: id, Container: container})
		}
	}
	stored, err := r.store.Inventories(perhapsStale(field.ctx), refs, plan.Plan)
	if err != nil {
		return nil, err
	}
	all, catalog := make([]model.Inventory, len(refs)), catalogOf(field.ctx)
	for i, ref := range refs {
		all[i] = plan.bind(catalog, ref, stored[i])
	}
	return slices.Collect(slices.Chunk(all, len(containers))), nil
}

func (p *inventoryPlan) bind(catalog *prototypes.Catalog, ref inventory.Ref, stored *store.Inventory) model.Inventory {
	container, _ := catalog.Container(ref.Container)
	return model.Inventory{Ref: ref, BaseCapacity: container.Capacity, Stored: stored, Slots: p.slots}
}

// perhapsStale lets a query, and nothing else, read from secondaries where the server is set to.
func perhapsStale(ctx context.Context) context.Context {
	if graphql.GetOperationContext(ctx).Operation.Operation == ast.Query {
		return store.WithStaleReads(ctx)
	}
	return ctx
}

// playerExists costs nothing more when the inventory that was read has a document.
func (r *resolver) playerExists(ctx context.Context, loaded *model.Inventory) (bool, error) {
	if loaded.Stored.Stored() {
		return true, nil
	}
	player, err := r.store.Player(ctx, loaded.Ref.Player, store.PlayerFields{})
	return player != nil, err
}

func (r queryResolver) Inventory(ctx context.Context, playerID, container string, _ *int64) (*model.Inventory, error) {
	loaded, err := r.loadInventory(current(ctx), inventory.Ref{Player: playerID, Container: container})
	if err != nil {
		return nil, err
	}
	if exists, err := r.playerExists(ctx, loaded); !exists {
		return nil, err
	}
	return loaded, nil
}

// The arguments of these fields were compiled into the inventory's plan.

func slotOf(ctx context.Context, of *model.Inventory) model.Slot {
	return of.Slots[graphql.GetFieldContext(ctx).Field.Alias]
}

func (inventoryResolver) QuantityOf(ctx context.Context, of *model.Inventory, _ string) (int64, error) {
	return of.Stored.Quantity(slotOf(ctx, of).Index)
}

func (inventoryResolver) Item(ctx context.Context, of *model.Inventory, _ string) (*model.Written, error) {
	return slotOf(ctx, of).Write(of.Stored), nil
}

func (inventoryResolver) Items(ctx context.Context, of *model.Inventory, _ *int, _ *string, _ *int, _ *string, _ *int, _ *inventory.Filter, _ []graph.ItemOrder) (*model.Written, error) {
	return slotOf(ctx, of).Write(of.Stored), nil
}

func (inventoryResolver) Equipment(ctx context.Context, of *model.Inventory) (worn []model.Written, _ error) {
	slot := slotOf(ctx, of)
	for item := range of.Stored.Page(slot.Index).Items() {
		worn = append(worn, *slot.WriteItem(*item))
	}
	return worn, nil
}

func (inventoryResolver) Balances(ctx context.Context, of *model.Inventory) (balances []inventory.Amount, _ error) {
	held := of.Stored.Balances()
	for _, currency := range catalogOf(ctx).Currencies() {
		balances = append(balances, inventory.Amount{Currency: currency.ID, Amount: held[currency.ID]})
		delete(held, currency.ID)
	}
	return append(balances, inventory.SortedAmounts(held)...), nil
}
