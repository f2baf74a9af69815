// Package history_test covers history, undo and erasure through the HTTP API.
package history_test

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"satchel/internal/apitest"
	"satchel/internal/dbproxy"
	"satchel/internal/mongotest"
)

func TestMain(m *testing.M) { mongotest.Main(m) }

var catalog = apitest.Files{
	"items.csv": "id,name,category,price,maxStack\nsword,Sword,weapon,100,1\npotion,Potion,drink,10,20\nelixir,Elixir,drink,50,20\n",
	"catalog.yaml": `
playerMay: [arrange, buy, transfer]
containers: [{id: bag, capacity: 12}, {id: bank, capacity: 100}]
currencies: [{id: gold, name: Gold, tradable: true}]
shops: [{id: shop, name: Shop, currency: gold, stock: {categories: [weapon, drink]}, buyBackPercent: 50, limits: {elixir: 1}}]
slots: [{id: hand, name: Hand, accepts: {categories: [weapon]}}, {id: belt, name: Belt, accepts: {categories: [weapon, drink]}}]
`,
}

// world is a server with the players ann, bob and cy, and an admin's client.
type world struct {
	*apitest.Client
	t      *testing.T
	server *apitest.Server
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	w := start(t, apitest.Config{Catalog: catalog})
	w.create("ann", "bob", "cy")
	return w
}

func start(t *testing.T, config apitest.Config) *world {
	server := apitest.Start(t, config)
	return &world{server.Admin(), t, server}
}

// proxied starts a second server on the same database, behind a proxy.
func (w *world) proxied() (*world, *dbproxy.Proxy) {
	config, proxy := w.server.Config, dbproxy.New(w.t, w.server.URI)
	config.URI, config.Timeout = proxy.URI(), time.Minute
	return start(w.t, config), proxy
}

// as returns the same world as another caller sees it.
func (w *world) as(client *apitest.Client) *world { return &world{client, w.t, w.server} }

func (w *world) do(format string, args ...any) *apitest.Response {
	w.t.Helper()
	return w.Do(fmt.Sprintf(format, args...), nil)
}

func (w *world) create(players ...string) {
	for _, id := range players {
		w.do(`mutation { createPlayer(id: %q) { id } }`, id).OK()
	}
}

// address turns "ann" or "ann/bank" into arguments.
func address(inventory string) string {
	player, container, named := strings.Cut(inventory, "/")
	if !named {
		container = "bag"
	}
	return fmt.Sprintf("playerId: %q, container: %q", player, container)
}

// mutate sends a mutation, whose receipt is under "r".
func (w *world) mutate(name, inventory, arguments string, args ...any) *apitest.Response {
	w.t.Helper()
	return w.do(`mutation { r: %s(%s, %s) { version replayed items { itemId } trades { id } } }`, name, address(inventory), fmt.Sprintf(arguments, args...))
}

func (w *world) try(inventory, operations string, args ...any) *apitest.Response {
	w.t.Helper()
	return w.mutate("apply", inventory, "operations: ["+operations+"]", args...)
}

// apply returns the version that the operations made.
func (w *world) apply(inventory, operations string, args ...any) int64 {
	w.t.Helper()
	return w.try(inventory, operations, args...).Int("r.version")
}

// grant returns the id of the first stack touched.
func (w *world) grant(inventory, prototype string, quantity int) string {
	w.t.Helper()
	return w.try(inventory, `{grantItem: {prototypeId: %q, quantity: %d}}`, prototype, quantity).Text("r.items.0.itemId")
}

func (w *world) pay(inventory string, gold int) int64 {
	w.t.Helper()
	return w.apply(inventory, `{adjustBalance: {currency: "gold", amount: %d}}`, gold)
}

func (w *world) send(from, to, itemID string) int64 {
	w.t.Helper()
	return w.apply(from, `{transfer: {toPlayerId: %q, items: [{itemId: %q}]}}`, to, itemID)
}

// trade swaps one stack for gold.
func (w *world) trade(seller, buyer, itemID string, gold int) {
	w.t.Helper()
	offer := w.try(seller, `{offerTrade: {toPlayerId: %q, give: {items: [{itemId: %q}]}, want: {currencies: [{currency: "gold", amount: %d}]}}}`, buyer, itemID, gold)
	w.apply(buyer, `{acceptTrade: {tradeId: %q}}`, offer.Text("r.trades.0.id"))
}

func (w *world) revert(inventory string, version int64) *apitest.Response {
	w.t.Helper()
	return w.mutate("revertChange", inventory, "version: %d", version)
}

func (w *world) restore(inventory string, version int64) *apitest.Response {
	w.t.Helper()
	return w.mutate("restore", inventory, "version: %d", version)
}

// read selects fields of an inventory, which is under "i".
func (w *world) read(inventory, fields string, args ...any) *apitest.Response {
	w.t.Helper()
	return w.do(`{ i: inventory(%s) { %s } }`, address(inventory), fmt.Sprintf(fields, args...))
}

// archive makes enough changes to move all earlier ones out of the inventory's document.
func (w *world) archive(inventory string) {
	w.t.Helper()
	for range 3 {
		w.mutate("adjustCapacity", inventory, `input: {slots: 1}, options: {reason: %q}`, strings.Repeat("x", 1024)).OK()
	}
}

type item struct {
	ID            string
	Prototype     struct{ ID string }
	Quantity      int64
	OwnAttributes json.RawMessage
	Slot          string
}

// content is an inventory, now or in the past.
type content struct {
	Version  int64
	Items    []item
	Balances []struct{ Amount int64 }
}

func (c content) gold() (gold int64) {
	for _, balance := range c.Balances {
		gold += balance.Amount
	}
	return gold
}

// lines describes the gold, and the items in order.
func (c content) lines() (lines []string) {
	for _, i := range c.Items {
		line := fmt.Sprintf("%s %d %s %s %s", i.ID, i.Quantity, i.Prototype.ID, strings.TrimPrefix(string(i.OwnAttributes), "{}"), i.Slot)
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	if c.gold() != 0 {
		lines = append(lines, fmt.Sprintf("%d gold", c.gold()))
	}
	return lines
}

const (
	itemFields    = `prototype { id } quantity ownAttributes slot`
	presentFields = `version balances { amount } page: items(first: 1000) { items: nodes { id ` + itemFields + ` } }`
	pastFields    = `version balances { amount } items(first: 1000) { id: itemId ` + itemFields + ` }`
)

func decode[T any](t *testing.T, response *apitest.Response, path string) (value T) {
	t.Helper()
	text, err := json.Marshal(response.OK().At(path))
	if err == nil {
		err = json.Unmarshal(text, &value)
	}
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func presentAt(t *testing.T, response *apitest.Response, path string) content {
	t.Helper()
	present := decode[content](t, response, path)
	present.Items = decode[[]item](t, response, path+".page.items")
	return present
}

func (w *world) holds(inventory string, lines ...string) {
	w.t.Helper()
	equal(w.t, inventory, presentAt(w.t, w.read(inventory, presentFields), "i").lines(), lines)
}

func (w *world) asOf(inventory, moment string, args ...any) content {
	w.t.Helper()
	return decode[content](w.t, w.read(inventory, "asOf("+moment+") { "+pastFields+" }", args...), "i.asOf")
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func (w *world) eventually(what string, done func() bool) {
	w.t.Helper()
	poll, deadline := time.NewTicker(20*time.Millisecond), time.Now().Add(2*time.Minute)
	defer poll.Stop()
	for ; !done(); <-poll.C {
		if time.Now().After(deadline) {
			w.t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// database bypasses the server.
func (w *world) database() *mongo.Database {
	client, err := mongo.Connect(options.Client().ApplyURI(w.server.URI))
	w.must(err)
	w.t.Cleanup(func() { _ = client.Disconnect(context.Background()) })
	return client.Database(w.server.Database)
}

func (w *world) documents(collection *mongo.Collection) (documents []bson.Raw) {
	cursor, err := collection.Find(w.t.Context(), bson.D{}, options.Find().SetSort(bson.M{"_id": 1}))
	w.must(err)
	w.must(cursor.All(w.t.Context(), &documents))
	return documents
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}
