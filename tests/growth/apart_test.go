//go:build unix

package growth_test

import (
	"net/http"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"

	"satchel/internal/dbproxy"
	"satchel/internal/mongotest"
	"satchel/tests/internal/rig"
)

func TestPlayersMoveToAnotherServer(t *testing.T) {
	t.Parallel()
	site, name := rig.NewSite(t), mongotest.Database(t)
	playersURI := mongotest.StartReplicaSet(t, 1, 0).URI()
	items, players := connect(t, mongotest.URI(t)).Database(name), connect(t, playersURI).Database(name)
	proxy := dbproxy.New(t, playersURI)
	together := []string{"--mongo-uri", mongotest.URI(t), "--database", name}
	apart := append([]string{"--players-mongo-uri", proxy.URI()}, together...)
	seed := []string{"seed", "--players", "2", "--items", "3"}

	server := site.Serve(together...)
	server.CreatePlayers("ann")
	pay(server, "ann", 1)
	server.Stop()
	refuses(t, site, "copy the collection players", append(seed, apart...)...)
	ann, err := items.Collection("players").FindOneAndDelete(t.Context(), bson.M{}).Raw()
	rig.Check(t, err)
	_, err = players.Collection("players").InsertOne(t.Context(), ann)
	rig.Check(t, err)
	_, err = site.Run(append(seed, apart...)...)
	rig.Check(t, err)
	refuses(t, site, "give --players-mongo-uri", append(seed, together...)...)

	server = site.Serve(apart...)
	server.CreatePlayers("bob")
	// The items' clock runs ahead. A read of players that waited for it would fail.
	for number := range 30 {
		pay(server, "ann", number)
		server.Expect(`{ player(id: "ann") { id } }`, `{"player": {"id": "ann"}}`)
	}
	server.Expect(`mutation {
		updatePlayer(id: "bob", input: {set: {level: 2}}) { attributes }
		transfer(playerId: "ann", input: {toPlayerId: "bob", currencies: [{currency: "gold", amount: 4}]}) { version }
		erasePlayer(id: "player1")
	}`, `{"updatePlayer": {"attributes": {"level": 2}}, "transfer": {"version": 31}, "erasePlayer": true}`)
	server.Expect(`{ players { nodes { id inventory { itemCount balance(currency: "gold") } } } }`, `{"players": {"nodes": [
		{"id": "ann", "inventory": {"itemCount": 0, "balance": 26}},
		{"id": "bob", "inventory": {"itemCount": 0, "balance": 4}},
		{"id": "player0", "inventory": {"itemCount": 3, "balance": 0}}]}}`)
	names, err := players.ListCollectionNames(t.Context(), bson.M{})
	rig.Check(t, err)
	equal(t, "collections on the players' server", names, []string{"players"})
	equal(t, "players on the items' server", count(t, items.Collection("players"), bson.M{}), int64(0))

	proxy.Down()
	equal(t, "/readyz without the players' server", server.Status("/readyz"), http.StatusServiceUnavailable)
	pay(server, "ann", 99)
	proxy.Up()
	server.Expect(`{ player(id: "ann") { inventory { version } } }`, `{"player": {"inventory": {"version": 32}}}`)

	server.Stop()
	_, err = items.Collection("players").InsertOne(t.Context(), ann)
	rig.Check(t, err)
	site.Serve(together...).Expect(`{ players { nodes { id } } }`, `{"players": {"nodes": [{"id": "ann"}]}}`)
}
