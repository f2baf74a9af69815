package store

import (
	"context"
	"slices"

	"satchel/inventory"
)

// Trail returns, newest first, up to limit changes that touched an item, following it back from
// one inventory through every move and trade to where it was made. It ends early where history is not kept.
func (s *Store) Trail(
	ctx context.Context, ref inventory.Ref, itemID string, limit int, without Parts,
) (trail []*inventory.Change, err error) {
	// The links are fetched whatever is selected, since they say where the item came from.
	query := HistoryQuery{Where: HistoryFilter{ItemID: &itemID}, Without: without &^ Links}
	for from := (&inventory.Link{Ref: ref, Version: Newest}); from != nil && len(trail) < limit; {
		query.Through = from.Version
		history, err := s.History(ctx, from.Ref, query)
		if err != nil {
			return nil, err
		}
		from = nil
		for change, err := range history.Changes(ctx) {
			if err != nil {
				return nil, err
			}
			if from, err = s.cameFrom(ctx, change, itemID); err != nil {
				return nil, err
			}
			history.Keep()
			trail = append(trail, change)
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
		query := HistoryQuery{After: link.Version - 1, Through: link.Version, Without: AllBut(TouchedItems)}
		history, err := s.History(ctx, link.Ref, query)
		if err != nil {
			return nil, err
		}
		for other, err := range history.Changes(ctx) {
			if err != nil || slices.ContainsFunc(other.Items, left) {
				return &link, err
			}
		}
	}
	return nil, nil
}
