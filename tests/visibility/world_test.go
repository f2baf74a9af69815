// Package visibility_test plants secrets, and checks through HTTP that a player finds none.
package visibility_test

import (
	"fmt"
	"strings"
	"testing"

	"satchel/internal/apitest"
	"satchel/internal/auth"
	"satchel/internal/mongotest"
	"satchel/inventory"
)

func TestMain(m *testing.M) { mongotest.Main(m) }

// Ann holds the hidden relic, and is offered the hidden idol. She never has the moonblade.
const items = `id,name,name.de,category,tags,price,maxStack,hidden,formerIds,eclipse
sword,Sword,,weapons,sharp,20,1,,,
moonblade,Secret name,Secret translation,celestial,nocturnal,7654320,1,true,lunar-sabre,Secret attribute
ore,Ore,,,metal,2,50,,,
relic,Relic,,,,10,1,true,,
idol,Idol,,,,10,1,true,,
kit,Kit,,,,,5,,,
parcel,Parcel,,,,,5,,,
safe,Safe,,,,,5,,,
chest,Chest,,,,,5,,,
`

const settings = `
playerMay: [arrange, buy, claim, craft, equip, open, remove, sell, trade, transfer]
containers: [{id: bag, capacity: 20}, {id: bank, capacity: 5}]
currencies: [{id: gold, tradable: true}]
slots: [{id: hand, accepts: {tags: [sharp]}}]
shops:
  - id: smith
    currency: gold
    stock: {items: [sword, moonblade, ore, relic, idol]}
    buyBackPercent: 50
    limits: {sword: 9, moonblade: 1}
recipes:
  - {id: melt, consumes: {tags: {metal: 1}}, produces: {currencies: {gold: 1}}}
  - {id: grind, consumes: {items: {moonblade: 1, ore: 1}}, produces: {items: {sword: 1}}}
  - {id: enchant, name: Secret recipe, consumes: {items: {ore: 1}}, produces: {items: {moonblade: 1}}}
bundles:
  - {item: kit, contents: {items: {ore: 1}}}
  - {item: parcel, contents: {items: {moonblade: 1, ore: 1}}}
  - {item: safe, key: moonblade, contents: {currencies: {gold: 3}}}
  - {item: chest, table: loot}
  - {item: moonblade, contents: {items: {ore: 1}}}
lootTables:
  - {id: loot, entries: [{item: ore, weight: 3}, {item: moonblade, weight: 1, attributes: {glow: Secret roll}}]}
`

// The ids of the items in ann's bag, and of some in bob's.
var (
	sword, ore, kit     = itemID("ann", 1), itemID("ann", 2), itemID("ann", 3)
	parcel, safe, chest = itemID("ann", 4), itemID("ann", 5), itemID("ann", 6)
	relic               = itemID("ann", 7)

	bobsIdol, bobsSword, bobsKit, bobsUnmade = itemID("bob", 1), itemID("bob", 2), itemID("bob", 3), itemID("bob", 99)
)

func itemID(player string, nth int64) string {
	origin := inventory.Ref{Player: player, Container: "bag"}.Origin()
	return origin.ID(nth)
}

// world has the player ann, her friend bob, and a stranger, whom only staff and bob have dealt with.
type world struct {
	*apitest.Server
	t                         *testing.T
	ann, bob, server, support *apitest.Client
	// The ids of open trades.
	toAnn, fromAnn, toStranger string
}

func newWorld(t *testing.T) *world {
	t.Helper()
	t.Parallel()
	s := apitest.Start(t, apitest.Config{Catalog: apitest.Files{"items.csv": items, "catalog.yaml": settings}})
	w := &world{
		Server: s, t: t, ann: s.As(auth.Player, "ann"), bob: s.As(auth.Player, "bob"),
		server: s.As(auth.Server, "secret-server"), support: s.As(auth.Support, "secret-agent@example.com"),
	}
	w.stock()
	w.deal()
	return w
}

func grants(ids ...string) (operations string) {
	for _, id := range ids {
		operations += fmt.Sprintf(`{grantItem: {prototypeId: %q}} `, id)
	}
	return operations
}

func (w *world) stock() {
	for _, player := range []string{"ann", "bob", "stranger"} {
		w.mutate(w.server, "id", `createPlayer(id: %q)`, player).OK()
	}
	w.mutate(w.server, "version",
		`applyMany(options: {reason: "Secret reason", idempotencyKey: "secret-key"}, inventories: [
		{playerId: "ann", operations: [%s {grantItem: {prototypeId: "ore", quantity: 9}}
			{setBalance: {currency: "gold", amount: 500}}]}
		{playerId: "ann", container: "bank", operations: [{grantItem: {prototypeId: "ore", expiresIn: 3600}}]}
		{playerId: "bob", operations: [%s {grantItem: {prototypeId: "kit", attributes: {mark: "Secret mark"}}}
			{setBalance: {currency: "gold", amount: 8675309}} {adjustCapacity: {slots: 54301}}]}
		{playerId: "bob", container: "bank", operations: [{grantItem: {prototypeId: "ore"}}]}
		{playerId: "bob", container: "mailbox", operations: [{grantItem: {prototypeId: "ore"}}]}
		{playerId: "stranger", operations: [%s {setBalance: {currency: "gold", amount: 50}}]}])`,
		grants("sword", "ore", "kit", "parcel", "safe", "chest", "relic"),
		grants("idol", "sword"), grants("moonblade")).OK()
	w.mutate(w.support, "version",
		`equip(playerId: "ann", input: {itemId: %q, slot: "hand"}, options: {reason: "Secret note"})`, sword).OK()
}

const oneGold = `currencies: [{currency: "gold", amount: 1}]`

func (w *world) deal() {
	w.mutate(w.server, "version", `transfer(playerId: "stranger", input: {toPlayerId: "ann", %s})`, oneGold).OK()
	sent := w.mutate(w.server, "version",
		`transfer(playerId: "ann", input: {toPlayerId: "stranger", %s})`, oneGold).Int("r.version")
	w.mutate(w.Admin(), "version", `revertChange(playerId: "ann", version: %d)`, sent).OK()
	w.mutate(w.bob, "version",
		`apply(playerId: "bob", options: {reason: "Secret wish", idempotencyKey: "secret-token"}, operations: [
		{transfer: {toPlayerId: "ann", items: [{itemId: %q}]}}
		{transfer: {toPlayerId: "stranger", %s}}])`, bobsSword, oneGold).OK()

	// These stand for a job and an import, which reach the store as any other request does.
	bag := inventory.Ref{Player: "ann", Container: "bag"}
	for id, role := range map[string]string{"secret-starter": inventory.JobRole, "secret-importer": "admin"} {
		actor := inventory.Actor{ID: id, Role: role}
		credit := &inventory.ImportRow{RowID: actor.ID, Currency: "gold", Quantity: 1}
		part := inventory.Part{Ref: bag, Operations: []inventory.Operation{credit}}
		request := &inventory.Request{Actor: actor, Catalog: w.Current(), Parts: []inventory.Part{part}}
		if _, err := w.Store.Apply(w.t.Context(), request); err != nil {
			w.t.Fatal(err)
		}
	}

	w.toAnn = w.offer(w.bob, "bob", "ann", fmt.Sprintf(`give: {items: [{itemId: %q}]}, want: {%s}`, bobsIdol, oneGold))
	w.fromAnn = w.offer(w.ann, "ann", "bob", fmt.Sprintf(`want: {items: [{itemId: %q}]}`, bobsKit))
	w.toStranger = w.offer(w.bob, "bob", "stranger", `message: "Secret message", want: {`+oneGold+`}`)
	w.offer(w.server, "bob", "ann", `want: {prototypes: [{prototypeId: "moonblade"}]}`)
}

func (w *world) offer(client *apitest.Client, from, to, terms string) string {
	w.t.Helper()
	return w.mutate(client, "trades { id }",
		`offerTrade(playerId: %q, input: {toPlayerId: %q, %s})`, from, to, terms).Text("r.trades.0.id")
}

// mutate sends one mutation, whose answer is called r.
func (w *world) mutate(client *apitest.Client, selection, format string, args ...any) *apitest.Response {
	w.t.Helper()
	return client.Do("mutation { r: "+fmt.Sprintf(format, args...)+" { "+selection+" } }", nil)
}

// secrets are what ann must not find.
var secrets = strings.Split("moonblade|lunar-sabre|celestial|nocturnal|eclipse|7654320|3827160|enchant|"+
	"Secret name|Secret translation|Secret attribute|Secret recipe|Secret roll|"+
	"secret-server|secret-agent|secret-starter|secret-importer|Secret reason|Secret note|secret-key|"+
	"stranger|Secret wish|secret-token|Secret message|Secret mark|8675308|54321", "|")
