package resolvers_test

import (
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"testing"

	"satchel/internal/apitest"
	"satchel/internal/mongotest"
	"satchel/inventory"
)

func TestMain(m *testing.M) { mongotest.Main(m) }

type (
	vars   = apitest.Vars
	object = map[string]any
)

const testPrototypes = `[
	{"id": "sword", "name": "Sword", "maxStack": 1, "health": 100, "stats": {"fire": 1, "deep": {"x": 1.5}}},
	{"id": "potion", "name": "Potion", "maxStack": 10, "label": "red", "list": [{"x": 1}]},
	{"id": "coin", "name": "Coin", "maxStack": 9007199254740991, "formerIds": ["penny"]}
]`

func catalogWith(settings string) apitest.Files {
	return apitest.Files{
		"items.json":   testPrototypes,
		"catalog.yaml": "containers: [{id: bag, capacity: 20000}, {id: pouch, capacity: 2}]\n" + settings,
	}
}

// game is a server that has the player ann, and an admin's client.
type game struct {
	*apitest.Server
	*apitest.Client
	t *testing.T
}

func newGame(t *testing.T) game {
	t.Helper()
	return gameOn(t, apitest.Config{Catalog: catalogWith("")})
}

func gameOn(t *testing.T, config apitest.Config) game {
	t.Helper()
	server := apitest.Start(t, config)
	g := game{server, server.Admin(), t}
	g.Do(`mutation { createPlayer(id: "ann") { id } }`, nil).OK()
	return g
}

// seed creates players who each hold the items in their bag.
func (g game) seed(items []*inventory.Item, players ...string) {
	g.t.Helper()
	if _, err := g.Store.Seed(g.t.Context(), players, "bag", func(int) iter.Seq[*inventory.Item] { return slices.Values(items) }); err != nil {
		g.t.Fatal(err)
	}
}

// change runs a mutation on ann's bag. Its answer is called r.
func (g game) change(mutation, arguments, selection string) *apitest.Response {
	g.t.Helper()
	return g.Do(fmt.Sprintf(`mutation { r: %s(playerId: "ann", %s) { %s } }`, mutation, arguments, selection), nil)
}

// bag reads a player's bag. Its answer is called r.
func (g game) bag(player, selection string) *apitest.Response {
	g.t.Helper()
	return g.Do(fmt.Sprintf(`{ r: inventory(playerId: %q) { %s } }`, player, selection), nil)
}

// itemID is the id of the nth item made in a player's bag.
func itemID(player string, nth int) string {
	origin := inventory.Ref{Player: player, Container: "bag"}.Origin()
	return origin.ID(int64(nth))
}

func toJSON(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}
