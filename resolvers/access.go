package resolvers

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/99designs/gqlgen/graphql"

	"satchel/internal/auth"
	"satchel/internal/fault"
	"satchel/inventory"
	"satchel/prototypes"
)

// rule decides whether a caller who is not an admin may use a root field.
type rule func(call) error

// access has a rule for every root field. A field without one is refused to all, and so is a role that no rule names.
// Below a root field, visibility.go decides what a player sees.
var access = func() map[string]rule {
	rules := map[string]rule{
		"Query.player":                  readsPlayer("id"),
		"Query.inventory":               readsPlayer("playerId"),
		"Subscription.inventoryChanged": readsPlayer("playerId"),
		"Mutation.createPlayer":         createsPlayer,
	}
	allow := func(root string, who rule, fields ...string) {
		for _, field := range fields {
			rules[root+"."+field] = who
		}
	}
	allow("Query", playersAndStaff, "__schema", "__type", "viewer", "prototype", "prototypes", "catalog",
		"shops", "shop", "recipes", "bundles", "bundle")
	allow("Query", staff, "players", "playerCount", "itemTrail",
		"catalogStatus", "catalogRevisions", "catalogDifference", "jobs", "job", "exportPlayer")
	allow("Mutation", changesInventory, "apply", "revertChange", "restore", "grantItem", "updateItem", "replacePrototype",
		"adjustBalance", "setBalance", "reclaimBalance", "adjustCapacity")
	allow("Mutation", changesInventory, slices.Collect(maps.Keys(playerActions))...)
	allow("Mutation", roles(auth.Server), "updatePlayer", "applyMany",
		"startApplyJob", "startReplaceJob", "startHoldersJob", "startCensusJob", "cancelJob", "resumeJob")
	allow("Mutation", roles(), "erasePlayer", "revokeTokens")
	allow("Mutation", editsCatalog,
		"createPrototype", "updatePrototype", "retirePrototype", "publishCatalog", "rollbackCatalog", "reloadCatalog")
	return rules
}()

// playerActions gives the word in the catalog's playerMay that opens an operation to players.
// An operation that is not here is never open to them.
var playerActions = map[string]string{
	"removeItem": "remove", "removeItems": "remove",
	"buyItem": "buy", "sellItem": "sell", "craft": "craft", "openItem": "open",
	"equip": "equip", "unequip": "equip",
	"splitStack": "arrange", "mergeStacks": "arrange", "moveItem": "arrange",
	"claimMail": "claim", "transfer": "transfer",
	"offerTrade": "trade", "acceptTrade": "trade", "declineTrade": "trade", "cancelTrade": "trade",
}

// call is one use of a root field.
type call struct {
	auth.Caller
	field *graphql.FieldContext
}

func authorize(ctx context.Context, field *graphql.FieldContext) error {
	c := call{auth.CallerOf(ctx), field}
	allows := access[field.Object+"."+field.Field.Name]
	switch {
	case allows == nil:
		return c.forbidden()
	case c.Role == auth.Admin:
		return nil
	}
	container, _ := field.Args["container"].(string)
	return cmp.Or(allows(c), mayUseContainer(ctx, container))
}

func (c call) forbidden() error {
	return fault.New(fault.Forbidden, "the role %s may not use %s", c.Role, c.field.Field.Name)
}

// owns refuses a player's token whose player is not the one that an argument names.
func (c call) owns(argument string) error {
	if c.Role == auth.Player && c.field.Args[argument] != c.ID {
		return fault.New(fault.Forbidden, "a player's token reaches only that player")
	}
	return nil
}

func roles(allowed ...auth.Role) rule {
	return func(c call) error {
		if !slices.Contains(allowed, c.Role) {
			return c.forbidden()
		}
		return nil
	}
}

var staff = roles(auth.Reader, auth.Designer, auth.Support, auth.Server)

func playersAndStaff(c call) error {
	if c.Role == auth.Player {
		return nil
	}
	return staff(c)
}

func readsPlayer(argument string) rule {
	return func(c call) error { return cmp.Or(playersAndStaff(c), c.owns(argument)) }
}

func editsCatalog(c call) error {
	if !c.EditsCatalog() {
		return c.forbidden()
	}
	return nil
}

func createsPlayer(c call) error {
	if attributes, _ := c.field.Args["attributes"].(map[string]any); c.Role == auth.Player && len(attributes) > 0 {
		return fault.New(fault.Forbidden, "a player's token may not set attributes")
	}
	return cmp.Or(roles(auth.Player, auth.Server)(c), c.owns("id"))
}

func changesInventory(c call) error {
	switch c.Role {
	case auth.Server:
		return nil
	case auth.Support:
		if strings.TrimSpace(orZero(optionsOf(c.field).Reason)) == "" {
			return fault.Invalid("the role support must give options.reason")
		}
		return nil
	case auth.Player:
		return c.owns("playerId")
	default:
		return c.forbidden()
	}
}

// actorOf returns the caller as the rules see them. Support changes one player at a time.
func actorOf(ctx context.Context) inventory.Actor {
	caller := auth.CallerOf(ctx)
	return inventory.Actor{ID: caller.ID, Role: string(caller.Role), Confined: caller.Role == auth.Support}
}

// authorizeOperations follows a root field's rule, and decides what a player may do to their own inventory.
func authorizeOperations(ctx context.Context, request *inventory.Request) error {
	if !isPlayer(ctx) {
		return nil
	}
	// A list of nothing but conditions would still add a version.
	verdict := fault.New(fault.Forbidden, "the role player may not use apply without an operation that the catalog's playerMay lists")
	for _, part := range request.Parts {
		for i, operation := range part.Operations {
			if operation.Name() == "require" {
				continue
			}
			if verdict = playerMay(request.Catalog, part.Ref, operation); verdict != nil {
				return fault.AtOperation(verdict, i)
			}
		}
	}
	return verdict
}

func playerMay(catalog *prototypes.Catalog, own inventory.Ref, operation inventory.Operation) error {
	name := operation.Name()
	action, open := playerActions[name]
	var into string
	switch typed := operation.(type) {
	case *inventory.MoveItem:
		into = typed.ToContainer
	case *inventory.Transfer:
		if typed.ToPlayerID == own.Player {
			action, into = "arrange", typed.ToContainer
		}
	}
	switch {
	case !open:
		return fault.New(fault.Forbidden, "the role player may not use %s", name)
	case !catalog.PlayerMay(action):
		return fault.New(fault.Forbidden, "the role player may not use %s: the catalog's playerMay does not list %s", name, action)
	case into == prototypes.Mailbox || own.Container == prototypes.Mailbox && action != "remove":
		return fault.New(fault.Forbidden, "a player's mailbox is not a container to use: mail is claimed into another, or removed")
	}
	return nil
}

func isPlayer(ctx context.Context) bool { return auth.CallerOf(ctx).Role == auth.Player }

// mayUseContainer keeps a player out of a container that has left the catalog, which only staff read and empty.
func mayUseContainer(ctx context.Context, id string) error {
	if isPlayer(ctx) && catalogOf(ctx).HadContainer(id) {
		return inventory.ErrNoContainer(id)
	}
	return nil
}

// mayExplain keeps MongoDB's commands for admins.
func mayExplain(ctx context.Context) bool { return auth.CallerOf(ctx).Role == auth.Admin }
