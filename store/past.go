package store

import (
	"context"
	"slices"
	"time"

	"satchel/internal/budget"
	"satchel/internal/fault"
	"satchel/inventory"
)

const (
	// maxPastBytes bounds the changes that one undo holds in memory.
	maxPastBytes = 32 << 20
	// maxStepBytes makes sure that a step fits in one change, even beside items that have expired.
	maxStepBytes = inventory.MaxChangeBytes / 2
	// maxScannedBytes bounds the history that one undo reads, with the changes that changed nothing.
	maxScannedBytes = 2 * maxPastBytes
	// An undo reads this much of a linked inventory's history at once, since it is likely to need that next.
	linkedVersions = 64
	linkedBytes    = 64 << 10
)

var errLongRestore = fault.Limit("one restore goes back over at most %d changes, %d bytes of items and %d inventories; "+
	"restore with inSteps", inventory.MaxUndone, maxPastBytes, inventory.MaxInventories)

// readPast gives an undo what it takes back, in place of anything that was read for it before.
func (s *Store) readPast(ctx context.Context, ref inventory.Ref, undo *inventory.Undo) error {
	budget.Of(ctx).Give(inventory.MemoryPerByte * undo.Past.Bytes)
	undo.Past = inventory.Past{}
	reader := &pastReader{
		store: s, ref: ref, undo: undo, began: time.Now(),
		reached: map[inventory.Ref]bool{ref: true}, linked: map[inventory.Ref][]*inventory.Change{},
	}
	err := reader.read(ctx)
	if err == nil {
		err = s.recountPity(ctx, &undo.Past)
	}
	if fault.CodeOf(err) == fault.ResyncRequired {
		return fault.New(fault.RevertConflict, "it cannot be undone: %v", err)
	}
	return err
}

// pastReader walks back through one inventory's history, and fills in an undo's Past.
type pastReader struct {
	store   *Store
	ref     inventory.Ref
	undo    *inventory.Undo
	began   time.Time
	scanned int
	// idle counts those of the Past's requests that changed nothing.
	idle    int
	reached map[inventory.Ref]bool
	// linked has the changes that were last read of each other inventory.
	linked map[inventory.Ref][]*inventory.Change
}

func (r *pastReader) read(ctx context.Context) error {
	undo, past := r.undo, &r.undo.Past
	query, named := HistoryQuery{Through: Newest}, int64(0)
	if undo.Only != nil {
		query.After, query.Through, named = *undo.Only-1, *undo.Only, *undo.Only
	} else if undo.Version != nil {
		query.After, named = *undo.Version, *undo.Version
	}
	history, err := r.store.History(ctx, r.ref, query)
	switch {
	case err != nil:
		return err
	case named > history.Version:
		return errNoSuchVersion(named, history.Version)
	case undo.Time == nil && query.After < history.ErasedAt:
		return errNotKept(query.After + 1)
	}
	past.Version, past.Reached = history.Version, history.Version
	for {
		skipped, err := r.walk(ctx, history)
		if err != nil || !skipped {
			return err
		}
		query.Through = past.Reached
		if history, err = r.store.History(ctx, r.ref, query); err != nil {
			return err
		}
	}
}

// walk adds changes until the undo has them all or is full. It stops early at a step of a restore, and skips
// what that took back: the two come to nothing together.
func (r *pastReader) walk(ctx context.Context, history *History) (skipped bool, err error) {
	undo, past := r.undo, &r.undo.Past
	for change, err := range history.Unbroken(ctx) {
		if err != nil || undo.Time != nil && !change.At.After(*undo.Time) {
			return false, err
		}
		if version, isStep := change.SteppedBackTo(); isStep {
			if skipped, err := r.goesBackTo(ctx, version); skipped || err != nil {
				past.Reached = version
				return skipped, err
			}
		}
		switch added, err := r.add(ctx, change); {
		case err != nil:
			return false, err
		case !added && !undo.InSteps:
			return false, errLongRestore
		case !added:
			past.Unfinished = true
			return false, nil
		}
		past.Reached = change.Version - 1
	}
	return false, nil
}

// goesBackTo reports whether the undo is a restore to a version, or to before it.
func (r *pastReader) goesBackTo(ctx context.Context, version int64) (bool, error) {
	if r.undo.Time == nil {
		return r.undo.Version != nil && *r.undo.Version <= version, nil
	}
	next, err := r.store.Change(ctx, inventory.Link{Ref: r.ref, Version: version + 1})
	return err == nil && next.At.After(*r.undo.Time), err
}

// add takes in a change with those linked to it, or reports false if the undo has no room for them.
func (r *pastReader) add(ctx context.Context, change *inventory.Change) (bool, error) {
	const entryBytes, operationBytes = 256, 32
	undo, past := r.undo, &r.undo.Past
	r.scanned += entryBytes + operationBytes*len(change.Operations) + change.Bytes()
	late := undo.InSteps && past.Reached < past.Version && time.Since(r.began) > r.store.timeout/4
	if late || r.scanned > maxScannedBytes {
		return false, nil
	}
	if undo.Only == nil && change.ChangedNothing() {
		// It needs only to be marked as undone. Past a point even that is left out, since reverting it does no harm.
		if r.idle < inventory.MaxUndone {
			r.idle++
			past.Requests = append(past.Requests, []*inventory.Change{{Ref: change.Ref, Version: change.Version}})
		}
		return true, nil
	}
	changes, bytes := []*inventory.Change{change}, change.Bytes()
	for _, item := range change.Expired {
		bytes += item.Bytes()
	}
	for _, link := range change.Links {
		linked, err := r.linkedChange(ctx, link)
		if fault.CodeOf(err) == fault.ResyncRequired {
			err = fault.New(fault.RevertConflict, "version %d also changed the %s of player %q, and that history is no longer kept",
				change.Version, link.Container, link.Player)
		}
		if err != nil {
			return false, err
		}
		changes, bytes, r.reached[link.Ref] = append(changes, linked), bytes+linked.Bytes(), true
	}
	most := maxPastBytes
	if undo.InSteps {
		most = maxStepBytes
	}
	counted := len(past.Requests) - r.idle
	full := counted == inventory.MaxUndone || past.Bytes+bytes > most || len(r.reached) > inventory.MaxInventories
	if full && counted > 0 {
		return false, nil
	}
	if err := budget.Of(ctx).Reserve(inventory.MemoryPerByte * bytes); err != nil {
		return false, err
	}
	past.Requests, past.Bytes = append(past.Requests, changes), past.Bytes+bytes
	return true, nil
}

// linkedChange is [Store.Change] with one read for many of an inventory's changes.
func (r *pastReader) linkedChange(ctx context.Context, link inventory.Link) (*inventory.Change, error) {
	wanted := func(change *inventory.Change) bool { return change.Version == link.Version }
	if !slices.ContainsFunc(r.linked[link.Ref], wanted) {
		query := HistoryQuery{After: link.Version - 1, Through: link.Version}
		if r.linked[link.Ref] != nil {
			query.After = max(link.Version-linkedVersions, 0)
		}
		history, err := r.store.History(ctx, link.Ref, query)
		if err != nil {
			return nil, err
		}
		r.linked[link.Ref] = nil
		bytes := 0
		for change, err := range history.Changes(ctx) {
			if err != nil {
				return nil, err
			}
			r.linked[link.Ref] = append(r.linked[link.Ref], change)
			bytes += change.Bytes()
			if bytes > linkedBytes {
				break
			}
		}
	}
	if place := slices.IndexFunc(r.linked[link.Ref], wanted); place >= 0 {
		return r.linked[link.Ref][place], nil
	}
	return nil, errNotKept(link.Version)
}

// recountPity adds a recount for each pity count that the past touched.
func (s *Store) recountPity(ctx context.Context, past *inventory.Past) error {
	for _, change := range slices.Concat(past.Requests...) {
		for _, counter := range change.Counters {
			same := func(done inventory.Recount) bool { return done.Ref == change.Ref && done.Name == counter.Name }
			if !counter.IsPity() || slices.ContainsFunc(past.Recounts, same) {
				continue
			}
			query := HistoryQuery{Through: Newest, Where: HistoryFilter{Counter: counter.Name}, Without: AllBut(Bookkeeping)}
			history, err := s.History(ctx, change.Ref, query)
			if err != nil {
				return err
			}
			if err := past.RecountPity(change.Ref, counter.Name, history.Changes(ctx)); err != nil {
				return err
			}
		}
	}
	return nil
}
