package resolvers_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"satchel/internal/apitest"
	"satchel/inventory"
)

const manyItems = 40

// storedPrototypes has a former id, and one that has left the catalog.
var storedPrototypes = []string{"sword", "sword", "axe", "potion", "coin", "penny", "gone"}

const modelPrototypes = `[
	{"id": "sword", "name": "Sword", "names": {"fr": "Lame", "zh-TW": "鐵劍"}, "category": "weapon", "tags": ["metal", "sharp"], "price": 90,
		"health": 100, "stats": {"fire": 1, "deep": {"x": 1.5}}},
	{"id": "potion", "name": "Potion", "category": "drink", "price": 5, "maxStack": 10, "label": "red", "list": [{"x": 1}], "expiresIn": 60},
	{"id": "coin", "name": "Coin", "tags": ["metal"], "maxStack": 9007199254740991, "formerIds": ["penny"], "tradable": false},
	{"id": "axe", "name": "war axe", "category": "weapon", "tags": ["sharp"], "price": 90, "health": 7, "stats": {"fire": 7}, "retired": true}
]`

// modelCatalog has some spare weapons that nobody holds.
func modelCatalog(spares int) apitest.Files {
	files := catalogWith("currencies: [{id: gold}, {id: gems}]")
	files["items.json"] = modelPrototypes
	if spares > 0 {
		var rows strings.Builder
		for i := range spares {
			fmt.Fprintf(&rows, "sword%d,weapon,metal|sharp,7,red,1,1.5\n", i)
		}
		files["spares.csv"] = "id,category,tags,health,label,stats.fire,stats.deep.x\n" + rows.String()
	}
	return files
}

func anyValue(r *rand.Rand) any {
	return pick[any](r, nil, true, false, int64(7), int64(-3), 2.5, "$items", "\"é\"\n", object{},
		[]any{}, []any{int64(7)}, []any{object{"x": int64(2), "fire": int64(3)}, nil})
}

func randomAttributes(r *rand.Rand, keys ...string) object {
	attributes := object{}
	for _, key := range keys {
		switch roll := r.IntN(5); {
		case roll < 2:
		case key == "stats" && roll > 2:
			attributes[key] = randomAttributes(r, "fire", "deep")
		case key == "deep" && roll > 2:
			attributes[key] = randomAttributes(r, "x", "y")
		default:
			attributes[key] = anyValue(r)
		}
	}
	return attributes
}

// newWorld fills a game. Its players have many items unless they are ann or few.
func newWorld(g game, others ...string) *world {
	r := rand.New(rand.NewPCG(1, 1))
	w := &world{catalog: g.Current(), players: map[string]*modelPlayer{"ann": {}}}
	ids := append([]string{"many", "fading", "few"}, others...)
	for _, id := range ids {
		count := manyItems
		if id == "few" {
			count = 2
		}
		w.players[id] = newModelPlayer(g, r, id, count)
	}
	w.expireSome(g, "fading")
	w.orders = []*itemOrder{{by: []any{}}}
	fields := []enum{"ATTRIBUTE", "ARRIVAL", "QUANTITY", "EXPIRES_AT", "CATALOG", "ATTRIBUTE", "PROTOTYPE_ID", "NAME", "CATEGORY", "PRICE"}
	for _, field := range slices.Concat(fields, fields) {
		by := several(r, 4, func() any { return anySort(r, pick(r, fields...)) })
		by[0] = anySort(r, field)
		w.orders = append(w.orders, &itemOrder{by: by})
	}
	for _, order := range w.orders {
		w.learnCursors(g, order, ids)
	}
	many := w.players["many"]
	for _, at := range []int{manyItems - 1, 20, 7, 6, 0} {
		g.Do(`mutation($id: ID!) { removeItem(playerId: "many", input: {itemId: $id}) { version } }`, vars{"id": many.bag[at].ID}).OK()
		many.bag, many.version = slices.Delete(many.bag, at, at+1), many.version+1
	}
	return w
}

func newModelPlayer(g game, r *rand.Rand, id string, items int) *modelPlayer {
	player := &modelPlayer{attributes: randomAttributes(r, "health", "label", "stats", "list"), gold: 1 + r.Int64N(99), version: 1}
	for i := range items {
		item := &inventory.Item{
			PrototypeID: pick(r, storedPrototypes...), Quantity: 1 + r.Int64N(3), Sender: pick(r, "", "ann"),
			Attributes: randomAttributes(r, "health", "label", "stats", "list"), Slot: pick(r, "", "", "", fmt.Sprint("slot", i)),
			ExpiresAt: pick(r, time.Time{}, time.Date(2200+r.IntN(3), 1, 2, 3, 4, 5, 0, time.UTC)),
		}
		player.bag = append(player.bag, item)
	}
	g.seed(player.bag, id)
	for i, item := range player.bag {
		item.ID = itemID(id, i+1)
	}
	g.Do(`mutation($id: ID!, $set: JSON, $gold: SafeInt!) {
		updatePlayer(id: $id, input: {set: $set}) { id }
		adjustBalance(playerId: $id, input: {currency: "gold", amount: $gold}) { version }
	}`, vars{"id": id, "set": player.attributes, "gold": player.gold}).OK()
	return player
}

// expireSome leaves a lasting sword between two whose time has passed, and which are still stored.
func (w *world) expireSome(g game, id string) {
	receipt := g.Do(`mutation($id: ID!) { apply(playerId: $id, operations: [
		{grantItem: {prototypeId: "sword", expiresIn: 1}}, {grantItem: {prototypeId: "sword"}}, {grantItem: {prototypeId: "sword", expiresIn: 1}}
	]) { items { after { expiresAt } } } }`, vars{"id": id})
	due, err := time.Parse(time.RFC3339, receipt.Text("apply.items.2.after.expiresAt"))
	if err != nil {
		g.t.Fatal(err)
	}
	time.Sleep(time.Until(due))
	player := w.players[id]
	player.version++
	player.bag = append(player.bag, &inventory.Item{ID: itemID(id, manyItems+2), Seq: manyItems + 2, PrototypeID: "sword", Quantity: 1})
}

func (w *world) learnCursors(g game, order *itemOrder, players []string) {
	order.cursorOf, order.itemAt = map[string]string{}, map[string]*inventory.Item{}
	for _, id := range players {
		for _, edge := range asList(g.bag(id, `items(orderBy: `+literal(order.by)+`) { edges { cursor node { id } } }`).OK().At("r.items.edges")) {
			order.cursorOf[asObject(asObject(edge)["node"])["id"].(string)] = asObject(edge)["cursor"].(string)
		}
		for _, item := range w.players[id].bag {
			cursor := order.cursorOf[item.ID]
			order.cursors, order.itemAt[cursor] = append(order.cursors, cursor), item
		}
	}
}
