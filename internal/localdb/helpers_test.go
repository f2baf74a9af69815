package localdb

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.uber.org/goleak"
)

// holdVariable names a data folder, and makes the test binary act as a Satchel on it.
const holdVariable = "SATCHEL_LOCALDB_TEST_HOLD"

func TestMain(m *testing.M) {
	if dir := os.Getenv(holdVariable); dir != "" {
		if err := hold(dir); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	goleak.VerifyTestMain(m)
}

// hold opens the database, prints its URI, and closes it when its input ends.
// Like a server that is finishing its writes, it outlasts an interrupt.
func hold(dir string) error {
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	db, err := Open(context.Background(), Config{DataDir: dir})
	if err != nil {
		return err
	}
	fmt.Println(db.URI())
	_, _ = io.Copy(io.Discard, os.Stdin)
	return db.Close()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newFolder(t *testing.T) folder { return folder(filepath.Join(t.TempDir(), "data folder")) }

func open(t *testing.T, dir folder) *DB {
	t.Helper()
	db, err := Open(t.Context(), Config{DataDir: string(dir)})
	check(t, err)
	t.Cleanup(func() { check(t, db.Close()) })
	return db
}

func withClient(t *testing.T, uri string, use func(*mongo.Client) error) {
	t.Helper()
	client, err := mongo.Connect(options.Client().ApplyURI(uri))
	check(t, err)
	defer func() { _ = client.Disconnect(t.Context()) }()
	check(t, use(client))
}

func addItem(t *testing.T, uri string) {
	t.Helper()
	withClient(t, uri, func(client *mongo.Client) error {
		_, err := client.Database("game").Collection("items").InsertOne(t.Context(), bson.M{})
		return err
	})
}

func wantItems(t *testing.T, uri string, want int64) {
	t.Helper()
	withClient(t, uri, func(client *mongo.Client) error {
		count, err := client.Database("game").Collection("items").CountDocuments(t.Context(), bson.M{})
		if count != want {
			t.Errorf("%d items, want %d", count, want)
		}
		return err
	})
}

func mongodPID(t *testing.T, uri string) int {
	t.Helper()
	var status struct{ PID int }
	withClient(t, uri, func(client *mongo.Client) error {
		return client.Database("admin").RunCommand(t.Context(), bson.M{"serverStatus": 1}).Decode(&status)
	})
	return status.PID
}

func kill(t *testing.T, pid int) {
	t.Helper()
	process, err := os.FindProcess(pid)
	check(t, err)
	check(t, process.Kill())
}

func wantStopped(t *testing.T, dir folder) {
	t.Helper()
	if (&DB{dir: dir}).running() {
		t.Error("mongod is still running")
	}
}

func savedState(t *testing.T, dir folder) state {
	t.Helper()
	s, err := loadState(dir)
	check(t, err)
	return s
}

func eventually(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !happened(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func logHas(dir folder, text string, times int) func() bool {
	return func() bool {
		log, _ := os.ReadFile(dir.log())
		return strings.Count(string(log), text) >= times
	}
}
