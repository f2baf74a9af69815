// Package economy_test tests the economy's operations through HTTP.
package economy_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"satchel/internal/apitest"
	"satchel/internal/auth"
	"satchel/internal/mongotest"
	"satchel/inventory"
)

func TestMain(m *testing.M) { mongotest.Main(m) }

const items = `id,tags,maxStack,tradable,hidden,expiresIn
sword,weapon,1,,,
axe,weapon,1,,,
potion,,10,,,
ore,metal,50,,,
crown,,1,false,,
kit,,5,,,
chest,,200,,,
safe,,5,,,
cake,,5,,,1h
secret,,1,,true,
`

const settings = `
containers: [{id: bag, capacity: 10}, {id: bank, capacity: 2}]
mailbox: {capacity: 6, gifts: 2}
currencies: [{id: gold, tradable: true}, {id: gems}]
shops:
  - {id: smith, currency: gold, prices: {sword: 20, potion: 4, ore: 2, axe: 10, chest: 6, secret: 2}, buyBackPercent: 50, limits: {axe: 2}}
  - {id: jeweller, currency: gems, prices: {potion: 1, crown: 4503599627370496}}
recipes:
  - {id: forge, consumes: {items: {ore: 3}, currencies: {gold: 5}}, produces: {items: {sword: 1}}}
  - {id: melt, consumes: {tags: {weapon: 1}}, produces: {items: {ore: 2}, currencies: {gems: 1}}}
  - {id: unreleased, consumes: {items: {ore: 1}}, produces: {items: {secret: 1}}}
bundles:
  - {item: kit, contents: {items: {potion: 2}, currencies: {gold: 7}}}
  - {item: safe, key: ore, contents: {currencies: {gems: 3}}}
  - {item: chest, table: loot}
lootTables:
  - id: loot
    pity: 4
    entries:
      - {currency: gold, weight: 2, quantity: [1, 5]}
      - {table: scraps, weight: 1}
      - {item: axe, weight: 1, rare: true, attributes: {attack: [1, 1000000000]}}
  - {id: scraps, entries: [{item: ore}, {nothing: true}]}
slots:
  - {id: hand, accepts: {tags: [weapon]}}
  - {id: back, accepts: {tags: [weapon]}}
`

var actions = []string{"arrange", "buy", "claim", "craft", "equip", "open", "remove", "sell", "trade", "transfer"}

func catalogWith(playerMay ...string) apitest.Files {
	return apitest.Files{"items.csv": items, "catalog.yaml": "playerMay: [" + strings.Join(playerMay, ", ") + "]" + settings}
}

func start(t *testing.T) *apitest.Server {
	t.Helper()
	t.Parallel()
	return apitest.Start(t, apitest.Config{Catalog: catalogWith(actions...)})
}

func equal(t *testing.T, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

// decode turns part of a response into a struct.
func decode[T any](t *testing.T, data any) (decoded T) {
	t.Helper()
	text, err := json.Marshal(data)
	if err == nil {
		err = json.Unmarshal(text, &decoded)
	}
	if err != nil {
		t.Error(err)
	}
	return decoded
}

// game is two new players, whom its queries call "ann" and "bob". In them, #2 is the id of the second
// item made in ann's bag, and bob#2, mail#2 and bank#2 those in bob's bag and ann's other containers.
type game struct {
	*testing.T
	*apitest.Server
	ann, bob string
	client   *apitest.Client
	// names expands "ann", "bob" and the trades "toBob" and "toAnn".
	names []string
	// before is what the players held at the last mark.
	before map[string]string
}

var games atomic.Int64

// newPlayers returns a game in which no one holds anything.
func newPlayers(t *testing.T, server *apitest.Server) *game {
	t.Helper()
	number := strconv.FormatInt(games.Add(1), 10)
	g := &game{T: t, Server: server, ann: "ann" + number, bob: "bob" + number, client: server.As(auth.Server, "game")}
	g.names = []string{`"ann"`, strconv.Quote(g.ann), `"bob"`, strconv.Quote(g.bob)}
	g.do(`mutation { a: createPlayer(id: "ann") { id } b: createPlayer(id: "bob") { id } }`)
	return g
}

func newGame(t *testing.T, server *apitest.Server) *game {
	t.Helper()
	g := newPlayers(t, server)
	g.do(`mutation {
		c: apply(playerId: "ann", operations: [
			{grantItem: {prototypeId: "sword"}}, {grantItem: {prototypeId: "potion", quantity: 7}}, {grantItem: {prototypeId: "ore", quantity: 6}},
			{grantItem: {prototypeId: "kit", quantity: 2}}, {grantItem: {prototypeId: "crown"}}, {splitStack: {itemId: #2, quantity: 2}},
			{grantItem: {prototypeId: "axe", attributes: {wear: 3}}}, {equip: {itemId: #1, slot: "hand"}},
			{setBalance: {currency: "gold", amount: 100}}, {setBalance: {currency: "gems", amount: 10}}]) { version }
		d: grantItem(playerId: "ann", container: "mailbox", input: {prototypeId: "ore", quantity: 3}) { version }
		e: apply(playerId: "bob", operations: [{grantItem: {prototypeId: "axe"}}, {grantItem: {prototypeId: "crown"}},
			{setBalance: {currency: "gold", amount: 50}}]) { version } }`)
	if server.Store.Replicated() {
		toBob := g.offer("ann", `{toPlayerId: "bob", give: {items: [{itemId: #7}]}, want: {currencies: [{currency: "gold", amount: 30}]}}`)
		toAnn := g.offer("bob", `{toPlayerId: "ann", give: {items: [{itemId: bob#1}]},
			want: {prototypes: [{prototypeId: "potion", quantity: 6}], currencies: [{currency: "gold", amount: 1}]}}`)
		g.names = append(g.names, `"toBob"`, toBob, `"toAnn"`, toAnn)
	}
	g.mark()
	return g
}

// offer returns the new trade's id, quoted.
func (g *game) offer(player, input string) string {
	g.Helper()
	return strconv.Quote(g.must(player, "offerTrade", input).Text("receipt.trades.0.id"))
}

func (g *game) origins() map[string]inventory.Ref {
	return map[string]inventory.Ref{
		"": {Player: g.ann, Container: "bag"}, "bank": {Player: g.ann, Container: "bank"}, "mail": {Player: g.ann, Container: "mailbox"},
		"bob": {Player: g.bob, Container: "bag"}, "bobmail": {Player: g.bob, Container: "mailbox"},
	}
}

var shortID = regexp.MustCompile(`\w*#\d+`)

func (g *game) send(query string) *apitest.Response { return g.client.Do(g.expand(query), nil) }

// expand puts the game's own ids in a query or in JSON.
func (g *game) expand(text string) string {
	return shortID.ReplaceAllStringFunc(strings.NewReplacer(g.names...).Replace(text), func(short string) string {
		place, seq, _ := strings.Cut(short, "#")
		origin := g.origins()[place].Origin()
		return `"` + string(origin[:]) + "-" + seq + `"`
	})
}

// do sends a query that must succeed.
func (g *game) do(query string) *apitest.Response {
	g.Helper()
	response := g.send(query)
	if response.Errors != nil {
		g.Fatalf("%s: %+v", query, response.Errors)
	}
	return response
}

// is checks the whole answer to a query, without the ids of players or items.
func (g *game) is(query, want string) {
	g.Helper()
	equal(g.T, query, decode[any](g.T, g.do(query).Data), decode[any](g.T, json.RawMessage(want)))
}

// as returns the game as a player's own token sees it.
func (g *game) as(player string) *game {
	seen := *g
	seen.client = g.As(auth.Player, player)
	return &seen
}

const receiptFields = `version itemCount items { itemId before { quantity slot } after { quantity slot ownAttributes } }
	balances { currency before after } trades { id status } linked { playerId container version }`

// mutation is one operation on a bag, or on the container after a slash.
func mutation(owner, name, input string, options ...string) string {
	player, container, found := strings.Cut(owner, "/")
	if !found {
		container = "bag"
	}
	argument := "input"
	if name == "apply" {
		argument = "operations"
	}
	return fmt.Sprintf(`mutation { receipt: %s(playerId: %q, container: %q, %s: %s, options: {%s}) { replayed %s } }`,
		name, player, container, argument, input, strings.Join(options, ", "), receiptFields)
}

func (g *game) must(owner, name, input string, options ...string) *apitest.Response {
	g.Helper()
	return g.do(mutation(owner, name, input, options...))
}

// refuses checks the code of a mutation's refusal, and that nothing changed.
func (g *game) refuses(code, query string) *apitest.Response {
	g.Helper()
	g.mark()
	response := g.send(query)
	if string(response.Code()) != code {
		g.Fatalf("%s: got %+v, want %s", query, response.Errors, code)
	}
	g.changed("")
	return response
}

// holdings describes everything that the two hold, by place and short id.
func (g *game) holdings() map[string]string {
	g.Helper()
	query, shorten := "", []string{}
	for place, ref := range g.origins() {
		origin := ref.Origin()
		shorten = append(shorten, string(origin[:])+"-", place+"#")
		query += fmt.Sprintf(`in%s: inventory(playerId: %q, container: %q) { ...all } `, place, ref.Player, ref.Container)
	}
	staff := *g
	staff.client = g.Admin()
	held := map[string]string{}
	for alias, contents := range decode[map[string]contents](g.T, staff.do("{"+query+"}"+contentsFragment).Data) {
		place := strings.TrimPrefix(alias[len("in"):]+" ", " ")
		equal(g.T, "itemCount", contents.ItemCount, len(contents.Items.Nodes))
		held[place+"capacity"] = strconv.Itoa(contents.Capacity)
		for _, balance := range contents.Balances {
			held[place+balance.Currency] = strconv.FormatInt(balance.Amount, 10)
		}
		for _, item := range contents.Items.Nodes {
			held[place+strings.NewReplacer(shorten...).Replace(item.ID)] = item.String()
		}
	}
	return held
}

const contentsFragment = `fragment all on Inventory { version capacity itemCount balances { currency amount }
	items(first: 1000) { nodes { id prototypeId quantity slot sender ownAttributes } } }`

type contents struct {
	Version             int64
	Capacity, ItemCount int
	Balances            []inventory.Amount
	Items               struct{ Nodes []item }
}

type item struct {
	ID, PrototypeID, Slot, Sender string
	Quantity                      int64
	OwnAttributes                 map[string]any
}

func (i item) String() string {
	text := fmt.Sprintf("%s*%d", i.PrototypeID, i.Quantity)
	if len(i.OwnAttributes) > 0 {
		text += strings.TrimPrefix(fmt.Sprint(i.OwnAttributes), "map")
	}
	if i.Slot != "" {
		text += "@" + i.Slot
	}
	if i.Sender != "" {
		text += " gift"
	}
	return text
}

func (g *game) mark() { g.before = g.holdings() }

// changed checks all that differs since the last mark, such as "#2=potion*7, #3=, gold=92", and marks.
func (g *game) changed(want string) {
	g.Helper()
	before := g.before
	g.mark()
	keys := maps.Clone(before)
	maps.Copy(keys, g.before)
	var differences []string
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if before[key] != g.before[key] {
			differences = append(differences, key+"="+g.before[key])
		}
	}
	equal(g.T, "what changed", strings.Join(differences, ", "), want)
}
