package store_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"satchel/internal/mongotest"
	"satchel/store"
)

const day = 24 * time.Hour

// keptFor checks after how many days each of the indexes of history and of trades deletes.
func (w *world) keptFor(days ...int32) {
	w.Helper()
	for _, name := range []string{"history", "trades"} {
		var found []int32
		for _, index := range must(w.db.Collection(name).Indexes().ListSpecifications(w.Context())) {
			if index.ExpireAfterSeconds != nil {
				found = append(found, *index.ExpireAfterSeconds/86400)
			}
		}
		w.equal("the days of "+name, found, days)
	}
}

func TestIndexesAreBuiltWithAMemberDown(t *testing.T) {
	t.Parallel()
	set := mongotest.StartReplicaSet(t, 3, 0)
	set.KillSecondary()
	w := worldAt(t, set.URI(), "game")
	// MongoDB waits for the other members only if there is something to index.
	for _, name := range []string{"history", "trades", "jobChanges"} {
		must(w.db.Collection(name).InsertOne(t.Context(), bson.M{}))
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	s, err := store.Open(ctx, store.Config{URI: w.uri, Database: "game", Timeout: time.Minute})
	w.ok(err)
	defer s.Close()
	for _, days := range []int32{30, 90} {
		w.ok(s.SetRetention(ctx, time.Duration(days)*day))
		w.keptFor(days)
	}
}

func TestALongerRetentionIsSetOnceMongoDBTakesCommandsAgain(t *testing.T) {
	w := newWorld(t)
	s := w.server()
	w.ok(s.SetRetention(w.Context(), 30*day))
	w.shed(sheddings["only 462"], bson.M{"times": 3}, "dropIndexes", "createIndexes")
	s.ApplyRetention(w.Context(), 90*day)
	w.keptFor(90)
}

func TestHistoryIsNotDeletedSoonerThanAskedInSilence(t *testing.T) {
	w := newWorld(t)
	s := w.server()
	w.ok(s.SetRetention(w.Context(), 30*day))
	fails := func(retention time.Duration, cause string) {
		w.Helper()
		if err := s.SetRetention(w.Context(), retention); err == nil || !strings.Contains(err.Error(), cause) {
			w.Errorf("got %v, want %q", err, cause)
		}
	}
	const unauthorized = 13
	off := w.shed(bson.M{"errorCode": unauthorized}, "alwaysOn", "dropIndexes")
	fails(90*day, "may still be deleting history after 30 days")
	off()

	w.ok(s.SetRetention(w.Context(), 36500*day))
	w.keptFor()

	must(w.db.Collection("history").Indexes().CreateOne(w.Context(),
		mongo.IndexModel{Keys: bson.M{"t": 1}, Options: options.Index().SetExpireAfterSeconds(7 * 86400)}))
	fails(0, `the index "t_1", which Satchel did not make, deletes history after 7 days`)
}
