package store_test

import (
	"context"
	"testing"
	"time"

	"satchel/inventory"
)

func sale() *inventory.Request { return keyed("sale", on(ann, spend("sword", 1))) }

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
	w.expect("INSUFFICIENT_QUANTITY", w.start(b, keyed("other", on(ann, spend("potion", 1)))))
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
