package store

import (
	"cmp"
	"context"
	"slices"
	"time"

	"satchel/internal/fault"
	"satchel/inventory"
)

func errNoSuchVersion(version, current int64) error {
	return fault.Invalid("the inventory has no version %d: it is at %d", version, current)
}

// AsOf is an inventory at a past moment.
type AsOf struct {
	*inventory.Snapshot
	// At is the time asked for, or that of the version's change. It is zero if that is not known.
	At time.Time
}

// LiveItems returns the items that had not expired then.
func (a *AsOf) LiveItems() []*inventory.Item {
	return slices.DeleteFunc(a.Items(), func(item *inventory.Item) bool { return !a.At.IsZero() && item.Expired(a.At) })
}

// AsOf returns an inventory as it was at a version, or else at a time, by stepping back from the present.
func (s *Store) AsOf(ctx context.Context, ref inventory.Ref, version *int64, at time.Time) (*AsOf, error) {
	state, err := s.State(ctx, ref)
	if err != nil {
		return nil, err
	}
	query := HistoryQuery{Through: state.Version}
	if version != nil {
		if *version > state.Version {
			return nil, errNoSuchVersion(*version, state.Version)
		}
		query.After = max(*version-1, 0)
	}
	history, err := s.History(ctx, ref, query)
	if err != nil {
		return nil, err
	}
	if history.ErasedAt > *cmp.Or(version, &state.Version) {
		return nil, errNotKept(history.ErasedAt)
	}
	past := &AsOf{state.Snapshot(), at}
	for change, err := range history.Unbroken(ctx) {
		switch arrived := version != nil && past.Version == *version; {
		case arrived && err == nil:
			past.At = change.At
			return past, nil
		case arrived && fault.CodeOf(err) == fault.ResyncRequired:
			return past, nil // Only the time is lost.
		case err != nil:
			return nil, err
		case version == nil && !change.At.After(at):
			return past, nil
		}
		past.Rewind(change)
	}
	return past, nil
}

// Trail returns, newest first, up to limit changes that touched an item, following it back from
// one inventory through every move and trade to where it was made. It ends early where history is not kept.
func (s *Store) Trail(ctx context.Context, ref inventory.Ref, itemID string, limit int) (trail []*inventory.Change, err error) {
	for from := (&inventory.Link{Ref: ref, Version: Newest}); from != nil && len(trail) < limit; {
		history, err := s.History(ctx, from.Ref, HistoryQuery{Through: from.Version, Where: HistoryFilter{ItemID: &itemID}})
		if err != nil {
			return nil, err
		}
		from = nil
		for change, err := range history.Changes(ctx) {
			if err != nil {
				return nil, err
			}
			trail = append(trail, change)
			if from, err = s.cameFrom(ctx, change, itemID); err != nil {
				return nil, err
			}
			if from != nil || len(trail) == limit {
				break
			}
		}
	}
	return trail, nil
}

// cameFrom returns the change by which an item left another inventory, if it arrived with this one.
func (s *Store) cameFrom(ctx context.Context, change *inventory.Change, itemID string) (*inventory.Link, error) {
	arrived := func(c inventory.ItemChange) bool { return c.Before == nil && c.ItemID() == itemID }
	left := func(c inventory.ItemChange) bool { return c.After == nil && c.ItemID() == itemID }
	if !slices.ContainsFunc(change.Items, arrived) || slices.ContainsFunc(change.Items, left) {
		return nil, nil
	}
	for _, link := range change.Links {
		other, err := s.Change(ctx, link)
		if fault.CodeOf(err) == fault.ResyncRequired {
			continue
		}
		if err != nil || slices.ContainsFunc(other.Items, left) {
			return &link, err
		}
	}
	return nil, nil
}
