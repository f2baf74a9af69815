package resolvers

import (
	"math"
	"sync"

	"github.com/99designs/gqlgen/graphql"
	"github.com/maypok86/otter/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"satchel/internal/auth"
	"satchel/internal/budget"
	"satchel/inventory"
	"satchel/prototypes"
)

// cachedPlanBytes is the memory that compiled fields may hold, by these generous estimates.
const (
	cachedPlanBytes = 32 << 20
	// decodedBytesPerByte is for variables, as values and again inside a command.
	decodedBytesPerByte = 16
	slotBytes           = 2 << 10
)

// edition is one catalog, and what has been compiled against it.
type edition struct {
	catalog  *prototypes.Catalog
	revision int
	compiled *otter.Cache[compiledKey, any]

	playerListing, staffListing func() *listing
}

// compiledKey is everything that a field's compiled form depends on.
type compiledKey struct {
	operation *ast.OperationDefinition
	// path is the aliases that lead to the field.
	path      string
	variables selectionKey
	// role is there because what is checked and shown depends on it.
	role auth.Role
	// documentBytes is what the key keeps in memory by pointing into a document, and what its fields compile to.
	documentBytes int
}

func newEdition(catalog *prototypes.Catalog, revision int) *edition {
	listingAs := func(role auth.Role) func() *listing {
		return sync.OnceValue(func() *listing { return newListing(inventory.Actor{Role: string(role)}, catalog) })
	}
	compiled := otter.Must(&otter.Options[compiledKey, any]{
		MaximumWeight: cachedPlanBytes,
		Weigher: func(key compiledKey, built any) uint32 {
			bytes := cacheEntryBytes + len(key.path) + key.documentBytes + key.variables.bytes*decodedBytesPerByte
			if plan, isPlan := built.(*inventoryPlan); isPlan {
				bytes += plan.bytes
			}
			return uint32(min(bytes, math.MaxInt32))
		},
	})
	return &edition{catalog, revision, compiled, listingAs(auth.Player), listingAs(auth.Admin)}
}

// compiled returns build's result for a field, from the last time if there was one.
// Each kind of result has its own tag.
func compiled[T any](field selected, tag byte, build func(selected) (T, error)) (T, error) {
	operation, cache := graphql.GetOperationContext(field.ctx), editionOf(field.ctx).compiled
	path := append(make([]byte, 0, 128), tag)
	for step := field.FieldContext; step != nil; step = step.Parent {
		if step.Field.Field != nil {
			path = append(append(path, step.Field.Alias...), '.')
		}
	}
	key := compiledKey{operation.Operation, string(path), selectionKeyOf(operation), auth.CallerOf(field.ctx).Role, factsOf(operation).bytes}
	if known, found := cache.GetIfPresent(key); found {
		return known.(T), nil //nolint:forcetypeassert // the key's tag gives the type
	}
	if err := budget.Of(field.ctx).Spend(key.variables.bytes / decodedBytesPerCost); err != nil {
		return *new(T), err
	}
	built, err := build(field)
	if err == nil {
		cache.Set(key, built)
	}
	return built, err
}
