package economy_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"satchel/internal/apitest"
	"satchel/internal/fault"
)

// withVariable sends one mutation field that uses $v. The value is JSON, or empty for a variable that is not sent.
func (g *game) withVariable(field, kind, value string) *apitest.Response {
	variables := apitest.Vars{}
	if value != "" {
		variables["v"] = json.RawMessage(g.expand(value))
	}
	return g.client.Do(g.expand(fmt.Sprintf(`mutation($v: %s) { %s { __typename } }`, kind, field)), variables)
}

// everyWay returns the fields by which an operation can be sent.
func everyWay(name, input string) []string {
	operations := fmt.Sprintf(`operations: [{require: {itemId: #1}}, {%s: %s}]`, name, input)
	fields := []string{
		`apply(playerId: "ann", ` + operations + `)`,
		`applyMany(inventories: {playerId: "ann", ` + operations + `})`,
		`startApplyJob(input: {reason: "r", playerIds: ["ann"], ` + operations + `})`,
	}
	if name != "require" {
		fields = append(fields, fmt.Sprintf(`%s(playerId: "ann", input: %s)`, name, input))
	}
	return fields
}

func TestAVariableWithNoValueNeverTakesMore(t *testing.T) {
	g := newGame(t, start(t))
	for _, c := range []struct{ name, input, kind string }{
		{"removeItems", `{where: {prototype: {category: $v}}}`, "String"},
		{"removeItems", `{where: {prototype: {category: $v, tags: ["weapon"]}}}`, "String"},
		{"removeItems", `{where: {prototype: {category: $v, tags: ["weapon"]}}, all: true}`, "String"},
		{"removeItems", `{where: {prototype: {ids: $v}, equipped: false}}`, "[ID!]"},
		{"removeItems", `{where: {prototype: {tags: $v}, equipped: false}}`, "[String!]"},
		{"removeItems", `{where: {prototype: {search: $v}, equipped: false}}`, "String"},
		{"removeItems", `{where: {prototype: $v, equipped: false}}`, "PrototypeFilter"},
		{"removeItems", `{where: {attributes: $v, equipped: false}}`, "[AttributeFilter!]"},
		{"removeItems", `{where: {attributes: {key: "wear", lte: $v}}}`, "Float"},
		{"removeItems", `{where: {attributes: [{key: "wear", eq: $v, gte: 1}]}}`, "JSON"},
		{"removeItems", `{where: {prototype: {attributes: [{key: "wear", gte: $v}]}}}`, "Float"},
		{"removeItems", `{where: {prototype: {tags: ["weapon"]}, equipped: $v}}`, "Boolean"},
		{"removeItems", `{where: {}, all: true, limit: $v}`, "Int"},
		{"removeItem", `{itemId: #2, quantity: $v}`, "SafeInt"},
		{"sellItem", `{shopId: "smith", itemId: #2, quantity: $v}`, "SafeInt"},
		{"transfer", `{toPlayerId: "bob", items: [{itemId: #2, quantity: $v}]}`, "SafeInt"},
		{"offerTrade", `{toPlayerId: "bob", give: {items: {itemId: #2, quantity: $v}}}`, "SafeInt"},
		{"offerTrade", `{toPlayerId: "bob", give: {items: {itemId: #2}}, want: $v}`, "TradeGoodsInput"},
		{"offerTrade", `{toPlayerId: "bob", give: {items: {itemId: #2}},
			want: {currencies: $v}}`, "[CurrencyAmountInput!]"},
		{"replacePrototype", `{fromPrototypeId: "potion", toPrototypeId: "ore", limit: $v}`, "Int"},
		{"updateItem", `{itemId: #7, increment: {wear: -9}, min: $v, removeAtZero: "wear"}`, "JSON"},
		{"updateItem", `{itemId: #7, increment: {wear: -9}, min: {wear: $v}, removeAtZero: "wear"}`, "JSON"},
		{"require", `{itemId: #7, attributes: $v}`, "[AttributeFilter!]"},
		{"require", `{itemId: #7, attributes: [{key: "wear", gte: $v, lte: 5}]}`, "Float"},
	} {
		for _, field := range everyWay(c.name, c.input) {
			g.withVariable(field, c.kind, "").Refused(fault.InvalidInput, "$v was not sent")
			refusal := g.withVariable(field, c.kind, "null").Refused(fault.InvalidInput, "$v is null")
			if strings.Contains(field, "operations") {
				equal(t, "operationIndex", refusal.Errors[0].Extensions.OperationIndex, new(1))
			}
		}
	}
	for _, field := range []string{
		`removeItems(playerId: "ann", input: {where: {attributes: [{key: "wear", eq: $v}]}})`,
		`apply(playerId: "ann", operations: [{require: {itemId: #7, attributes: [{key: "wear", eq: $v}]}}])`,
	} {
		g.withVariable(field, "JSON", "").Refused(fault.InvalidInput, "$v was not sent")
	}
	for _, field := range []string{
		`startApplyJob(input: {reason: "r", playerIds: $v, operations: [{grantItem: {prototypeId: "ore"}}]})`,
		`startReplaceJob(input: {fromPrototypeId: "potion", toPrototypeId: "ore", playerIds: $v})`,
	} {
		g.withVariable(field, "[ID!]", "").Refused(fault.InvalidInput, "every player")
		g.withVariable(field, "[ID!]", "null").Refused(fault.InvalidInput, "every player")
	}
	for name, input := range map[string]string{"removeItems": `{where: {}, all: true}`, "setBalance": `{currency: "gold", amount: 0}`} {
		for _, field := range everyWay(name, input) {
			field = strings.NewReplacer(`playerId: "ann"`, `playerId: "ann", container: $v`, `reason: "r"`, `reason: "r", container: $v`).Replace(field)
			g.withVariable(field, "ID", "").Refused(fault.InvalidInput, "change the bag")
		}
	}
	g.changed("")
	g.is(`{ jobs { nodes { id } } }`, `{"jobs": {"nodes": []}}`)
}

func TestANullOrBlankConditionRemovesNothing(t *testing.T) {
	g := newGame(t, start(t))
	for input, cause := range map[string]string{
		`{"where": {}}`:                "all: true",
		`{"where": {}, "all": false}`:  "all: true",
		`{"where": {}, "limit": 1}`:    "all: true",
		`{"where": {"prototype": {}}}`: "where.prototype is blank",

		`{"where": {"prototype": {"category": null, "tags": ["weapon"]}}}`:   "where.prototype.category is null",
		`{"where": {"prototype": {"category": ""}}}`:                         "category is blank",
		`{"where": {"prototype": {"ids": null}, "equipped": false}}`:         "ids is null",
		`{"where": {"prototype": {"tags": []}, "equipped": false}}`:          "tags is blank",
		`{"where": {"prototype": {"search": " \u3000"}, "equipped": false}}`: "search is blank",
		`{"where": {"prototype": {"search": "\u0301"}}}`:                     "only accents",
		`{"where": {"prototype": {}, "equipped": false}}`:                    "prototype is blank",
		`{"where": {"attributes": [], "equipped": false}}`:                   "attributes is blank",
		`{"where": {"attributes": {"key": "wear", "gte": null}}}`:            "gte is null",
		`{"where": {"prototype": {"tags": "weapon"}, "equipped": null}}`:     "equipped is null",
		`{"where": {"prototype": {"tags": ["weapon"]}}, "limit": null}`:      "limit is null",
	} {
		for _, field := range everyWay("removeItems", "$v") {
			g.withVariable(field, "RemoveItemsInput!", input).Refused(fault.InvalidInput, cause)
		}
		g.withVariable(`apply(playerId: "ann", operations: $v)`, "[Operation!]!", `{"removeItems": `+input+`}`).
			Refused(fault.InvalidInput, cause)
	}
	g.refuses("INVALID_INPUT",
		mutation("ann", "apply", `[{require: {itemId: #7, attributes: {key: "wear", gte: null}}}]`))
	g.must("ann", "removeItems", `{where: {prototype: {ids: []}}}`)
	g.withVariable(`removeItems(playerId: "ann", input: {where: {prototype: {ids: $v}}})`, "[ID!]", "[]").OK()
	g.changed("")
	g.must("ann", "removeItems", `{where: {equipped: true}, all: true}`)
	g.changed("#1=")
	g.must("ann", "removeItems", `{where: {prototype: null, attributes: [], equipped: null}, all: true}`)
	g.changed("#2=, #3=, #4=, #5=, #6=, #7=")
}

func TestOptionalValuesThatTakeNothingStillWork(t *testing.T) {
	server := start(t)
	for _, c := range []struct{ name, input, kind, value, changed string }{
		{"removeItem", `$v`, "RemoveItemInput!", `{"itemId": #6, "prototypeId": null, "quantity": null}`, "#6="},
		{"removeItem", `{itemId: #2, quantity: $v}`, "SafeInt = 1", "", "#2=potion*4"},
		{"removeItem", `{itemId: $v, prototypeId: "ore", quantity: 1}`, "ID", "", "#3=ore*5"},
		{"moveItem", `{itemId: #6, quantity: $v, toContainer: "bank"}`, "SafeInt", "", "#6=, bank #6=potion*2"},
		{"claimMail", `{items: $v}`, "[ItemQuantityInput!]", "", "mail mail#1=, mail#1=ore*3"},
		{"updateItem", `{itemId: #7, set: {wear: $v, name: "x"}}`, "JSON", "", "#7=axe*1[name:x wear:3]"},
		{"sellItem", `{shopId: "smith", itemId: #6, expectedUnitPrice: $v}`, "SafeInt", "null", "#6=, gold=104"},
		{
			"offerTrade", `{toPlayerId: "bob", want: {items: $v, currencies: {currency: "gold", amount: 1}}}`,
			"[ItemQuantityInput!]", "", "",
		},
		{
			"require", `$v`, "RequireInput!",
			`{"itemId": #7, "attributes": [{"key": "wear", "eq": null, "gte": 3, "lte": null}]}`, "",
		},
	} {
		g := newGame(t, server)
		g.withVariable(everyWay(c.name, c.input)[0], c.kind, c.value).OK()
		g.changed(c.changed)
	}
	newGame(t, server).is(`query($c: String, $eq: JSON) { inventory(playerId: "ann") { items(where: {
		prototype: {category: $c, tags: [], ids: null, search: ""}, equipped: null
		attributes: [{key: "wear", eq: null, gte: 1, lte: null}, {key: "wear", eq: $eq}, {key: "wear", eq: null, gte: null, lte: null}]
	}) { totalCount } } }`, `{"inventory": {"items": {"totalCount": 1}}}`)
}

func TestEqNullMatchesOnlyNull(t *testing.T) {
	g := newGame(t, start(t))
	g.must("ann", "apply", `[{updateItem: {itemId: #2, set: {owner: "cy"}}},
		{updateItem: {itemId: #3, set: {owner: null}}}]`)
	g.mark()
	const unowned = `attributes: [{key: "owner", eq: null}]`
	g.is(`{ inventory(playerId: "ann") {
		items(where: {`+unowned+`}) { nodes { prototypeId } }
		sorted: items(where: {`+unowned+`}, orderBy: {field: NAME}) { nodes { prototypeId } } } }`,
		`{"inventory": {"items": {"nodes": [{"prototypeId": "ore"}]}, "sorted": {"nodes": [{"prototypeId": "ore"}]}}}`)
	g.refuses("CONDITION_FAILED", mutation("ann", "apply", `[{require: {itemId: #2, `+unowned+`}}]`))
	g.must("ann", "apply", `[{require: {itemId: #3, `+unowned+`}}]`)
	const key = `idempotencyKey: "k"`
	g.must("ann", "removeItems", `{where: {`+unowned+`}}`, key)
	g.changed("#3=")
	g.refuses("IDEMPOTENCY_MISMATCH", mutation("ann", "removeItems", `{where: {attributes: [{key: "owner"}]}}`, key))
}

func TestAllIsNoPartOfAKeysFingerprint(t *testing.T) {
	g := newGame(t, start(t))
	const key = `idempotencyKey: "season-end"`
	g.must("ann", "removeItems", `{where: {equipped: true}}`, key)
	g.mark()
	g.must("ann", "removeItems", `{where: {equipped: true}, all: true}`, key)
	g.changed("")
}
