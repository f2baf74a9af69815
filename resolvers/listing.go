package resolvers

import (
	"context"
	"maps"
	"slices"

	"satchel/inventory"
	"satchel/prototypes"
)

// listing has the lists of a catalog as players see them, or as staff do. They are made once for each edition,
// so that a page of one costs the same however large the catalog is.
type listing struct {
	categories []string
	recipes    []prototypes.Recipe
	bundles    []*prototypes.OpenBundle
	// onSale has each shop's offers, by the shop's id.
	onSale map[string][]*prototypes.Offer
}

func listingOf(ctx context.Context) *listing { return editionOf(ctx).listingFor(actorOf(ctx)) }

func (e *edition) listingFor(actor inventory.Actor) *listing {
	if actor.SeesAll() {
		return e.staffListing()
	}
	return e.playerListing()
}

func newListing(actor inventory.Actor, catalog *prototypes.Catalog) *listing {
	categories := map[string]bool{}
	for _, p := range catalog.All() {
		if p.Category != "" && actor.SeesPrototype(p) {
			categories[p.Category] = true
		}
	}
	onSale := map[string][]*prototypes.Offer{}
	for _, shop := range catalog.Shops() {
		onSale[shop.ID] = keep(shop.Offers, inventory.OnSale)
	}
	return &listing{
		categories: slices.Sorted(maps.Keys(categories)),
		recipes:    keep(catalog.Recipes(), func(recipe prototypes.Recipe) bool { return actor.SeesRecipe(catalog, &recipe) }),
		bundles:    keep(catalog.Bundles(), func(b *prototypes.OpenBundle) bool { return actor.SeesPrototype(b.Prototype) }),
		onSale:     onSale,
	}
}
