// Package mongotest gives tests a real MongoDB. A package that uses it calls
// Main from its TestMain.
package mongotest

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"satchel/internal/localdb/mongod"
)

const commandLimit = time.Minute

// shared is the replica set that all tests of a package use.
var shared struct {
	once   sync.Once
	server *server
	// cluster is set if server is its mongos.
	cluster *Cluster
	err     error
}

// Main runs the tests, stops the shared server if one was started, checks for
// leaked goroutines, and exits.
func Main(m *testing.M) {
	status := m.Run()
	if shared.cluster != nil {
		shared.cluster.stop()
	} else if shared.server != nil {
		shared.server.stop()
	}
	if status == 0 {
		if err := goleak.Find(); err != nil {
			fmt.Fprintln(os.Stderr, err)
			status = 1
		}
	}
	os.Exit(status)
}

// URI returns the address of the package's shared server: a single-node replica
// set without authentication, started on first use. The URI ends in a query, so
// options can be appended as "&name=value".
func URI(t testing.TB) string {
	t.Helper()
	return sharedServer(t).uri
}

// Database returns the name of a database on the shared server that no other
// test uses. It is dropped when the test ends.
func Database(t testing.TB) string {
	t.Helper()
	database := sharedServer(t).client.Database("test_" + rand.Text()[:12])
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), commandLimit)
		defer cancel()
		if err := database.Drop(ctx); err != nil {
			t.Errorf("drop %s: %v", database.Name(), err)
		}
	})
	if shared.cluster != nil {
		if err := shared.cluster.spread(database.Name()); err != nil {
			t.Fatalf("shard %s: %v", database.Name(), err)
		}
	}
	return database.Name()
}

// HastenExpiry has the shared server look for expired documents every second, not every minute.
func HastenExpiry(t testing.TB) {
	t.Helper()
	holders := []*server{sharedServer(t)}
	if shared.cluster != nil {
		holders = shared.cluster.shards[:]
	}
	for _, s := range holders {
		if err := s.command("setParameter", 1, "ttlMonitorSleepSecs", 1); err != nil {
			t.Fatal(err)
		}
	}
}

// Standalone starts a mongod that is in no replica set, for this test alone, and
// returns its URI.
func Standalone(t testing.TB) string {
	t.Helper()
	s, err := startStandalone()
	if err != nil {
		t.Fatalf("start a standalone mongod: %v", err)
	}
	t.Cleanup(s.stop)
	return s.uri
}

func sharedServer(t testing.TB) *server {
	t.Helper()
	shared.once.Do(func() {
		if os.Getenv(ShardedVariable) == "" {
			shared.server, shared.err = startSingleMember(mongod.ReplicaSet, shortSnapshots...)
		} else if shared.cluster, shared.err = startCluster(); shared.err == nil {
			shared.server = shared.cluster.router
		}
	})
	if shared.err != nil {
		t.Fatalf("start the shared mongod: %v", shared.err)
	}
	return shared.server
}
