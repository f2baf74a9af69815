package resolvers_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/vektah/gqlparser/v2"

	"satchel/internal/apitest"
	"satchel/internal/dbproxy"
	"satchel/internal/mongotest"
	"satchel/resolvers"
)

func newGenerator(w *world, seed uint64) *generator {
	return &generator{Rand: rand.New(rand.NewPCG(seed, 2)), world: w, fragments: map[string][]string{}}
}

// check compares the server's answer with the model's. It is safe for concurrent use.
func (w *world) check(g game, query string, variables vars) {
	parsed, problems := gqlparser.LoadQueryWithRules(resolvers.Schema(), query, nil)
	if problems != nil {
		g.t.Errorf("%v\n%s", problems, query)
		return
	}
	got, want := g.Do(query, variables), toJSON(evaluate(w.root(), parsed.Operations[0].SelectionSet, variables))
	if got.Errors != nil || toJSON(got.Data) != want {
		g.t.Errorf("%s\nvariables %s\nerrors %+v\n got %s\nwant %s", query, toJSON(variables), got.Errors, toJSON(got.Data), want)
	}
}

func TestGeneratedQueriesMatchPlainEvaluation(t *testing.T) {
	t.Parallel()
	g := gameOn(t, apitest.Config{Catalog: modelCatalog(0)})
	w := newWorld(g)
	for seed := uint64(0); seed < 400 && !t.Failed(); seed++ {
		generate := newGenerator(w, seed)
		query := generate.query()
		for range 2 {
			w.check(g, query, generate.variables())
		}
	}
}

func TestGeneratedFiltersMatchPlainEvaluation(t *testing.T) {
	t.Parallel()
	for name, spares := range map[string]int{"in MongoDB": 3, "with too many prototypes to send": 2100} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := gameOn(t, apitest.Config{Catalog: modelCatalog(spares)})
			w := newWorld(g)
			for seed := uint64(0); seed < 500 && !t.Failed(); seed++ {
				generate := newGenerator(w, seed)
				where, order := generate.value("ItemFilter", func() any { return anyFilter(generate) }), generate.order()
				bound := pick(generate.Rand, "", "", "after", "before")
				if bound != "" {
					bound += ": " + literal(pick(generate.Rand, order.cursors...))
				}
				w.check(g, generate.operation(fmt.Sprintf(`{ inventory(playerId: %q) { items(where: %s, orderBy: %s, %s) {
					totalCount nodes { id quantity } pageInfo { hasNextPage hasPreviousPage endCursor } } } }`,
					pick(generate.Rand, "many", "fading"), where, literal(order.by), bound)), generate.variables())
			}
		})
	}
}

func TestCrowdsMatchPlainEvaluation(t *testing.T) {
	t.Parallel()
	proxy := dbproxy.New(t, mongotest.URI(t))
	g := gameOn(t, apitest.Config{Catalog: modelCatalog(0), URI: proxy.URI()})
	others := []string{"a", "b", "c", "d", "e", "f", "g", "h"}
	w := newWorld(g, others...)
	// Reads gather while an earlier one is on its way.
	proxy.Delay(5 * time.Millisecond)
	// Whether a crowd shares a command is up to the scheduler, so this goes on until enough have.
	aggregates := map[bool]int{}
	for seed := uint64(0); (aggregates[true] < 8 || aggregates[false] < 8) && !t.Failed(); seed++ {
		if seed == 2000 {
			t.Fatalf("aggregate commands, by whether they had arguments: %v", aggregates)
		}
		generate := newGenerator(w, seed)
		order := generate.order()
		extra := pick(generate.Rand, "", "", "", "", "item(id: $item) { id quantity }")
		generate.declared = []string{"$player: ID!", "$cursor: String"}
		if extra != "" {
			generate.declared = append(generate.declared, "$item: ID!")
		}
		query := generate.operation(fmt.Sprintf(`{ inventory(playerId: $player) { %s items(%s: %d, offset: %d, %s: $cursor, orderBy: %s) {
			totalCount pageInfo { endCursor } nodes %s } } }`, extra, pick(generate.Rand, "first", "last"), 32+generate.IntN(12), generate.IntN(3),
			pick(generate.Rand, "after", "before"), literal(order.by), generate.selection(resolvers.Schema().Types["Item"])))
		shared, bounded := generate.variables(), generate.IntN(3) > 0
		for _, command := range g.Record(func() {
			var crowd sync.WaitGroup
			for _, player := range append([]string{"many", "fading", "few", "ann"}, others...) {
				own := vars{"player": player, "item": itemID(player, 1+generate.IntN(manyItems))}
				if maps.Copy(own, shared); bounded {
					own["cursor"] = pick(generate.Rand, order.cursors...)
				}
				crowd.Go(func() { w.check(g, query, own) })
			}
			crowd.Wait()
		}) {
			if command.Name == "aggregate" {
				aggregates[!command.Sent.Lookup("let").IsZero()]++
			}
		}
	}
}
