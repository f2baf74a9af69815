package store_test

import (
	"context"
	"strconv"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"satchel/inventory"
	"satchel/store"
)

func sale() *inventory.Request { return keyed("sale", on(ann, spend("sword", 1))) }

func (w *world) refuseOthers(s *server, count int) {
	var others []func() result
	for n := range count {
		others = append(others, w.start(s, keyed(strconv.Itoa(n), on(ann, spend("potion", 1)))))
	}
	for _, wait := range others {
		w.expect("INSUFFICIENT_QUANTITY", wait)
	}
}

func TestAbandonedAttemptIsNotDecidedOnLaterState(t *testing.T) {
	w := newWorld(t)
	a, b := w.server(), w.server()
	read := a.proxy.HoldCommand(reads)
	ctx, giveUp := context.WithCancel(t.Context())
	first := w.startUntil(ctx, a, sale())
	read.Wait()
	giveUp()
	w.expect("UNAVAILABLE", first)
	w.expect("INSUFFICIENT_QUANTITY", w.start(b, sale()))
	w.apply(b, sword())
	read.Release()
	w.apply(a, on(ann, grant("potion", 5))) // It waits its turn behind the first attempt.
	w.holds(a, ann, 2, 1, 5)
}

func TestStalledAttemptIsStoppedByItsRetrysRefusal(t *testing.T) {
	w := newWorld(t)
	a, b := w.server(), w.server()
	read, stalled := a.proxy.HoldCommand(reads), sale()
	stalled.Arrived = time.Now().Add(-time.Second)
	first := w.start(a, stalled)
	read.Wait()
	w.expect("INSUFFICIENT_QUANTITY", w.start(b, sale()))
	w.refuseOthers(b, 100)
	w.apply(b, sword())
	read.Release()
	w.expect("UNAVAILABLE", first)
	w.holds(a, ann, 1, 1)

	w.apply(a, sale()) // The refusal has not used the key up.
	w.holds(a, ann, 2)
}

func TestStalledAttemptIsStoppedInTheBatchOfItsRetry(t *testing.T) {
	w := newWorld(t)
	s, stalled := w.server(), sale()
	stalled.Arrived = time.Now().Add(-time.Second)
	results := w.merge(s, sale(), sword(), stalled)
	for i, verdict := range []string{"INSUFFICIENT_QUANTITY", "applied", "UNAVAILABLE"} {
		w.expect(verdict, results[i])
	}
	w.holds(s, ann, 1, 1)
}

func TestDelayedUpdateIsStoppedByItsRetrysRefusal(t *testing.T) {
	for name, swords := range map[string]int{"the first change": 0, "a later change": 1} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			a, b := w.server(), w.server()
			for range swords {
				w.apply(a, sword())
			}
			update := a.proxy.HoldCommand(writes)
			first := w.start(a, keyed("k", on(ann, grant("sword", 3))))
			update.Wait()
			a.Close()
			w.expect("UNAVAILABLE", first)

			// The same version is enough for one catalog and not for the next.
			retry := keyed("k", on(ann, grant("sword", 3)))
			retry.Catalog = newCatalog(2, 10)
			w.expect("INVENTORY_FULL", w.start(b, retry))
			update.Release()
			update.WaitAnswered()
			w.equal("version", w.document(ann).Version, int64(swords))
		})
	}
}

func TestDelayedUpdateThatReliesOnANeighbourIsStopped(t *testing.T) {
	w := newWorld(t)
	a, b := w.server(), w.server()
	update := a.proxy.HoldCommand(writes)
	results := w.merge(a, sword(), sale())
	update.Wait()
	a.Close()
	w.expect("UNAVAILABLE", results[1])
	w.expect("INSUFFICIENT_QUANTITY", w.start(b, sale()))
	update.Release()
	update.WaitAnswered()
	w.expect("INSUFFICIENT_QUANTITY", w.start(b, sale()))
}

func TestRefusalOnOldStateGivesWayToTheReceipt(t *testing.T) {
	w := newWorld(t)
	a, b := w.server(), w.server()
	w.apply(a, on(ann, grant("potion", 5)))
	read := b.proxy.HoldAnswer(reads)
	retry := w.start(b, sale())
	read.Wait()
	w.apply(a, sword())
	w.apply(a, sale())
	read.Release()
	w.expect("replayed", retry)
	w.holds(a, ann, 3, 5)
}

func TestRefusalsShareAnUpdateOrATransactionWithChanges(t *testing.T) {
	w := newWorld(t)
	s := w.server()
	refused := func() *inventory.Request {
		return keyed("k", across(part(bob, spend("sword", 1)), part(ann, grant("sword", 1))))
	}
	results := w.merge(s, sword(), refused(), keyed("k2", on(ann, spend("potion", 1))), sale(), refused())
	for i, verdict := range []string{"applied", "INSUFFICIENT_QUANTITY", "INSUFFICIENT_QUANTITY", "applied", "INSUFFICIENT_QUANTITY"} {
		w.expect(verdict, results[i])
	}
	w.holds(s, ann, 2)
	w.holds(s, bob, 0)
}

func TestOtherRefusalsWriteNothing(t *testing.T) {
	w := newWorld(t)
	s, trial := w.server(), sale()
	trial.Options.DryRun = true
	w.expect("INSUFFICIENT_QUANTITY", w.start(s, trial))
	w.expect("INSUFFICIENT_QUANTITY", w.start(s, on(ann, spend("sword", 1))))
	w.expect("PLAYER_NOT_FOUND", w.start(s, keyed("k", on(veteran, grant("sword", 1)))))
	w.equal("updates", len(s.sent(writes)), 0)
}

func TestSlowRequestIsNotStoppedByOthersRefusals(t *testing.T) {
	w := newWorld(t)
	s, slow := w.server(), keyed("slow", sword())
	slow.Arrived = time.Now().Add(-time.Second)
	w.refuseOthers(s, 50)
	w.apply(s, slow)
	w.holds(s, ann, 1, 1)
}

func TestFenceIsBoundedAndSurvivesErasure(t *testing.T) {
	w := newWorld(t)
	s, stalled := w.server(), keyed("0", sword())
	stalled.Arrived = time.Now().Add(-time.Second)
	w.refuseOthers(s, 200)
	w.equal("bytes of fence", len(w.document(ann).Fence), 64*12)
	must(s.ErasePlayer(t.Context(), ann.Player, store.EraseOptions{}, roomy))
	w.ok(s.CreatePlayer(t.Context(), ann.Player, nil))
	w.expect("UNAVAILABLE", w.start(s, stalled))
}

func TestRetryThatReadsHalfATransactionIsReplayed(t *testing.T) {
	w := newWorld(t)
	a, b, inventories := w.server(), w.server(), w.db.Collection("inventories")
	both := func() *inventory.Request {
		return keyed("k", across(part(bob, grant("sword", 1)), part(ann, grant("sword", 1))))
	}
	put := func(stored bson.Raw) { must(inventories.ReplaceOne(t.Context(), bson.M{"_id": ann.Key()}, stored)) }
	get := func() bson.Raw { return must(inventories.FindOne(t.Context(), bson.M{"_id": ann.Key()}).Raw()) }
	w.apply(a, sword())
	before := get()
	w.apply(a, both())
	after := get()

	// A read of two documents is no snapshot. Winding one back for a moment shows it what it can see.
	put(before)
	read := b.proxy.HoldAnswer(reads)
	retry := w.start(b, both())
	read.Wait()
	put(after)
	read.Release()
	w.expect("replayed", retry)
}
