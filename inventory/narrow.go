package inventory

import (
	"cmp"
	"slices"
	"time"
)

// maxNarrowed bounds the work of narrowing, which nothing charges for. A pass over all of the items is charged.
const maxNarrowed = 256

// Narrower gives each of many dry runs only the items that it needs, out of those that were read for them all.
// A list of recipes would otherwise pass over a whole inventory for every ingredient.
type Narrower struct {
	ref   Ref
	state *State
	// stacks has the state's items by their stored prototype ids.
	stacks map[string][]*Item
}

// NewNarrower passes over the state's items once.
func NewNarrower(ref Ref, state *State) *Narrower {
	stacks := map[string][]*Item{}
	for _, item := range state.Items {
		stacks[item.PrototypeID] = append(stacks[item.PrototypeID], item)
	}
	return &Narrower{ref, state, stacks}
}

// For returns the state on which to decide a prepared dry run that touches only this inventory.
func (n *Narrower) For(request *Request, now time.Time) States {
	whole, needs := States{n.ref: n.state}, Needs{}
	needs.Add(request, whole, now)
	ids, enough := needs[n.ref].prototypeIDs()
	if !enough {
		return whole
	}
	part := *n.state
	part.Items = nil
	for _, id := range ids {
		if len(part.Items)+len(n.stacks[id]) > maxNarrowed {
			return whole
		}
		part.Items = append(part.Items, n.stacks[id]...)
	}
	slices.SortFunc(part.Items, func(a, b *Item) int { return cmp.Compare(a.Seq, b.Seq) })
	return States{n.ref: &part}
}

// prototypeIDs returns the distinct prototypes whose stacks are needed, and whether those are all the items needed.
func (n *Need) prototypeIDs() (ids []string, enough bool) {
	if n.All || n.Equipped || n.Provisional || n.ItemIDs != nil {
		return nil, false
	}
	for _, stock := range n.Stocks {
		if stock.PrototypeIDs == nil {
			return nil, false
		}
		ids = append(ids, stock.PrototypeIDs...)
	}
	for _, room := range n.Rooms {
		ids = append(ids, room.PrototypeIDs...)
	}
	slices.Sort(ids)
	return slices.Compact(ids), true
}
