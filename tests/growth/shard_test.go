//go:build unix

package growth_test

import (
	"fmt"
	"strings"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"satchel/internal/mongotest"
	"satchel/tests/internal/rig"
)

func TestShardNeedsAMongos(t *testing.T) {
	t.Parallel()
	refuses(t, rig.NewSite(t), "not a sharded cluster", "shard", "--mongo-uri", mongotest.Standalone(t))
}

func TestShardingALiveDatabase(t *testing.T) {
	t.Parallel()
	cluster, site := mongotest.StartCluster(t), rig.NewSite(t)
	admin := connect(t, cluster.URI()).Database("admin")
	rig.Check(t, admin.RunCommand(t.Context(), bson.D{
		{Key: "enableSharding", Value: "satchel"}, {Key: "primaryShard", Value: mongotest.ShardName(0)},
	}).Err())
	server := site.Serve("--mongo-uri", cluster.URI())
	owners := []string{"ann", "bob"}
	server.CreatePlayers(owners...)
	pay(server, "bob", 0)

	var report, namespaces []string
	for _, collection := range mongotest.ShardedCollections {
		report, namespaces = append(report, collection+" is sharded by range on _id"), append(namespaces, "satchel."+collection)
	}
	for range 2 {
		output, err := site.Run("shard", "--mongo-uri", cluster.URI())
		equal(t, "satchel shard", []any{output, err}, []any{strings.Join(report, "\n"), nil})
	}
	// The balancer would do this once there was enough data.
	for _, namespace := range namespaces {
		rig.Check(t, admin.RunCommand(t.Context(), bson.D{
			{Key: "moveRange", Value: namespace}, {Key: "toShard", Value: mongotest.ShardName(1)},
			{Key: "min", Value: bson.M{"_id": mongotest.SplitAt}}, {Key: "max", Value: bson.M{"_id": bson.MaxKey{}}},
		}).Err())
	}

	var shards [2]*mongo.Database
	for i := range shards {
		shards[i] = connect(t, cluster.ShardURI(i)).Database("satchel")
		rig.Check(t, shards[i].RunCommand(t.Context(), bson.M{"profile": 2}).Err())
	}
	reached := func(shard int, namespaces ...string) int64 {
		return count(t, shards[shard].Collection("system.profile"), bson.M{"appName": "satchel", "ns": bson.M{"$in": namespaces}})
	}
	for own, player := range owners {
		before := reached(1-own, namespaces...)
		playAlone(server, player)
		equal(t, player+"'s commands on the other shard", reached(1-own, namespaces...)-before, int64(0))
		for _, namespace := range namespaces {
			equal(t, player+"'s shard saw "+namespace, reached(own, namespace) > 0, true)
		}
	}
	tradeAcrossShards(server)
}

// playAlone makes enough changes for history and keys to leave the inventory, and reads them back.
// It leaves 40 gold and a sword.
func playAlone(server *rig.Server, player string) {
	for number := range 41 {
		pay(server, player, number%40)
	}
	server.Expect(fmt.Sprintf(`mutation {
		updatePlayer(id: %[1]q, input: {set: {level: 2}}) { attributes }
		grantItem(playerId: %[1]q, input: {prototypeId: "sword"}, options: {idempotencyKey: "sword"}) { version }
	}`, player), `{"updatePlayer": {"attributes": {"level": 2}}, "grantItem": {"version": 41}}`)
	server.Expect(fmt.Sprintf(`{ player(id: %q) { inventory {
		items { nodes { prototypeId } } changes(afterVersion: 0, first: 1) { idempotencyKey }
	} } }`, player), `{"player": {"inventory": {"items": {"nodes": [{"prototypeId": "sword"}]}, "changes": [{"idempotencyKey": "pay-0"}]}}}`)
}

func tradeAcrossShards(server *rig.Server) {
	server.Must(`mutation { transfer(playerId: "ann", input: {toPlayerId: "bob", currencies: [{currency: "gold", amount: 3}]},
		options: {idempotencyKey: "gift"}) { version } }`, nil, nil)
	var offer struct {
		OfferTrade struct{ Trades []struct{ ID string } }
	}
	server.Must(`mutation { offerTrade(playerId: "ann", options: {idempotencyKey: "offer"}, input: {
		toPlayerId: "bob", give: {currencies: [{currency: "gold", amount: 10}]}, want: {prototypes: [{prototypeId: "sword"}]}
	}) { trades { id } } }`, nil, &offer)
	server.Must(`mutation($id: ID!) { acceptTrade(playerId: "bob", input: {tradeId: $id}, options: {idempotencyKey: "accept"}) { version } }`,
		rig.Vars{"id": offer.OfferTrade.Trades[0].ID}, nil)
	server.Expect(`{ players { nodes { inventory { itemCount balance(currency: "gold") } trades { nodes { status } } } } }`, `{"players": {"nodes": [
		{"inventory": {"itemCount": 2, "balance": 27}, "trades": {"nodes": [{"status": "ACCEPTED"}]}},
		{"inventory": {"itemCount": 0, "balance": 53}, "trades": {"nodes": [{"status": "ACCEPTED"}]}}]}}`)
}
