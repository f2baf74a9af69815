package resolvers_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/vektah/gqlparser/v2"

	"satchel/inventory"
	"satchel/resolvers"
)

const manyItems = 16

// storedPrototypes has a former id, and one that has left the catalog.
var storedPrototypes = []string{"sword", "sword", "potion", "coin", "penny", "gone"}

func randomAttributes(r *rand.Rand, keys ...string) object {
	attributes := object{}
	for _, key := range keys {
		switch roll := r.IntN(4); {
		case roll == 0:
		case key == "stats" && roll > 1:
			attributes[key] = randomAttributes(r, "fire", "deep")
		case key == "deep" && roll > 1:
			attributes[key] = randomAttributes(r, "x", "y")
		default:
			attributes[key] = pick[any](r, nil, true, int64(7), int64(-3), 2.5, "$items", "\"é\"\n", object{},
				[]any{}, []any{object{"x": int64(2), "fire": int64(3)}, nil})
		}
	}
	return attributes
}

func newWorld(g game) *world {
	r := rand.New(rand.NewPCG(1, 1))
	w := &world{catalog: g.Current(), players: map[string]*modelPlayer{"ann": {}, "many": {}, "few": {}}}
	for _, id := range []string{"many", "few"} {
		player := w.players[id]
		for i := range map[string]int{"many": manyItems, "few": 2}[id] {
			player.bag = append(player.bag, &inventory.Item{
				PrototypeID: pick(r, storedPrototypes...), Quantity: 1 + r.Int64N(3),
				Attributes: randomAttributes(r, "health", "label", "stats", "list"), Seq: int64(i + 1),
			})
		}
		g.seed(player.bag, id)
		for i, item := range player.bag {
			item.ID = itemID(id, i+1)
		}
		player.attributes = randomAttributes(r, "health", "label", "stats", "list")
		g.Do(`mutation($id: ID!, $set: JSON) { updatePlayer(id: $id, input: {set: $set}) { id } }`, vars{"id": id, "set": player.attributes}).OK()
	}
	edges := g.bag("many", `items { edges { cursor } }`)
	for i := range manyItems {
		w.cursors = append(w.cursors, edges.Text(fmt.Sprintf("r.items.edges.%d.cursor", i)))
	}
	many := w.players["many"]
	for _, at := range []int{manyItems - 1, 7, 6, 0} {
		g.Do(`mutation($id: ID!) { removeItem(playerId: "many", input: {itemId: $id}) { version } }`, vars{"id": many.bag[at].ID}).OK()
		many.bag, many.version = slices.Delete(many.bag, at, at+1), many.version+1
	}
	return w
}

func TestGeneratedQueriesMatchPlainEvaluation(t *testing.T) {
	t.Parallel()
	const documents, runsOfEach = 500, 3
	g := newGame(t)
	w := newWorld(g)
	for seed := range uint64(documents) {
		generate := &generator{Rand: rand.New(rand.NewPCG(seed, 2)), world: w, fragments: map[string][]string{}}
		query := generate.query()
		parsed, problems := gqlparser.LoadQueryWithRules(resolvers.Schema(), query, nil)
		if problems != nil {
			t.Fatalf("seed %d: %v\n%s", seed, problems, query)
		}
		for range runsOfEach {
			variables := generate.variables()
			got, want := g.Do(query, variables), toJSON(evaluate(w.root(), parsed.Operations[0].SelectionSet, variables))
			if got.Errors != nil || toJSON(got.Data) != want {
				t.Fatalf("seed %d: %s\nvariables %s\nerrors %+v\n got %s\nwant %s", seed, query, toJSON(variables), got.Errors, toJSON(got.Data), want)
			}
		}
	}
}
