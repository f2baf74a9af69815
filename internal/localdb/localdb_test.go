package localdb

import (
	"bytes"
	"errors"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"satchel/internal/localdb/mongod"
)

const listening = "Waiting for connections"

func TestDataOutlivesRestarts(t *testing.T) {
	t.Parallel()
	dir := newFolder(t)
	first := open(t, dir)
	addItem(t, first.URI())
	check(t, first.Close())
	wantStopped(t, dir)
	if !logHas(dir, "mongod shutdown complete", 1)() {
		t.Error("mongod did not shut down cleanly")
	}

	second := open(t, dir)
	if second.URI() != first.URI() {
		t.Error("the URI changed although the port was free")
	}
	wantItems(t, second.URI(), 1)
	check(t, second.Close())

	squatter, err := net.Listen("tcp", mongod.Address(savedState(t, dir).Port))
	check(t, err)
	defer func() { _ = squatter.Close() }()
	go func() {
		// mongod calls its old address, and would give a silent listener 30 seconds.
		for connection, err := squatter.Accept(); err == nil; connection, err = squatter.Accept() {
			_ = connection.Close()
		}
	}()
	moved := open(t, dir)
	addItem(t, moved.URI())
	wantItems(t, moved.URI(), 2)
	check(t, moved.Close())

	check(t, os.RemoveAll(dir.control()))
	wantItems(t, open(t, dir).URI(), 2)
}

func TestPasswordIsRequiredAndNotLogged(t *testing.T) {
	t.Parallel()
	const codeUnauthorized = 13
	dir := newFolder(t)
	open(t, dir)
	s := savedState(t, dir)
	withClient(t, "mongodb://"+mongod.Address(s.Port), func(client *mongo.Client) error {
		_, err := client.Database("game").Collection("items").InsertOne(t.Context(), bson.M{})
		if !mongod.HasCode(err, codeUnauthorized) {
			t.Errorf("insert without a password = %v, want Unauthorized", err)
		}
		return nil
	})
	if logHas(dir, s.Password, 1)() || logHas(dir, s.Key, 1)() {
		t.Error("a secret is in mongod's log")
	}
}

func TestDeadMongodIsRestartedAtTheSameURI(t *testing.T) {
	t.Parallel()
	dir := newFolder(t)
	starter, joiner := open(t, dir), open(t, dir)
	check(t, starter.Close())
	addItem(t, joiner.URI())

	kill(t, mongodPID(t, joiner.URI()))
	eventually(t, "mongod is back", logHas(dir, listening, 2))
	wantItems(t, joiner.URI(), 1)
	check(t, joiner.Close())
	wantStopped(t, dir)
}

func TestUnfinishedFilesAreSetAside(t *testing.T) {
	t.Parallel()
	dir := newFolder(t)
	check(t, os.MkdirAll(dir.control(), 0o700))
	check(t, os.MkdirAll(dir.data(), 0o700))
	check(t, os.WriteFile(filepath.Join(dir.data(), "WiredTiger.turtle"), []byte("torn"), 0o600))
	s := savedState(t, dir)
	s.Creating = true
	check(t, s.save(dir))

	addItem(t, open(t, dir).URI())
	kept, err := filepath.Glob(filepath.Join(dir.data()+".unfinished-*", "WiredTiger.turtle"))
	if err != nil || len(kept) != 1 {
		t.Errorf("files set aside = %v, %v; want one", kept, err)
	}
}

func TestFailedStartNamesItsCauseAndKeepsTheData(t *testing.T) {
	t.Parallel()
	dir := newFolder(t)
	metadata := filepath.Join(dir.data(), "storage.bson")
	check(t, os.MkdirAll(dir.data(), 0o700))
	check(t, os.WriteFile(metadata, []byte("this is not BSON"), 0o600))

	_, err := Open(t.Context(), Config{DataDir: string(dir)})
	if !errors.Is(err, mongod.ErrExited) || !strings.Contains(err.Error(), "storage engine metadata") {
		t.Errorf("Open = %v, want mongod's complaint about its metadata", err)
	}
	t.Log(err)
	_, err = os.Stat(metadata)
	check(t, err)
}

func TestDataOfAnotherSeriesIsNotOpened(t *testing.T) {
	t.Parallel()
	dir := newFolder(t)
	check(t, os.MkdirAll(dir.control(), 0o700))
	check(t, os.MkdirAll(filepath.Join(dir.data(), "journal"), 0o700))
	check(t, state{Series: "99.0"}.save(dir))

	_, err := Open(t.Context(), Config{DataDir: string(dir)})
	if err == nil || !strings.Contains(err.Error(), "put mongod 99.0 on PATH") {
		t.Errorf("Open = %v, want a request for mongod 99.0", err)
	}
	wantStopped(t, dir)
}

func TestLongLogKeepsItsEnd(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "mongod.log")
	end := bytes.Repeat([]byte("x"), maxLogBytes)
	check(t, os.WriteFile(path, append([]byte("oldest"), end...), 0o600))
	check(t, trimLog(path))
	for name, want := range map[string][]byte{path: nil, path + ".1": end} {
		if got, err := os.ReadFile(name); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s has %d bytes, %v; want %d", name, len(got), err, len(want))
		}
	}
}

func TestCacheFollowsMemoryWithinBounds(t *testing.T) {
	t.Parallel()
	for memory, want := range map[uint64]float64{0: minCacheGB, 2 << 30: 2 * cacheShare, 1 << 40: maxCacheGB} {
		flags := tuningFlags(memory)
		got, err := strconv.ParseFloat(flags[slices.Index(flags, "--wiredTigerCacheSizeGB")+1], 64)
		if err != nil || got != want {
			t.Errorf("cache for %d bytes = %v GB, %v; want %v", memory, got, err, want)
		}
	}
}
