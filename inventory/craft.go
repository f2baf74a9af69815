package inventory

import (
	"cmp"
	"maps"
	"slices"

	"satchel/internal/fault"
	"satchel/prototypes"
)

// Craft follows a recipe. It takes ingredients in order of use, and none that is equipped.
type Craft struct {
	RecipeID string `json:"recipeId"`
	Times    int    `json:"times"`
}

// Name implements [Operation].
func (*Craft) Name() string { return "craft" }

func (c *Craft) check() error {
	return cmp.Or(CheckID("recipeId", c.RecipeID), checkQuantity("times", int64(c.Times)))
}

// scaled returns the recipe, with every quantity multiplied by Times.
func (c *Craft) scaled(catalog *prototypes.Catalog) (recipe prototypes.Recipe, err error) {
	found := catalog.Recipe(c.RecipeID)
	if found == nil {
		return recipe, errNoRecipe(c.RecipeID)
	}
	recipe = *found
	for _, quantities := range []*map[string]int64{
		&recipe.Consumes.Items, &recipe.Consumes.Tags, &recipe.Consumes.Currencies, &recipe.Produces.Items, &recipe.Produces.Currencies,
	} {
		*quantities = maps.Clone(*quantities)
		for id, quantity := range *quantities {
			if (*quantities)[id], err = times(quantity, int64(c.Times), "a quantity in the recipe"); err != nil {
				return recipe, err
			}
		}
	}
	return recipe, nil
}

func errNoRecipe(id string) error { return fault.Invalid("the catalog has no recipe %q", id) }

func (c *Craft) need(n *needer) {
	recipe, err := c.scaled(n.catalog)
	if err != nil || n.All {
		return
	}
	for id, quantity := range recipe.Consumes.Items {
		n.stock(id, quantity)
	}
	for tag, quantity := range recipe.Consumes.Tags {
		ids := []string{}
		for _, prototype := range n.catalog.Tagged(tag) {
			ids = append(ids, prototype.StoredIDs()...)
			if len(ids) > maxIDsPerScan {
				break // So many ask for all of the items, and a tag can be on the whole catalog.
			}
		}
		n.addStock(Stock{PrototypeIDs: ids, Quantity: quantity})
	}
	for id, quantity := range recipe.Produces.Items {
		prototype := n.catalog.Resolve(id)
		n.room(prototype, fresh(prototype, quantity, nil, n.now))
	}
}

// CheckFor refuses what no inventory of the actor's could craft: a recipe that is not there for them.
func (c *Craft) CheckFor(actor Actor, catalog *prototypes.Catalog) error {
	if recipe := catalog.Recipe(c.RecipeID); recipe == nil || !actor.SeesRecipe(catalog, recipe) {
		return cmp.Or(c.check(), errNoRecipe(c.RecipeID))
	}
	return c.check()
}

func (c *Craft) apply(d *draft) error {
	if err := c.CheckFor(d.request.Actor, d.catalog); err != nil {
		return err
	}
	recipe, err := c.scaled(d.catalog)
	if err != nil {
		return err
	}
	d.about(recipe.ID)
	if err := d.consumeGoods(recipe.Consumes); err != nil {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(recipe.Produces.Items)) {
		prototype, err := d.grantable(id)
		if err != nil {
			return err
		}
		if err := d.grant(prototype, fresh(prototype, recipe.Produces.Items[id], nil, d.now), false); err != nil {
			return err
		}
	}
	return d.creditAll(SortedAmounts(recipe.Produces.Currencies), 1)
}

// consumeGoods takes what is named by id first, so that a tag never uses it up.
func (d *draft) consumeGoods(goods prototypes.Goods) error {
	for _, id := range slices.Sorted(maps.Keys(goods.Items)) {
		if err := d.spend(d.catalog.Resolve(id), goods.Items[id]); err != nil {
			return err
		}
	}
	if err := d.consumeTagged(goods.Tags); err != nil {
		return err
	}
	return d.creditAll(SortedAmounts(goods.Currencies), -1)
}

// spend uses up a quantity of a prototype that the catalog asks for, such as an ingredient or a key.
func (d *draft) spend(prototype *prototypes.Prototype, quantity int64) error {
	return d.consume(spendable(d.stacksOf(prototype)), quantity, d.request.Actor.nameOf(prototype))
}

func (d *draft) creditAll(amounts []Amount, sign int64) error {
	for _, amount := range amounts {
		if err := d.credit(amount.Currency, sign*amount.Amount); err != nil {
			return err
		}
	}
	return nil
}
