package economy_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"satchel/internal/apitest"
	"satchel/internal/auth"
	"satchel/internal/fault"
	"satchel/prototypes"
)

// atOnce sends each query from a goroutine of its own, through two servers in turn, and counts the codes.
func (g *game) atOnce(queries ...string) map[fault.Code]int {
	other := *g
	other.client = apitest.Start(g.T, g.Config).As(auth.Server, "game")
	var mu sync.Mutex
	var clients sync.WaitGroup
	codes := map[fault.Code]int{}
	for i, query := range queries {
		clients.Go(func() {
			response := []*game{g, &other}[i%2].send(query)
			code := response.Code()
			if response.At("receipt.replayed") == true {
				code = "replayed"
			}
			mu.Lock()
			defer mu.Unlock()
			codes[code]++
		})
	}
	clients.Wait()
	return codes
}

func repeat(count int, query string) []string { return slices.Repeat([]string{query}, count) }

func TestSalesAtTheSameMomentEachHappenOnce(t *testing.T) {
	g := newGame(t, start(t))
	equal(t, "sales", g.atOnce(repeat(20, mutation("ann", "sellItem", `{shopId: "smith", itemId: #2, quantity: 1}`))...),
		map[fault.Code]int{"": 5, fault.ItemNotFound: 15})
	g.changed("#2=, gold=110")
}

func TestARepeatWhileTheFirstRunsIsAppliedOnce(t *testing.T) {
	g := newGame(t, start(t))
	equal(t, "transfers", g.atOnce(repeat(12, mutation("ann", "transfer", `{toPlayerId: "bob", items: [{itemId: #3}]}`, `idempotencyKey: "k"`))...),
		map[fault.Code]int{"": 1, "replayed": 11})
	g.changed("#3=, bob #3=ore*6")
}

func TestAPurchaseLimitIsThePlayers(t *testing.T) {
	g := newGame(t, start(t))
	const axe = `{shopId: "smith", prototypeId: "axe"}`
	const left = `{ player(id: "ann") { axe: purchasesLeft(shopId: "smith", prototypeId: "axe") ore: purchasesLeft(shopId: "smith", prototypeId: "ore") } }`
	g.refuses("LIMIT_EXCEEDED", mutation("ann", "apply", "["+strings.Repeat("{buyItem: "+axe+"}", 3)+"]"))
	g.must("ann/bank", "setBalance", `{currency: "gold", amount: 100}`)
	g.must("ann/bank", "buyItem", axe)
	g.must("ann/bank", "sellItem", `{shopId: "smith", itemId: bank#1}`)
	g.is(left, `{"player": {"axe": 1, "ore": null}}`)
	equal(t, "purchases", g.atOnce(append(repeat(6, mutation("ann", "buyItem", axe)), repeat(6, mutation("ann/bank", "buyItem", axe))...)...),
		map[fault.Code]int{"": 1, fault.LimitExceeded: 11})
	g.is(left, `{"player": {"axe": 0, "ore": null}}`)
	g.must("bob", "buyItem", axe)

	g.SetCatalog(apitest.Files{
		"items.csv":    "id,formerIds\nhatchet,axe\n",
		"catalog.yaml": "containers: [{id: bag, capacity: 10}, {id: bank, capacity: 2}]\nshops: [{id: smith, currency: gold, prices: {hatchet: 1}, limits: {hatchet: 2}}]",
	})
	g.refuses("LIMIT_EXCEEDED", mutation("ann", "buyItem", `{shopId: "smith", prototypeId: "hatchet"}`))
}

func TestAShopThatBuysBackAboveAnothersPriceIsRefused(t *testing.T) {
	t.Parallel()
	for price, refused := range map[int]bool{50: false, 49: true} {
		_, err := prototypes.LoadFS(fstest.MapFS{"items.csv": {Data: []byte("id,name\naxe,Axe\n")}, "catalog.yaml": {Data: fmt.Appendf(nil,
			"shops: [{id: a, currency: gold, prices: {axe: 100}, buyBackPercent: 50}, {id: b, currency: gold, prices: {axe: %d}}]", price)}})
		equal(t, fmt.Sprint("refused at ", price), err != nil, refused)
	}
}

func TestQueriesListShopsRecipesAndOdds(t *testing.T) {
	g := newGame(t, start(t))
	ann := g.as(g.ann)
	ann.is(`{ shop(id: "smith") { currency offerCount offers(first: 2) { prototype { id } price buyBackPrice limit per } } }`,
		`{"shop": {"currency": "gold", "offerCount": 5, "offers": [
			{"prototype": {"id": "sword"}, "price": 20, "buyBackPrice": 10, "limit": null, "per": null},
			{"prototype": {"id": "axe"}, "price": 10, "buyBackPrice": 5, "limit": 2, "per": null}]}}`)
	ann.is(`{ bundle(prototypeId: "chest") { table { pity slotsNeeded odds { prototype { id } currency chance rare } } } }`,
		`{"bundle": {"table": {"pity": 4, "slotsNeeded": 1, "odds": [{"prototype": null, "currency": "gold", "chance": 0.5, "rare": false},
			{"prototype": {"id": "ore"}, "currency": null, "chance": 0.125, "rare": false}, {"prototype": {"id": "axe"}, "currency": null, "chance": 0.25, "rare": true}]}}}`)
	g.must("ann", "equip", `{itemId: #7, slot: "back"}`)
	ann.is(`{ inventory(playerId: "ann") { twice: canCraft(recipeId: "forge", times: 2) thrice: canCraft(recipeId: "forge", times: 3) recipes { recipe { id } craftable } } }`,
		`{"inventory": {"twice": true, "thrice": false, "recipes": [{"recipe": {"id": "forge"}, "craftable": true}, {"recipe": {"id": "melt"}, "craftable": false}]}}`)
	ann.refuses("INVALID_INPUT", mutation("ann", "craft", `{recipeId: "unreleased"}`))
}

func TestStacksThatDifferAreNotMerged(t *testing.T) {
	g := newGame(t, start(t))
	for _, difference := range []string{`set: {brewer: "ann"}`, `unset: ["brewer"], expiresAt: "2100-01-01T00:00:00Z"`} {
		g.must("ann", "updateItem", `{itemId: #6, `+difference+`}`)
		g.refuses("INVALID_INPUT", mutation("ann", "mergeStacks", `{fromItemId: #6, intoItemId: #2}`))
	}
}

func TestAnItemOutlivesItsPrototypeAndCapacity(t *testing.T) {
	g := newGame(t, start(t))
	g.SetCatalog(apitest.Files{"items.csv": "id,name\nore,Ore\n", "catalog.yaml": "containers: [{id: bag, capacity: 1}, {id: bank, capacity: 2}]"})
	g.is(`{ inventory(playerId: "ann") { itemCount items(first: 1) { nodes { prototype { id missing } } } } }`,
		`{"inventory": {"itemCount": 7, "items": {"nodes": [{"prototype": {"id": "sword", "missing": true}}]}}}`)
	g.mark()
	g.must("ann", "apply", `[{unequip: {slot: "hand"}}, {removeItem: {itemId: #1}}, {removeItem: {itemId: #3, quantity: 1}}, {reclaimBalance: {currency: "gems", amount: 3}}]`)
	g.changed("#1=, #3=ore*5, gems=7")
}

func TestOpeningUsesUpAKey(t *testing.T) {
	g := newGame(t, start(t))
	g.must("ann", "apply", `[{grantItem: {prototypeId: "safe", quantity: 2}}, {removeItem: {itemId: #3, quantity: 5}}, {openItem: {itemId: #8}}]`)
	g.changed("#3=, #8=safe*1, gems=13")
	g.refuses("INSUFFICIENT_QUANTITY", mutation("ann", "openItem", `{itemId: #8}`))
}

func TestARollIsSeenOnlyByKeepingIt(t *testing.T) {
	g := newGame(t, start(t))
	g.must("ann", "apply", `[{grantItem: {prototypeId: "chest", quantity: 8}}, {adjustCapacity: {slots: 2}}]`)
	ann, open := g.as(g.ann), `{itemId: #8, quantity: 4}`
	rehearsed := decode[receipt](t, ann.must("ann", "openItem", open, "dryRun: true").At("receipt"))
	equal(t, "items and balances in a dry run", []int{len(rehearsed.Items), len(rehearsed.Balances)}, []int{1, 0})
	// Pity makes one of these four an axe, so each request would succeed if it could see the loot.
	ann.refuses("INSUFFICIENT_QUANTITY", mutation("ann", "apply", `[{openItem: `+open+`}, {removeItem: {prototypeId: "axe", quantity: 2}}]`))
	ann.refuses("CONDITION_FAILED", mutation("ann", "apply", `[{openItem: `+open+`}, {require: {itemId: #9}}]`))
	// Most rolls of five would fit, but a refusal of the others would let a player choose.
	ann.refuses("INVENTORY_FULL", mutation("ann", "openItem", `{itemId: #8, quantity: 5}`))

	first := decode[map[string]any](t, ann.must("ann", "openItem", open, `idempotencyKey: "k"`).At("receipt"))
	g.mark()
	first["replayed"] = true
	equal(t, "the repeat", decode[map[string]any](t, ann.must("ann", "openItem", open, `idempotencyKey: "k"`).At("receipt")), first)
	g.changed("")
}

func TestPityHoldsAcrossRequests(t *testing.T) {
	g := newGame(t, start(t))
	g.must("ann", "apply", `[{grantItem: {prototypeId: "chest", quantity: 40}}, {adjustCapacity: {slots: 50}}]`)
	misses := int64(0)
	for range 40 {
		opened := g.do(`mutation { openItem(playerId: "ann", input: {itemId: #8}) {
			items { prototype { id } after { ownAttributes } } inventory { rollsSinceRare(tableId: "loot") } } }`)
		if misses++; opened.At("openItem.items.1.prototype.id") == "axe" {
			attack := opened.Int("openItem.items.1.after.ownAttributes.attack")
			equal(t, "the attack is in its range", attack >= 1 && attack <= 1e9, true)
			misses = 0
		}
		equal(t, "rollsSinceRare", opened.Int("openItem.inventory.rollsSinceRare"), misses)
		equal(t, "fewer than four misses", misses < 4, true)
	}
}

func TestLootThatDoesNotFitWaitsInTheMailbox(t *testing.T) {
	g := newGame(t, start(t))
	g.must("ann", "apply", `[{removeItem: {itemId: #3}}, {grantItem: {prototypeId: "chest", quantity: 5}}, {grantItem: {prototypeId: "sword", quantity: 3}}]`)
	g.must("ann", "openItem", `{itemId: #8, quantity: 4, mailOverflow: true}`)
	mail := g.do(`{ player(id: "ann") { mailbox { quantityOf(prototypeId: "axe") history(first: 1) { nodes { operations { name } } } } } }`)
	equal(t, "an axe waits, received", []any{mail.Int("player.mailbox.quantityOf") > 0, mail.At("player.mailbox.history.nodes.0.operations.0.name")}, []any{true, "receive"})
	g.refuses("INVENTORY_FULL", mutation("ann", "claimMail", `{}`))
	g.must("ann", "apply", `[{removeItem: {itemId: #1}}, {claimMail: {}}]`)
	g.is(`{ inventory(playerId: "ann") { itemCount items(last: 1) { nodes { prototypeId } } } }`, `{"inventory": {"itemCount": 10, "items": {"nodes": [{"prototypeId": "ore"}]}}}`)
}

func TestGiftsLandInABoundedPartOfTheMailbox(t *testing.T) {
	g := newGame(t, start(t))
	ann, gift := g.as(g.ann), `{toPlayerId: "bob", toContainer: "bank", items: [{itemId: #3, quantity: 1}], currencies: [{currency: "gold", amount: 5}]}`
	ann.refuses("INVENTORY_FULL", mutation("ann", "apply", "["+strings.Repeat("{transfer: "+gift+"}", 3)+"]"))
	ann.must("ann", "transfer", gift)
	ann.must("ann", "transfer", gift)
	g.changed("#3=ore*4, bobmail bobmail#1=ore*1 gift, bobmail bobmail#2=ore*1 gift, bobmail gold=10, gold=90")
	ann.refuses("INVENTORY_FULL", mutation("ann", "transfer", gift))
	g.must("bob/mailbox", "grantItem", `{prototypeId: "ore"}`)
	g.changed("bobmail bobmail#3=ore*1")
	g.as(g.bob).must("bob", "claimMail", `{}`)
	g.changed("bob bobmail#1=ore*1, bob bobmail#2=ore*1, bob bobmail#3=ore*1, bob gold=60, bobmail bobmail#1=, bobmail bobmail#2=, bobmail bobmail#3=, bobmail gold=0")
	ann.must("ann", "transfer", gift)
}

func TestApplyManyIsAllOrNothing(t *testing.T) {
	g := newGame(t, start(t))
	many := func(price int) string {
		return fmt.Sprintf(`mutation { applyMany(inventories: [{playerId: "ann", operations: [{transfer: {toPlayerId: "bob", items: [{itemId: #1}]}}]},
			{playerId: "bob", operations: [{equip: {itemId: #1, slot: "hand"}}, {adjustBalance: {currency: "gold", amount: -%d}}]}]) { version } }`, price)
	}
	g.refuses("INSUFFICIENT_FUNDS", many(51))
	g.is(many(50), `{"applyMany": [{"version": 3}, {"version": 3}]}`)
	g.changed("#1=, bob #1=sword*1@hand, bob gold=0")
}

// until waits for the servers' clock, which is this process's.
func until(moment time.Time) { <-time.After(time.Until(moment)) }

// expire gives an item a time so near that it is set again if the request arrives too late.
func (g *game) expire(owner, id string) {
	for lead := 50 * time.Millisecond; ; lead *= 2 {
		moment := time.Now().Add(lead)
		response := g.send(mutation(owner, "updateItem", fmt.Sprintf(`{itemId: %s, expiresAt: %q}`, id, moment.Format(time.RFC3339Nano))))
		if response.Code() != fault.InvalidInput || time.Now().Before(moment) {
			response.OK()
			until(moment)
			return
		}
	}
}

func TestAnExpiredItemIsGoneEverywhereAtOnce(t *testing.T) {
	g := newGame(t, start(t))
	g.must("ann", "apply", `[{removeItem: {itemId: #1}}, 
		{grantItem: {prototypeId: "crown", quantity: 4}}, {equip: {itemId: #7, slot: "hand"}}]`)
	g.mark()
	g.expire("ann/mailbox", "mail#1")
	g.expire("ann", "#7")
	g.changed("#7=, mail mail#1=")
	g.is(`{ inventory(playerId: "ann") { version itemCount quantityOf(prototypeId: "axe") item(id: #7) { id } equipment { id } items { totalCount }
		weapons: items(where: {prototype: {tags: ["weapon"]}}) { totalCount nodes { id } } sixth: items(first: 1, offset: 5) { nodes { prototypeId } }
		sorted: items(first: 1, orderBy: {field: EXPIRES_AT}) { nodes { prototypeId } } } }`,
		`{"inventory": {"version": 4, "itemCount": 9, "quantityOf": 0, "item": null, "equipment": [], "items": {"totalCount": 9},
		"weapons": {"totalCount": 0, "nodes": []}, "sixth": {"nodes": [{"prototypeId": "crown"}]}, "sorted": {"nodes": [{"prototypeId": "potion"}]}}}`)
	for _, operation := range []string{
		`sellItem {shopId: "smith", itemId: #7}`, `updateItem {itemId: #7, neverExpires: true}`, `unequip {slot: "hand"}`, `equip {itemId: #7, slot: "back"}`,
		`transfer {toPlayerId: "bob", items: [{itemId: #7}]}`, `offerTrade {toPlayerId: "bob", give: {items: [{itemId: #7}]}}`, `claimMail {}`,
	} {
		name, input, _ := strings.Cut(operation, " ")
		g.refuses("ITEM_NOT_FOUND", mutation("ann", name, input))
	}
	g.refuses("INSUFFICIENT_QUANTITY", mutation("ann", "removeItem", `{prototypeId: "axe", quantity: 1}`))
	g.refuses("CONDITION_FAILED", mutation("bob", "acceptTrade", `{tradeId: "toBob"}`))
	g.must("ann", "grantItem", `{prototypeId: "cake"}`)
	g.changed("#12=cake*1")
	last := g.do(`{ inventory(playerId: "ann") { item(id: #12) { expiresAt } history(first: 1) { nodes { at expired { prototype { id } } } } } }`)
	made, expires := decode[time.Time](t, last.At("inventory.history.nodes.0.at")), decode[time.Time](t, last.At("inventory.item.expiresAt"))
	equal(t, "the cake's lifetime, and what expired", []any{expires.Sub(made), last.At("inventory.history.nodes.0.expired.0.prototype.id")}, []any{time.Hour, "axe"})
}
