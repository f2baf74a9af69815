package resolvers

import (
	"cmp"
	"context"
	"time"

	"satchel/graph"
	"satchel/internal/attr"
	"satchel/inventory"
	"satchel/prototypes"
	"satchel/resolvers/model"
	"satchel/store"
)

// playerPlan is a selection on Player, compiled.
type playerPlan struct {
	fields store.PlayerFields
	// witness is a selected inventory. When no field of the player is needed,
	// finding its document shows that the player exists, and saves a read.
	witness *witness
}

type witness struct {
	alias, container string
	plan             *inventoryPlan
	minVersion       int64
}

func compilePlayer(field selected) (plan playerPlan, err error) {
	children, err := field.children()
	stored := false
	for _, child := range children {
		switch child.name() {
		case "createdAt":
			plan.fields.CreatedAt, stored = true, true
		case "attributes":
			keys := argument[[]string](child, "keys")
			plan.fields.AllAttributes, stored = plan.fields.AllAttributes || keys == nil, true
			plan.fields.Paths = append(plan.fields.Paths, keys...)
		case "inventory":
			plan.witness = &witness{alias: child.alias(), container: argument[string](child, "container"), minVersion: orZero(argument[*int64](child, "minVersion"))}
			if plan.witness.plan, err = inventoryPlanOf(child); err != nil {
				return plan, err
			}
		}
	}
	if stored {
		plan.witness = nil
	}
	return plan, err
}

// loadPlayer reads what the current field, of type Player, selects. It returns nil for an unknown player.
func (r *resolver) loadPlayer(ctx context.Context, id string) (*model.Player, error) {
	plan, err := compiled(current(ctx), 'p', compilePlayer)
	if err := cmp.Or(err, inventory.CheckID("the player id", id)); err != nil {
		return nil, err
	}
	if plan.witness == nil {
		stored, err := r.store.Player(ctx, id, plan.fields)
		if stored == nil {
			return nil, err
		}
		return &model.Player{ID: id, Stored: stored}, nil
	}
	loaded, err := r.loadPlanned(ctx, inventory.Ref{Player: id, Container: plan.witness.container}, plan.witness.plan, plan.witness.minVersion)
	if err != nil {
		return nil, err
	}
	if exists, err := r.playerExists(ctx, loaded); !exists {
		return nil, err
	}
	return &model.Player{ID: id, Loaded: map[string][]model.Inventory{plan.witness.alias: {*loaded}}}, nil
}

func (r queryResolver) Player(ctx context.Context, id string) (*model.Player, error) {
	return r.loadPlayer(ctx, id)
}

func (r queryResolver) Players(ctx context.Context, prefix *string, first *int, after *string) (*graph.PlayerConnection, error) {
	size, sizeErr := pageSize("first", first)
	afterID, cursorErr := playerCursor.text(after)
	fields, fieldsErr := compiled(current(ctx), 'P', compilePlayers)
	if err := cmp.Or(sizeErr, cursorErr, fieldsErr); err != nil {
		return nil, err
	}
	found, err := r.store.Players(ctx, orZero(prefix), afterID, size+1, fields)
	if err != nil {
		return nil, err
	}
	page, info := trimPage(found, size, after, func(p *store.Player) *string { return playerCursor.ofText(p.ID) })
	nodes := convert(page, func(p *store.Player) model.Player { return model.Player{ID: p.ID, Stored: p} })
	return &graph.PlayerConnection{Nodes: nodes, PageInfo: info}, r.preload(current(ctx), nodes)
}

// preload reads the inventories that a page of players selects. Left to each player's resolver,
// they would reach the store in as many batches as the scheduler happened to make.
func (r *resolver) preload(connection selected, players []model.Player) error {
	children, err := connection.children()
	lists := keep(children, func(child selected) bool { return child.name() == "nodes" })
	if len(lists) != 1 {
		return err // Two lists could use one alias for different selections.
	}
	fields, err := lists[0].children()
	for _, field := range fields {
		if minVersion, _ := field.Args["minVersion"].(*int64); field.name() == typenameField || field.typeName() != "Inventory" || minVersion != nil {
			continue
		}
		if err := checkArguments(field); err != nil {
			return err
		}
		loaded, err := r.loadAll(field, convert(players, func(p model.Player) string { return p.ID }), containersOf(field))
		if err != nil {
			return err
		}
		for i := range players {
			if players[i].Loaded == nil {
				players[i].Loaded = map[string][]model.Inventory{}
			}
			players[i].Loaded[field.alias()] = loaded[i]
		}
	}
	return err
}

// containersOf lists the containers that a player's field of type Inventory stands for.
func containersOf(field selected) []string {
	switch field.name() {
	case "inventory":
		return []string{argument[string](field, "container")}
	case "mailbox":
		return []string{prototypes.Mailbox}
	}
	return convert(catalogOf(field.ctx).Containers(), func(container prototypes.Container) string { return container.ID })
}

// compilePlayers returns the fields that any alias of a PlayerConnection's nodes selects.
func compilePlayers(field selected) (all store.PlayerFields, err error) {
	children, err := field.children()
	for _, child := range children {
		if child.name() != "nodes" {
			continue
		}
		plan, err := compilePlayer(child)
		if err != nil {
			return all, err
		}
		all.CreatedAt = all.CreatedAt || plan.fields.CreatedAt
		all.AllAttributes = all.AllAttributes || plan.fields.AllAttributes
		all.Paths = append(all.Paths, plan.fields.Paths...)
	}
	return all, err
}

func (playerResolver) CreatedAt(_ context.Context, player *model.Player) (*time.Time, error) {
	return &player.Stored.CreatedAt, nil
}

func (playerResolver) Attributes(_ context.Context, player *model.Player, keys []string) (attr.Map, error) {
	return effectiveAttributes(attr.Map{}, player.Stored.Attributes, keys), nil
}

func (r playerResolver) Inventory(ctx context.Context, player *model.Player, container string, _ *int64) (*model.Inventory, error) {
	if err := mayUseContainer(ctx, container); err != nil {
		return nil, err
	}
	if loaded := player.Loaded[current(ctx).alias()]; loaded != nil {
		return &loaded[0], nil
	}
	return r.loadInventory(current(ctx), inventory.Ref{Player: player.ID, Container: container})
}

func (r playerResolver) Mailbox(ctx context.Context, player *model.Player) (*model.Inventory, error) {
	return r.Inventory(ctx, player, prototypes.Mailbox, nil)
}

func (r playerResolver) Inventories(ctx context.Context, player *model.Player) ([]model.Inventory, error) {
	field := current(ctx)
	if loaded := player.Loaded[field.alias()]; loaded != nil {
		return loaded, nil
	}
	loaded, err := r.loadAll(field, []string{player.ID}, containersOf(field))
	if err != nil {
		return nil, err
	}
	return loaded[0], nil
}

func (r playerResolver) FormerContainers(ctx context.Context, player *model.Player) ([]string, error) {
	if !actorOf(ctx).SeesAll() {
		return nil, nil
	}
	used, err := r.store.Containers(ctx, player.ID)
	return keep(used, catalogOf(ctx).HadContainer), err
}

func (r mutationResolver) CreatePlayer(ctx context.Context, id string, attributes attr.Map) (*model.Player, error) {
	if err := r.store.CreatePlayer(ctx, id, attributes); err != nil {
		return nil, err
	}
	return r.loadChangedPlayer(ctx, id)
}

func (r mutationResolver) UpdatePlayer(ctx context.Context, id string, input graph.UpdatePlayerInput) (*model.Player, error) {
	if err := inventory.CheckID("the player id", id); err != nil {
		return nil, err
	}
	if err := r.store.UpdatePlayer(ctx, id, attr.Edits(input.Set, input.Unset)); err != nil {
		return nil, err
	}
	return r.loadChangedPlayer(ctx, id)
}

func (r *resolver) loadChangedPlayer(ctx context.Context, id string) (*model.Player, error) {
	player, err := r.loadPlayer(ctx, id)
	if err != nil {
		return nil, lateError{err}
	}
	return player, nil
}
