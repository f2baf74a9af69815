package economy_test

import (
	"slices"
	"strings"
	"testing"

	"satchel/internal/apitest"
	"satchel/internal/fault"
	"satchel/internal/mongotest"
)

// example is an operation that ann's bag accepts in a new game.
type example struct {
	name, input string
	// changes is as for [game.changed], and action the word in playerMay that opens it, if any does.
	changes, action string
	// linked is set if it takes a transaction.
	linked bool
}

var examples = []example{
	{"grantItem", `{prototypeId: "potion", quantity: 6}`, "#2=potion*10, #6=potion*3", "", false},
	{"grantItem", `{prototypeId: "ore", quantity: 200, mailOverflow: true}`, "#10=ore*50, #3=ore*50, #8=ore*50, #9=ore*50, mail mail#1=ore*9", "", true},
	{"updateItem", `{itemId: #7, increment: {wear: 1}}`, "#7=axe*1[wear:4]", "", false},
	{"replacePrototype", `{fromPrototypeId: "axe", toPrototypeId: "sword"}`, "#7=sword*1[wear:3]", "", false},
	{"adjustBalance", `{currency: "gold", amount: -100}`, "gold=0", "", false},
	{"setBalance", `{currency: "gems", amount: 9007199254740991}`, "gems=9007199254740991", "", false},
	{"reclaimBalance", `{currency: "gold", amount: 500}`, "gold=0", "", false},
	{"adjustCapacity", `{slots: 5}`, "capacity=15", "", false},
	{"removeItem", `{prototypeId: "potion", quantity: 6}`, "#2=, #6=potion*1", "remove", false},
	{"removeItems", `{where: {prototype: {tags: ["weapon"]}}}`, "#1=, #7=", "remove", false},
	{"removeItems", `{where: {}, all: true, limit: 2}`, "#2=, #3=", "remove", false},
	{"buyItem", `{shopId: "smith", prototypeId: "potion", quantity: 2, expectedUnitPrice: 4}`, "#2=potion*7, gold=92", "buy", false},
	{"buyItem", `{shopId: "jeweller", prototypeId: "potion"}`, "#2=potion*6, gems=9", "buy", false},
	{"buyItem", `{shopId: "smith", prototypeId: "axe", quantity: 2}`, "#8=axe*1, #9=axe*1, gold=80", "buy", false},
	{"sellItem", `{shopId: "smith", itemId: #2, expectedUnitPrice: 2}`, "#2=, gold=110", "sell", false},
	{"craft", `{recipeId: "forge", times: 2}`, "#3=, #8=sword*1, #9=sword*1, gold=90", "craft", false},
	{"craft", `{recipeId: "melt"}`, "#3=ore*8, #7=, gems=11", "craft", false},
	{"openItem", `{itemId: #4, quantity: 2}`, "#2=potion*9, #4=, gold=114", "open", false},
	{"splitStack", `{itemId: #3, quantity: 2}`, "#3=ore*4, #8=ore*2", "arrange", false},
	{"mergeStacks", `{fromItemId: #2, intoItemId: #6}`, "#2=, #6=potion*7", "arrange", false},
	{"equip", `{itemId: #7, slot: "hand"}`, "#1=sword*1, #7=axe*1[wear:3]@hand", "equip", false},
	{"equip", `{itemId: #1, slot: "back"}`, "#1=sword*1@back", "equip", false},
	{"unequip", `{slot: "hand"}`, "#1=sword*1", "equip", false},
	{"moveItem", `{itemId: #1, toContainer: "bank"}`, "#1=, bank #1=sword*1", "arrange", true},
	{"moveItem", `{itemId: #3, quantity: 1, toContainer: "bank"}`, "#3=ore*5, bank bank#1=ore*1", "arrange", true},
	{"transfer", `{toPlayerId: "ann", toContainer: "bank", items: [{itemId: #5}], currencies: [{currency: "gems", amount: 4}]}`,
		"#5=, bank #5=crown*1, bank gems=4, gems=6", "arrange", true},
	{"transfer", `{toPlayerId: "bob", items: [{itemId: #7}], currencies: [{currency: "gold", amount: 40}]}`,
		"#7=, bob #7=axe*1[wear:3], bob gold=90, gold=60", "transfer", true},
	{"claimMail", `{}`, "mail mail#1=, mail#1=ore*3", "claim", true},
	{"claimMail", `{items: [{itemId: mail#1, quantity: 1}]}`, "#8=ore*1, mail mail#1=ore*2", "claim", true},
	{"offerTrade", `{toPlayerId: "bob", give: {items: [{itemId: #2}]}, want: {items: [{itemId: bob#1}]}}`, "", "trade", true},
	{"acceptTrade", `{tradeId: "toAnn"}`, "#2=, #6=potion*1, bob #2=potion*5, bob bob#1=, bob bob#4=potion*1, bob gold=51, bob#1=axe*1, gold=99", "trade", true},
	{"declineTrade", `{tradeId: "toAnn"}`, "", "trade", true},
	{"cancelTrade", `{tradeId: "toBob"}`, "", "trade", true},
}

func (e example) alone(options ...string) string { return mutation("ann", e.name, e.input, options...) }

func (e example) inApply(after string, options ...string) string {
	return mutation("ann", "apply", "[{"+e.name+": "+e.input+"}"+after+"]", options...)
}

func TestEachOperationHasKeysVersionsDryRunsAndHistory(t *testing.T) {
	server := start(t)
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			t.Parallel()
			g, key := newGame(t, server), `idempotencyKey: "k"`
			g.refuses("VERSION_CONFLICT", e.alone(key, "ifVersion: 1"))
			failed := g.refuses("INSUFFICIENT_FUNDS", e.inApply(`, {adjustBalance: {currency: "gold", amount: -1000}}`, key))
			equal(t, "the operation at fault", failed.Errors[0].Extensions.OperationIndex, new(1))
			rehearsed := g.do(e.alone(key, "dryRun: true"))
			g.changed("")

			receipt := decode[map[string]any](t, g.do(e.inApply("", key, "ifVersion: 2")).At("receipt"))
			g.changed(e.changes)
			equal(t, "the dry run's receipt", decode[map[string]any](t, rehearsed.At("receipt")), receipt)
			receipt["replayed"] = true
			equal(t, "the repeat's receipt", decode[map[string]any](t, g.do(e.alone(key, "ifVersion: 2")).At("receipt")), receipt)
			g.changed("")
			g.refuses("IDEMPOTENCY_MISMATCH", mutation("ann", "adjustCapacity", "{slots: 1}", key))
			g.is(`{ inventory(playerId: "ann") { version history(first: 1) { nodes { idempotencyKey operations { name } } } } }`,
				`{"inventory": {"version": 3, "history": {"nodes": [{"idempotencyKey": "k", "operations": [{"name": "`+e.name+`"}]}]}}}`)
		})
	}
}

func TestRefusals(t *testing.T) {
	g := newGame(t, start(t))
	gold := func(amount string) string { return `currencies: [{currency: "gold", amount: ` + amount + `}]` }
	for code, operations := range map[string][]string{
		"INVALID_INPUT": {
			`adjustBalance {currency: "gold", amount: 0}`, `adjustBalance {currency: "shells", amount: 1}`, `setBalance {currency: "gold", amount: -1}`,
			`adjustCapacity {slots: -1}`, `craft {recipeId: "what"}`, `openItem {itemId: #1}`,
			`mergeStacks {fromItemId: #2, intoItemId: #2}`, `mergeStacks {fromItemId: #2, intoItemId: #3}`,
			`equip {itemId: #2, slot: "hand"}`, `equip {itemId: #1, slot: "tail"}`,
			`moveItem {itemId: #1, toContainer: "bag"}`, `moveItem {itemId: #1, toContainer: "attic"}`,
			`transfer {toPlayerId: "bob"}`, `transfer {toPlayerId: "ann", ` + gold("1") + `}`,
			`transfer {toPlayerId: "bob", items: [{itemId: #3}, {itemId: #3}]}`,
			`offerTrade {toPlayerId: "bob", give: {items: [{itemId: #3, quantity: 1}, {itemId: #3, quantity: 1}]}}`,
			`offerTrade {toPlayerId: "bob"}`, `offerTrade {toPlayerId: "ann", toContainer: "bank", give: {` + gold("1") + `}}`,
			`grantItem {prototypeId: "ore", expiresAt: "2020-01-01T00:00:00Z"}`,
		},
		"LIMIT_EXCEEDED": {
			`adjustBalance {currency: "gold", amount: 9007199254740991}`, `buyItem {shopId: "jeweller", prototypeId: "crown", quantity: 4096}`,
			`buyItem {shopId: "smith", prototypeId: "axe", quantity: 3}`, `adjustCapacity {slots: 100000}`, `openItem {itemId: #4, quantity: 101}`,
		},
		"INSUFFICIENT_FUNDS": {
			`adjustBalance {currency: "gold", amount: -101}`, `buyItem {shopId: "smith", prototypeId: "potion", quantity: 26}`,
			`transfer {toPlayerId: "bob", ` + gold("101") + `}`, `offerTrade {toPlayerId: "bob", give: {` + gold("101") + `}}`,
		},
		"INSUFFICIENT_QUANTITY": {
			`sellItem {shopId: "smith", itemId: #2, quantity: 6}`, `craft {recipeId: "forge", times: 3}`, `craft {recipeId: "melt", times: 2}`,
			`openItem {itemId: #4, quantity: 3}`, `splitStack {itemId: #2, quantity: 5}`, `mergeStacks {fromItemId: #6, intoItemId: #2, quantity: 3}`,
			`transfer {toPlayerId: "bob", items: [{itemId: #3, quantity: 7}]}`,
		},
		"NOT_FOR_SALE": {
			`buyItem {shopId: "smith", prototypeId: "kit"}`, `buyItem {shopId: "smith", prototypeId: "secret"}`, `buyItem {shopId: "what", prototypeId: "ore"}`,
			`sellItem {shopId: "smith", itemId: #5}`, `sellItem {shopId: "jeweller", itemId: #2}`,
		},
		"PRICE_CHANGED": {`buyItem {shopId: "smith", prototypeId: "ore", expectedUnitPrice: 1}`, `sellItem {shopId: "smith", itemId: #3, expectedUnitPrice: 2}`},
		"INVENTORY_FULL": {
			`buyItem {shopId: "smith", prototypeId: "sword", quantity: 4}`, `grantItem {prototypeId: "sword", quantity: 4}`,
			`grantItem {prototypeId: "sword", quantity: 9, mailOverflow: true}`,
			`transfer {toPlayerId: "ann", toContainer: "bank", items: [{itemId: #1}, {itemId: #2}, {itemId: #3}]}`,
		},
		"NOT_TRADABLE": {
			`transfer {toPlayerId: "bob", items: [{itemId: #5}]}`, `transfer {toPlayerId: "bob", currencies: [{currency: "gems", amount: 1}]}`,
			`offerTrade {toPlayerId: "bob", give: {items: [{itemId: #5}]}}`, `offerTrade {toPlayerId: "bob", want: {prototypes: [{prototypeId: "crown"}]}}`,
			`offerTrade {toPlayerId: "bob", want: {currencies: [{currency: "gems", amount: 1}]}}`,
		},
		"ITEM_NOT_FOUND":   {`unequip {slot: "back"}`, `sellItem {shopId: "smith", itemId: bob#1}`, `claimMail {items: [{itemId: #1}]}`},
		"PLAYER_NOT_FOUND": {`transfer {toPlayerId: "nobody", ` + gold("1") + `}`, `offerTrade {toPlayerId: "nobody", give: {` + gold("1") + `}}`},
		"TRADE_NOT_FOUND":  {`acceptTrade {tradeId: "toBob"}`, `declineTrade {tradeId: "toBob"}`, `cancelTrade {tradeId: "toAnn"}`, `acceptTrade {tradeId: "what"}`},
	} {
		for _, operation := range operations {
			name, input, _ := strings.Cut(operation, " ")
			g.refuses(code, mutation("ann", name, input))
		}
	}
}

func TestNoOperationTakesANegativeOrZeroQuantity(t *testing.T) {
	g := newGame(t, start(t))
	const items, currencies = `items: [{itemId: #3, quantity: N}]`, `currencies: [{currency: "gold", amount: N}]`
	for _, operation := range []string{
		`grantItem {prototypeId: "ore", quantity: N}`, `grantItem {prototypeId: "ore", expiresIn: N}`, `removeItem {itemId: #3, quantity: N}`,
		`removeItem {prototypeId: "ore", quantity: N}`, `removeItems {where: {}, all: true, limit: N}`,
		`reclaimBalance {currency: "gold", amount: N}`,
		`buyItem {shopId: "smith", prototypeId: "ore", quantity: N}`, `sellItem {shopId: "smith", itemId: #3, quantity: N}`,
		`craft {recipeId: "forge", times: N}`, `openItem {itemId: #4, quantity: N}`, `splitStack {itemId: #3, quantity: N}`,
		`mergeStacks {fromItemId: #2, intoItemId: #6, quantity: N}`, `moveItem {itemId: #3, quantity: N, toContainer: "bank"}`,
		`transfer {toPlayerId: "bob", ` + items + `}`, `transfer {toPlayerId: "bob", ` + currencies + `}`, `claimMail {` + items + `}`,
		`offerTrade {toPlayerId: "bob", give: {` + items + `}}`, `offerTrade {toPlayerId: "bob", want: {` + currencies + `}}`,
		`offerTrade {toPlayerId: "bob", want: {prototypes: [{prototypeId: "ore", quantity: N}]}}`,
	} {
		name, input, _ := strings.Cut(operation, " ")
		for _, quantity := range []string{"0", "-1"} {
			equal(t, operation, g.send(mutation("ann", name, strings.Replace(input, "N", quantity, 1))).Code(), fault.InvalidInput)
		}
	}
	g.changed("")
}

func TestPlayerMayOpensJustWhatItLists(t *testing.T) {
	server := start(t)
	g := newGame(t, server)
	ann, bob := g.as(g.ann), g.as(g.bob)
	for _, e := range examples {
		server.SetCatalog(catalogWith(slices.DeleteFunc(slices.Clone(actions), func(action string) bool { return action == e.action })...))
		equal(t, e.name+" unlisted", []fault.Code{ann.send(e.alone()).Code(), ann.send(e.inApply("")).Code()}, []fault.Code{fault.Forbidden, fault.Forbidden})
		if e.action != "" {
			server.SetCatalog(catalogWith(e.action))
			ann.do(e.alone("dryRun: true"))
			ann.do(e.inApply("", "dryRun: true"))
			equal(t, e.name+" on another's bag", bob.send(e.alone()).Code(), fault.Forbidden)
		}
	}
	g.changed("")
	server.SetCatalog(catalogWith(actions...))
	for _, query := range []string{
		mutation("ann", "apply", `[{sellItem: {shopId: "smith", itemId: #3}}, {grantItem: {prototypeId: "ore"}}]`),
		mutation("ann", "moveItem", `{itemId: #1, toContainer: "mailbox"}`),
		mutation("ann/mailbox", "sellItem", `{shopId: "smith", itemId: mail#1}`),
		`mutation { applyMany(inventories: [{playerId: "ann", operations: [{unequip: {slot: "hand"}}]}]) { version } }`,
		`mutation { revertChange(playerId: "ann", version: 1) { version } }`,
	} {
		ann.refuses("FORBIDDEN", query)
	}
}

func TestAStandaloneServerChangesOneInventoryAtATime(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t, apitest.Config{Catalog: catalogWith(), URI: mongotest.Standalone(t), Database: "satchel"})
	for _, e := range examples {
		switch g := newGame(t, server); {
		case !e.linked:
			g.do(e.alone())
			g.changed(e.changes)
		case strings.Contains(e.input, "tradeId"):
			g.refuses("TRADE_NOT_FOUND", e.alone())
		default:
			g.refuses("INVALID_INPUT", e.alone()).Refused(fault.InvalidInput, "needs a MongoDB replica set")
		}
	}
}
