package store_test

import (
	"fmt"
	"slices"
	"testing/fstest"
	"time"

	"satchel/internal/attr"
	"satchel/inventory"
	"satchel/prototypes"
)

// The ids of the coin and the shop cannot be field names as they are.
const (
	coin = "$go.ld"
	shop = "a.b$%"
)

// economyCatalog has loot that is not left to chance: only pity draws the rare entry.
func economyCatalog(capacity int, maxStack int64) *prototypes.Catalog {
	items := fmt.Sprintf(`id,tags,maxStack,formerIds,health,expiresIn
sword,sharp,1,,100,
potion,,%d,elixir,,
arrow,sharp|light,3,,,
cake,light,5,,,1h
chest,,5,,,
kit,,5,,,
`, maxStack)
	settings := fmt.Sprintf(`
containers: [{id: bag, capacity: %d}, {id: bank, capacity: 8}]
mailbox: {capacity: 12, gifts: 3}
currencies: [{id: %[2]q, tradable: true}, {id: "0"}]
shops:
  - id: %[3]q
    currency: %[2]q
    prices: {sword: 6, potion: 2, arrow: 2, cake: 2}
    buyBackPercent: 50
    limits: {sword: 12, potion: {count: 40, per: day}}
recipes:
  - {id: brew, consumes: {items: {potion: 2}}, produces: {items: {arrow: 2}, currencies: {"0": 1}}}
  - {id: melt, consumes: {tags: {sharp: 2}, currencies: {%[2]q: 1}}, produces: {items: {potion: 1, chest: 1}}}
  - {id: mix, consumes: {tags: {light: 2, sharp: 1}}, produces: {items: {kit: 1}}}
bundles:
  - {item: kit, key: potion, contents: {items: {arrow: 2, cake: 1}, currencies: {%[2]q: 5}}}
  - {item: chest, table: loot}
lootTables:
  - id: loot
    pity: 3
    entries:
      - {item: potion, weight: 1000000000, attributes: {note: [1, 1]}}
      - {item: arrow, quantity: 4, rare: true}
slots:
  - {id: hand, accepts: {tags: [sharp]}}
  - {id: belt, accepts: {items: [potion, arrow]}}
`, capacity, coin, shop)
	return must(prototypes.LoadFS(fstest.MapFS{"items.csv": {Data: []byte(items)}, "catalog.yaml": {Data: []byte(settings)}}))
}

var economyMakers = []maker{
	func(g *generator, _ inventory.Ref) inventory.Operation {
		return &inventory.GrantItem{PrototypeID: pick(g, "chest", "kit", "cake", "arrow"), Quantity: pick[int64](g, 2, 3, 30), MailOverflow: g.oneIn(2)}
	},
	func(g *generator, _ inventory.Ref) inventory.Operation {
		return &inventory.GrantItem{PrototypeID: g.prototype(), Quantity: g.quantity(), ExpiresAt: g.moment()}
	},
	func(g *generator, ref inventory.Ref) inventory.Operation {
		if g.oneIn(3) {
			return &inventory.UpdateItem{ItemID: g.item(ref), NeverExpires: true}
		}
		return &inventory.UpdateItem{ItemID: g.item(ref), ExpiresAt: g.moment()}
	},
	func(g *generator, _ inventory.Ref) inventory.Operation {
		return &inventory.RemoveItems{Limit: pick(g, nil, new(2)), Where: pick(g,
			&inventory.Filter{Prototype: &inventory.PrototypeFilter{IDs: []string{g.prototype()}}},
			&inventory.Filter{Prototype: &inventory.PrototypeFilter{IDs: []string{g.prototype(), g.prototype()}}, Equipped: new(false)},
			&inventory.Filter{Prototype: &inventory.PrototypeFilter{IDs: []string{g.prototype()}}, Attributes: []attr.Filter{{Key: "note"}}},
			&inventory.Filter{Attributes: []attr.Filter{{Key: "note"}}})}
	},
	func(g *generator, _ inventory.Ref) inventory.Operation {
		pair := pick(g, [2]string{"kit", "chest"}, [2]string{"cake", "chest"}, [2]string{"arrow", "potion"})
		return &inventory.ReplacePrototype{FromPrototypeID: pair[0], ToPrototypeID: pair[1]}
	},
	func(g *generator, _ inventory.Ref) inventory.Operation {
		return &inventory.AdjustBalance{Currency: g.currency(), Amount: pick[int64](g, 50, 20, -5)}
	},
	func(g *generator, _ inventory.Ref) inventory.Operation {
		return &inventory.SetBalance{Currency: g.currency(), Amount: pick[int64](g, 0, 60, 1<<40)}
	},
	func(g *generator, _ inventory.Ref) inventory.Operation {
		return &inventory.ReclaimBalance{Currency: g.currency(), Amount: 30}
	},
	func(g *generator, _ inventory.Ref) inventory.Operation {
		return &inventory.BuyItem{ShopID: shop, PrototypeID: pick(g, g.prototype(), "cake"), Quantity: g.quantity()}
	},
	func(g *generator, ref inventory.Ref) inventory.Operation {
		return &inventory.SellItem{ShopID: shop, ItemID: g.item(ref), Quantity: g.oneOrAll()}
	},
	func(g *generator, _ inventory.Ref) inventory.Operation {
		return &inventory.Craft{RecipeID: pick(g, "brew", "melt", "mix"), Times: pick(g, 1, 1, 3)}
	},
	func(g *generator, ref inventory.Ref) inventory.Operation {
		return &inventory.OpenItem{ItemID: g.itemOf(ref, "chest", "kit"), Quantity: pick[int64](g, 1, 1, 2), MailOverflow: g.oneIn(2)}
	},
	func(g *generator, ref inventory.Ref) inventory.Operation {
		return &inventory.SplitStack{ItemID: g.itemOf(ref, "potion", "elixir"), Quantity: 1}
	},
	func(g *generator, ref inventory.Ref) inventory.Operation {
		return &inventory.MergeStacks{FromItemID: g.itemOf(ref, "potion", "elixir"), IntoItemID: g.itemOf(ref, "potion", "elixir"), Quantity: g.oneOrAll()}
	},
	func(g *generator, ref inventory.Ref) inventory.Operation {
		return &inventory.Equip{ItemID: g.itemOf(ref, "sword", "arrow", "elixir"), Slot: pick(g, "hand", "belt")}
	},
	func(g *generator, _ inventory.Ref) inventory.Operation {
		return &inventory.Unequip{Slot: pick(g, "hand", "belt")}
	},
	func(g *generator, _ inventory.Ref) inventory.Operation {
		return &inventory.AdjustCapacity{Slots: pick(g, 1, -1)}
	},
}

var exchangeMakers = []maker{
	func(g *generator, ref inventory.Ref) inventory.Operation {
		return &inventory.MoveItem{ItemID: g.item(ref), Quantity: g.oneOrAll(), ToContainer: g.containerOf(ref.Player)}
	},
	func(g *generator, ref inventory.Ref) inventory.Operation {
		to := pick(g, ann, veteran, pick(g, g.refs...))
		return &inventory.Transfer{ToPlayerID: to.Player, ToContainer: to.Container, Items: g.portions(ref), Currencies: g.amounts()}
	},
	func(g *generator, ref inventory.Ref) inventory.Operation {
		return &inventory.ClaimMail{Items: pick(g, nil, g.portions(ref.Mailbox()))}
	},
	func(g *generator, ref inventory.Ref) inventory.Operation {
		to := map[string]inventory.Ref{ann.Player: veteran, veteran.Player: ann}[ref.Player]
		want := inventory.Goods{Prototypes: pick(g, nil, []inventory.Kind{{PrototypeID: g.prototype(), Quantity: g.quantity()}})}
		// An offer does not change the inventory that it looks at, so no version says when it looked.
		if g.alone && g.oneIn(2) {
			want.Items = g.portions(to)
		}
		return &inventory.OfferTrade{ToPlayerID: to.Player, ToContainer: to.Container, Give: inventory.Goods{Items: g.portions(ref), Currencies: g.amounts()}, Want: want}
	},
	func(g *generator, ref inventory.Ref) inventory.Operation {
		return &inventory.AcceptTrade{TradeReply: g.reply(func(t *inventory.Trade) bool { return t.To == ref })}
	},
	func(g *generator, ref inventory.Ref) inventory.Operation {
		return &inventory.DeclineTrade{TradeReply: g.reply(func(t *inventory.Trade) bool { return t.To == ref && g.oneIn(2) })}
	},
	func(g *generator, ref inventory.Ref) inventory.Operation {
		return &inventory.CancelTrade{TradeReply: g.reply(func(t *inventory.Trade) bool { return t.From == ref && g.oneIn(2) })}
	},
}

func (g *generator) currency() string { return pick(g, coin, coin, "0") }

// oneOrAll is one of a stack, or nil for all of it.
func (g *generator) oneOrAll() *int64 { return pick(g, nil, new(int64(1))) }

func (g *generator) portions(ref inventory.Ref) []inventory.Portion {
	return []inventory.Portion{{ItemID: g.item(ref), Quantity: g.oneOrAll()}}
}

func (g *generator) amounts() []inventory.Amount {
	return pick(g, nil, nil, []inventory.Amount{{Currency: g.currency(), Amount: 3}})
}

func (g *generator) containerOf(player string) string {
	return pick(g, slices.DeleteFunc(slices.Clone(g.refs), func(ref inventory.Ref) bool { return ref.Player != player })...).Container
}

// moment is a time of expiry: a new one, or the last again so that stacks share it.
func (g *generator) moment() *time.Time {
	if g.moments == nil || g.oneIn(2) {
		g.moments = append(g.moments, time.Now().Add(pick(g, 30*time.Millisecond, time.Second, time.Hour)).Truncate(time.Millisecond))
	}
	return new(g.moments[len(g.moments)-1])
}

// itemOf mostly names an item of one of some prototypes.
func (g *generator) itemOf(ref inventory.Ref, prototypeIDs ...string) string {
	held := slices.DeleteFunc(slices.Clone(g.model[ref].Items), func(item *inventory.Item) bool { return !slices.Contains(prototypeIDs, item.PrototypeID) })
	if len(held) == 0 || g.oneIn(8) {
		return g.item(ref)
	}
	return pick(g, held...).ID
}

// reply names the newest open trade that fits.
func (g *generator) reply(fits func(*inventory.Trade) bool) inventory.TradeReply {
	for _, trade := range slices.Backward(*g.trades) {
		if fits(trade) {
			return inventory.TradeReply{TradeID: trade.ID}
		}
	}
	return inventory.TradeReply{TradeID: "none"}
}
