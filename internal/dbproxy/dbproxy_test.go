package dbproxy_test

import (
	"context"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"satchel/internal/dbproxy"
	"satchel/internal/mongotest"
)

func TestMain(m *testing.M) { mongotest.Main(m) }

func TestInterruptedInsert(t *testing.T) {
	inserts := dbproxy.Command("insert", "items")
	for name, c := range map[string]struct {
		hold      func(*dbproxy.Proxy, dbproxy.Match) *dbproxy.Hold
		interrupt func(*dbproxy.Proxy, *dbproxy.Hold)
		answered  bool
		stored    int64
	}{
		"released":        {(*dbproxy.Proxy).HoldCommand, func(_ *dbproxy.Proxy, h *dbproxy.Hold) { h.Release() }, true, 1},
		"command lost":    {(*dbproxy.Proxy).HoldCommand, func(p *dbproxy.Proxy, _ *dbproxy.Hold) { p.Cut() }, false, 0},
		"outage":          {(*dbproxy.Proxy).HoldCommand, func(p *dbproxy.Proxy, _ *dbproxy.Hold) { p.Down(); p.Up() }, false, 0},
		"answer lost":     {(*dbproxy.Proxy).HoldAnswer, func(_ *dbproxy.Proxy, h *dbproxy.Hold) { h.Cut() }, false, 1},
		"command delayed": {(*dbproxy.Proxy).HoldCommand, func(_ *dbproxy.Proxy, h *dbproxy.Hold) { h.Cut(); h.Release(); h.WaitAnswered() }, false, 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			proxy := dbproxy.New(t, mongotest.URI(t))
			client, err := mongo.Connect(options.Client().ApplyURI(proxy.URI()).SetRetryWrites(false))
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _ = client.Disconnect(context.Background()) })
			items := client.Database(mongotest.Database(t)).Collection("items")

			hold, answered := c.hold(proxy, inserts), make(chan bool, 1)
			go func() {
				_, err := items.InsertOne(t.Context(), bson.M{})
				answered <- err == nil
			}()
			hold.Wait()
			c.interrupt(proxy, hold)
			if got := <-answered; got != c.answered {
				t.Errorf("answered = %v, want %v", got, c.answered)
			}
			if stored, err := items.CountDocuments(t.Context(), bson.M{}); err != nil || stored != c.stored {
				t.Errorf("stored = %d, %v; want %d", stored, err, c.stored)
			}
		})
	}
}
