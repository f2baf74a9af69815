package history_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"golang.org/x/sync/errgroup"

	"satchel/internal/apitest"
	"satchel/internal/fault"
	"satchel/internal/jobs"
	"satchel/inventory"
)

// spot is one value in one of a player's documents.
type spot struct {
	collection string
	// document is its place among the player's documents of the collection.
	document int
	path     string
	kind     bson.Type
}

// spotsIn lists every value of some documents. Of those in the same place in different members of a list, it takes one.
func spotsIn(collection string, documents []bson.Raw) (spots []spot) {
	seen, inList := map[string]bool{"_id": true}, regexp.MustCompile(`\.\d+\.`)
	var walk func(document int, prefix string, stored bson.Raw)
	walk = func(document int, prefix string, stored bson.Raw) {
		elements, _ := stored.Elements()
		for _, element := range elements {
			path, value := prefix+element.Key(), element.Value()
			nested := value.Type == bson.TypeEmbeddedDocument || value.Type == bson.TypeArray
			place := inList.ReplaceAllString(path, ".")
			if nested {
				place = inList.ReplaceAllString(path+".", ".#")
			}
			if !seen[place] {
				seen[place] = true
				spots = append(spots, spot{collection, document, path, value.Type})
			}
			if nested {
				walk(document, path+".", value.Value)
			}
		}
	}
	for i, stored := range documents {
		walk(i, "", stored)
	}
	return spots
}

// isAttribute matches the paths of values that may have any type that JSON has.
var isAttribute = regexp.MustCompile(`(^|\.)a\.(lore|stats)|\.e\.\d+\.1`).MatchString

func (s spot) wrongValue(random *rand.Rand) any {
	if isAttribute(s.path) {
		return time.Now()
	}
	for {
		values := []any{7, 1.5, "seven", true, nil, time.Now(), bson.A{7}, bson.M{"x": bson.A{}}}
		value := values[random.IntN(len(values))]
		kind, _, _ := bson.MarshalValue(value)
		if kind != s.kind && (kind != bson.TypeInt32 || s.kind != bson.TypeInt64) {
			return value
		}
	}
}

// lockedLog keeps a server's log.
type lockedLog struct {
	sync.Mutex
	text strings.Builder
}

func (l *lockedLog) Write(line []byte) (int, error) {
	l.Lock()
	defer l.Unlock()
	return l.text.Write(line)
}

func (l *lockedLog) has(text string) bool {
	l.Lock()
	defer l.Unlock()
	return strings.Contains(l.text.String(), text)
}

func (w *world) runJobs(log *lockedLog) {
	ctx, stop := context.WithCancel(w.t.Context())
	runner := &jobs.Runner{
		Store: w.server.Store, Catalogs: w.server.Catalogs, Log: slog.New(slog.NewTextHandler(log, nil)), Poll: 10 * time.Millisecond,
	}
	var running sync.WaitGroup
	running.Go(func() { runner.Run(ctx) })
	w.t.Cleanup(running.Wait)
	w.t.Cleanup(stop)
}

func (w *world) startJob(mutation string) string {
	w.t.Helper()
	return w.do(`mutation { r: %s { id } }`, mutation).Text("r.id")
}

// finished waits until a job is done, and reads it.
func (w *world) finished(id, selection string) *apitest.Response {
	w.t.Helper()
	w.eventually("the job ends", func() bool { return w.do(`{ r: job(id: %q) { finishedAt } }`, id).OK().At("r.finishedAt") != nil })
	job := w.do(`{ r: job(id: %q) { status %s } }`, id, selection)
	equal(w.t, "the job's status", job.Text("r.status"), "DONE")
	return job
}

// keyed is a change that stores every field of an entry. The first one of a player's is archived.
func (w *world) keyed(player, key string) *apitest.Response {
	id := inventory.Ref{Player: player, Container: "bag"}.Origin()
	sword, potions := id.ID(1), id.ID(2)
	return w.do(`mutation { r: apply(playerId: %q, options: {idempotencyKey: %q, permanent: true, reason: "why"}, operations: [
		{updateItem: {itemId: %q, set: {lore: %[2]q}}}, {moveItem: {itemId: %[4]q, quantity: 1, toContainer: "bank"}},
		{adjustBalance: {currency: "gold", amount: 100}}, {adjustCapacity: {slots: 1}}
	]) { version replayed balances { after } items { itemId after { quantity ownAttributes } } } }`, player, key, sword, potions)
}

// furnish gives a player documents of every kind. A trade takes turns on its recipient, so it is made only if asked for.
func (w *world) furnish(player string, trade bool) {
	w.do(`mutation { createPlayer(id: %q, attributes: {lore: "x"}) { id } updatePlayer(id: %[1]q, input: {set: {lore: "y"}}) { id } }`, player).OK()
	sword := w.try(player, `{grantItem: {prototypeId: "sword", attributes: {stats: {fire: 1}}, expiresIn: 9000}},
		{grantItem: {prototypeId: "potion", quantity: 9}}, {adjustBalance: {currency: "gold", amount: 100}},
		{buyItem: {shopId: "shop", prototypeId: "elixir"}}`).Text("r.items.0.itemId")
	w.keyed(player, "old").OK()
	w.archive(player)
	if trade {
		w.apply(player, `{offerTrade: {toPlayerId: "bob", message: "hi", give: {items: [{itemId: %q}]},
			want: {currencies: [{currency: "gold", amount: 5}], prototypes: [{prototypeId: "potion", quantity: 1}]}}}`, sword)
	}
	w.apply(player, `{equip: {itemId: %q, slot: "hand"}}`, sword)
	w.keyed(player, "new").OK()
}

func (w *world) documentsOf(in *mongo.Collection, player string) (documents []bson.Raw) {
	match := bson.M{"$or": bson.A{
		bson.M{"_id": player}, bson.M{"players.0": player},
		bson.M{"_id": bson.Regex{Pattern: "^" + player + inventory.Separator + "bag"}},
	}}
	cursor, err := in.Find(w.t.Context(), match)
	w.must(err)
	w.must(cursor.All(w.t.Context(), &documents))
	slices.SortFunc(documents, func(a, b bson.Raw) int { return strings.Compare(a.Lookup("_id").String(), b.Lookup("_id").String()) })
	return documents
}

// readings are what a player's documents show. Each is a request of its own, so that one's error hides no other's answer.
func (w *world) readings(player string) map[string]*apitest.Response {
	whole := func(paths string) selection { return selectionOf(strings.Fields(paths)) }
	return map[string]*apitest.Response{
		"profile": w.do(`{ player(id: %q) { createdAt attributes } }`, player),
		"trades":  w.do(`{ player(id: %q) { trades { nodes { id fromContainer expiresAt message give %s want %[2]s } } } }`, player, whole(sidePaths)),
		"items":   w.read(player, `version capacity balances { amount } items { nodes { id prototypeId quantity ownAttributes expiresAt slot } }`),
		"history": w.read(player, `history { nodes %s }`, whole(changePaths)),
		"bare":    w.read(player, `history { nodes { version items { itemId before { quantity } after { quantity } } } }`),
		"past":    w.read(player, `asOf(version: 1) %s`, whole(pastPaths)),
	}
}

// follow subscribes from the first version, and returns once it has the last or an error.
func (w *world) follow(player string, last int64) (code fault.Code) {
	query := fmt.Sprintf(`subscription { c: inventoryChanged(playerId: %q, afterVersion: 0) { version actor items { itemId } } }`, player)
	body, err := json.Marshal(map[string]string{"query": query})
	w.must(err)
	ctx, cancel := context.WithTimeout(w.t.Context(), time.Minute)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.server.URL+"/graphql", strings.NewReader(string(body)))
	w.must(err)
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"text/event-stream"}, "Authorization": {"Bearer " + w.Token}}
	answer, err := http.DefaultClient.Do(request)
	w.must(err)
	defer answer.Body.Close() //nolint:errcheck // only read
	for lines := bufio.NewScanner(answer.Body); lines.Scan(); {
		var event apitest.Response
		if data, is := strings.CutPrefix(lines.Text(), "data: "); is && json.Unmarshal([]byte(data), &event) == nil {
			if event.Code() != "" || event.At("c.version") == float64(last) {
				return event.Code()
			}
		}
	}
	return "no end"
}

// each does something for all players at once, so that the store puts them in the same batches.
func each(players []string, action func(player string)) {
	var all errgroup.Group
	all.SetLimit(24)
	for _, player := range players {
		all.Go(func() error {
			action(player)
			return nil
		})
	}
	_ = all.Wait() // Actions report to the test.
}

func TestADamagedDocumentFailsOnlyWhatTouchesIt(t *testing.T) {
	t.Parallel()
	log := new(lockedLog)
	w := start(t, apitest.Config{Catalog: catalog, Log: log, Timeout: time.Minute})
	db, random := w.database(), rand.New(rand.NewPCG(3, 3))
	w.create("bob")
	w.furnish("model", false)
	w.furnish("trader", true)

	// Each spot has a player of its own. Every eighth player is a healthy neighbour.
	var players []string
	spots := map[string]spot{}
	for _, collection := range []string{"players", "inventories", "history", "idempotency", "trades"} {
		model := map[bool]string{true: "trader", false: "model"}[collection == "trades"]
		for _, at := range spotsIn(collection, w.documentsOf(db.Collection(collection), model)) {
			if len(players)%8 == 0 {
				players = append(players, fmt.Sprintf("p%04d", len(players)))
			}
			players = append(players, fmt.Sprintf("p%04d", len(players)))
			spots[players[len(players)-1]] = at
		}
	}
	var before sync.Map
	each(players, func(player string) {
		w.furnish(player, spots[player].collection == "trades")
		before.Store(player, w.readings(player))
	})
	damage := map[string]string{}
	for _, player := range slices.Sorted(maps.Keys(spots)) {
		at := spots[player]
		in, value := db.Collection(at.collection), at.wrongValue(random)
		_, err := in.UpdateByID(t.Context(), w.documentsOf(in, player)[at.document].Lookup("_id"), bson.M{"$set": bson.M{at.path: value}})
		w.must(err)
		damage[player] = fmt.Sprintf("%s %s = %v", at.collection, at.path, value)
	}

	each(players, func(player string) {
		// failed allows an error only where there is damage, and only if the log says where.
		failed := func(what string, code fault.Code) bool {
			if code != "" && (code != fault.Internal || damage[player] == "" || !log.has(player) && spots[player].collection != "trades") {
				t.Errorf("%s with %q: %s gives %s", player, damage[player], what, code)
			}
			return code != ""
		}
		known, _ := before.Load(player)
		healthy := known.(map[string]*apitest.Response)
		for what, got := range w.readings(player) {
			// A trade is found by its players, so one without them is no one's.
			disowned := what == "trades" && strings.HasPrefix(spots[player].path, "players")
			if !failed(what, got.Code()) && !reflect.DeepEqual(got.Data, healthy[what].OK().Data) && !disowned {
				t.Errorf("%s: %s is\n%v, and was\n%v", damage[player], what, got.Data, healthy[what].Data)
			}
		}
		failed("a subscription", w.follow(player, healthy["items"].Int("i.version")))
		for _, key := range []string{"old", "new"} {
			replay := w.keyed(player, key)
			if !failed("a replay", replay.Code()) && replay.At("r.replayed") != true {
				t.Errorf("%s: the change with the key %q was made again", damage[player], key)
			}
		}
		failed("a change", w.try(player, `{removeItems: {where: {prototype: {ids: ["elixir"]}}}}`).Code())
	})

	w.runJobs(log)
	const reported = `failed results(first: 1000) { nodes { playerId code } }`
	for _, mutation := range []string{
		`startCensusJob`, `startHoldersJob(input: {prototypeId: "potion"})`,
		`startApplyJob(input: {reason: "gift", operations: [{grantItem: {prototypeId: "potion"}}]})`,
		`startReplaceJob(input: {fromPrototypeId: "potion", toPrototypeId: "elixir"})`,
	} {
		job := w.finished(w.startJob(mutation), reported)
		for _, result := range decode[[]struct{ PlayerID, Code string }](t, job, "r.results.nodes") {
			if result.Code != "" && (result.Code != "INTERNAL" || damage[result.PlayerID] == "") {
				t.Errorf("%s reports %+v, with %q", mutation, result, damage[result.PlayerID])
			}
		}
		if job.Int("r.failed") == 0 {
			t.Errorf("%s reports no damaged inventory", mutation)
		}
	}
	w.read(players[0], `quantityOf(prototypeId: "elixir")`).Is(`{"i": {"quantityOf": 8}}`)
}

func TestADamagedJobHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	log := new(lockedLog)
	w := start(t, apitest.Config{Catalog: catalog, Log: log})
	w.create("ann")
	const gift = `startApplyJob(input: {reason: "gift", playerIds: ["ann"], operations: [{adjustBalance: {currency: "gold", amount: 1}}]})`
	stored, random := w.database().Collection("jobs"), rand.New(rand.NewPCG(4, 4))
	w.startJob(gift)
	for _, at := range spotsIn("jobs", w.documents(stored)) {
		id := w.startJob(gift)
		_, err := stored.UpdateByID(t.Context(), id, bson.M{"$set": bson.M{at.path: at.wrongValue(random)}})
		w.must(err)
		if unread := strings.HasPrefix(at.path, "players") || at.path == "operations"; !unread {
			w.do(`{ job(id: %q) { id } }`, id).Refused(fault.Internal, "its log has the cause")
			equal(t, at.path+" is logged with its job", log.has(id), true)
		}
	}
	last := w.startJob(gift)
	w.runJobs(log)
	equal(t, "the players changed by the last job", w.finished(last, "changed").Int("r.changed"), 1)
}

func TestADamagedRevisionLeavesTheCatalogServing(t *testing.T) {
	t.Parallel()
	log := new(lockedLog)
	w := start(t, apitest.Config{Log: log})
	w.do(`mutation { createPrototype(id: "sword", input: {name: "Sword"}) { __typename } }`).OK()
	stored, random := w.database().Collection("catalogs"), rand.New(rand.NewPCG(5, 5))
	revisions := w.documents(stored)
	sound := revisions[len(revisions)-1]
	for _, at := range spotsIn("catalogs", []bson.Raw{sound}) {
		_, err := stored.UpdateByID(t.Context(), sound.Lookup("_id"), bson.M{"$set": bson.M{at.path: at.wrongValue(random)}})
		w.must(err)
		_, contentErr := w.server.Store.CatalogAt(t.Context(), 1)
		_, memoryErr := w.server.Store.CatalogMemory(t.Context(), 1)
		if text := fmt.Sprint(contentErr, memoryErr); !strings.Contains(text, "in catalogs is damaged") {
			t.Errorf("%s: %s", at.path, text)
		}
		w.do(`{ prototype(id: "sword") { name } }`).Is(`{"prototype": {"name": "Sword"}}`)
		_, err = stored.ReplaceOne(t.Context(), bson.M{"_id": sound.Lookup("_id")}, sound)
		w.must(err)
	}
}
