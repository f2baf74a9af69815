// Package resolvers turns GraphQL into the domain: a selection into a read plan (inventory.go),
// arguments into operations (mutation.go), and what was read into JSON (writer.go).
package resolvers

import (
	"context"
	"log/slog"
	"sync/atomic"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"satchel/graph"
	"satchel/internal/livecatalog"
	"satchel/prototypes"
	"satchel/store"
)

// resolver is the root of the generated executor.
type resolver struct {
	store    *store.Store
	catalogs livecatalog.Source
	log      *slog.Logger
	edition  atomic.Pointer[edition]
}

type (
	queryResolver             struct{ *resolver }
	mutationResolver          struct{ *resolver }
	subscriptionResolver      struct{ *resolver }
	playerResolver            struct{ *resolver }
	inventoryResolver         struct{ *resolver }
	receiptResolver           struct{ *resolver }
	itemChangeResolver        struct{ *resolver }
	itemSnapshotResolver      struct{ *resolver }
	pastInventoryResolver     struct{ *resolver }
	prototypeQuantityResolver struct{ *resolver }
	catalogResolver           struct{ *resolver }
	shopResolver              struct{ *resolver }
	offerResolver             struct{ *resolver }
	goodsResolver             struct{ *resolver }
	bundleResolver            struct{ *resolver }
	lootTableResolver         struct{ *resolver }
	oddsResolver              struct{ *resolver }
	jobResolver               struct{ *resolver }
	censusResolver            struct{ *resolver }
	prototypeTotalResolver    struct{ *resolver }
)

func (r *resolver) Query() graph.QueryResolver                 { return queryResolver{r} }
func (r *resolver) Mutation() graph.MutationResolver           { return mutationResolver{r} }
func (r *resolver) Subscription() graph.SubscriptionResolver   { return subscriptionResolver{r} }
func (r *resolver) Player() graph.PlayerResolver               { return playerResolver{r} }
func (r *resolver) Inventory() graph.InventoryResolver         { return inventoryResolver{r} }
func (r *resolver) Receipt() graph.ReceiptResolver             { return receiptResolver{r} }
func (r *resolver) ItemChange() graph.ItemChangeResolver       { return itemChangeResolver{r} }
func (r *resolver) ItemSnapshot() graph.ItemSnapshotResolver   { return itemSnapshotResolver{r} }
func (r *resolver) PastInventory() graph.PastInventoryResolver { return pastInventoryResolver{r} }
func (r *resolver) PrototypeQuantity() graph.PrototypeQuantityResolver {
	return prototypeQuantityResolver{r}
}
func (r *resolver) Catalog() graph.CatalogResolver     { return catalogResolver{r} }
func (r *resolver) Shop() graph.ShopResolver           { return shopResolver{r} }
func (r *resolver) Offer() graph.OfferResolver         { return offerResolver{r} }
func (r *resolver) Goods() graph.GoodsResolver         { return goodsResolver{r} }
func (r *resolver) Bundle() graph.BundleResolver       { return bundleResolver{r} }
func (r *resolver) LootTable() graph.LootTableResolver { return lootTableResolver{r} }
func (r *resolver) Odds() graph.OddsResolver           { return oddsResolver{r} }
func (r *resolver) Job() graph.JobResolver             { return jobResolver{r} }
func (r *resolver) Census() graph.CensusResolver       { return censusResolver{r} }
func (r *resolver) PrototypeTotal() graph.PrototypeTotalResolver {
	return prototypeTotalResolver{r}
}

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
	return ctx.Value(editionKey{}).(func() *edition)() //nolint:forcetypeassert // every operation is given one
}

// withEdition pins the current catalog to a request. A subscription lasts, so it follows the catalog.
func (r *resolver) withEdition(ctx context.Context) context.Context {
	if graphql.GetOperationContext(ctx).Operation.Operation == ast.Subscription {
		return context.WithValue(ctx, editionKey{}, r.currentEdition)
	}
	pinned := r.currentEdition()
	return context.WithValue(ctx, editionKey{}, func() *edition { return pinned })
}

func (r *resolver) currentEdition() *edition {
	current, status := r.edition.Load(), r.catalogs.Status()
	if current == nil || current.catalog != status.Catalog || current.revision != status.Revision {
		current = newEdition(status.Catalog, status.Revision)
		r.edition.Store(current)
		forgetPrototypes()
	}
	return current
}
