package prototypes

import (
	"fmt"
	"maps"
	"slices"
)

// good numbers something that deals take and give: a prototype by its Index, and after those a
// currency, any item with a tag, or one roll of a loot table.
type good int

type (
	currencyGood string
	tagGood      string
)

type portion struct {
	good     good
	quantity float64
}

// deal is one way to turn goods into others. Where chance decides, it gives the mean.
type deal struct {
	takes, gives []portion
	// name is set for a recipe or a bundle, and comparison then words its cost and its worth.
	name, comparison string
}

// basket holds quantities while a deal is put together.
type basket map[good]float64

// portions are in a fixed order, so that their sums always round alike.
func (b basket) portions() []portion {
	return mapped(slices.Sorted(maps.Keys(b)), func(g good) portion { return portion{g, b[g]} })
}

// dealBook is every deal that a catalog offers to players.
type dealBook struct {
	catalog *Catalog
	// numbers holds the goods that are not prototypes.
	numbers map[any]good
	// sources holds the deals that give each good.
	sources [][]*deal
	// named are the recipes and bundles. Each of rolls comes after those of the tables that it rolls.
	named, sales, rolls []*deal
	// upstream are the deals that lead to what the named ones take, each after its own sources
	// unless they form a loop.
	upstream []*deal
}

func newDealBook(c *Catalog) *dealBook {
	b := &dealBook{catalog: c, numbers: map[any]good{}, sources: make([][]*deal, len(c.all))}
	for _, currency := range c.Currencies() {
		b.currency(currency.ID)
	}
	for _, terms := range c.bestTerms() {
		for _, e := range terms {
			b.addShopping(e)
		}
	}
	for _, recipe := range c.Recipes() {
		b.addRecipe(recipe)
	}
	for _, bundle := range c.Bundles() {
		b.addBundle(bundle)
	}
	b.findUpstream()
	return b
}

func (b *dealBook) findUpstream() {
	traced, listed := make([]bool, len(b.sources)), map[*deal]bool{}
	var trace func(*deal)
	trace = func(d *deal) {
		for _, taken := range d.takes {
			if traced[taken.good] {
				continue
			}
			traced[taken.good] = true
			for _, source := range b.sources[taken.good] {
				if !listed[source] {
					listed[source] = true
					trace(source)
					b.upstream = append(b.upstream, source)
				}
			}
		}
	}
	for _, d := range b.named {
		trace(d)
	}
}

// number returns a good's number, and whether it had one already.
func (b *dealBook) number(key any) (g good, known bool) {
	if g, known = b.numbers[key]; !known {
		g = good(len(b.sources))
		b.numbers[key], b.sources = g, append(b.sources, nil)
	}
	return g, known
}

func (b *dealBook) currency(id string) good {
	g, _ := b.number(currencyGood(id))
	return g
}

func (b *dealBook) tag(tag string) good {
	g, known := b.number(tagGood(tag))
	if !known {
		for _, p := range b.catalog.Tagged(tag) {
			b.add([]portion{{good(p.Index), 1}}, []portion{{g, 1}})
		}
	}
	return g
}

// roll goes by the long run, in which pity makes rare entries commoner.
func (b *dealBook) roll(l *Loot) good {
	g, known := b.number(l)
	if known {
		return g
	}
	gives := b.basketOf(l.contents)
	for _, e := range l.any.entries {
		mean := float64(l.Rolls) * l.shareWithPity(e) * e.meanQuantity()
		if e.givesDrop() {
			gives[b.dropped(e.drop)] += mean
		} else if e.table != nil {
			gives[b.roll(e.table)] += mean
		}
	}
	b.rolls = append(b.rolls, b.add([]portion{{g, 1}}, gives.portions()))
	return g
}

func (b *dealBook) dropped(drop Drop) good {
	if drop.Prototype == nil {
		return b.currency(drop.Currency)
	}
	return good(drop.Prototype.Index)
}

func (b *dealBook) basketOf(drops []Drop) basket {
	goods := basket{}
	for _, drop := range drops {
		goods[b.dropped(drop)] += float64(drop.Quantity)
	}
	return goods
}

func (b *dealBook) add(takes, gives []portion) *deal {
	d := &deal{takes: takes, gives: gives}
	for _, given := range gives {
		b.sources[given.good] = append(b.sources[given.good], d)
	}
	return d
}

func (b *dealBook) addShopping(e exchange) {
	item, currency := []portion{{good(e.prototype.Index), 1}}, b.currency(e.seller.Currency)
	if !e.prototype.Retired {
		b.add([]portion{{currency, float64(e.paid)}}, item)
	}
	if e.got > 0 {
		b.sales = append(b.sales, b.add(item, []portion{{currency, float64(e.got)}}))
	}
}

func (b *dealBook) addRecipe(recipe Recipe) {
	produced := b.catalog.drops(recipe.Produces)
	if len(produced) < len(recipe.Produces.Items)+len(recipe.Produces.Currencies) {
		return // It makes something retired, so nobody can craft it.
	}
	takes := basket{}
	for id, quantity := range recipe.Consumes.Items {
		takes[good(b.catalog.Find(id).Index)] = float64(quantity)
	}
	for id, amount := range recipe.Consumes.Currencies {
		takes[b.currency(id)] = float64(amount)
	}
	for _, tag := range sortedKeys(recipe.Consumes.Tags) {
		takes[b.tag(tag)] = float64(recipe.Consumes.Tags[tag])
	}
	b.addNamed(fmt.Sprintf("recipe %q", recipe.ID), "what it consumes costs %s, and what it produces sells for %s",
		takes, b.basketOf(produced))
}

func (b *dealBook) addBundle(bundle *OpenBundle) {
	takes, gives := basket{good(bundle.Prototype.Index): 1}, b.basketOf(bundle.Contents)
	if bundle.Key != nil {
		takes[good(bundle.Key.Index)] = 1
	}
	if bundle.Table != nil {
		gives[b.roll(bundle.Table)] = 1
	}
	b.addNamed(fmt.Sprintf("bundle %q", bundle.Prototype.ID), "opening one costs %s, and what it holds sells for %s on average",
		takes, gives)
}

// addNamed cancels an item that is taken and given back, such as a tool, since one lasts for ever.
// It stays among what the deal takes, at a quantity of 0, because that one must come from somewhere.
func (b *dealBook) addNamed(name, comparison string, takes, gives basket) {
	for g, quantity := range takes {
		if int(g) < len(b.catalog.all) {
			returned := min(quantity, gives[g])
			takes[g], gives[g] = quantity-returned, gives[g]-returned
		}
	}
	maps.DeleteFunc(gives, func(_ good, quantity float64) bool { return quantity == 0 })
	d := b.add(takes.portions(), gives.portions())
	d.name, d.comparison, b.named = name, comparison, append(b.named, d)
}
