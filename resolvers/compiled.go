package resolvers

import (
	"encoding/json"

	"github.com/99designs/gqlgen/graphql"
	"github.com/maypok86/otter/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"satchel/inventory"
	"satchel/prototypes"
)

// cachedPlanBytes bounds what is kept compiled, counted in the text that it came from.
const cachedPlanBytes = 2 << 20

// edition is one catalog, and what has been compiled against it.
type edition struct {
	catalog  *prototypes.Catalog
	compiled *otter.Cache[compiledKey, any]
}

// compiledKey is everything that a field's compiled form depends on.
type compiledKey struct {
	operation *ast.OperationDefinition
	// path is the aliases that lead to the field, then the variables that its selection can see.
	path      string
	queryText int
}

func newEdition(catalog *prototypes.Catalog) *edition {
	return &edition{catalog, otter.Must(&otter.Options[compiledKey, any]{
		MaximumWeight: cachedPlanBytes,
		Weigher:       func(key compiledKey, _ any) uint32 { return uint32(key.queryText + len(key.path)) },
	})}
}

// compiled returns build's result for a field, from the last time if there was one.
// Each kind of result has its own tag.
func compiled[T any](field selected, tag byte, build func(selected) (T, error)) (T, error) {
	operation, cache := graphql.GetOperationContext(field.ctx), editionOf(field.ctx).compiled
	key := compiledKey{operation: operation.Operation, queryText: len(operation.RawQuery)}
	names, _ := remember(cache, key, func() ([]string, error) { return selectionVariables(operation), nil })

	path := append(make([]byte, 0, 128), tag)
	for step := field.FieldContext; step != nil; step = step.Parent {
		if step.Field.Field != nil {
			path = append(append(path, step.Field.Alias...), '.')
		}
	}
	for _, name := range names {
		if value, given := operation.Variables[name]; given {
			encoded, _ := json.Marshal(value) // It came from JSON.
			path = append(path, encoded...)
		}
		path = append(path, 0)
	}
	key.path = string(path)
	return remember(cache, key, func() (T, error) { return build(field) })
}

func remember[T any](cache *otter.Cache[compiledKey, any], key compiledKey, build func() (T, error)) (T, error) {
	if known, found := cache.GetIfPresent(key); found {
		return known.(T), nil //nolint:forcetypeassert // the key's tag gives the type
	}
	built, err := build()
	if err == nil {
		cache.Set(key, built)
	}
	return built, err
}

// precompile finds every bad argument below a field without resolving anything.
func precompile(field selected) error {
	_, err := compiled(field, 'c', func(field selected) (struct{}, error) {
		if field.typeName() == "Inventory" {
			if _, err := inventoryPlanOf(field); err != nil {
				return struct{}{}, err
			}
		}
		children, err := field.children()
		for i := 0; i < len(children) && err == nil; i++ {
			if err = checkArguments(children[i]); err == nil && children[i].Field.Selections != nil {
				err = precompile(children[i])
			}
		}
		return struct{}{}, err
	})
	return err
}

// checkArguments checks those that mean the same on every field.
func checkArguments(field selected) error {
	first, _ := field.Args["first"].(*int)
	offset, _ := field.Args["offset"].(*int)
	if _, err := pageOf([]int{}, first, offset); err != nil {
		return err
	}
	if container, has := field.Args["container"].(string); has {
		return inventory.CheckContainer(catalogOf(field.ctx), container)
	}
	return nil
}
