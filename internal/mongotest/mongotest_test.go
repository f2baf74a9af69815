package mongotest

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"satchel/internal/localdb/mongod"
)

func TestMain(m *testing.M) { Main(m) }

func connect(t *testing.T, uri string) *mongo.Client {
	t.Helper()
	client, err := mongo.Connect(options.Client().ApplyURI(uri))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = client.Disconnect(context.Background()) })
	return client
}

func TestTopologies(t *testing.T) {
	t.Parallel()
	for uri, want := range map[string]string{URI(t): mongod.ReplicaSet, Standalone(t): ""} {
		var hello struct {
			SetName string `bson:"setName"`
			Primary bool   `bson:"isWritablePrimary"`
		}
		err := connect(t, uri).Database("admin").RunCommand(t.Context(), bson.M{"hello": 1}).Decode(&hello)
		if err != nil || hello.SetName != want || !hello.Primary {
			t.Errorf("hello = %+v, %v; want a primary with set name %q", hello, err, want)
		}
	}
}

func TestDatabaseIsDroppedAfterItsTest(t *testing.T) {
	t.Parallel()
	client := connect(t, URI(t))
	var name string
	t.Run("user", func(t *testing.T) {
		name = Database(t)
		if _, err := client.Database(name).Collection("items").InsertOne(t.Context(), bson.M{}); err != nil {
			t.Fatal(err)
		}
	})
	names, err := client.ListDatabaseNames(t.Context(), bson.M{})
	if err != nil || slices.Contains(names, name) {
		t.Errorf("databases = %v, %v; want no %s", names, err, name)
	}
}

func TestFailCommandHitsOneApplicationUntilOff(t *testing.T) {
	t.Parallel()
	const codeBadValue = 2
	target, bystander := connect(t, URI(t)+"&appName=target"), connect(t, URI(t)+"&appName=bystander")
	off := FailCommand(t, "target", "alwaysOn", bson.M{"failCommands": bson.A{"ping"}, "errorCode": codeBadValue})
	if err := target.Ping(t.Context(), nil); !mongod.HasCode(err, codeBadValue) {
		t.Errorf("target's ping = %v, want code %d", err, codeBadValue)
	}
	if err := bystander.Ping(t.Context(), nil); err != nil {
		t.Errorf("bystander's ping = %v", err)
	}
	off()
	if err := target.Ping(t.Context(), nil); err != nil {
		t.Errorf("ping after off = %v", err)
	}
}

func TestReaperCleansUpWhenItsInputCloses(t *testing.T) {
	t.Parallel()
	s, err := startStandalone()
	if err != nil {
		t.Fatal(err)
	}
	defer s.stop()
	_ = s.client.Disconnect(t.Context())

	_ = s.reaper.lifeline.Close() // as the death of the test process does
	if err := s.reaper.command.Wait(); err != nil {
		t.Fatal(err)
	}
	if err := s.process.Failure(); !errors.Is(err, mongod.ErrExited) {
		t.Errorf("mongod's end = %v", err)
	}
	if _, err := os.Stat(s.dir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("data folder: %v, want it gone", err)
	}
}
