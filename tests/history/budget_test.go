package history_test

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"satchel/internal/budget"
	"satchel/internal/fault"
	"satchel/inventory"
	"satchel/store"
)

var deesBag = inventory.Ref{Player: "dee", Container: "bag"}

func (w *world) seed(player string, items []*inventory.Item) {
	w.t.Helper()
	_, err := w.server.Store.Seed(w.t.Context(), []string{player}, "bag", func(int) iter.Seq[*inventory.Item] { return slices.Values(items) })
	w.must(err)
}

func (w *world) asDee() *world { return w.as(w.server.As("player", "dee")) }

// account gives dee a context for calling the store.
func (w *world) account() (context.Context, *budget.Account) {
	account := budget.New(0, 0).Open(budget.Caller{ID: "dee", Player: true})
	w.t.Cleanup(account.Close)
	return budget.With(w.t.Context(), account), account
}

// age gives dee's bag a history of so many documents, each of a dozen changes. Only the first has a key.
func (w *world) age(documents int, reason string) {
	w.t.Helper()
	var chunks []any
	version := 0
	for range documents {
		id := fmt.Sprintf("%s%s%014x", deesBag.Key(), inventory.Separator, version+1)
		var entries []bson.M
		for range 12 {
			version++
			entries = append(entries, bson.M{"v": version, "t": time.Now(), "a": "dee", "r": "player", "y": reason})
		}
		if len(chunks) == 0 {
			entries[0]["k"] = inventory.KeyName(inventory.PlayerRole, "first")
		}
		chunks = append(chunks, bson.M{"_id": id, "v": version, "h": entries})
	}
	db := w.database()
	_, err := db.Collection("history").InsertMany(w.t.Context(), chunks)
	w.must(err)
	_, err = db.Collection("inventories").UpdateByID(w.t.Context(), deesBag.Key(), bson.M{"$set": bson.M{"v": version, "f": version}})
	w.must(err)
}

const findFirstChange = `history(where: {idempotencyKey: "first"}) { nodes { version } }`

func TestAPlayerCanSearchALongLife(t *testing.T) {
	w := roomy(t, 1, nil)
	w.age(5000, strings.Repeat("x", 100))
	w.asDee().read("dee", findFirstChange).Is(`{"i": {"history": {"nodes": [{"version": 1}]}}}`)
	w.asDee().read("dee", `asOf(version: 1) { version }`).Is(`{"i": {"asOf": {"version": 1}}}`)
}

func TestASearchIsPaidForBeforeMongoDBMakesIt(t *testing.T) {
	w := roomy(t, 1, nil)
	w.age(400, strings.Repeat("x", 1000))
	ctx, account := w.account()
	w.must(account.Spend(budget.MaxCost - 40_000))
	var err error
	commands := w.server.Record(func() {
		query := store.HistoryQuery{Through: store.Newest, Where: store.HistoryFilter{KeyNames: []string{"none"}}}
		history, openErr := w.server.Store.History(ctx, deesBag, query)
		w.must(openErr)
		_, _, err = history.Page(ctx, 50)
	})
	equal(t, "the code", fault.CodeOf(err), fault.LimitExceeded)
	equal(t, "the commands: the inventory, then 16 sizes, their search, and 64 sizes", len(commands), 4)
}

func TestATradesFilterPaysForWhatItPassesOver(t *testing.T) {
	w := roomy(t, 1, nil)
	var trades []any
	for i := range 2000 {
		trades = append(trades, bson.M{"_id": fmt.Sprint(i), "players": bson.A{"dee", "bob"}, "status": "CANCELLED", "created": time.Now()})
	}
	_, err := w.database().Collection("trades").InsertMany(t.Context(), trades)
	w.must(err)
	ctx, account := w.account()
	w.must(account.Spend(budget.MaxCost - 40_000))
	_, err = w.server.Store.Trades(ctx, store.TradeQuery{Player: "dee", Status: inventory.TradeOpen, Limit: 10})
	equal(t, "the code", fault.CodeOf(err), fault.LimitExceeded)
}

func TestARequestIsChargedForTheChangesThatItKeepsAndNoOthers(t *testing.T) {
	w := roomy(t, 1, nil)
	for range 3 {
		w.apply("dee", `{grantItem: {prototypeId: "sword", quantity: 1000, attributes: {a: {b: {c: 1}}}}}`)
	}
	held := func(query store.HistoryQuery) int {
		ctx, account := w.account()
		query.Through = store.Newest
		history, err := w.server.Store.History(ctx, deesBag, query)
		w.must(err)
		_, _, err = history.Page(ctx, 50)
		w.must(err)
		return account.Held()
	}
	// Each item has three maps, and a map with a member takes 336 bytes.
	if whole := held(store.HistoryQuery{}); whole < 3000*3*336 || whole > 3000*2000 {
		t.Errorf("3,000 items are charged %d bytes", whole)
	}
	swords := store.HistoryFilter{PrototypeIDs: []string{"sword"}}
	if bare := held(store.HistoryQuery{Where: swords, Without: store.AllParts}); bare == 0 || bare > 4<<10 {
		t.Errorf("three changes without their items are charged %d bytes", bare)
	}
	equal(t, "a search that finds nothing", held(store.HistoryQuery{Where: store.HistoryFilter{ItemID: new("none")}}), 0)
}

func TestTheLargestInventoryCanBeRead(t *testing.T) {
	w := roomy(t, 99_000, nil)
	w.pay("dee", 1)
	w.asDee().read("dee", `asOf(version: 0) { itemCount items(offset: 98000) { itemId ownAttributes } }`).Text("i.asOf.items.49.itemId")
	w.do(`{ r: exportPlayer(id: "dee") }`).Text("r.inventories.0.items.98999.id")
}

func TestPagesOfTheLargestChangesCanBeRead(t *testing.T) {
	w := roomy(t, 1, nil)
	const changes = 3
	lore := strings.Repeat("x", 3000)
	sword := w.try("dee", `{grantItem: {prototypeId: "sword", quantity: 950, attributes: {lore: %q}}}`, lore).Text("r.items.0.itemId")
	for range changes - 1 {
		w.apply("dee", `{removeItem: {prototypeId: "sword", quantity: 950}}`)
		w.revert("dee", w.read("dee", "version").Int("i.version")).OK()
	}
	page := w.asDee().read("dee", `history { nodes { items { itemId before { ownAttributes } after { ownAttributes } } } pageInfo { hasNextPage } }`)
	equal(t, "the newest change's last item", page.Text("i.history.nodes.0.items.949.after.ownAttributes.lore"), lore)
	equal(t, "more follow", page.At("i.history.pageInfo.hasNextPage"), true)
	equal(t, "the oldest of all, without items", w.asDee().read("dee", `history { nodes { version } }`).Int("i.history.nodes.4.version"), 1)
	w.do(`{ r: itemTrail(playerId: "dee", itemId: %q) { version items { itemId } } }`, sword).Int("r.0.version")
}
