package store

import (
	"context"
	"slices"

	"satchel/internal/fault"
	"satchel/inventory"
)

// maxPastBytes bounds the changes that one undo holds in memory.
const maxPastBytes = 32 << 20

// past reads what an undo takes back. A refusal goes into the result, and waits its turn.
func (s *Store) past(ctx context.Context, ref inventory.Ref, undo *inventory.Undo) (inventory.Past, error) {
	past, err := s.readPast(ctx, ref, undo)
	if err == nil {
		err = s.recountPity(ctx, &past)
	}
	switch code := fault.CodeOf(unavailableIfPassing(err)); code {
	case "", fault.Unavailable, fault.Internal:
		return past, err
	case fault.ResyncRequired:
		err = fault.New(fault.RevertConflict, "it cannot be undone: %v", err)
	default:
	}
	return inventory.Past{Failure: err}, nil
}

func (s *Store) readPast(ctx context.Context, ref inventory.Ref, undo *inventory.Undo) (past inventory.Past, err error) {
	query, named := HistoryQuery{Through: Newest}, int64(0)
	if undo.Only != nil {
		query.After, query.Through, named = *undo.Only-1, *undo.Only, *undo.Only
	} else if undo.Version != nil {
		query.After, named = *undo.Version, *undo.Version
	}
	history, err := s.History(ctx, ref, query)
	switch {
	case err != nil:
		return past, err
	case named > history.Version:
		return past, errNoSuchVersion(named, history.Version)
	case undo.Time == nil && query.After < history.ErasedAt:
		return past, errNotKept(query.After + 1)
	}
	past.Version = history.Version
	bytes, reached := 0, map[inventory.Ref]bool{ref: true}
	for change, err := range history.Unbroken(ctx) {
		if err != nil || undo.Time != nil && !change.At.After(*undo.Time) {
			return past, err
		}
		changes := []*inventory.Change{change}
		for _, link := range change.Links {
			linked, err := s.Change(ctx, link)
			if fault.CodeOf(err) == fault.ResyncRequired {
				err = fault.New(fault.RevertConflict, "version %d also changed the %s of player %q, and that history is no longer kept",
					change.Version, link.Container, link.Player)
			}
			if err != nil {
				return past, err
			}
			changes, bytes, reached[link.Ref] = append(changes, linked), bytes+linked.Bytes(), true
		}
		if len(reached) > inventory.MaxInventories {
			return past, inventory.ErrTooManyInventories
		}
		past.Requests, bytes = append(past.Requests, changes), bytes+change.Bytes()
		if len(past.Requests) > inventory.MaxUndone || bytes > maxPastBytes {
			return past, fault.Limit("one restore goes back over at most %d changes and %d bytes of items", inventory.MaxUndone, maxPastBytes)
		}
	}
	return past, nil
}

// recountPity adds a recount for each pity count that the past touched.
func (s *Store) recountPity(ctx context.Context, past *inventory.Past) error {
	for _, change := range slices.Concat(past.Requests...) {
		for _, counter := range change.Counters {
			same := func(done inventory.Recount) bool { return done.Ref == change.Ref && done.Name == counter.Name }
			if !counter.IsPity() || slices.ContainsFunc(past.Recounts, same) {
				continue
			}
			query := HistoryQuery{Through: Newest, Where: HistoryFilter{Counter: counter.Name}}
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
