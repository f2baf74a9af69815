package economy_test

import (
	"fmt"
	"strings"
	"testing"

	"satchel/internal/apitest"
)

func TestAnItemWithSeveralTagsCountsForTheOneThatNeedsIt(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t, apitest.Config{Catalog: apitest.Files{
		"items.json": `[{"id": "ab", "tags": ["a", "b"], "maxStack": 9}, {"id": "bc", "tags": ["b", "c"], "maxStack": 9},
			{"id": "a", "tags": ["a"], "maxStack": 9}, {"id": "c", "tags": ["c"], "maxStack": 9}, {"id": "made"}]`,
		"catalog.yaml": `recipes: [{id: mix, consumes: {tags: {a: 2, b: 2, c: 2}}, produces: {items: {made: 1}}}]`,
	}})
	for i, c := range []struct{ held, left string }{
		{"ab:2 a:2 c:2", "made:1"},
		{"ab:2 bc:2 a:2", "made:1"},
		{"bc:3 ab:1 a:5 c:5", "a:3 c:5 made:1"},
		{"ab:9 bc:9 a:9", "ab:5 bc:7 a:9 made:1"},
		{"a:9 c:1 bc:9 ab:9", "a:7 bc:6 ab:9 made:1"},
		{"ab:3 c:9", ""},
		{"a:9 c:9 bc:1", ""},
	} {
		var grants []string
		for stack := range strings.FieldsSeq(c.held) {
			id, quantity, _ := strings.Cut(stack, ":")
			grants = append(grants, fmt.Sprintf("{grantItem: {prototypeId: %q, quantity: %s}}", id, quantity))
		}
		player := apitest.Vars{"p": fmt.Sprint("player", i)}
		server.Admin().Do(`mutation($p: ID!) { createPlayer(id: $p) { id } apply(playerId: $p, operations: [`+strings.Join(grants, " ")+`]) { version } }`, player).OK()
		crafted := server.Admin().Do(`mutation($p: ID!) { craft(playerId: $p, input: {recipeId: "mix"}) { inventory { items { nodes { prototypeId quantity } } } } }`, player)
		if c.left == "" {
			crafted.Refused("INSUFFICIENT_QUANTITY", `2 items tagged "b" are needed`)
			continue
		}
		var left []string
		for _, stack := range decode[[]map[string]any](t, crafted.OK().At("craft.inventory.items.nodes")) {
			left = append(left, fmt.Sprint(stack["prototypeId"], ":", stack["quantity"]))
		}
		equal(t, "what is left of "+c.held, strings.Join(left, " "), c.left)
	}
}
