//go:build unix

// Package growth_test runs Satchel on more than one MongoDB server.
package growth_test

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"satchel/tests/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func connect(t *testing.T, uri string) *mongo.Client {
	client, err := mongo.Connect(options.Client().ApplyURI(uri))
	rig.Check(t, err)
	t.Cleanup(func() { rig.Check(t, client.Disconnect(context.Background())) })
	return client
}

func count(t *testing.T, collection *mongo.Collection, filter bson.M) int64 {
	t.Helper()
	n, err := collection.CountDocuments(t.Context(), filter)
	rig.Check(t, err)
	return n
}

func equal(t *testing.T, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func refuses(t *testing.T, site *rig.Site, cause string, args ...string) {
	t.Helper()
	if output, err := site.Run(args...); err == nil || !strings.Contains(output, cause) {
		t.Errorf("satchel %v: %v, %q; want a failure that mentions %q", args, err, output, cause)
	}
}

// pay adds one coin, once for each number.
func pay(server *rig.Server, player string, number int) {
	server.Must(`mutation($player: ID!, $key: String) {
		adjustBalance(playerId: $player, input: {currency: "gold", amount: 1}, options: {idempotencyKey: $key}) { version }
	}`, rig.Vars{"player": player, "key": fmt.Sprint("pay-", number)}, nil)
}
