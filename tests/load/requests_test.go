//go:build linux && !race

package load_test

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"satchel/internal/apitest"
	"satchel/internal/auth"
	"satchel/internal/fault"
	"satchel/inventory"
	"satchel/resolvers"
)

type request struct {
	name string
	body []byte
}

// conditions are as many as a filter may have. No item has the last attribute, so each is tested for every item.
var conditions = "[" + strings.Repeat(`{key: "attack", gte: 0} `, inventory.MaxConditions-1) + `{key: "none"}]`

// devised are the worst requests that have been thought of.
func devised() []request {
	own := func(selection string) []byte { return encode(`{ inventory(playerId: "@me") {`+selection+`} }`, nil) }
	conditionList := append(slices.Repeat([]any{apitest.Vars{"key": "attack", "gte": 0}}, inventory.MaxConditions-1),
		apitest.Vars{"key": "none"})
	removal := apitest.Vars{"removeItems": apitest.Vars{"where": apitest.Vars{"attributes": conditionList}}}
	var sorts, keys string
	for n := range 900 {
		sorts += fmt.Sprintf(`a%d: prototypes(orderBy: {field: ATTRIBUTE, key: "k%[1]d"}) { totalCount } `, n)
	}
	for n := range 20_000 {
		keys += fmt.Sprintf(`"k%d" `, n)
	}
	return []request{
		{"trades", encode(`{ player(id: "@me") {`+aliased(40, "trades(first: 1000) { nodes { id } }")+"} }", nil)},
		{"goods of trades", encode(`{ player(id: "@me") {`+
			aliased(40, "trades(first: 1000) { nodes { give { items { itemId } } } }")+"} }", nil)},
		{"asOf", own(aliased(240, "asOf(version: 1) { items { itemId } }"))},
		{"history", own(aliased(900, "history { nodes { items { itemId } } }"))},
		{"attributes", own("items(first: 1000) { nodes {" + aliased(900, "attributes") + "} }")},
		{"a response that fits", own("items(first: 30) { nodes {" + aliased(20, "attributes") + "} }")},
		{"attribute keys", own("items(first: 1000) { nodes { ownAttributes attributes(keys: [" + keys + "]) } }")},
		{"whole pages", encode("{"+aliased(900, `inventory(playerId: "@me") { items(first: 1000) { nodes { ownAttributes } } }`)+"}", nil)},
		{"filters", encode(`query($all: [AttributeFilter!]) { inventory(playerId: "@me") {`+
			aliased(200, "items(where: {attributes: $all}) { totalCount }")+"} }", apitest.Vars{"all": conditionList})},
		{"one filter", own("items(where: {attributes: " + conditions + "}) { totalCount }")},
		{"sorted pages", own(aliased(200, "items(first: 1000, orderBy: {field: NAME}) { nodes { id } }"))},
		{"sorted catalogs", encode("{"+sorts+"}", nil)},
		{"dry runs", encode(`mutation($all: [Operation!]!) { apply(playerId: "@me", operations: $all, options: {dryRun: true}) { version } }`,
			apitest.Vars{"all": slices.Repeat([]any{removal}, inventory.MaxOperations)})},
		{"large receipts", encode("mutation {"+aliased(500,
			`removeItems(playerId: "@me", input: {where: {}, all: true, limit: 9000}, options: {dryRun: true}) { items { itemId } }`)+"}", nil)},
		{"empty changes", encode("mutation {"+aliased(500,
			`removeItems(playerId: "@me", input: {where: {prototype: {ids: ["item1"]}}}) { version }`)+"}", nil)},
		{"invalid queries", encode("{"+aliased(700, "inventorz")+"}", nil)},
		{"variables", encode(`{ __typename }`, apitest.Vars{"unused": slices.Repeat([]any{apitest.Vars{"a": 0}}, 120_000)})},
		{"small requests", own("itemCount")},
	}
}

// generated walks the schema as a player. Each field that they can reach is asked for under as many aliases as the
// server will start on, with the largest pages. Each operation is sent a thousand times in one change.
func generated(s *server) (all []request) {
	walker := apitest.Walker{T: s.t, Schema: resolvers.Schema(), Values: values(s), Always: []string{
		"first", "options", "dryRun",
	}}
	// Somebody who holds nothing finds out cheaply what is refused before it runs.
	probe := s.as(auth.Player, "friend")
	seen := map[*ast.FieldDefinition]bool{}
	for _, root := range []string{"Query", "Mutation"} {
		for _, path := range walker.Paths(root) {
			above, field := path[:len(path)-1], path[len(path)-1]
			if seen[field] {
				continue
			}
			for aliases := resolvers.MaxAliases; aliases > 0; aliases /= 4 {
				body := encode(strings.ToLower(root)+aliasedBelow(walker, above, field, aliases), nil)
				problems, err := probe.send(body, nil)
				check(s.t, err)
				if problems != nil && isTooLargeToStart(problems[0]) {
					continue
				}
				if seen[field] = problems == nil || problems[0].Extensions.Code != fault.Forbidden; seen[field] {
					all = append(all, request{fmt.Sprintf("%d of %s", aliases, path), body})
				}
				break
			}
		}
	}
	for _, operation := range walker.Fields("Operation") {
		one := walker.Calls(&ast.FieldDefinition{Arguments: ast.ArgumentDefinitionList{{Name: operation.Name, Type: operation.Type}}})[1]
		operations := strings.Repeat("{"+strings.Trim(one, "()")+"}", inventory.MaxOperations)
		all = append(all, request{"a change of " + operation.Name, encode(
			`mutation { apply(playerId: "@me", operations: [`+operations+`], options: {dryRun: true}) { items { itemId } } }`, nil)})
	}
	return all
}

func isTooLargeToStart(refusal problem) bool {
	return strings.HasPrefix(refusal.Message, "a query") || strings.Contains(refusal.Message, "token limit")
}

// aliasedBelow repeats a field, with all of its own leaves selected, at the end of a path.
func aliasedBelow(walker apitest.Walker, above apitest.Path, field *ast.FieldDefinition, aliases int) string {
	call, fragment := walker.Calls(field)[0], ""
	if members := walker.Fields(field.Type.Name()); len(members) > 0 {
		call += " { ...Leaves }"
		fragment = "fragment Leaves on " + field.Type.Name() + " { __typename"
		for _, member := range members {
			if len(walker.Fields(member.Type.Name())) == 0 && len(member.Arguments) == 0 {
				fragment += " " + member.Name
			}
		}
		fragment += " }"
	}
	return " {" + walker.Nest(above, aliased(aliases, call)) + "} " + fragment
}

// values are arguments that reach the most data. The item is the first player's chest.
func values(s *server) map[string][]string {
	var found struct {
		Inventory struct {
			Items struct{ Nodes [1]struct{ ID string } }
		}
	}
	check(s.t, s.as(auth.Player, playerID(0)).do(`{ inventory(playerId: "@me") { items(first: 1) { nodes { id } } } }`, nil, &found))
	chest := `"` + found.Inventory.Items.Nodes[0].ID + `"`
	return map[string][]string{
		"first": {fmt.Sprint(resolvers.MaxPageSize)}, "Int": {"1"}, "SafeInt": {"1"}, "afterVersion": {"0"},
		"ID": {`"sword"`}, "String": {`"line599"`}, "JSON": {"{}"},
		"playerId": {`"@me"`}, "player.id": {`"@me"`}, "createPlayer.id": {`"@me"`}, "toPlayerId": {`"friend"`},
		"itemId": {chest}, "item.id": {chest}, "fromItemId": {chest}, "intoItemId": {chest},
		"shopId": {`"shop"`}, "shop.id": {`"shop"`}, "recipeId": {`"forge"`}, "tableId": {`"loot"`}, "currency": {`"gold"`},
		"slot": {`"hand"`}, "toContainer": {`"bank"`}, "bundle.prototypeId": {`"chest"`},
		"OpenItemInput":    {"{itemId: " + chest + " quantity: 100}"},
		"RemoveItemsInput": {"{where: {equipped: false} limit: 9000}"},
		"RemoveItemInput":  {`{prototypeId: "sword" quantity: 9}`},
		"Operation":        {"{removeItems: {where: {equipped: false} limit: 9000}}"},
		"TransferInput":    {`{toPlayerId: "friend" items: {itemId: ` + chest + " quantity: 1}}"},
		"OfferTradeInput":  {`{toPlayerId: "friend" give: {items: {itemId: ` + chest + " quantity: 1}}}"},
	}
}
