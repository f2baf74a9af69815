package inventory

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// Snapshot is everything that an inventory held at one version.
type Snapshot struct {
	Version       int64
	Balances      map[string]int64
	ExtraCapacity int
	items         map[int64]*Item
}

// Snapshot copies a state that has all of its items.
func (s *State) Snapshot() *Snapshot {
	snapshot := &Snapshot{s.Version, s.Balances, s.ExtraCapacity, make(map[int64]*Item, len(s.Items))}
	for _, item := range s.Items {
		snapshot.items[item.Seq] = item
	}
	return snapshot
}

// Items returns the items in order of arrival, including any that had expired but not yet left.
func (s *Snapshot) Items() []*Item {
	return slices.SortedFunc(maps.Values(s.items), func(a, b *Item) int { return cmp.Compare(a.Seq, b.Seq) })
}

// Rewind steps back over the change that made the snapshot's version.
// It returns every way in which the snapshot is not what that change says it left.
func (s *Snapshot) Rewind(change *Change) (differences []string) {
	differ := func(format string, args ...any) {
		differences = append(differences, fmt.Sprintf("version %d: "+format, append([]any{change.Version}, args...)...))
	}
	if len(s.items) != change.Count {
		differ("history counts %d items, and there were %d", change.Count, len(s.items))
	}
	for _, item := range change.Items {
		seq := item.Item().Seq
		if held := s.items[seq]; !identical(held, item.After) {
			differ("history has the item %s as %+v, and it was %+v", item.ItemID(), item.After, held)
		}
		if s.items[seq] = item.Before; item.Before == nil {
			delete(s.items, seq)
		}
	}
	for _, item := range change.Expired {
		s.items[item.Seq] = item
	}
	for _, balance := range change.Balances {
		if held := s.Balances[balance.Currency]; held != balance.After {
			differ("history has %d %s, and there were %d", balance.After, balance.Currency, held)
		}
		s.Balances = with(s.Balances, balance.Currency, balance.Before)
	}
	s.Version, s.ExtraCapacity = change.Version-1, s.ExtraCapacity-change.CapacityAdded
	return differences
}

func identical(a, b *Item) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.ID == b.ID && a.Quantity == b.Quantity && a.Slot == b.Slot && !edited(a, b)
}
