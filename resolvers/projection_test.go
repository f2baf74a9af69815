package resolvers_test

import (
	"fmt"
	"slices"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"

	"satchel/internal/apitest"
	"satchel/inventory"
)

func swords(count int) []*inventory.Item {
	items := make([]*inventory.Item, count)
	for i := range items {
		items[i] = &inventory.Item{PrototypeID: "sword", Quantity: 1, Attributes: object{
			"health": int64(i + 1), "lore": "a long story", "stats": object{"fire": int64(2), "ice": int64(3)},
		}}
	}
	return items
}

// fetched returns the document that the only command brought, without its _id.
func fetched(t *testing.T, commands []*apitest.Command) string {
	t.Helper()
	if len(commands) != 1 || commands[0].Name != "find" {
		t.Fatalf("want one find, got %d commands", len(commands))
	}
	var document bson.D
	if err := commands[0].Reply.Lookup("cursor", "firstBatch", "0").Unmarshal(&document); err != nil {
		t.Fatal(err)
	}
	text, err := bson.MarshalExtJSON(slices.DeleteFunc(document, func(e bson.E) bool { return e.Key == "_id" }), false, false)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestOnlyWhatIsSelectedIsFetched(t *testing.T) {
	t.Parallel()
	g := newGame(t)
	g.seed(swords(3), "bob")
	for _, row := range []struct{ name, selection, answer, fetched string }{
		{"the join key", `items(first: 1) { nodes { prototype { name } } }`,
			`{"items": {"nodes": [{"prototype": {"name": "Sword"}}]}}`, `{"w0":[{"p":"sword"}]}`},
		{"one attribute", `items(last: 1) { nodes { int(key: "health") } }`,
			`{"items": {"nodes": [{"int": 3}]}}`, `{"w0":[{"a":{"health":3},"p":"sword"}]}`},
		{"one nested attribute", `items(first: 1) { nodes { attributes(keys: ["stats.ice"]) } }`,
			`{"items": {"nodes": [{"attributes": {"stats": {"ice": 3}}}]}}`, `{"w0":[{"a":{"stats":{"ice":3}},"p":"sword"}]}`},
		{"__typename everywhere", `__typename items(first: 1) { __typename edges { __typename node { __typename } } pageInfo { __typename } }`,
			`{"__typename": "Inventory", "items": {"__typename": "ItemConnection", "pageInfo": {"__typename": "PageInfo"},
			"edges": [{"__typename": "ItemEdge", "node": {"__typename": "Item"}}]}}`, `{"n":3}`},
		{"fragments merge", `... { items(first: 1) { nodes { prototypeId } } } ... on Inventory { items(first: 1) { nodes { int(key: "health") } } }`,
			`{"items": {"nodes": [{"prototypeId": "sword", "int": 1}]}}`, `{"w0":[{"a":{"health":1},"p":"sword"}]}`},
		{"a window for each alias", `a: items(first: 1, offset: 1) { nodes { int(key: "health") } } b: items(last: 1) { nodes { prototypeId } }`,
			`{"a": {"nodes": [{"int": 2}]}, "b": {"nodes": [{"prototypeId": "sword"}]}}`, `{"w0":[{"a":{"health":2},"p":"sword"}],"w1":[{"p":"sword"}]}`},
		{"no stored field", `capacity playerId`, `{"capacity": 20000, "playerId": "bob"}`, `{}`},
		{"a sum", `quantityOf(prototypeId: "sword")`, `{"quantityOf": 3}`, `{"sum0":3}`},
		{"first 0", `items(first: 0) { totalCount nodes { id } pageInfo { hasNextPage endCursor } }`,
			`{"items": {"totalCount": 3, "nodes": [], "pageInfo": {"hasNextPage": true, "endCursor": null}}}`, `{"n":3}`},
		{"an offset past the end", `items(offset: 9) { nodes { id } }`, `{"items": {"nodes": []}}`, `{"w0":[]}`},
		{"a huge offset", `a: items(offset: 2147483647) { nodes { id } } b: items(last: 5, offset: 2147483647) { nodes { id } }`,
			`{"a": {"nodes": []}, "b": {"nodes": []}}`, `{"w0":[],"w1":[]}`},
		{"keys stay data", `items(first: 1) { nodes { attributes(keys: ["$i", "$$ROOT", "a\u0000"]) } }`,
			`{"items": {"nodes": [{"attributes": {}}]}}`, `{"w0":[{"p":"sword"}]}`},
		{"ids stay data", `item(id: "$i") { id } quantityOf(prototypeId: "$$this.p")`, `{"item": null, "quantityOf": 0}`, `{"sum0":0}`},
	} {
		if got := fetched(t, g.Record(func() { g.bag("bob", row.selection).Is(`{"r": ` + row.answer + `}`) })); got != row.fetched {
			t.Errorf("%s: fetched %s, want %s", row.name, got, row.fetched)
		}
	}
}

func TestSkippedFieldsAreNotFetched(t *testing.T) {
	t.Parallel()
	g := newGame(t)
	g.seed(swords(1), "bob")
	const query = `query($on: Boolean!) { player(id: "bob") { inventory { itemCount @skip(if: $on) items @include(if: $on) { nodes { prototypeId } } } } }`
	for _, on := range []bool{true, false, true} {
		answer, want := `{"itemCount": 1}`, `{"n":1}`
		if on {
			answer, want = `{"items": {"nodes": [{"prototypeId": "sword"}]}}`, `{"w0":[{"p":"sword"}]}`
		}
		if got := fetched(t, g.Record(func() { g.Do(query, vars{"on": on}).Is(`{"player": {"inventory": ` + answer + `}}`) })); got != want {
			t.Errorf("on = %v: fetched %s, want %s", on, got, want)
		}
	}
}

func TestOneItemOfALargeInventoryMovesLittle(t *testing.T) {
	t.Parallel()
	g := newGame(t)
	g.seed(swords(10_000), "bob")
	id := itemID("bob", 5000)
	within := func(limit int, action func()) {
		t.Helper()
		sent, received := 0, 0
		for _, command := range g.Record(action) {
			sent, received = sent+len(command.Sent), received+len(command.Reply)
		}
		if received == 0 || received >= limit || sent >= 8<<10 {
			t.Errorf("sent %d bytes and received %d; want under 8 KB and %d", sent, received, limit)
		}
	}
	within(1<<10, func() { g.bag("bob", `item(id: "`+id+`") { id attributes }`).Text("r.item.id") })
	within(1<<10, func() {
		g.bag("bob", `items(first: 1, offset: 4999) { nodes { id } }`).Is(`{"r": {"items": {"nodes": [{"id": "` + id + `"}]}}}`)
	})
	within(8<<10, func() {
		g.Do(`mutation($id: ID!) { updateItem(playerId: "bob", input: {itemId: $id, set: {health: 38}}) { version } }`, vars{"id": id}).OK()
	})
}

func TestAPageOfPlayersSharesCommands(t *testing.T) {
	t.Parallel()
	g := newGame(t)
	var ids []string
	var want []object
	for i := range 100 {
		ids = append(ids, fmt.Sprintf("p%03d", i))
		want = append(want, object{"inventory": object{"items": object{"nodes": []object{{"id": itemID(ids[i], 2)}}}}})
	}
	g.seed(swords(2), ids...)
	commands := g.Record(func() {
		g.Do(`{ players(prefix: "p", first: 100) { nodes { inventory { items(last: 1) { nodes { id } } } } } }`, nil).
			Is(toJSON(object{"players": object{"nodes": want}}))
	})
	if len(commands) != 2 {
		t.Errorf("%d commands, want one for the players and one for their inventories", len(commands))
	}
}

func TestRemovalsBetweenPagesSkipNothing(t *testing.T) {
	t.Parallel()
	g := newGame(t)
	g.seed(swords(4), "bob")
	cursor := g.bag("bob", `items(first: 2) { pageInfo { endCursor } }`).Text("r.items.pageInfo.endCursor")
	g.Do(`mutation { removeItem(playerId: "bob", input: {prototypeId: "sword", quantity: 2}) { version } }`, nil).OK()
	g.bag("bob", `items(after: "`+cursor+`") { nodes { int(key: "health") } }`).Is(`{"r": {"items": {"nodes": [{"int": 3}, {"int": 4}]}}}`)
}

func TestAnInventoryThatNeverKeptAnItemReadsAsEmpty(t *testing.T) {
	t.Parallel()
	g := newGame(t)
	g.change("apply", `operations: [{grantItem: {prototypeId: "sword"}}, {removeItem: {prototypeId: "sword", quantity: 1}}]`,
		`inventory { item(id: "x") { id } items(last: 1, offset: 1, after: "i_1") { totalCount nodes { id } } }`).
		Is(`{"r": {"inventory": {"item": null, "items": {"totalCount": 0, "nodes": []}}}}`)
}
