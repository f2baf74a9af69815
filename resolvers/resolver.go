// Package resolvers turns GraphQL into the domain: a selection into a read plan (inventory.go),
// arguments into operations (mutation.go), and what was read into JSON (writer.go).
package resolvers

import (
	"context"
	"log/slog"
	"sync/atomic"

	"satchel/graph"
	"satchel/prototypes"
	"satchel/store"
)

// Catalogs gives the catalog in force. Each request asks once.
type Catalogs interface {
	Current() *prototypes.Catalog
}

// resolver is the root of the generated executor.
type resolver struct {
	store    *store.Store
	catalogs Catalogs
	log      *slog.Logger
	edition  atomic.Pointer[edition]
}

type (
	queryResolver      struct{ *resolver }
	mutationResolver   struct{ *resolver }
	playerResolver     struct{ *resolver }
	inventoryResolver  struct{ *resolver }
	receiptResolver    struct{ *resolver }
	itemChangeResolver struct{ *resolver }
)

func (r *resolver) Query() graph.QueryResolver           { return queryResolver{r} }
func (r *resolver) Mutation() graph.MutationResolver     { return mutationResolver{r} }
func (r *resolver) Player() graph.PlayerResolver         { return playerResolver{r} }
func (r *resolver) Inventory() graph.InventoryResolver   { return inventoryResolver{r} }
func (r *resolver) Receipt() graph.ReceiptResolver       { return receiptResolver{r} }
func (r *resolver) ItemChange() graph.ItemChangeResolver { return itemChangeResolver{r} }

// These types are [model.Written], so gqlgen parses their arguments but never resolves their fields.

func (*resolver) Item() graph.ItemResolver                               { return nil }
func (*resolver) ItemEdge() graph.ItemEdgeResolver                       { return nil }
func (*resolver) ItemConnection() graph.ItemConnectionResolver           { return nil }
func (*resolver) Prototype() graph.PrototypeResolver                     { return nil }
func (*resolver) PrototypeConnection() graph.PrototypeConnectionResolver { return nil }

type editionKey struct{}

// catalogOf returns the one catalog that a request sees.
func catalogOf(ctx context.Context) *prototypes.Catalog { return editionOf(ctx).catalog }

func editionOf(ctx context.Context) *edition {
	return ctx.Value(editionKey{}).(*edition) //nolint:forcetypeassert // every operation is given one
}

// withEdition pins the current catalog to a request.
func (r *resolver) withEdition(ctx context.Context) context.Context {
	current, catalog := r.edition.Load(), r.catalogs.Current()
	if current == nil || current.catalog != catalog {
		current = newEdition(catalog)
		r.edition.Store(current)
		forgetPrototypes()
	}
	return context.WithValue(ctx, editionKey{}, current)
}
