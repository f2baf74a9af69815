package prototypes

import (
	"cmp"
	"maps"
)

// Recipe turns some goods into others. Its Name defaults to its ID.
type Recipe struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Consumes Goods  `json:"consumes"`
	Produces Goods  `json:"produces"`
}

// Goods are quantities by prototype id (or former id) and amounts by currency id.
type Goods struct {
	Items      map[string]int64 `json:"items,omitempty"`
	Currencies map[string]int64 `json:"currencies,omitempty"`
	// Tags are quantities of any items with a tag. Only what a recipe consumes may have them.
	Tags map[string]int64 `json:"tags,omitempty"`
}

// Recipes returns the recipes in the order declared, with their items under current ids.
func (c *Catalog) Recipes() []Recipe { return c.recipes.all }

// Recipe returns the one of Recipes with this id, or nil.
func (c *Catalog) Recipe(id string) *Recipe {
	if position, found := c.recipes.positions[id]; found {
		return &c.recipes.all[position]
	}
	return nil
}

func (r Recipe) withDefaults() Recipe {
	return Recipe{r.ID, cmp.Or(r.Name, r.ID), r.Consumes.clone(), r.Produces.clone()}
}

func (g Goods) clone() Goods {
	return Goods{maps.Clone(g.Items), maps.Clone(g.Currencies), maps.Clone(g.Tags)}
}

// IsZero reports whether the goods name nothing.
func (g Goods) IsZero() bool { return len(g.Items)+len(g.Currencies)+len(g.Tags) == 0 }

func (v *validator) checkRecipe(recipe Recipe, report reporter) {
	checkText(recipe.Name, report)
	if recipe.Consumes.IsZero() {
		report("consumes nothing")
	}
	v.checkGoods("consumes", recipe.Consumes, report)
	for _, tag := range sortedKeys(recipe.Consumes.Tags) {
		v.checkTag(tag, report)
		checkRange("the quantity of "+tag, recipe.Consumes.Tags[tag], 1, report)
	}
	if recipe.Produces.IsZero() {
		report("produces nothing")
	}
	v.checkYield("produces", recipe.Produces, report)
}

// checkYield checks goods that a player is given.
func (v *validator) checkYield(verb string, goods Goods, report reporter) {
	if len(goods.Tags) > 0 {
		report("%s tags, which only a recipe's consumes may have; name the items", verb)
	}
	v.checkGoods(verb, goods, report)
}

func (v *validator) checkGoods(verb string, goods Goods, report reporter) {
	totals := map[*Prototype]int64{}
	for _, id := range sortedKeys(goods.Items) {
		quantity := goods.Items[id]
		if p := v.checkItem(verb, id, report); p != nil && quantity > 0 {
			// An id and a former id add up.
			quantity += totals[p]
			totals[p] = quantity
		}
		checkRange("the quantity of "+id, quantity, 1, report)
	}
	for _, id := range sortedKeys(goods.Currencies) {
		v.checkCurrency(verb, id, report)
		checkRange("the amount of "+id, goods.Currencies[id], 1, report)
	}
}

func (v *validator) resolveRecipes() {
	c := v.catalog
	for _, recipe := range c.settings.Recipes {
		recipe.Consumes, recipe.Produces = c.underCurrentIDs(recipe.Consumes), c.underCurrentIDs(recipe.Produces)
		c.recipes.add(recipe.ID, recipe)
	}
}

func (c *Catalog) underCurrentIDs(goods Goods) Goods {
	if len(goods.Items) == 0 {
		return goods
	}
	items := make(map[string]int64, len(goods.Items))
	for id, quantity := range goods.Items {
		items[c.Find(id).ID] += quantity
	}
	goods.Items = items
	return goods
}
