package jobs_test

import (
	"context"
	"fmt"
	"iter"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"satchel/internal/apitest"
	"satchel/internal/clitest"
	"satchel/internal/dbproxy"
	"satchel/internal/jobs"
	"satchel/inventory"
)

func TestMain(m *testing.M) { clitest.Main(m) }

func catalogOf(containers string) apitest.Files {
	return apitest.Files{
		"items.json": `[{"id": "sword", "name": "Sword", "maxStack": 1}, {"id": "axe", "name": "Axe", "maxStack": 1},
			{"id": "coin", "name": "Coin", "maxStack": 9007199254740991, "formerIds": ["penny"]}]`,
		"catalog.yaml": "containers: [{id: bag, capacity: 3}" + containers + "]\ncurrencies: [{id: gold}, {id: gems}]",
	}
}

const (
	tenGold  = `operations: [{adjustBalance: {currency: "gold", amount: 10}}], reason: "Outage"`
	counts   = "status total processed changed failed"
	fastPoll = 10 * time.Millisecond
)

// world is a server with no runner, and an admin's client.
type world struct {
	*apitest.Server
	*apitest.Client
	t *testing.T
}

func newWorld(t *testing.T) world {
	t.Helper()
	t.Parallel()
	server := apitest.Start(t, apitest.Config{Catalog: catalogOf(", {id: bank, capacity: 100}")})
	return world{server, server.Admin(), t}
}

func (w world) seed(items []*inventory.Item, players ...string) {
	w.t.Helper()
	if _, err := w.Store.Seed(w.t.Context(), players, "bag", func(int) iter.Seq[*inventory.Item] { return slices.Values(items) }); err != nil {
		w.t.Fatal(err)
	}
}

func stack(prototype string, quantity int64) *inventory.Item {
	return &inventory.Item{PrototypeID: prototype, Quantity: quantity}
}

// crowd creates players who hold the items.
func (w world) crowd(count int, items ...*inventory.Item) (players []string) {
	for n := range count {
		players = append(players, fmt.Sprintf("p%04d", n))
	}
	w.seed(items, players...)
	return players
}

// runner starts a second server that runs jobs, through a database address. It ends with stop, or the test.
func (w world) runner(uri string) (stop func()) {
	config := w.Config
	config.URI, config.Timeout = uri, 0
	return w.runOn(apitest.Start(w.t, config))
}

func (w world) runOn(server *apitest.Server) (stop func()) {
	ctx, cancel := context.WithCancel(w.t.Context())
	runner := &jobs.Runner{Store: server.Store, Catalogs: w.Catalogs, Log: slog.New(slog.NewTextHandler(w.t.Output(), nil)), Poll: fastPoll, Lease: 2 * time.Second}
	var running sync.WaitGroup
	running.Go(func() { runner.Run(ctx) })
	stop = func() { cancel(); running.Wait() }
	w.t.Cleanup(stop)
	return stop
}

// midPage starts a runner, and returns once it has changed some of its first page without hearing so.
func (w world) midPage() (hold *dbproxy.Hold, stop func()) {
	proxy := dbproxy.New(w.t, w.URI)
	hold = proxy.HoldAnswer(dbproxy.Command("update", "inventories"))
	stop = w.runner(proxy.URI())
	hold.Wait()
	return hold, stop
}

func (w world) start(mutation string) string {
	w.t.Helper()
	return w.Do(`mutation { r: `+mutation+` { id } }`, nil).Text("r.id")
}

func (w world) job(id, selection string) *apitest.Response {
	w.t.Helper()
	return w.Do(fmt.Sprintf(`{ r: job(id: %q) { %s } }`, id, selection), nil)
}

func (w world) until(what string, holds func() bool) {
	w.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(fastPoll) {
		if time.Now().After(deadline) {
			w.t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// finished waits for a job to end, and reads it.
func (w world) finished(id, selection string) *apitest.Response {
	w.t.Helper()
	w.until("the job ends", func() bool { return w.job(id, "finishedAt").OK().At("r.finishedAt") != nil })
	return w.job(id, selection)
}

// gold counts the players by their bag's version and balance.
func (w world) gold(players []string) map[[2]int64]int {
	w.t.Helper()
	found := map[[2]int64]int{}
	for _, player := range players {
		state, err := w.Store.State(w.t.Context(), inventory.Ref{Player: player, Container: "bag"})
		if err != nil {
			w.t.Fatal(err)
		}
		found[[2]int64{state.Version, state.Balances["gold"]}]++
	}
	return found
}

func (w world) wantPaidOnce(id string, players []string) {
	w.t.Helper()
	w.finished(id, counts+" results { nodes { code } }").Is(fmt.Sprintf(
		`{"r": {"status": "DONE", "total": %d, "processed": %[1]d, "changed": %[1]d, "failed": 0, "results": {"nodes": []}}}`, len(players)))
	if got := w.gold(players); got[[2]int64{1, 10}] != len(players) {
		w.t.Errorf("players by version and gold: %v, want all at 1 and 10", got)
	}
}

func (w world) must(_ any, err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w world) collection(name string) *mongo.Collection {
	w.t.Helper()
	client, err := mongo.Connect(options.Client().ApplyURI(w.URI))
	w.must(client, err)
	w.t.Cleanup(func() { _ = client.Disconnect(context.Background()) })
	return client.Database(w.Database).Collection(name)
}

// backdate moves one of a job's stored times into the past, in place of waiting.
func (w world) backdate(id, field string, by time.Duration) {
	w.t.Helper()
	w.must(w.collection("jobs").UpdateByID(w.t.Context(), id, bson.M{"$set": bson.M{field: time.Now().Add(-by)}}))
}
