//go:build unix

package cli_test

import (
	"context"
	"fmt"
	"testing"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"satchel/internal/apitest"
	"satchel/internal/livecatalog"
	"satchel/internal/mongotest"
	"satchel/internal/sample"
	"satchel/store"
)

// site is one database, as the command line, the API and MongoDB's own client see it.
type site struct {
	*shell
	api *apitest.Server
	raw *mongo.Database
}

func newSite(t *testing.T) *site {
	t.Helper()
	sh, database := onSharedMongo(t)
	client, err := mongo.Connect(options.Client().ApplyURI(mongotest.URI(t)))
	succeed(t, err)
	t.Cleanup(func() { succeed(t, client.Disconnect(context.Background())) })
	return &site{shell: sh, raw: client.Database(database)}
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (s *site) start() *site {
	s.api = apitest.Start(s.t, apitest.Config{Database: s.raw.Name()})
	return s
}

// withSample starts the API on the sample catalog, published.
func (s *site) withSample() *site {
	s.start()
	succeed(s.t, sample.Publish(s.t.Context(), s.api.Store, s.api.Catalogs.(*livecatalog.Database)))
	return s
}

func (s *site) mutate(format string, args ...any) *apitest.Response {
	s.t.Helper()
	return s.api.Admin().Do("mutation { r: "+fmt.Sprintf(format, args...)+" }", nil).OK()
}

// grant returns the new item's id.
func (s *site) grant(player, input string) string {
	s.t.Helper()
	return s.mutate(`grantItem(playerId: %q, input: {%s}) { items { itemId } }`, player, input).Text("r.items.0.itemId")
}

func (s *site) differences() (found []string) {
	s.t.Helper()
	result, err := s.api.Store.Verify(s.t.Context(), store.VerifyOptions{Settle: 1})
	succeed(s.t, err)
	for _, difference := range result.Differences {
		found = append(found, difference.String())
	}
	return found
}

const scenarioOrder = `grantItem(playerId: "player0", input: {prototypeId: "potion", quantity: 3},
	options: {idempotencyKey: "order-8841", permanent: true, reason: "Bought on the web"}) { version replayed }`

// playScenario leaves some of everything that is stored, and nothing that time will change.
func (s *site) playScenario() *site {
	s.withSample()
	s.mutate(`createPlayer(id: "player0", attributes: {class: "knight", level: 7}) { id }`)
	for _, id := range []string{"player1", "player2"} {
		s.mutate(`createPlayer(id: %q) { id }`, id)
	}
	s.mutate(scenarioOrder)
	sword := s.grant("player0", `prototypeId: "iron-sword", attributes: {name: "屠龍 \"<&>\"\n", weight: 2.5, serial: 9007199254740991,
		bound: true, runes: ["fire", 2, null], forge: {heat: -3}}`)
	shield, bow := s.grant("player0", `prototypeId: "oak-shield"`), s.grant("player0", `prototypeId: "hunting-bow"`)
	ring := s.grant("player0", `prototypeId: "ember-ring"`)
	s.grant("player0", `prototypeId: "festival-cake", expiresAt: "2999-01-01T00:00:00Z"`)
	for _, operation := range []string{
		`adjustBalance: {currency: "gold", amount: 5000}`,
		`buyItem: {shopId: "general", prototypeId: "dragon-slayer"}`,
		`adjustCapacity: {slots: 5}`,
		fmt.Sprintf(`equip: {itemId: %q, slot: "main-hand"}`, sword),
		fmt.Sprintf(`updateItem: {itemId: %q, increment: {kills: 2}}`, sword),
		fmt.Sprintf(`moveItem: {itemId: %q, toContainer: "bank"}`, shield),
	} {
		s.mutate(`apply(playerId: "player0", operations: [{%s}]) { version }`, operation)
	}
	s.api.As("player", "player0").Do(fmt.Sprintf(`mutation { transfer(playerId: "player0",
		input: {toPlayerId: "player1", toContainer: "mailbox", items: [{itemId: %q}]}) { version } }`, ring), nil).OK()
	s.mutate(`adjustBalance(playerId: "player1", input: {currency: "gold", amount: 100}) { version }`)
	trade := s.mutate(`offerTrade(playerId: "player0", input: {toPlayerId: "player1", message: "A fair price",
		give: {items: [{itemId: %q}]}, want: {currencies: [{currency: "gold", amount: 60}]}}) { trades { id } }`, bow).Text("r.trades.0.id")
	s.mutate(`acceptTrade(playerId: "player1", input: {tradeId: %q}) { version }`, trade)
	mistake := s.mutate(`grantItem(playerId: "player0", input: {prototypeId: "crown"}) { version }`).Int("r.version")
	s.mutate(`revertChange(playerId: "player0", version: %d) { version }`, mistake)
	for range 25 {
		s.mutate(`adjustBalance(playerId: "player0", input: {currency: "gems", amount: 1}, options: {reason: "Daily reward for signing in"}) { version }`)
	}
	s.grant("player2", `prototypeId: "bread"`)
	s.mutate(`erasePlayer(id: "player2")`)
	return s
}

// scenarioQuery reads back all that the scenario stores.
const scenarioQuery = `{
	catalogRevisions { number version publishedAt actor note prototypeCount }
	prototype(id: "dragon-slayer") { name price attributes }
	players(first: 3) { nodes {
		id createdAt attributes purchasesLeft(shopId: "general", prototypeId: "dragon-slayer")
		bag: inventory { ...all } bank: inventory(container: "bank") { ...all } mailbox { ...all }
		trades(first: 5) { nodes { id status fromPlayerId toPlayerId message createdAt expiresAt closedAt
			give { items { itemId offered { quantity } } } want { currencies { currency amount } } } }
	} }
}
fragment all on Inventory {
	version capacity itemCount balances { currency amount }
	items(first: 10) { nodes { id prototypeId quantity expiresAt slot sender ownAttributes } }
	history(first: 50) { nodes {
		version at actor actorRole reason idempotencyKey itemCount capacityAdded operations { name subject }
		balances { currency before after } linked { playerId container version }
		items { itemId before { quantity ownAttributes expiresAt slot } after { quantity ownAttributes expiresAt slot } }
	} }
}`
