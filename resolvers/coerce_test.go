package resolvers_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2/ast"

	"satchel/internal/apitest"
	"satchel/internal/fault"
	"satchel/inventory"
	"satchel/resolvers"
)

// send runs a query whose variable $v is some JSON, exactly as it is written.
func (g game) send(query, value string) *apitest.Response {
	g.t.Helper()
	return g.Do(query, vars{"v": json.RawMessage(value)})
}

// echo stores a variable of any type in ann's profile, and reads back what it became.
func (g game) echo(typeName, value string) *apitest.Response {
	g.t.Helper()
	const query = `mutation($v: %s) { r: updatePlayer(id: "ann", input: {set: {v: $v}}) { attributes } }`
	return g.send(fmt.Sprintf(query, typeName), value)
}

func TestVariablesAreCoercedByTheirDeclaredTypes(t *testing.T) {
	t.Parallel()
	g := newGame(t)
	for _, row := range []struct{ typeName, sent, want string }{
		{"Int", "2.0", "2"}, {"Int", "1e3", "1000"}, {"Int", "0.25E+2", "25"}, {"Int", "-0.0", "0"},
		{"Int", "-2147483648", "-2147483648"}, {"Int", "2147483647.000", "2147483647"},
		{"SafeInt", "9007199254740991.0", "9007199254740991"}, {"SafeInt", "1e+15", "1000000000000000"},
		{"Float", "2", "2"}, {"Float", "2.5", "2.5"},
		{"ID", "42.0", `"42"`}, {"ID", "42", `"42"`}, {"ID", "1e3", `"1000"`}, {"ID", `"42.0"`, `"42.0"`},
		{"ID", "9007199254740991.0", `"9007199254740991"`}, {"ID", "18446744073709551615", `"18446744073709551615"`},
		{"[ID!]", `[1.0, "b"]`, `["1", "b"]`}, {"[ID!]", "7.0", `["7"]`}, {"[[Int]]", "[1.0, null]", "[[1], null]"},
		{"[ID!]", "{}", "[]"}, {"[ItemOrder!]", "{}", "[]"}, {"ItemFilter", "[]", "{}"},
		{"JSON", `{"a": [], "b": {}, "c": 2.0}`, `{"a": [], "b": {}, "c": 2}`}, {"JSON", "[]", "[]"},
		{"Time", `"2030-01-31T12:00:00+08:00"`, `"2030-01-31T12:00:00+08:00"`}, {"Direction", `"ASC"`, `"ASC"`},
		{"TradeGoodsInput", `{"prototypes": {"prototypeId": 5.0, "quantity": 2.0}, "items": {}}`,
			`{"prototypes": [{"prototypeId": "5", "quantity": 2}], "items": []}`},
		{"Operation", `{"claimMail": [], "craft": null, "__typename": "Operation"}`,
			`{"claimMail": {}, "craft": null}`},
		{"JSON", `{"__typename": "Rune"}`, `{"__typename": "Rune"}`},
	} {
		g.echo(row.typeName, row.sent).Is(`{"r": {"attributes": {"v": ` + row.want + `}}}`)
	}
}

func TestABadVariableIsNamedAndNothingRuns(t *testing.T) {
	t.Parallel()
	g := newGame(t)
	for _, row := range []struct{ typeName, sent, want string }{
		{"Int", "1.5", "$v: 1.5 is not a whole number"}, {"Int", `"2"`, `$v: "2" is not a whole number`},
		{"Int", "3000000000", "3000000000 is not a whole number"},
		{"Int", "-2147483649", "-2147483649 is not a whole number"},
		{"Int", "1e999", "1e999 is not a whole number"},
		{"Int", "1e-999", "1e-999 is not a whole number"},
		{"Int", "[]", "[] is not a whole number"},
		{"SafeInt", "9007199254740992", "is not a whole number"},
		{"SafeInt", "4503599627370496.5", "496.5 is not a whole number"},
		{"Float", `"NaN"`, `"NaN" is not a number`}, {"Float", "1e999", "1e999"},
		{"ID", "true", "true is not an ID"}, {"ID", "4.2", "4.2 is not an ID"}, {"ID", "{}", "{} is not an ID"},
		{"ID", "76561198012345680.0", "76561198012345680.0 may have been rounded"},
		{"ID", "1.2345678901234e+14", "may have been rounded"},
		{"String", "5", "5 is not a string"}, {"Boolean", `"true"`, `"true" is not true or false`},
		{"Boolean", "1", "1 is not true or false"}, {"Boolean", `"<b>"`, `"<b>" is not true or false`},
		{"Boolean", `"` + strings.Repeat("x", 99) + `"`, "xxx... is not true or false"},
		{"Time", `""`, `"" is not a time`}, {"Time", "1900000000", "1900000000 is not a time"},
		{"TradeStatus", `"open"`, `"open" is not a value of TradeStatus, which has OPEN, `},
		{"JSON", `{"a": [99999999999999999999]}`, "$v: the number 99999999999999999999"},
		{"ID!", "null", "$v: cannot be null"}, {"[ID!]", `["a", null]`, "$v[1]: cannot be null"},
		{"ItemFilter", `{"prototype": {"Tags": []}}`, "$v.prototype.Tags: unknown field"},
		{"ItemFilter", `[{}]`, "[{}] is not an object"}, {"CraftInput", "[]", "$v.recipeId: must be defined"},
		{"[Operation!]", `[{"claimMail": {}}, {"craft": {"recipeId": "a", "times": "2"}}]`,
			`$v[1].craft.times: "2" is`},
		{"[Operation!]", `[[]]`, "$v[0]: each Operation has exactly one field, and this one has 0"},
		{"Operation", `{"claimMail": null}`, "this one has 0"},
		{"Operation", `{"claimMail": {}, "unequip": {"slot": "a"}}`, "this one has 2"},
	} {
		if data := g.echo(row.typeName, row.sent).Refused(fault.InvalidInput, row.want).Data; data != nil {
			t.Errorf("%s as %s ran, and gave %v", row.sent, row.typeName, data)
		}
	}
	g.Do(`query($v: ID!) { player(id: $v) { id } }`, nil).Refused(fault.InvalidInput, "$v: must be defined")
	g.Do(`{ player(id: "ann") { attributes } }`, nil).Is(`{"player": {"attributes": {}}}`)
}

func TestLiteralsAndDefaultsGetTheChecksOfVariables(t *testing.T) {
	t.Parallel()
	g := newGame(t)
	for field, want := range map[string]string{
		`craft(playerId: "ann", input: {recipeId: "a", times: 3000000000})`: "3000000000 is not a whole number",
		`restore(playerId: "ann", version: 1.5)`:                            "1.5 is not a whole number",
		`restore(playerId: "ann", time: "")`:                                `"" is not a time`,
		`startHoldersJob(input: {prototypeId: "coin", playerIds: {}})`:      "ID cannot represent",
	} {
		g.Do(`mutation { createPlayer(id: "bob") { id } `+field+` { __typename } }`, nil).Refused(fault.InvalidInput, want)
	}
	g.Do(`query($v: Int = 3000000000) { shops(offset: $v) { id } }`, nil).Refused(fault.InvalidInput, "3000000000 is")
	g.Do(`{ playerCount }`, nil).Is(`{"playerCount": 1}`)
	g.Do(`mutation($a: [ID!] = 7, $b: SafeInt = 2.0, $c: Int = 1) {
		r: updatePlayer(id: "ann", input: {set: {a: $a, b: $b, c: $c}}) { attributes }
	}`, vars{"c": nil}).Is(`{"r": {"attributes": {"a": ["7"], "b": 2, "c": null}}}`)
}

func TestARetryMayWriteItsValuesAnotherWay(t *testing.T) {
	t.Parallel()
	g := newGame(t)
	g.send(`mutation($v: ID!) { createPlayer(id: $v) { id } }`, "42.0").Is(`{"createPlayer": {"id": "42"}}`)
	const query = `mutation($v: [InventoryOperations!]!) {
		r: applyMany(inventories: $v, options: {idempotencyKey: "k"}) { replayed }
	}`
	const form = `{"playerId": %s, "operations": [
		{"grantItem": {"prototypeId": "potion", "quantity": %[2]s, "expiresIn": %[3]s, "attributes": {"n": %[2]s}}},
		{"grantItem": {"prototypeId": "sword", "attributes": %[4]s}},
		{"removeItems": {"where": {"attributes": {"key": "n", "eq": %[3]s, "gte": %[2]s}}, "limit": %[2]s}}
	]}`
	g.send(query, fmt.Sprintf(form, `"42"`, "2", "1000", "null")).Is(`{"r": [{"replayed": false}]}`)
	g.send(query, fmt.Sprintf(form, "42.0", "2.0", "1e3", "[]")).Is(`{"r": [{"replayed": true}]}`)
}

func TestAPageSizeCostsTheSameHoweverItIsWritten(t *testing.T) {
	t.Parallel()
	g := newGame(t)
	const query = `query($v: Int) {
		players(first: $v) { nodes { inventories { items(first: $v) { nodes { id quantity prototypeId } } } } }
	}`
	g.send(query, "2.0").OK()
	g.send(query, "1e3").Refused(fault.LimitExceeded, "cost")
}

func TestAnEmptyTableNeverReachesMore(t *testing.T) {
	t.Parallel()
	g := newGame(t)
	g.seed([]*inventory.Item{{PrototypeID: "sword", Quantity: 1}}, "bob")
	const remove = `mutation($v: ItemFilter!) { removeItems(playerId: "bob", input: {where: $v}) { version } }`
	const start = `mutation($v: [ID!]) {
		r: startReplaceJob(input: {fromPrototypeId: "sword", toPrototypeId: "coin", playerIds: $v}) { total }
	}`
	for _, empty := range []string{"[]", "{}"} {
		g.send(remove, empty).Refused(fault.InvalidInput, "all: true")
		for _, where := range []string{`"prototype": %s`, `"attributes": %s`, `"prototype": {"tags": %s}`} {
			g.send(remove, `{"equipped": false, `+fmt.Sprintf(where, empty)+"}").Refused(fault.InvalidInput, "is blank")
		}
		g.send(remove, `{"prototype": {"ids": `+empty+"}}").OK()
		g.send(start, empty).Refused(fault.InvalidInput, "the list of players is empty")
	}
	g.send(remove, `{"equipped": false, "prototype": {"__typename": "PrototypeFilter"}}`).
		Refused(fault.InvalidInput, "where.prototype is blank")
	g.bag("bob", `quantityOf(prototypeId: "sword")`).Is(`{"r": {"quantityOf": 1}}`)
}

// By the specification {} is also a list of one empty object, so no list may take such an object.
func TestEmptyBracesForAListLeaveNoDoubt(t *testing.T) {
	t.Parallel()
	g := newGame(t)
	check := func(input *ast.Type) {
		if input.Elem != nil {
			g.echo(input.String(), "[{}]").Refused(fault.InvalidInput, "$v[0]")
		}
	}
	for _, definition := range resolvers.Schema().Types {
		for _, field := range definition.Fields {
			if definition.Kind == ast.InputObject {
				check(field.Type)
			}
			for _, argument := range field.Arguments {
				check(argument.Type)
			}
		}
	}
}
