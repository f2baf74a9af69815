package store

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"satchel/internal/fault"
	"satchel/inventory"
)

// inventoryAudit checks one inventory's document. Whatever else it reads is read later, and later
// writes never alter what the document's versions did.
type inventoryAudit struct {
	*verifier
	record   *record
	state    *inventory.State
	counters map[string]inventory.Counter
	found    []string
}

func (a *inventoryAudit) differ(format string, args ...any) {
	a.found = append(a.found, fmt.Sprintf(format, args...))
}

func (v *verifier) audit(ctx context.Context, stored bson.Raw) (found []string, err error) {
	ref := refOf([]byte(keyIn(stored)))
	a := &inventoryAudit{verifier: v, record: &record{ref: ref, origin: ref.Origin()}, counters: map[string]inventory.Counter{}}
	defer func() {
		if isDamage(err) {
			a.differ("it cannot be read: %v", err)
			err = nil
		}
		found = a.found
	}()
	defer fault.Catch(&err)
	if err := checkDocument(v.inventories, nil, stored); err != nil {
		return nil, err
	}
	if err := a.record.decode(stored); err != nil {
		return nil, err
	}
	a.state = a.record.before
	for _, item := range elements(field(stored, fieldItems).Data) {
		a.state.Items = append(a.state.Items, decodeItem(item.Data, &a.record.origin))
	}
	for name, counter := range elements(field(stored, fieldCounters).Data) {
		a.counters[fromFieldName(string(name))] = decodeCounter(counter)
	}
	a.checkItems()
	a.checkRecent(entriesIn(stored, fieldEntries))
	if err := a.checkPlayer(ctx); err != nil {
		return nil, err
	}
	return nil, a.checkHistory(ctx, stored)
}

func (a *inventoryAudit) checkTotal(what string, recorded, held int) {
	if recorded != held {
		a.differ("it records %d %s, and holds %d", recorded, what, held)
	}
}

func (a *inventoryAudit) checkItems() {
	bytes, gifts, previous, slots := 0, 0, int64(0), map[string]bool{}
	for _, item := range a.state.Items {
		if item.Seq <= previous {
			a.differ("the item %s is out of order: number %d follows %d", item.ID, item.Seq, previous)
		}
		if item.Seq > a.state.LastSeq {
			a.differ("the item %s has the number %d, and the last one given was %d", item.ID, item.Seq, a.state.LastSeq)
		}
		if item.Quantity < 1 {
			a.differ("the item %s has the quantity %d", item.ID, item.Quantity)
		}
		if next := a.state.NextExpiry; !item.ExpiresAt.IsZero() && (next.IsZero() || next.After(item.ExpiresAt)) {
			a.differ("the item %s expires before the next expiry that is recorded", item.ID)
		}
		if item.Slot != "" && slots[item.Slot] {
			a.differ("the item %s is in the slot %q with another", item.ID, item.Slot)
		}
		if item.Sender != "" {
			gifts++
		}
		bytes, previous, slots[item.Slot] = bytes+item.Bytes(), item.Seq, true
	}
	for name, counter := range a.counters {
		bytes += inventory.CounterBytes(name, counter)
	}
	a.checkTotal("items", a.state.Count, len(a.state.Items))
	a.checkTotal("bytes of items", a.state.Bytes, bytes)
	a.checkTotal("gifts", a.state.Gifts, gifts)
}

// checkRecent covers what reading history forgives: entries that are doubled or out of order.
func (a *inventoryAudit) checkRecent(entries [][]byte) {
	bytes, expected := 0, a.record.archived+1
	for _, entry := range entries {
		version := integer(field(entry, entryVersion))
		if version != expected {
			a.differ("its recent history has version %d where %d belongs", version, expected)
		}
		bytes, expected = bytes+len(entry), version+1
	}
	if expected-1 != a.state.Version {
		a.differ("it is at version %d, and its history ends at %d", a.state.Version, expected-1)
	}
	a.checkTotal("bytes of recent history", a.record.entryBytes, bytes)
}

func (a *inventoryAudit) checkPlayer(ctx context.Context) error {
	if a.record.vacant {
		return nil
	}
	player, err := a.Store.Player(ctx, a.record.ref.Player, PlayerFields{})
	if err == nil && player == nil {
		a.differ("there is no such player")
	}
	return err
}

// checkHistory steps back from the document to the inventory's beginning, or to the first gap.
func (a *inventoryAudit) checkHistory(ctx context.Context, stored bson.Raw) error {
	r := a.record
	history := &History{
		Version: a.state.Version, ErasedAt: r.before.ErasedAt, store: a.Store, ref: r.ref, origin: r.origin,
		query: HistoryQuery{After: r.before.ErasedAt, Through: a.state.Version}, recent: stored, archived: r.archived,
	}
	snapshot, next, unbroken := a.state.Snapshot(), a.state.Version, true
	for change, err := range history.Changes(ctx) {
		if err != nil {
			return err
		}
		if change.Version != next {
			unbroken = false
			a.checkGap(change.Version+1, next, change.At)
		}
		if next = change.Version - 1; unbroken {
			a.found = append(a.found, snapshot.Rewind(change)...)
			a.rewindCounters(change)
		}
		for _, link := range change.Links {
			if err := a.checkLink(ctx, change, link); err != nil {
				return err
			}
		}
	}
	if next > r.before.ErasedAt {
		a.checkGap(r.before.ErasedAt+1, next, time.Time{})
	} else if unbroken {
		a.checkBeginning(snapshot)
	}
	return nil
}

// checkGap takes the time of the change before the missing ones, or zero if none is kept.
func (a *inventoryAudit) checkGap(first, last int64, before time.Time) {
	if last > a.record.archived || !a.mayBeDeleted(before) {
		a.differ("history lacks versions %d to %d", first, last)
	}
}

func (v *verifier) mayBeDeleted(at time.Time) bool {
	return v.Retention > 0 && time.Since(at) > v.Retention
}

func (a *inventoryAudit) rewindCounters(change *inventory.Change) {
	for _, counter := range slices.Backward(change.Counters) {
		if held := a.counters[counter.Name]; held != counter.After {
			a.differ("version %d: history has the counter %q as %+v, and it was %+v", change.Version, counter.Name, counter.After, held)
		}
		a.counters[counter.Name] = counter.Before
	}
}

// checkBeginning allows only what a seeding leaves: items numbered from 1, at version 0.
func (a *inventoryAudit) checkBeginning(first *inventory.Snapshot) {
	for i, item := range first.Items() {
		if a.record.before.ErasedAt > 0 || item.Seq != int64(i+1) || item.ID != a.record.origin.ID(item.Seq) {
			a.differ("no change accounts for the item %s, or for one missing before it", item.ID)
			break
		}
	}
	for _, amount := range inventory.SortedAmounts(first.Balances) {
		a.differ("no change accounts for %d %s", amount.Amount, amount.Currency)
	}
	for _, name := range slices.Sorted(maps.Keys(a.counters)) {
		if a.counters[name] != (inventory.Counter{}) {
			a.differ("no change accounts for the counter %q", name)
		}
	}
	if first.ExtraCapacity != 0 {
		a.differ("no change accounts for %d slots of capacity", first.ExtraCapacity)
	}
}

func (a *inventoryAudit) checkLink(ctx context.Context, change *inventory.Change, link inventory.Link) error {
	history, err := a.History(ctx, link.Ref, HistoryQuery{After: link.Version - 1, Through: link.Version})
	if err != nil || link.Version <= history.ErasedAt {
		return err
	}
	problem, explained := "is missing", link.Version <= history.archived && a.mayBeDeleted(change.At)
	for other, err := range history.Changes(ctx) {
		if err != nil {
			return err
		}
		if slices.Contains(other.Links, inventory.Link{Ref: change.Ref, Version: change.Version}) {
			return nil
		}
		problem, explained = "does not link back", false
	}
	if explained {
		return nil
	}
	a.differ("version %d: its other side, version %d of the %s of player %q, %s", change.Version, link.Version, link.Container, link.Player, problem)
	return nil
}
