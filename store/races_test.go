package store_test

import (
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"satchel/internal/dbproxy"
	"satchel/internal/mongotest"
	"satchel/inventory"
)

func sword() *inventory.Request { return on(ann, grant("sword", 1)) }

var copies = dbproxy.Command("update", "history")

func TestSameKeyWhileTheFirstStillRuns(t *testing.T) {
	w := newWorld(t)
	a, b := w.server(), w.server()
	hold := a.proxy.HoldCommand(writes)
	first := w.start(a, keyed("k", sword()))
	hold.Wait()
	second := w.start(a, keyed("k", sword()))
	w.apply(b, keyed("k", sword()))
	hold.Release()
	w.expect("replayed", first)
	w.expect("replayed", second)
	w.holds(a, ann, 1, 1)
}

func TestKeyLeavingTheDocumentIsFound(t *testing.T) {
	for name, hold := range map[string]func(*dbproxy.Proxy, dbproxy.Match) *dbproxy.Hold{
		"before the read": (*dbproxy.Proxy).HoldCommand, "after the read": (*dbproxy.Proxy).HoldAnswer,
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			a, b := w.server(), w.server()
			w.apply(b, keyed("k", sword()))
			w.overfill(b)
			held := hold(a.proxy, reads)
			repeat := w.start(a, keyed("k", sword()))
			held.Wait()
			w.apply(b, sword())
			held.Release()
			w.expect("replayed", repeat)
			w.holds(a, ann, 3, ones(3)...)
		})
	}
}

func TestRefusalPlannedOnANeighbourWaitsForItsCommit(t *testing.T) {
	w := newWorld(t)
	a, b := w.server(), w.server()
	w.apply(a, sword())
	hold := a.proxy.HoldCommand(writes)
	results := w.merge(a, on(ann, spend("sword", 1)), on(ann, spend("sword", 1)))
	hold.Wait()
	w.apply(b, sword())
	hold.Release()
	w.expect("applied", results[0])
	w.expect("applied", results[1])
	w.holds(a, ann, 4)
}

func TestLostAnswerIsAppliedOnce(t *testing.T) {
	for name, laterChanges := range map[string]int{"entry in the document": 0, "entry in history": 3} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			a, b := w.server(), w.server()
			hold := a.proxy.HoldAnswer(writes)
			lost := w.start(a, sword())
			hold.Wait()
			for range laterChanges {
				w.overfill(b)
			}
			hold.Cut()
			w.expect("applied", lost)
			w.holds(a, ann, 1+laterChanges, ones(1+laterChanges)...)
		})
	}
}

func TestDelayedUpdateIsAppliedOnce(t *testing.T) {
	for name, overtaken := range map[string]bool{"before its copy": false, "after its copy": true} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			s := w.server()
			w.apply(s, on(ann, grant("potion", 5)))
			early, late := s.proxy.HoldCommand(writes), s.proxy.HoldCommand(writes)
			sale := w.start(s, on(ann, spend("potion", 3)))
			early.Cut()
			late.Wait()
			if overtaken {
				early, late = late, early
			}
			for _, hold := range []*dbproxy.Hold{early, late} {
				hold.Release()
				hold.WaitAnswered()
			}
			w.expect("applied", sale)
			w.holds(s, ann, 2, 2)
		})
	}
}

func TestFailedCopyOfAnUpdateLeavesTheOutcomeOpen(t *testing.T) {
	w := newWorld(t)
	s := w.server()
	validate := func(rule bson.M) {
		must(w.db.RunCommand(t.Context(), bson.D{{Key: "collMod", Value: "inventories"}, {Key: "validator", Value: rule}}).Raw())
	}
	validate(bson.M{"v": 0})
	delayed := s.proxy.HoldCommand(writes)
	first := w.start(s, keyed("k", sword()))
	delayed.Cut()
	w.expect("UNAVAILABLE", first)
	validate(bson.M{})
	delayed.Release()
	delayed.WaitAnswered()
	w.expect("replayed", w.start(s, keyed("k", sword())))
	w.holds(s, ann, 1, 1)
}

func TestPassingFailuresAreRetried(t *testing.T) {
	w := newWorld(t)
	s := w.server()
	for _, failure := range []bson.M{
		{"errorCode": 189}, {"closeConnection": true}, {"writeConcernError": bson.M{"code": 64, "errmsg": "timed out"}},
	} {
		failure["failCommands"] = bson.A{"update"}
		off := mongotest.FailCommand(t, w.db.Name(), bson.M{"times": 1}, failure)
		w.apply(s, sword())
		off()
		w.equal("updates sent", len(s.sent(writes)), 2)
	}
	w.holds(s, ann, 3, ones(3)...)
}

func TestLostAnswerToACommitIsAppliedOnce(t *testing.T) {
	w := newWorld(t)
	s := w.server()
	hold := s.proxy.HoldAnswer(dbproxy.Command("commitTransaction", ""))
	both := w.start(s, across(part(ann, grant("sword", 1)), part(bob, grant("sword", 1))))
	hold.Cut()
	w.expect("applied", both)
	w.holds(s, ann, 1, 1)
	w.holds(s, bob, 1, 1)
}

func TestDocumentHeldByATransactionStallsNoOther(t *testing.T) {
	w := newWorld(t)
	w.timeout = 20 * time.Second // The test waits out a fifth of it.
	a, b := w.server(), w.server()
	w.apply(a, sword())
	commit := b.proxy.HoldCommand(dbproxy.Command("commitTransaction", ""))
	w.seed(a, veteran, nil)
	both := w.start(b, across(part(ann, grant("sword", 1)), part(veteran, grant("sword", 1))))
	commit.Wait()
	first, again := a.proxy.HoldCommand(writes), a.proxy.HoldCommand(writes)
	stalled := w.start(a, sword())
	first.Release()
	again.Wait()
	again.Release()
	w.apply(a, on(bob, grant("sword", 1)))
	commit.Release()
	w.expect("applied", both)
	w.expect("applied", stalled)
	w.holds(a, ann, 3, ones(3)...)
}

func TestSlowerServerIsNotStarved(t *testing.T) {
	w := newWorld(t)
	slow, fast := w.server(), w.server()
	slow.proxy.Delay(10 * time.Millisecond)
	changes := 0
	for range 3 {
		done := make(chan result, 1)
		go func() { done <- w.start(slow, sword())() }()
		for changes++; len(done) == 0; changes++ {
			w.apply(fast, sword())
		}
		w.expect("applied", func() result { return <-done })
	}
	w.holds(fast, ann, changes, ones(changes)...)
}

func TestShorterCopyOfHistoryArrivesLast(t *testing.T) {
	w := newWorld(t)
	a, b := w.server(), w.server()
	w.overfill(a)
	short := a.proxy.HoldCommand(copies)
	slow := w.start(a, sword())
	short.Wait()
	w.overfillPast(b)
	short.Release()
	w.expect("applied", slow)
	w.holds(a, ann, 7, ones(7)...)
}

// overfillPast adds four entries as a crowd, for which a document carries more history,
// then one change that archives them all.
func (w *world) overfillPast(s *server) {
	for _, wait := range w.merge(s, sword(), sword(), sword(), sword()) {
		w.expect("applied", wait)
	}
	w.equal("archived by the crowd", w.document(ann).Archived, int64(0))
	w.apply(s, sword())
	w.equal("archived after it", w.document(ann).Archived, int64(5))
}

func TestCrashWhileArchivingLosesNothing(t *testing.T) {
	for name, at := range map[string]dbproxy.Match{
		"before the copy": copies, "before the keys' copy": dbproxy.Command("update", "idempotency"), "before the trim": writes,
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			a, b := w.server(), w.server()
			w.apply(a, keyed("k", sword()))
			w.overfill(a)
			hold := a.proxy.HoldCommand(at)
			lost := w.start(a, sword())
			hold.Wait()
			a.Close()
			w.expect("UNAVAILABLE", lost)
			w.holds(b, ann, 2, 1, 1)
			w.apply(b, sword())
			w.expect("replayed", w.start(b, keyed("k", sword())))
			w.holds(b, ann, 3, ones(3)...)
		})
	}
}
