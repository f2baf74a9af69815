package prototypes

import (
	"maps"
	"slices"
	"strings"
)

// MaxCapacity is the most slots that a container may have.
const MaxCapacity = 100_000

// playerActions are the words that playerMay accepts.
var playerActions = []string{"arrange", "buy", "claim", "craft", "equip", "open", "remove", "sell", "trade", "transfer"}

// Settings is what catalog.yaml says about the game.
type Settings struct {
	// PlayerMay lists what a player's own token may do besides read.
	PlayerMay []string `json:"playerMay,omitempty"`
	// Containers defaults to one: bag, with 1,000 slots.
	Containers []Container `json:"containers"`
	// Currencies defaults to one: gold.
	Currencies []Currency `json:"currencies"`
	Shops      []Shop     `json:"shops,omitempty"`
	Recipes    []Recipe   `json:"recipes,omitempty"`
}

// Container is a kind of inventory that every player has.
type Container struct {
	ID       string `json:"id"`
	Capacity int    `json:"capacity"`
}

// Currency is a kind of balance. Its Name defaults to its ID.
type Currency struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Tradable bool   `json:"tradable,omitempty"`
}

// Shop sells its stock at the prototypes' prices, and buys it back at a percentage of them.
type Shop struct {
	ID             string `json:"id"`
	Currency       string `json:"currency"`
	Stock          Stock  `json:"stock"`
	BuyBackPercent int    `json:"buyBackPercent,omitempty"`
}

// Stock names prototypes by category, by tag or by id.
type Stock struct {
	Categories []string `json:"categories,omitempty"`
	Tags       []string `json:"tags,omitempty"`
	Items      []string `json:"items,omitempty"`
}

// Recipe turns some goods into others.
type Recipe struct {
	ID       string `json:"id"`
	Consumes Goods  `json:"consumes"`
	Produces Goods  `json:"produces"`
}

// Goods are quantities by prototype id (or former id) and amounts by currency id.
type Goods struct {
	Items      map[string]int64 `json:"items,omitempty"`
	Currencies map[string]int64 `json:"currencies,omitempty"`
}

// withDefaults returns a complete copy that shares no memory with s.
func (s Settings) withDefaults() Settings {
	s.PlayerMay = slices.Compact(slices.Sorted(slices.Values(s.PlayerMay)))
	s.Containers, s.Currencies = slices.Clone(s.Containers), slices.Clone(s.Currencies)
	s.Shops, s.Recipes = slices.Clone(s.Shops), slices.Clone(s.Recipes)
	if len(s.Containers) == 0 {
		s.Containers = []Container{{ID: "bag", Capacity: 1000}}
	}
	if len(s.Currencies) == 0 {
		s.Currencies = []Currency{{ID: "gold", Name: "Gold", Tradable: true}}
	}
	for i, currency := range s.Currencies {
		if currency.Name == "" {
			s.Currencies[i].Name = currency.ID
		}
	}
	for i, shop := range s.Shops {
		stock := shop.Stock
		s.Shops[i].Stock = Stock{slices.Clone(stock.Categories), slices.Clone(stock.Tags), slices.Clone(stock.Items)}
	}
	for i, recipe := range s.Recipes {
		s.Recipes[i].Consumes, s.Recipes[i].Produces = recipe.Consumes.clone(), recipe.Produces.clone()
	}
	return s
}

func (g Goods) clone() Goods { return Goods{maps.Clone(g.Items), maps.Clone(g.Currencies)} }

// checkSettings checks the settings, and their references into the catalog.
func (v *validator) checkSettings() {
	settings := v.catalog.settings
	for _, action := range settings.PlayerMay {
		if !slices.Contains(playerActions, action) {
			v.inSettings("playerMay", -1)("playerMay: %q is not one of %s", action, strings.Join(playerActions, ", "))
		}
	}
	containers, currencies, shops, recipes := idSet{}, idSet{}, idSet{}, idSet{}
	for i, container := range settings.Containers {
		report := containers.declare("container", container.ID, v.inSettings("containers", i))
		if container.Capacity < 1 || container.Capacity > MaxCapacity {
			report("capacity is %d, and must be from 1 to %d", container.Capacity, MaxCapacity)
		}
	}
	for i, currency := range settings.Currencies {
		checkText(currency.Name, currencies.declare("currency", currency.ID, v.inSettings("currencies", i)))
	}
	for i, shop := range settings.Shops {
		v.checkShop(shop, currencies, shops.declare("shop", shop.ID, v.inSettings("shops", i)))
	}
	for i, recipe := range settings.Recipes {
		report := recipes.declare("recipe", recipe.ID, v.inSettings("recipes", i))
		v.checkGoods("consumes", recipe.Consumes, currencies, report)
		v.checkGoods("produces", recipe.Produces, currencies, report)
	}
}

type idSet map[string]bool

// declare checks and records an id, and returns a reporter that names its owner.
func (set idSet) declare(kind, id string, report reporter) reporter {
	named := func(format string, args ...any) {
		report("%s %.140q: "+format, append([]any{kind, id}, args...)...)
	}
	checkID(id, named)
	if set[id] {
		named("the id is repeated")
	}
	set[id] = true
	return named
}

func (v *validator) checkShop(shop Shop, currencies idSet, report reporter) {
	if !currencies[shop.Currency] {
		report("currency %q is not declared under currencies", shop.Currency)
	}
	// Above 100, buying and selling back would mint money.
	if shop.BuyBackPercent < 0 || shop.BuyBackPercent > 100 {
		report("buyBackPercent is %d, and must be from 0 to 100", shop.BuyBackPercent)
	}
	if v.incomplete {
		return
	}
	for _, category := range shop.Stock.Categories {
		if !slices.ContainsFunc(v.catalog.all, func(p *Prototype) bool { return p.Category == category }) {
			report("no prototype has the category %q", category)
		}
	}
	for _, tag := range shop.Stock.Tags {
		if !slices.ContainsFunc(v.catalog.all, func(p *Prototype) bool { return slices.Contains(p.Tags, tag) }) {
			report("no prototype has the tag %q", tag)
		}
	}
	for _, id := range shop.Stock.Items {
		if v.catalog.Find(id) == nil {
			report("stocks %q, which is not a prototype", id)
		}
	}
}

func (v *validator) checkGoods(verb string, goods Goods, currencies idSet, report reporter) {
	if len(goods.Items)+len(goods.Currencies) == 0 {
		report("%s nothing", verb)
	}
	for _, id := range slices.Sorted(maps.Keys(goods.Items)) {
		if v.catalog.Find(id) == nil && !v.incomplete {
			report("%s %q, which is not a prototype", verb, id)
		}
		checkRange("the quantity of "+id, goods.Items[id], 1, report)
	}
	for _, id := range slices.Sorted(maps.Keys(goods.Currencies)) {
		if !currencies[id] {
			report("%s %q, which is not declared under currencies", verb, id)
		}
		checkRange("the amount of "+id, goods.Currencies[id], 1, report)
	}
}
