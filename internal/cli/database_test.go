//go:build unix

package cli_test

import (
	"context"
	"net/url"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"satchel/internal/mongotest"
)

func connectTo(t *testing.T, uri string) *mongo.Client {
	t.Helper()
	client, err := mongo.Connect(options.Client().ApplyURI(uri))
	succeed(t, err)
	t.Cleanup(func() { _ = client.Disconnect(context.Background()) })
	return client
}

func naming(uri, database string) string { return strings.Replace(uri, "/?", "/"+database+"?", 1) }

func databasesAt(t *testing.T, uri string) string {
	t.Helper()
	names, err := connectTo(t, uri).ListDatabaseNames(t.Context(), bson.M{"name": bson.M{"$nin": bson.A{"admin", "config", "local"}}})
	succeed(t, err)
	slices.Sort(names)
	return strings.Join(names, " ")
}

// seeding is a command line that puts one player into a database.
func (sh *shell) seeding(uri string, flags ...string) []string {
	return append([]string{"seed", "--players", "1", "--items", "1", "--catalog", sh.catalog(), "--mongo-uri", uri}, flags...)
}

// readWriteUser creates a user with that role on one database, and returns its URI, which names that database.
func readWriteUser(t *testing.T, rootURI, database string) string {
	t.Helper()
	succeed(t, connectTo(t, rootURI).Database(database).RunCommand(t.Context(), bson.D{
		{Key: "createUser", Value: "game"}, {Key: "pwd", Value: "secret"}, {Key: "roles", Value: bson.A{"readWrite"}},
	}).Err())
	root, err := url.Parse(rootURI)
	succeed(t, err)
	return "mongodb://game:secret@" + root.Host + "/" + database
}

func TestTheURIsDatabaseIsUsedUnlessDataWouldBeLeftBehind(t *testing.T) {
	t.Parallel()
	sh, uri := newShell(t), mongotest.Standalone(t)
	sh.run(sh.seeding(naming(uri, "first"))...)
	equal(t, databasesAt(t, uri), "first")
	sh.run(sh.seeding(naming(uri, "admin"))...)
	equal(t, databasesAt(t, uri), "first satchel")
	match(t, `database first at`, sh.run("verify", "--mongo-uri", naming(uri, "first")))

	staging := naming(uri, "staging")
	const advice = "give --database satchel to go on with that data, or --database staging to start afresh"
	sh.refuses(advice, "--mongo-uri", staging, "--listen", "127.0.0.1:0")
	sh.refuses(advice, "verify", "--mongo-uri", staging)
	sh.refuses(advice, sh.seeding(staging)...)
	equal(t, databasesAt(t, uri), "first satchel")

	// The players of another program do not make it Satchel's database.
	_, err := connectTo(t, uri).Database("staging").Collection("players").InsertOne(t.Context(), bson.M{"_id": "ann"})
	succeed(t, err)
	sh.refuses(advice, sh.seeding(staging)...)

	match(t, `database satchel at`, sh.run("verify", "--mongo-uri", staging, "--database", "satchel"))
	sh.run(sh.seeding(staging, "--database", "staging")...)
	match(t, `database staging at`, sh.serve("--mongo-uri", staging).Banner)
}

func TestThePlayersURIsDatabaseIsUsedUnlessPlayersWouldBeLeftBehind(t *testing.T) {
	t.Parallel()
	sh, players := newShell(t), mongotest.Standalone(t)
	first, second := mongotest.Database(t), mongotest.Database(t)
	sh.run(sh.seeding(naming(mongotest.URI(t), first), "--players-mongo-uri", naming(players, "people"))...)
	equal(t, databasesAt(t, players), "people")

	items := naming(mongotest.URI(t), second)
	sh.run(sh.seeding(items, "--players-mongo-uri", players)...)
	sh.refuses("give --database "+second+" to go on with them", sh.seeding(items, "--players-mongo-uri", naming(players, "new"))...)
	equal(t, databasesAt(t, players), "people "+second)
}

func TestTheRoleReadWriteOnItsOwnDatabaseIsEnough(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	root := managedURI(t, t.TempDir())
	sh.run(sh.seeding(root)...) // The user may not read this data, in the database satchel.
	uri := readWriteUser(t, root, "staging")
	sh.run(sh.seeding(uri)...)
	sh.env = append(sh.env, "SATCHEL_MONGO_URI="+uri)

	history := connectTo(t, uri).Database("staging").Collection("history")
	keptFor := func(seconds int32) bool {
		indexes, err := history.Indexes().ListSpecifications(t.Context())
		succeed(t, err)
		return slices.ContainsFunc(indexes, func(index mongo.IndexSpecification) bool {
			return index.ExpireAfterSeconds != nil && *index.ExpireAfterSeconds == seconds
		})
	}
	for _, step := range []struct {
		days    string
		seconds int32
		logged  string
	}{{"30", 30 * 86400, `from="for ever" to="30 days"`}, {"90", 90 * 86400, `from="30 days" to="90 days"`}} {
		s := sh.serve("--history-days", step.days, "--catalog", sh.catalog())
		for giveUp := time.Now().Add(time.Minute); !keptFor(step.seconds); time.Sleep(10 * time.Millisecond) {
			if time.Now().After(giveUp) {
				t.Fatalf("history is not kept for %s days", step.days)
			}
		}
		match(t, step.logged, s.Stop(syscall.SIGTERM))
	}

	sh.write("backup.jsonl", sh.run("export"))
	match(t, `^No differences`, sh.run("verify"))
	sh.run("import", "backup.jsonl", "--mongo-uri", readWriteUser(t, root, "restored"))
}
