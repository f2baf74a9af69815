package resolvers

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"satchel/graph"
	"satchel/internal/attr"
	"satchel/inventory"
	"satchel/prototypes"
	"satchel/resolvers/model"
	"satchel/store"
)

func keep[T any](all []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(one T) bool { return !wanted(one) })
}

func (queryResolver) Shops(ctx context.Context, first, offset *int) ([]prototypes.OpenShop, error) {
	return valuesOf(catalogOf(ctx).Shops(), first, offset)
}

func (queryResolver) Shop(ctx context.Context, id string) (*prototypes.OpenShop, error) {
	return catalogOf(ctx).Shop(id), nil
}

func (shopResolver) OfferCount(ctx context.Context, shop *prototypes.OpenShop) (int, error) {
	return len(listingOf(ctx).onSale[shop.ID]), nil
}

func (shopResolver) Offers(ctx context.Context, shop *prototypes.OpenShop, first, offset *int) ([]prototypes.Offer, error) {
	return valuesOf(listingOf(ctx).onSale[shop.ID], first, offset)
}

func (shopResolver) BuyBackPrice(ctx context.Context, shop *prototypes.OpenShop, prototypeID string) (*int64, error) {
	return model.Optional(orZero(shop.Offer(findPrototype(ctx, prototypeID))).BuyBack), nil
}

func (offerResolver) Prototype(ctx context.Context, offer *prototypes.Offer) (*model.Written, error) {
	return writePrototype(ctx, offer.Prototype)
}

func (offerResolver) BuyBackPrice(_ context.Context, offer *prototypes.Offer) (*int64, error) {
	return model.Optional(offer.BuyBack), nil
}

func (offerResolver) Limit(_ context.Context, offer *prototypes.Offer) (*int64, error) {
	return model.Optional(offer.Limit), nil
}

func (offerResolver) Per(_ context.Context, offer *prototypes.Offer) (*string, error) {
	return model.Optional(string(offer.Period)), nil
}

func (r playerResolver) PurchasesLeft(ctx context.Context, player *model.Player, shopID, prototypeID string) (*int64, error) {
	shop, offer, err := inventory.Offer(actorOf(ctx), catalogOf(ctx), shopID, prototypeID)
	if err != nil || offer.Limit == 0 {
		return nil, err
	}
	plan := store.Compile(store.Selection{Counters: inventory.PurchaseCounters(shop, offer), Sized: true})
	ledger, err := r.store.Inventory(ctx, inventory.Ref{Player: player.ID, Container: shop.Container}, plan)
	if err != nil {
		return nil, err
	}
	return new(inventory.PurchasesLeft(shop, offer, ledger.Counters(), time.Now())), nil
}

func (queryResolver) Recipes(ctx context.Context, first, offset *int) ([]prototypes.Recipe, error) {
	return pageOf(listingOf(ctx).recipes, first, offset)
}

func (r inventoryResolver) Recipes(ctx context.Context, of *model.Inventory, first, offset *int) ([]graph.RecipeStatus, error) {
	recipes, err := queryResolver(r).Recipes(ctx, first, offset)
	if err != nil {
		return nil, err
	}
	refusals, err := r.tryCrafting(ctx, of.Ref, convert(recipes, func(recipe prototypes.Recipe) inventory.Craft {
		return inventory.Craft{RecipeID: recipe.ID, Times: 1}
	})...)
	statuses := make([]graph.RecipeStatus, len(refusals))
	for i, refusal := range refusals {
		if statuses[i] = (graph.RecipeStatus{Recipe: &recipes[i], Craftable: refusal == nil}); refusal != nil {
			statuses[i].Refusal = new(refusal.Error())
		}
	}
	return statuses, err
}

func (r inventoryResolver) CanCraft(ctx context.Context, of *model.Inventory, recipeID string, times int) (bool, error) {
	craft := inventory.Craft{RecipeID: recipeID, Times: times}
	if err := craft.CheckFor(actorOf(ctx), catalogOf(ctx)); err != nil {
		return false, err
	}
	refusals, err := r.tryCrafting(ctx, of.Ref, craft)
	return err == nil && refusals[0] == nil, err
}

// tryCrafting asks the rules themselves, so that the answer cannot differ from theirs.
func (r *resolver) tryCrafting(ctx context.Context, ref inventory.Ref, crafts ...inventory.Craft) ([]error, error) {
	return r.store.Preview(ctx, convert(crafts, func(craft inventory.Craft) *inventory.Request {
		return &inventory.Request{
			Actor: actorOf(ctx), Catalog: catalogOf(ctx), Parts: []inventory.Part{{Ref: ref, Operations: []inventory.Operation{&craft}}},
		}
	}))
}

// Items sorts by the ids that are shown, so that a masked prototype's place says nothing of its real id.
func (goodsResolver) Items(ctx context.Context, goods *prototypes.Goods) ([]inventory.Kind, error) {
	actor, catalog := actorOf(ctx), catalogOf(ctx)
	kinds := make([]inventory.Kind, 0, len(goods.Items))
	for id, quantity := range goods.Items {
		kinds = append(kinds, inventory.Kind{PrototypeID: actor.Mask(catalog.Resolve(id)).ID, Quantity: quantity})
	}
	slices.SortFunc(kinds, func(a, b inventory.Kind) int {
		return cmp.Or(cmp.Compare(a.PrototypeID, b.PrototypeID), cmp.Compare(a.Quantity, b.Quantity))
	})
	return kinds, nil
}

func (goodsResolver) Tags(_ context.Context, goods *prototypes.Goods) ([]graph.TagQuantity, error) {
	return convert(slices.Sorted(maps.Keys(goods.Tags)), func(tag string) graph.TagQuantity {
		return graph.TagQuantity{Tag: tag, Quantity: goods.Tags[tag]}
	}), nil
}

func (goodsResolver) Currencies(_ context.Context, goods *prototypes.Goods) ([]inventory.Amount, error) {
	return inventory.SortedAmounts(goods.Currencies), nil
}

func (queryResolver) Bundles(ctx context.Context, first, offset *int) ([]prototypes.OpenBundle, error) {
	return valuesOf(listingOf(ctx).bundles, first, offset)
}

func (queryResolver) Bundle(ctx context.Context, prototypeID string) (*prototypes.OpenBundle, error) {
	return catalogOf(ctx).Bundle(findPrototype(ctx, prototypeID)), nil
}

func (bundleResolver) Prototype(ctx context.Context, bundle *prototypes.OpenBundle) (*model.Written, error) {
	return writePrototype(ctx, bundle.Prototype)
}

func (bundleResolver) Key(ctx context.Context, bundle *prototypes.OpenBundle) (*model.Written, error) {
	return writeMasked(ctx, bundle.Key)
}

func (bundleResolver) Contents(_ context.Context, bundle *prototypes.OpenBundle) (*prototypes.Goods, error) {
	goods := &prototypes.Goods{Items: map[string]int64{}, Currencies: map[string]int64{}}
	for _, drop := range bundle.Contents {
		if drop.Prototype == nil {
			goods.Currencies[drop.Currency] += drop.Quantity
		} else {
			goods.Items[drop.Prototype.ID] += drop.Quantity
		}
	}
	return goods, nil
}

func (lootTableResolver) Pity(_ context.Context, table *prototypes.Loot) (*int, error) {
	return model.Optional(table.Pity), nil
}

func (lootTableResolver) SlotsNeeded(_ context.Context, table *prototypes.Loot) (int, error) {
	return table.Worst().Slots, nil
}

func (oddsResolver) Prototype(ctx context.Context, odds *prototypes.Odds) (*model.Written, error) {
	return writeMasked(ctx, odds.Prototype)
}

func (oddsResolver) Currency(_ context.Context, odds *prototypes.Odds) (*string, error) {
	return model.Optional(odds.Currency), nil
}

func (oddsResolver) Attributes(ctx context.Context, odds *prototypes.Odds) (attr.Map, error) {
	if actorOf(ctx).Mask(odds.Prototype) == prototypes.Masked {
		return attr.Map{}, nil
	}
	return attr.Merge(attr.Map{}, odds.Attributes), nil
}
