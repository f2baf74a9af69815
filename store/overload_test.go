package store_test

import (
	"context"
	"maps"
	"sync/atomic"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"

	"satchel/internal/dbproxy"
	"satchel/internal/fault"
	"satchel/internal/mongotest"
	"satchel/inventory"
	"satchel/store"
)

// sheddings are the ways in which MongoDB says that it has too much to do. The code 8 is UnknownError.
var sheddings = map[string]bson.M{
	"rate limited":    {"errorCode": 462, "errorLabels": bson.A{"SystemOverloadedError", "RetryableError"}},
	"only 462":        {"errorCode": 462, "errorLabels": bson.A{}},
	"only 365":        {"errorCode": 365, "errorLabels": bson.A{}},
	"only overloaded": {"errorCode": 8, "errorLabels": bson.A{"SystemOverloadedError"}},
	"only retryable":  {"errorCode": 8, "errorLabels": bson.A{"RetryableError"}},
}

func (w *world) shed(how bson.M, mode any, commands ...string) (off func()) {
	data := bson.M{"failCommands": commands}
	maps.Copy(data, how)
	return mongotest.FailCommand(w, w.db.Name(), mode, data)
}

func swordsForBoth() *inventory.Request {
	return across(part(ann, grant("sword", 1)), part(bob, grant("sword", 1)))
}

func TestShedReadsAreUnavailable(t *testing.T) {
	for name, how := range sheddings {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			s := w.server()
			off := w.shed(how, "alwaysOn", "find")
			_, _, err := s.CatchUp(w.Context(), ann, store.HistoryQuery{Through: 1}, 1)
			w.equal("a read", fault.CodeOf(err), fault.Unavailable)
			w.expect("UNAVAILABLE", w.start(s, keyed("k", sword())))
			off()
			w.apply(s, keyed("k", sword()))
			w.holds(s, ann, 1, 1)
		})
	}
}

func TestShedWritesAreSentAgainAndAppliedOnce(t *testing.T) {
	for name, how := range sheddings {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			s := w.server()
			off := w.shed(how, bson.M{"times": 2}, "update")
			w.apply(s, sword())
			off()
			w.holds(s, ann, 1, 1)
			w.equal("the copies of the update", len(s.sent(writes)), 3)
		})
	}
}

func TestAShedTransactionIsUnavailableAndItsRetryIsAppliedOnce(t *testing.T) {
	for name, how := range sheddings {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			s := w.server()
			off := w.shed(how, "alwaysOn", "update")
			w.expect("UNAVAILABLE", w.start(s, keyed("k", swordsForBoth())))
			off()
			w.apply(s, keyed("k", swordsForBoth()))
			w.holds(s, ann, 1, 1)
			w.holds(s, bob, 1, 1)
		})
	}
}

func TestAWatchOutlastsShedding(t *testing.T) {
	w := newWorld(t)
	watcher, writer := w.server(), w.server()
	ctx, stop := context.WithCancel(w.Context())
	defer stop()
	var woken atomic.Bool
	off := w.shed(sheddings["rate limited"], "alwaysOn", "aggregate", "getMore")
	w.ok(watcher.Watch(ctx, ann, func() { woken.Store(true) }))
	w.until(func() bool { return len(watcher.sent(dbproxy.Command("aggregate", "inventories"))) > 0 })
	w.apply(writer, sword())
	off()
	w.until(woken.Load)
}
