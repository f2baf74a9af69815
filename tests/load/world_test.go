//go:build linux && !race

// Package load_test has players send a real server the most that they can. It reads the server's memory from Linux,
// and the race detector would multiply that.
package load_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"satchel/internal/apitest"
	"satchel/internal/auth"
	"satchel/internal/clitest"
	"satchel/internal/fault"
	"satchel/internal/mongotest"
	"satchel/inventory"
)

func TestMain(m *testing.M) { clitest.Main(m) }

const (
	// memoryCap is what docs/limits.md promises. The catalog here is small.
	memoryCap = 500e6
	// timeCap is well past the 10 seconds that a request may wait for MongoDB, so that only runaway work reaches it.
	timeCap = time.Minute

	settings = `
playerMay: [arrange, buy, claim, craft, equip, open, remove, sell, trade, transfer]
containers: [{id: bag, capacity: 100000}, {id: bank, capacity: 100000}]
currencies: [{id: gold, name: Gold, tradable: true}]
shops: [{id: shop, name: Shop, currency: gold, stock: {categories: [gear]}, buyBackPercent: 50, limits: {sword: 1000}}]
recipes: [{id: forge, name: Forge, consumes: {tags: {metal: 1}}, produces: {items: {sword: 1}}}]
bundles: [{item: chest, table: loot}]
lootTables: [{id: loot, name: Loot, rolls: 100, entries: [{item: ore, weight: 1}, {currency: gold, weight: 1}]}]
slots: [{id: hand, name: Hand, accepts: {categories: [gear]}}]
`
)

// world is a database, and the catalog to serve it with.
type world struct {
	t         testing.TB
	variables []string
	authority *auth.Authority
}

func newWorld(t testing.TB) *world {
	table := []byte("id,name,price,category,tags,maxStack,attack\n" +
		"sword,Sword,10,gear,metal,1,5\nore,Ore,1,gear,metal,1000000,0\nchest,Chest,9000,box,,1000000,0\n")
	for n := range 2000 {
		table = fmt.Appendf(table, "item%d,Item number %d,%d,gear,,1,%d\n", n, n, n+1, n%200)
	}
	catalog := t.TempDir()
	check(t, os.WriteFile(filepath.Join(catalog, "items.csv"), table, 0o600))
	check(t, os.WriteFile(filepath.Join(catalog, "catalog.yaml"), []byte(settings), 0o600))
	authority, err := auth.New(apitest.Secret)
	check(t, err)
	return &world{t, []string{
		"SATCHEL_CATALOG=" + catalog, "SATCHEL_DATA_DIR=" + t.TempDir(), "SATCHEL_JWT_SECRET=" + apitest.Secret,
		"SATCHEL_MONGO_URI=" + mongotest.URI(t), "SATCHEL_DATABASE=" + mongotest.Database(t),
	}, authority}
}

// server is a process that has done nothing yet, so that its peak memory is that of what follows.
type server struct {
	*clitest.Server
	*world
	web *http.Client
}

func (w *world) serve(flags ...string) *server {
	web := &http.Client{Timeout: timeCap, Transport: &http.Transport{MaxIdleConnsPerHost: 256, DisableCompression: true}}
	s := &server{clitest.Serve(w.t, clitest.Command(context.Background(), w.t, w.variables, flags...)), w, web}
	w.t.Cleanup(web.CloseIdleConnections)
	return s
}

func (s *server) peakMemory() (bytes float64) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.Pid()))
	check(s.t, err)
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	_, err = fmt.Sscan(peak, &bytes)
	check(s.t, err)
	return bytes * 1024
}

func (s *server) checkMemory(after string) {
	s.t.Helper()
	if peak := s.peakMemory(); peak > memoryCap {
		s.t.Fatalf("after %s, the server has had %.0f MB", after, peak/1e6)
	}
}

type client struct {
	*server
	id, token string
}

func (s *server) as(role auth.Role, id string) *client {
	token, err := s.authority.Sign(role, id, time.Hour)
	check(s.t, err)
	return &client{s, id, token}
}

// me stands for the caller's id in a request.
const me = "@me"

func encode(query string, variables any) []byte {
	body, _ := json.Marshal(map[string]any{"query": query, "variables": variables}) // The variables are plain values.
	return body
}

// post returns a response whose body has not been read.
func (c *client) post(ctx context.Context, body []byte) (*http.Response, error) {
	if bytes.Contains(body, []byte(me)) {
		body = bytes.ReplaceAll(body, []byte(me), []byte(c.id))
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.URL+"/graphql", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer " + c.token}}
	return c.web.Do(request)
}

type problem struct {
	Message    string
	Extensions struct{ Code fault.Code }
}

// send returns a response's errors, and decodes its data into any target that is given.
func (c *client) send(body []byte, data any) ([]problem, error) {
	answer, err := c.post(c.t.Context(), body)
	if err != nil {
		return nil, err
	}
	defer answer.Body.Close() //nolint:errcheck // only read
	text, err := io.ReadAll(answer.Body)
	if err != nil {
		return nil, err
	}
	response := struct {
		Errors []problem
		Data   any
	}{Data: data}
	if data == nil {
		response.Data = new(json.RawMessage)
	}
	return response.Errors, json.Unmarshal(text, &response)
}

// do is send for a request that must succeed.
func (c *client) do(query string, variables, data any) error {
	problems, err := c.send(encode(query, variables), data)
	if err == nil && problems != nil {
		err = fmt.Errorf("%.80s: %+v", query, problems[0])
	}
	return err
}

// hoard is what a player has gathered.
type hoard struct {
	swords int
	// engraved are items with 30 KB of attributes, offers are cancelled trades of 200 items, and changes are small.
	engraved, offers, changes int
}

func playerID(number int) string { return fmt.Sprintf("p%d", number) }

// populate gives each player a hoard, through a server of its own.
func (w *world) populate(hoards ...hoard) {
	s := w.serve()
	defer s.Kill()
	check(w.t, s.as(auth.Server, "friend").do(`mutation { createPlayer(id: "@me") { id } }`, nil, nil))
	var players errgroup.Group
	players.SetLimit(4)
	for number, own := range hoards {
		players.Go(func() error { return own.gather(s.as(auth.Server, playerID(number))) })
	}
	check(w.t, players.Wait())
}

func (h hoard) gather(game *client) (err error) {
	do := func(query string, variables, data any) {
		if err == nil {
			err = game.do(query, variables, data)
		}
	}
	const grant = `mutation($input: GrantItemInput!) { grantItem(playerId: "@me", input: $input) { version } }`
	give := func(input apitest.Vars) { do(grant, apitest.Vars{"input": input}, nil) }
	do(`mutation { createPlayer(id: "@me") { id }
		adjustBalance(playerId: "@me", input: {currency: "gold", amount: 1000000}) { version } }`, nil, nil)
	give(apitest.Vars{"prototypeId": "chest", "quantity": 1_000_000})
	engraving := apitest.Vars{}
	for n := range 600 {
		engraving[fmt.Sprint("line", n)] = strings.Repeat("x", 36)
	}
	for left := h.engraved; left > 0; left -= 50 {
		give(apitest.Vars{"prototypeId": "sword", "quantity": min(left, 50), "attributes": engraving})
	}
	for left := h.swords; left > 0; left -= 10_000 {
		give(apitest.Vars{"prototypeId": "sword", "quantity": min(left, 10_000)})
	}
	for left := h.changes; left > 0; left -= 10 {
		do("mutation {"+aliased(min(left, 10), `grantItem(playerId: "@me", input: {prototypeId: "ore"}) { version }`)+"}", nil, nil)
	}
	var goods struct {
		Inventory struct {
			Items struct{ Nodes []map[string]string }
		}
	}
	do(`query($n: Int) { inventory(playerId: "@me") { items(last: $n) { nodes { itemId: id } } } }`,
		apitest.Vars{"n": inventory.MaxGoods}, &goods)
	for range h.offers {
		var made struct {
			OfferTrade struct{ Trades [1]struct{ ID string } }
		}
		do(`mutation($items: [ItemQuantityInput!]) {
			offerTrade(playerId: "@me", input: {toPlayerId: "friend", give: {items: $items}}) { trades { id } } }`,
			apitest.Vars{"items": goods.Inventory.Items.Nodes}, &made)
		do(`mutation($id: ID!) { cancelTrade(playerId: "@me", input: {tradeId: $id}) { version } }`,
			apitest.Vars{"id": made.OfferTrade.Trades[0].ID}, nil)
	}
	return err
}

func times(count int, own hoard) []hoard { return slices.Repeat([]hoard{own}, count) }

func aliased(count int, field string) string {
	var text strings.Builder
	for n := range count {
		fmt.Fprintf(&text, "a%d: %s ", n, field)
	}
	return text.String()
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
