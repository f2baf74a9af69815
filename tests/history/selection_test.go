package history_test

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"satchel/internal/apitest"
	"satchel/inventory"
)

// eventful gives ann every part of a change and of a trade. It returns the sword, and the keyed offer's mutation.
func (w *world) eventful() (sword, offer string) {
	w.t.Helper()
	sword = w.try("ann", `{grantItem: {prototypeId: "sword", attributes: {lore: "OLD-LORE"}}}`).Text("r.items.0.itemId")
	w.apply("ann", `{updateItem: {itemId: %q, set: {lore: "NEW-LORE"}}}, {adjustBalance: {currency: "gold", amount: 70}}`, sword)
	w.apply("ann", `{moveItem: {itemId: %q, toContainer: "bank"}}`, w.grant("ann", "potion", 3))
	offer = fmt.Sprintf(`offerTrade(playerId: "ann", options: {idempotencyKey: "k", reason: "why"}, input: {toPlayerId: "bob",
		message: "hello", give: {items: [{itemId: %q}]},
		want: {items: [{itemId: %q}], currencies: [{currency: "gold", amount: 5}], prototypes: [{prototypeId: "potion", quantity: 1}]}
	})`, sword, w.grant("bob", "elixir", 1))
	w.do(`mutation { %s { version } }`, offer).OK()
	return sword, offer
}

// replies returns all that MongoDB sends while an action runs, from its last read of trades if it has any.
func (w *world) replies(action func()) (all []byte) {
	for _, command := range w.server.Record(action) {
		if command.Sent.Lookup("find").String() == `"trades"` {
			all = nil // A replay first reads what its operations need.
		}
		all = append(all, command.Reply...)
	}
	return all
}

func TestListsFetchOnlyWhatIsSelected(t *testing.T) {
	w := newWorld(t)
	sword, offer := w.eventful()
	onBag := func(selection string) string { return `{ inventory(playerId: "ann") { ` + selection + ` } }` }
	history := func(selection string) string { return onBag(`history { nodes { ` + selection + ` } }`) }
	trades := func(selection string) string {
		return `{ player(id: "ann") { trades { nodes { ` + selection + ` } } } }`
	}
	trail := func(selection string) string {
		return fmt.Sprintf(`{ itemTrail(playerId: "ann", itemId: %q) { %s } }`, sword, selection)
	}
	rows := map[string]string{
		history(`version at actor reason`):                          "",
		history(`operations { name }`):                              "updateItem",
		history(`balances { currency }`):                            "gold",
		history(`linked { container }`):                             "updateItem bank",
		history(`items { itemId after { quantity } }`):              "sword",
		history(`items { after { ownAttributes } }`):                "sword OLD-LORE NEW-LORE",
		history(`items @skip(if: true) { itemId } version`):         "",
		history(`... { a: items { ... { b: itemId } } }`):           "sword",
		onBag(`changes(afterVersion: 0) { version }`):               "",
		onBag(`changes(afterVersion: 0) { items { itemId } }`):      "sword",
		onBag(`asOf(version: 1) { version itemCount }`):             "",
		onBag(`asOf(version: 1) { itemCount balances { amount } }`): "gold",
		onBag(`asOf(version: 1) { items { itemId } }`):              "sword",
		onBag(`asOf(version: 1) { items { ownAttributes } }`):       "sword OLD-LORE NEW-LORE",
		trail(`version`):                                          "bank sword",
		trades(`id status message`):                               "",
		trades(`give { items { offered { quantity } } }`):         "sword",
		trades(`want { items { itemId } currencies { amount } }`): "elixir gold",
		trades(`give { items { offered { ownAttributes } } }`):    "sword NEW-LORE",
		`mutation { ` + offer + ` { trades { id } } }`:            "",
	}
	for _, where := range []string{"in the inventory", "archived"} {
		for query, want := range rows {
			replies := w.replies(func() { w.Do(query, nil).OK() })
			fetched := slices.DeleteFunc(strings.Fields("updateItem bank sword elixir gold OLD-LORE NEW-LORE"), func(word string) bool {
				return !bytes.Contains(replies, []byte(word))
			})
			if got := strings.Join(fetched, " "); got != want {
				t.Errorf("%s, %s: fetched %q, want %q", query, where, got, want)
			}
		}
		w.archive("ann")
	}
}

// selection is a tree of fields.
type selection map[string]selection

func selectionOf(paths []string) selection {
	tree := selection{}
	for _, path := range paths {
		at := tree
		for name := range strings.SplitSeq(path, ".") {
			if at[name] == nil {
				at[name] = selection{}
			}
			at = at[name]
		}
	}
	return tree
}

func (s selection) String() string {
	if len(s) == 0 {
		return ""
	}
	text := "{ "
	for _, name := range slices.Sorted(maps.Keys(s)) {
		text += name + " " + s[name].String()
	}
	return text + "} "
}

// from cuts an answer down to the selection.
func (s selection) from(answer any) any {
	switch typed := answer.(type) {
	case []any:
		cut := make([]any, len(typed))
		for i := range typed {
			cut[i] = s.from(typed[i])
		}
		return cut
	case map[string]any:
		if len(s) == 0 {
			return answer
		}
		cut := map[string]any{}
		for name, below := range s {
			cut[name] = below.from(typed[name])
		}
		return cut
	}
	return answer
}

func under(parent, paths string) string {
	return " " + parent + "." + strings.Join(strings.Fields(paths), " "+parent+".")
}

const statePaths = "quantity ownAttributes expiresAt slot"

var (
	snapshotPaths = "itemId prototype.id " + statePaths
	changePaths   = "playerId container version at actor actorRole reason idempotencyKey capacityAdded itemCount" +
		under("operations", "name subject") + under("balances", "currency before after") + under("expired", snapshotPaths) +
		under("items", "itemId prototype.id"+under("before", statePaths)+under("after", statePaths)) +
		under("linked", "playerId container version")
	sidePaths  = "items.itemId prototypes.quantity currencies.currency currencies.amount" + under("items.offered", snapshotPaths)
	tradePaths = "id status fromPlayerId fromContainer toPlayerId toContainer message createdAt expiresAt closedAt" +
		under("give", sidePaths) + under("want", sidePaths)
	pastPaths = "version itemCount balances.currency balances.amount" + under("items", snapshotPaths)
)

func TestAnySelectionGivesTheSameValues(t *testing.T) {
	w := newWorld(t)
	w.lapsing("ann", 1)
	sword, _ := w.eventful()
	w.archive("ann")
	w.send("ann", "bob", sword)
	random := rand.New(rand.NewPCG(1, 1))
	for _, list := range []struct{ query, at, paths string }{
		{`{ r: inventory(playerId: "ann") { history { nodes %s } } }`, "r.history.nodes", changePaths},
		{`{ r: inventory(playerId: "ann") { history(where: {prototypeId: "sword"}) { nodes %s } } }`, "r.history.nodes", changePaths},
		{`{ r: inventory(playerId: "ann") { changes(afterVersion: 0) %s } }`, "r.changes", changePaths},
		{`{ r: itemTrail(playerId: "bob", itemId: "` + sword + `") %s }`, "r", changePaths},
		{`{ r: player(id: "ann") { trades { nodes %s } } }`, "r.trades.nodes", tradePaths},
		{`{ r: inventory(playerId: "ann") { asOf(version: 3) %s } }`, "r.asOf", pastPaths},
	} {
		clients := []*apitest.Client{w.Client, w.server.As("player", "ann")}
		if strings.Contains(list.query, "itemTrail") {
			clients = clients[:1]
		}
		for _, client := range clients {
			paths := strings.Fields(list.paths)
			everything := w.as(client).do(list.query, selectionOf(paths)).OK().At(list.at)
			for i, path := range paths {
				some := selectionOf([]string{path, paths[i%2*random.IntN(len(paths))]})
				equal(t, fmt.Sprintf(list.query, some), w.as(client).do(list.query, some).OK().At(list.at), some.from(everything))
			}
		}
	}
}

// lapsing grants some swords, and returns the time at which they have just expired.
func (w *world) lapsing(inventory string, count int) time.Time {
	w.t.Helper()
	due := time.Now().Add(time.Second).Truncate(time.Millisecond)
	w.apply(inventory, `{grantItem: {prototypeId: "sword", quantity: %d, attributes: {n: 1}, expiresAt: %q}}`,
		count, due.Format(time.RFC3339Nano))
	time.Sleep(time.Until(due))
	return due
}

// roomy is a world whose player dee was seeded with many swords.
func roomy(t *testing.T, swords int, attributes map[string]any) *world {
	t.Parallel()
	files := maps.Clone(catalog)
	files["catalog.yaml"] = strings.Replace(files["catalog.yaml"], "capacity: 12", "capacity: 100000", 1)
	w := start(t, apitest.Config{Catalog: files, Timeout: time.Minute})
	sword := &inventory.Item{PrototypeID: "sword", Quantity: 1, Attributes: attributes}
	w.seed("dee", slices.Repeat([]*inventory.Item{sword}, swords))
	return w
}

func TestEveryPastPageIsWhatWasThere(t *testing.T) {
	w := roomy(t, 400, map[string]any{"n": int64(0)})
	random := rand.New(rand.NewPCG(2, 2))
	held := map[string][]any{}
	note := func(moment string) []any {
		now := w.read("dee", `items(first: 1000) { nodes { itemId: id ownAttributes } }`).OK()
		held[moment], _ = now.At("i.items.nodes").([]any)
		return held[moment]
	}
	items := note("version: 0")
	for step := range 12 {
		var operations []string
		from := random.IntN(len(items))
		for _, item := range items[from:min(from+random.IntN(150), len(items))] {
			operation := []string{`{removeItem: {itemId: %q}}`, `{updateItem: {itemId: %q, increment: {n: 1}}}`}[random.IntN(5)/4]
			operations = append(operations, fmt.Sprintf(operation, item.(map[string]any)["itemId"]))
		}
		version := w.apply("dee", `%s {grantItem: {prototypeId: "sword", quantity: 40}}`, strings.Join(operations, " "))
		if step%4 == 1 {
			version = w.revert("dee", version).Int("r.version")
		}
		items = note(fmt.Sprint("version: ", version))
		if step == 6 || step == 11 {
			note(fmt.Sprintf("time: %q", w.lapsing("dee", 90).Format(time.RFC3339Nano)))
		}
	}
	for moment, items := range held {
		equal(t, moment, w.read("dee", `asOf(%s) { itemCount }`, moment).Int("i.asOf.itemCount"), int64(len(items)))
		for _, offset := range []int{0, random.IntN(len(items)), random.IntN(len(items)), len(items) - 3, len(items) + 70, 1<<31 - 1} {
			page := w.read("dee", `asOf(%s) { items(first: 9, offset: %d) { itemId ownAttributes } }`, moment, offset).OK()
			equal[any](t, fmt.Sprint(moment, " from ", offset), page.At("i.asOf.items"), items[min(offset, len(items)):min(offset+9, len(items))])
		}
	}
}

func TestAPastPageOfALargeInventoryMovesLittle(t *testing.T) {
	w := roomy(t, 10_000, map[string]any{"lore": "a long story"})
	w.apply("dee", `{removeItem: {prototypeId: "sword", quantity: 3}}`)
	for _, offset := range []int{0, 9000} {
		replies := w.replies(func() {
			w.read("dee", `asOf(version: 0) { itemCount items(offset: %d) { ownAttributes } }`, offset).Text("i.asOf.items.49.ownAttributes.lore")
		})
		if len(replies) > 20<<10 {
			t.Errorf("the page at %d fetched %d bytes", offset, len(replies))
		}
	}
}
