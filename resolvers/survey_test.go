package resolvers_test

import (
	"fmt"
	"slices"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"

	"satchel/internal/apitest"
	"satchel/internal/dbproxy"
	"satchel/internal/fault"
	"satchel/internal/mongotest"
	"satchel/inventory"
)

// armory has swords with health from 1, and then ten potions.
func armory(size int) []*inventory.Item {
	items := swords(size)
	for _, item := range items[size-10:] {
		item.PrototypeID = "potion"
	}
	return items
}

// surveyedFields returns how many items a command brought, and the distinct sets of fields among them.
func surveyedFields(t *testing.T, command *apitest.Command) string {
	t.Helper()
	var items []bson.M
	if err := command.Reply.Lookup("cursor", "firstBatch", "0", "w0").Unmarshal(&items); err != nil {
		t.Fatal(err)
	}
	var sets []string
	for _, item := range items {
		var names []string
		for name, value := range item {
			attributes, _ := value.(bson.D)
			for _, attribute := range attributes {
				name += "." + attribute.Key
			}
			names = append(names, name)
		}
		slices.Sort(names)
		sets = append(sets, fmt.Sprint(names))
	}
	slices.Sort(sets)
	return fmt.Sprint(len(items), slices.Compact(sets))
}

func TestFilteringHappensInTheProjection(t *testing.T) {
	t.Parallel()
	g := gameOn(t, apitest.Config{Catalog: modelCatalog(0)})
	g.seed(armory(10_000), "bob")
	commands := g.Record(func() {
		g.bag("bob", `items(first: 2, where: {prototype: {category: "weapon"}, attributes: [{key: "health", gte: 9001}]}) {
			totalCount nodes { int(key: "health") } }`).Is(`{"r": {"items": {"totalCount": 990, "nodes": [{"int": 9001}, {"int": 9002}]}}}`)
	})
	const want = `{"w0":{"n":990,"lo":0,"hi":990,"i":[{"a":{"health":9001},"p":"sword"},{"a":{"health":9002},"p":"sword"}]}}`
	if got := fetched(t, commands); got != want {
		t.Errorf("fetched %s, want %s", got, want)
	}
}

func TestSortingFetchesOnlyWhatItNeeds(t *testing.T) {
	t.Parallel()
	const weapons, healthiest = `where: {prototype: {category: "weapon"}}`, `orderBy: {field: ATTRIBUTE, key: "health", direction: DESC}`
	for _, row := range []struct {
		name                string
		spares              int
		arguments, surveyed string
		health              int
	}{
		{"by a prototype's field", 0, `orderBy: {field: PRICE}`, "10000 [[p s]]", 9991},
		{"by an attribute", 0, healthiest, "10000 [[a.health p s]]", 10_000},
		{"by arrival", 0, `orderBy: {field: ARRIVAL, direction: DESC}`, "10000 [[s]]", 10_000},
		{"after filtering", 0, `where: {attributes: {key: "health", lte: 30}}, ` + healthiest, "30 [[a.health p s]]", 30},
		{"a filter on too many prototypes to send", 2100, weapons, "10000 [[p s]]", 1},
	} {
		t.Run(row.name, func(t *testing.T) {
			t.Parallel()
			g := gameOn(t, apitest.Config{Catalog: modelCatalog(row.spares)})
			g.seed(armory(10_000), "bob")
			commands := g.Record(func() {
				g.bag("bob", `items(first: 1, `+row.arguments+`) { nodes { attributes(keys: ["health", "lore"]) } }`).
					Is(fmt.Sprintf(`{"r": {"items": {"nodes": [{"attributes": {"health": %d, "lore": "a long story"}}]}}}`, row.health))
			})
			if len(commands) != 2 {
				t.Fatalf("%d commands, want a survey and its page", len(commands))
			}
			if got := surveyedFields(t, commands[0]); got != row.surveyed {
				t.Errorf("the survey brought %s, want %s", got, row.surveyed)
			}
			if sent, page := len(commands[0].Sent), len(commands[1].Reply); sent > 2<<10 || page > 1<<10 {
				t.Errorf("the survey sent %d bytes and the page brought %d", sent, page)
			}
		})
	}
}

func TestASortedPageShowsOneVersionWhenTheInventoryChangesUnderIt(t *testing.T) {
	t.Parallel()
	proxy := dbproxy.New(t, mongotest.URI(t))
	g := gameOn(t, apitest.Config{Catalog: modelCatalog(0), URI: proxy.URI()})
	other := apitest.Start(t, apitest.Config{Catalog: g.Catalog, Database: g.Database}).Admin()
	g.seed(swords(4), "bob")
	survey, answer := proxy.HoldAnswer(dbproxy.Command("find", "inventories")), make(chan *apitest.Response, 1)
	go func() {
		answer <- g.bag("bob", `version
			best: items(first: 2, orderBy: {field: ATTRIBUTE, key: "health", direction: DESC}) { totalCount nodes { attributes(keys: ["health", "lore"]) } }
			last: items(first: 1, orderBy: {field: ARRIVAL, direction: DESC}) { nodes { int(key: "health") } }`)
	}()
	survey.Wait()
	other.Do(`mutation($gone: ID!, $mended: ID!) { apply(playerId: "bob", operations: [
		{removeItem: {itemId: $gone}}, {updateItem: {itemId: $mended, set: {health: 9, lore: "mended"}}}]) { version } }`,
		vars{"gone": itemID("bob", 4), "mended": itemID("bob", 1)}).OK()
	survey.Release()
	(<-answer).Is(`{"r": {"version": 1, "last": {"nodes": [{"int": 3}]}, "best": {"totalCount": 3, "nodes": [
		{"attributes": {"health": 9, "lore": "mended"}}, {"attributes": {"health": 3, "lore": "a long story"}}]}}}`)
}

func TestRemovalsBetweenSortedPagesSkipNothing(t *testing.T) {
	t.Parallel()
	g := newGame(t)
	g.seed(swords(4), "bob")
	const sorted = `orderBy: {field: ATTRIBUTE, key: "health", direction: DESC}`
	cursor := g.bag("bob", `items(first: 2, `+sorted+`) { pageInfo { endCursor } }`).Text("r.items.pageInfo.endCursor")
	g.Do(`mutation { removeItems(playerId: "bob", input: {where: {attributes: {key: "health", gte: 3}}}) { version } }`, nil).OK()
	g.bag("bob", `items(after: "`+cursor+`", `+sorted+`) { nodes { int(key: "health") } }`).Is(`{"r": {"items": {"nodes": [{"int": 2}, {"int": 1}]}}}`)
	g.bag("bob", `items(after: "`+cursor+`") { totalCount }`).Refused(fault.InvalidInput, "not a cursor of this list")
	g.bag("bob", `items(after: "i_1", `+sorted+`) { totalCount }`).Refused(fault.InvalidInput, "not a cursor of this list")
	g.bag("bob", `items(orderBy: {field: ATTRIBUTE}) { totalCount }`).Refused(fault.InvalidInput, "takes a key")
}
