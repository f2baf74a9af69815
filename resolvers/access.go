package resolvers

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/99designs/gqlgen/graphql"

	"satchel/graph"
	"satchel/internal/auth"
	"satchel/internal/fault"
)

// rule decides whether a caller who is not an admin may use a root field.
type rule func(call) error

// access has a rule for every root field. A field without one is refused to all.
// Nothing below a root field reaches another player's data, so nothing there needs a rule.
var access = map[string]rule{
	"Query.__schema":   anyone,
	"Query.__type":     anyone,
	"Query.prototype":  anyone,
	"Query.prototypes": anyone,
	"Query.players":    roles(auth.Support, auth.Server),
	"Query.player":     readsPlayer("id"),
	"Query.inventory":  readsPlayer("playerId"),

	"Mutation.createPlayer": createsPlayer,
	"Mutation.updatePlayer": roles(auth.Server),
	"Mutation.apply":        changesInventory,
	"Mutation.grantItem":    changesInventory,
	"Mutation.removeItem":   changesInventory,
	"Mutation.updateItem":   changesInventory,
}

// playerActions gives the word in the catalog's playerMay that opens an operation to players.
// An operation that is not here is never open to them.
var playerActions = map[string]string{
	"removeItem": "remove",
}

// call is one use of a root field.
type call struct {
	auth.Caller
	field     *graphql.FieldContext
	playerMay func(action string) bool
}

func authorize(ctx context.Context, field *graphql.FieldContext) error {
	c := call{auth.CallerOf(ctx), field, catalogOf(ctx).PlayerMay}
	allows := access[field.Object+"."+field.Field.Name]
	switch {
	case allows == nil || !c.Role.Valid():
		return c.forbidden()
	case c.Role == auth.Admin:
		return nil
	}
	return allows(c)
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

func anyone(call) error { return nil }

func roles(allowed ...auth.Role) rule {
	return func(c call) error {
		if !slices.Contains(allowed, c.Role) {
			return c.forbidden()
		}
		return nil
	}
}

func readsPlayer(argument string) rule { return func(c call) error { return c.owns(argument) } }

func createsPlayer(c call) error {
	if attributes, _ := c.field.Args["attributes"].(map[string]any); c.Role == auth.Player && len(attributes) > 0 {
		return fault.New(fault.Forbidden, "a player's token may not set attributes")
	}
	return cmp.Or(roles(auth.Player, auth.Server)(c), c.owns("id"))
}

func changesInventory(c call) error {
	switch c.Role {
	case auth.Support:
		if options, _ := c.field.Args["options"].(*graph.WriteOptions); options == nil || strings.TrimSpace(orZero(options.Reason)) == "" {
			return fault.Invalid("the role support must give options.reason")
		}
	case auth.Player:
		return cmp.Or(c.owns("playerId"), c.playerMayApply())
	}
	return nil
}

func (c call) playerMayApply() error {
	inputs, isList := c.field.Args["operations"].([]graph.Operation)
	if !isList {
		return c.playerMayDo(c.field.Field.Name)
	}
	operations, err := operationsOf(inputs)
	if err != nil {
		return err
	}
	// A list of nothing but conditions would still add a version.
	verdict := c.forbidden()
	for i, operation := range operations {
		if operation.Name() == "require" {
			continue
		}
		if verdict = c.playerMayDo(operation.Name()); verdict != nil {
			return fault.AtOperation(verdict, i)
		}
	}
	return verdict
}

func (c call) playerMayDo(operation string) error {
	action, open := playerActions[operation]
	switch {
	case !open:
		return fault.New(fault.Forbidden, "the role player may not use %s", operation)
	case !c.playerMay(action):
		return fault.New(fault.Forbidden, "the role player may not use %s: the catalog's playerMay does not list %s", operation, action)
	}
	return nil
}
