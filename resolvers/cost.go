package resolvers

import (
	"github.com/vektah/gqlparser/v2/ast"

	"satchel/internal/budget"
	"satchel/prototypes"
)

// MaxCost bounds an operation's cost as it is estimated before it runs: each field's price, times how often it can
// be in the response.
const MaxCost = budget.MaxCost

// The prices of fields.
const (
	priceWritten  = 1      // a field of an item or prototype; see writer.go
	priceResolved = 4      // any other that is in memory
	priceRead     = 100    // reads a document, or passes over one in MongoDB
	priceScan     = 1000   // may read all of an inventory, its history or the catalog, or makes a change
	priceReplay   = 20_000 // reads many inventories or revisions, or replays a history

	// unpagedLength is taken for a list that has no page size.
	unpagedLength = 10
	// schemaTypes is about how many types introspection lists.
	schemaTypes = 100
)

var prices = map[string]int64{
	"Player.inventory": priceRead, "Player.inventories": priceRead, "Player.mailbox": priceRead, "Player.purchasesLeft": priceRead,
	"Receipt.inventory": priceRead, "Receipt.trades": priceRead,
	"Inventory.item": priceRead, "Inventory.items": priceRead, "Inventory.quantityOf": priceRead, "Inventory.equipment": priceRead,

	"Query.players": priceScan, "Query.prototypes": priceScan, "Query.catalogRevisions": priceScan, "Player.trades": priceScan,
	"Inventory.history": priceScan, "Inventory.changes": priceScan, "Inventory.canCraft": priceScan, "Inventory.recipes": priceScan,

	"Query.itemTrail": priceReplay, "Query.catalogDifference": priceReplay, "Inventory.asOf": priceReplay,
	"Query.exportPlayer": priceReplay, "Mutation.restore": priceReplay, "Mutation.revertChange": priceReplay,
}

// pricer works out a cost. Without a catalog it gives the most that any request could cost.
// Its time is in proportion to the document with fragments spread, which checkShape has bounded.
type pricer struct {
	catalog   *prototypes.Catalog
	listing   *listing
	variables map[string]any
}

func (p pricer) operation(operation *ast.OperationDefinition) int64 {
	return p.selections(operation.SelectionSet, unpagedLength)
}

// selections prices the fields of one object, whose lists have a length unless they say otherwise.
func (p pricer) selections(set ast.SelectionSet, length int64) (cost int64) {
	for _, selection := range set {
		switch typed := selection.(type) {
		case *ast.Field:
			cost += p.field(typed, length)
		case *ast.InlineFragment:
			cost += p.selections(typed.SelectionSet, length)
		case *ast.FragmentSpread:
			cost += p.selections(typed.Definition.SelectionSet, length)
		}
	}
	// Far above the limit, and far enough below overflow to be multiplied by a page.
	return min(cost, 1<<32)
}

func (p pricer) field(field *ast.Field, length int64) int64 {
	name := field.ObjectDefinition.Name + "." + field.Name
	price, paged := priceOf(field, name), field.Definition.Arguments.ForName("first") != nil
	if paged {
		length = p.pageSize(field)
	}
	length = p.knownLength(name, length)
	switch {
	case name == "Player.inventories":
		return length * (price + p.selections(field.SelectionSet, unpagedLength))
	case field.Definition.Type.Elem != nil:
		return price + length*p.selections(field.SelectionSet, unpagedLength)
	case paged:
		return price + p.selections(field.SelectionSet, length)
	}
	return price + p.selections(field.SelectionSet, unpagedLength)
}

func priceOf(field *ast.Field, name string) int64 {
	if name == "Inventory.items" && (field.Arguments.ForName("where") != nil || field.Arguments.ForName("orderBy") != nil) {
		return priceScan
	}
	if price, listed := prices[name]; listed {
		return price
	}
	switch field.ObjectDefinition.Name {
	case "Mutation":
		return priceScan
	case "Query":
		return priceRead
	case "Item", "ItemEdge", "ItemConnection", "Prototype", "PrototypeConnection":
		return priceWritten
	}
	return priceResolved
}

func (p pricer) pageSize(field *ast.Field) int64 {
	size := int64(-1)
	for _, argument := range field.Arguments {
		if argument.Name != "first" && argument.Name != "last" {
			continue
		}
		if argument.Value.Kind == ast.Variable && p.catalog == nil {
			return MaxPageSize
		}
		value, _ := argument.Value.Value(p.variables)
		if number, given := value.(int64); given {
			size = max(size, number)
		}
	}
	if size < 0 {
		return DefaultPageSize
	}
	return min(size, MaxPageSize)
}

// knownLength corrects the length of a list that follows from the schema or the catalog.
func (p pricer) knownLength(name string, length int64) int64 {
	switch {
	case name == "__Schema.types":
		return schemaTypes
	case name == "Player.inventories" && p.catalog == nil:
		return MaxPageSize
	case p.catalog == nil:
		return length
	}
	switch name {
	case "Player.inventories":
		return int64(len(p.catalog.Containers()))
	case "Query.shops":
		return min(length, int64(len(p.catalog.Shops())))
	case "Query.bundles":
		return min(length, int64(len(p.listing.bundles)))
	case "Query.recipes", "Inventory.recipes":
		return min(length, int64(len(p.listing.recipes)))
	}
	return length
}
