package store_test

import (
	"context"
	"encoding/json"
	"iter"
	"reflect"
	"slices"
	"sync"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/event"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"satchel/internal/attr"
	"satchel/internal/dbproxy"
	"satchel/internal/fault"
	"satchel/internal/mongotest"
	"satchel/inventory"
	"satchel/prototypes"
	"satchel/store"
)

func TestMain(m *testing.M) { mongotest.Main(m) }

var (
	ann = inventory.Ref{Player: "ann", Container: "bag"}
	bob = inventory.Ref{Player: "bob", Container: "bag"}

	roomy = newCatalog(20_000, 10)
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newCatalog(capacity int, maxStack int64) *prototypes.Catalog {
	return must(prototypes.New(prototypes.Settings{Containers: []prototypes.Container{{ID: "bag", Capacity: capacity}}},
		[]prototypes.Prototype{
			{ID: "sword", MaxStack: 1, Attributes: attr.Map{"health": int64(100)}},
			{ID: "potion", MaxStack: maxStack, FormerIDs: []string{"elixir"}},
			{ID: "arrow", MaxStack: 3},
		}))
}

// world is one database, in which ann and bob exist.
type world struct {
	*testing.T
	uri string
	db  *mongo.Database
	// timeout is that of the servers started from now on.
	timeout time.Duration
}

func newWorld(t *testing.T) *world {
	t.Helper()
	t.Parallel()
	return worldAt(t, mongotest.URI(t), mongotest.Database(t))
}

func worldAt(t *testing.T, uri, database string) *world {
	t.Helper()
	client := must(mongo.Connect(options.Client().ApplyURI(uri)))
	t.Cleanup(func() { _ = client.Disconnect(context.Background()) })
	return &world{t, uri, client.Database(database), time.Minute}
}

// server is a store with its own proxy and a record of its commands.
type server struct {
	*store.Store
	proxy *dbproxy.Proxy

	mu       sync.Mutex
	commands []bson.Raw
	received int
}

func (w *world) server() *server {
	w.Helper()
	s := &server{proxy: dbproxy.New(w, w.uri)}
	monitor := &event.CommandMonitor{
		Started: func(_ context.Context, e *event.CommandStartedEvent) {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.commands = append(s.commands, slices.Clone(e.Command))
		},
		Succeeded: func(_ context.Context, e *event.CommandSucceededEvent) {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.received += len(e.Reply)
		},
	}
	var err error
	s.Store, err = store.Open(w.Context(), store.Config{
		URI: s.proxy.URI() + "&appName=" + w.db.Name(), Database: w.db.Name(), Timeout: w.timeout, Monitor: monitor,
	})
	w.ok(err)
	w.Cleanup(s.Close)
	w.ok(s.CreatePlayer(w.Context(), ann.Player, nil))
	w.ok(s.CreatePlayer(w.Context(), bob.Player, nil))
	s.traffic()
	return s
}

// traffic returns the commands sent and the bytes received since it was last called.
func (s *server) traffic() (commands []bson.Raw, received int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	commands, received, s.commands, s.received = s.commands, s.received, nil, 0
	return commands, received
}

func (s *server) sent(match dbproxy.Match) []bson.Raw {
	commands, _ := s.traffic()
	return slices.DeleteFunc(commands, func(command bson.Raw) bool { return !match(command) })
}

var (
	reads  = dbproxy.Command("find", "inventories")
	writes = dbproxy.Command("update", "inventories")
)

func (w *world) ok(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) equal(what string, got, want any) {
	w.Helper()
	if !reflect.DeepEqual(got, want) {
		w.Fatalf("%s:\n got %.3000s\nwant %.3000s", what, must(json.Marshal(got)), must(json.Marshal(want)))
	}
}

func (w *world) until(condition func() bool) {
	w.Helper()
	for giveUp := time.After(time.Minute); !condition(); {
		select {
		case <-time.After(time.Millisecond):
		case <-giveUp:
			w.Fatal("the condition never held")
		}
	}
}

func part(ref inventory.Ref, operations ...inventory.Operation) inventory.Part {
	return inventory.Part{Ref: ref, Operations: operations}
}

func across(parts ...inventory.Part) *inventory.Request {
	return &inventory.Request{Actor: inventory.Actor{ID: "game", Role: "server"}, Catalog: roomy, Parts: parts}
}

func on(ref inventory.Ref, operations ...inventory.Operation) *inventory.Request {
	return across(part(ref, operations...))
}

func keyed(key string, request *inventory.Request) *inventory.Request {
	request.Options.IdempotencyKey = &key
	return request
}

func grant(prototype string, quantity int64) *inventory.GrantItem {
	return &inventory.GrantItem{PrototypeID: prototype, Quantity: quantity}
}

func spend(prototype string, quantity int64) *inventory.RemoveItem {
	return &inventory.RemoveItem{PrototypeID: &prototype, Quantity: &quantity}
}

func itemID(ref inventory.Ref, seq int64) string {
	origin := ref.Origin()
	return origin.ID(seq)
}

type result struct {
	inventory.Outcome
	err error
}

// verdict is "applied", "replayed" or an error's code.
func (r result) verdict() string {
	switch {
	case r.err != nil:
		return string(fault.CodeOf(r.err))
	case r.Replayed:
		return "replayed"
	}
	return "applied"
}

// start sends a request, and returns a function that waits for its result.
func (w *world) start(s *server, request *inventory.Request) func() result {
	return w.startUntil(w.Context(), s, request)
}

func (w *world) startUntil(ctx context.Context, s *server, request *inventory.Request) func() result {
	done := make(chan result, 1)
	go func() {
		outcome, err := s.Apply(ctx, request)
		done <- result{outcome, err}
	}()
	return func() result { return <-done }
}

func (w *world) expect(verdict string, wait func() result) result {
	w.Helper()
	got := wait()
	if got.verdict() != verdict {
		w.Fatalf("the request was %s (%v), want %s", got.verdict(), got.err, verdict)
	}
	return got
}

func (w *world) apply(s *server, request *inventory.Request) result {
	w.Helper()
	return w.expect("applied", w.start(s, request))
}

// merge queues requests on ann's bag in order behind a dry run, so that they share a batch.
func (w *world) merge(s *server, requests ...*inventory.Request) (results []func() result) {
	hold, blocker := s.proxy.HoldCommand(reads), on(ann, grant("sword", 1))
	blocker.Options.DryRun = true
	blocked := w.start(s, blocker)
	hold.Wait()
	for i, request := range requests {
		results = append(results, w.start(s, request))
		w.until(func() bool { return s.Waiting() == i+1 })
	}
	hold.Release()
	blocked()
	return results
}

// overfill grants a sword with so much history that the next change archives it.
func (w *world) overfill(s *server) {
	w.Helper()
	w.apply(s, on(ann, &inventory.GrantItem{PrototypeID: "sword", Quantity: 1, Attributes: attr.Map{"lore": string(make([]byte, 3000))}}))
}

func (w *world) seed(s *server, ref inventory.Ref, items []*inventory.Item) {
	w.Helper()
	_, err := s.Seed(w.Context(), []string{ref.Player}, ref.Container, func(int) iter.Seq[*inventory.Item] { return slices.Values(items) })
	w.ok(err)
}
