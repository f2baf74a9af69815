package store

import (
	"cmp"
	"context"
	"iter"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/x/bsonx/bsoncore"
	"golang.org/x/sync/errgroup"

	"satchel/internal/attr"
	"satchel/internal/budget"
	"satchel/internal/fault"
	"satchel/inventory"
)

// Inventory is what a [Plan] fetched of one inventory, at one version.
type Inventory struct {
	plan   *Plan
	origin inventory.Origin
	// doc is nil for an inventory that has never been written.
	doc      bson.Raw
	surveyed map[int]*Page
}

// Inventory reads an inventory. One that has never been written reads as empty; see [Inventory.Stored].
func (s *Store) Inventory(ctx context.Context, ref inventory.Ref, plan *Plan) (*Inventory, error) {
	view := &Inventory{plan: plan, origin: ref.Origin()}
	if err := s.read(ctx, ref, view, variant{}); err != nil {
		return nil, err
	}
	return view, s.refine(ctx, ref, view)
}

// Inventories is Inventory for several at once, in as few commands as can be.
func (s *Store) Inventories(ctx context.Context, refs []inventory.Ref, plan *Plan) ([]*Inventory, error) {
	way, from, account := plan.readings[variant{}](), s.inventoriesFor(ctx), budget.Of(ctx)
	views, wishes := make([]*Inventory, len(refs)), make([]wish, len(refs))
	for i, ref := range refs {
		if err := s.chargeBefore(ctx, ref, way); err != nil {
			return nil, err
		}
		views[i] = &Inventory{plan: plan, origin: ref.Origin()}
		wishes[i] = wish{lookup{ref.Key(), way.argumentsFor(plan, &views[i].origin, time.Time{})}, account}
	}
	if len(refs) == 0 {
		return views, nil
	}
	defer startSpan(ctx, "find", from.Name())()
	deadline, limited := ctx.Deadline()
	if !limited {
		deadline = time.Now().Add(s.timeout)
	}
	if err := account.BeginRead(ctx); err != nil {
		return nil, unavailableIfPassing(err)
	}
	results := s.loadAll(deadline, from, way.shape, wishes)
	account.EndRead()
	var refinements errgroup.Group
	refinements.SetLimit(maxLoadsPerCommand)
	for i, loaded := range results {
		views[i].doc = loaded.Data
		traceOf(ctx).read(from, way.shape, wishes[i].lookup, loaded.Data)
		refinements.Go(func() (err error) {
			defer fault.Catch(&err)
			if err := cmp.Or(loaded.Error, chargeAfter(ctx, way, loaded.Data)); err != nil {
				return err
			}
			return s.refine(ctx, refs[i], views[i])
		})
	}
	return views, refinements.Wait()
}

// refine makes the further reads that expiry and surveys call for. Leaving expired items out takes
// a pass over all of them, so that is done only when the first read shows that there are any.
func (s *Store) refine(ctx context.Context, ref inventory.Ref, view *Inventory) error {
	if next := moment(field(view.doc, fieldNextExpiry)); !next.IsZero() && !next.After(time.Now()) {
		if err := s.read(ctx, ref, view, variant{live: true}); err != nil {
			return err
		}
	}
	for _, index := range view.surveyAll() {
		current, err := s.complete(ctx, ref, view, index)
		if err == nil && !current {
			// The inventory is busy, and one larger read cannot be overtaken.
			err = s.read(ctx, ref, view, variant{live: true, whole: true})
			view.surveyAll()
		}
		if err != nil || !current {
			return err
		}
	}
	return nil
}

func (s *Store) read(ctx context.Context, ref inventory.Ref, view *Inventory, how variant) (err error) {
	way := view.plan.readings[how]()
	if err := s.chargeBefore(ctx, ref, way); err != nil {
		return err
	}
	budget.Of(ctx).Give(len(view.doc))
	view.doc, err = s.load(ctx, s.inventoriesFor(ctx), way.shape, lookup{ref.Key(), way.argumentsFor(view.plan, &view.origin, time.Now())})
	if err != nil {
		return err
	}
	return chargeAfter(ctx, way, view.doc)
}

// Stored reports whether the inventory's document shows that its player exists.
func (v *Inventory) Stored() bool { return v.doc != nil && field(v.doc, fieldVacant).Type == 0 }

// Version returns the version, if it was selected.
func (v *Inventory) Version() int64 { return integer(field(v.doc, fieldVersion)) }

// Count returns the slots in use, if they were selected.
func (v *Inventory) Count() int { return int(integer(field(v.doc, fieldCount))) }

// ExtraCapacity returns the player's slots beyond the container's, if Capacity was selected.
func (v *Inventory) ExtraCapacity() int { return int(integer(field(v.doc, fieldExtraCapacity))) }

// Balances returns the selected balances that are not 0.
func (v *Inventory) Balances() map[string]int64 { return decodeBalances(field(v.doc, fieldBalances)) }

// Counters returns the selected counters.
func (v *Inventory) Counters() map[string]inventory.Counter {
	counters := map[string]inventory.Counter{}
	for name, stored := range elements(field(v.doc, fieldCounters).Data) {
		counters[fromFieldName(string(name))] = decodeCounter(stored)
	}
	return counters
}

// Quantity returns one of the selection's Quantities.
func (v *Inventory) Quantity(index int) (int64, error) {
	sum := field(v.doc, numbered(outQuantity, index))
	if total, _ := sum.AsFloat64OK(); total > attr.MaxSafeInt {
		return 0, fault.Limit("the total quantity is above %d", attr.MaxSafeInt)
	}
	return integer(sum), nil
}

// Item returns one of the selection's Lookups, or nil if the inventory does not hold it.
func (v *Inventory) Item(index int) *Item {
	return viewItem(field(v.doc, numbered(outLookup, index)).Data, &v.origin)
}

// Page is one of the selection's Windows. Total, HasPrevious and HasNext are set if it was Counted.
type Page struct {
	Total                int
	HasPrevious, HasNext bool

	// A page's items are an array from MongoDB, or were chosen by a survey, or are so many blanks
	// because no field of theirs was fetched.
	items  []byte
	chosen []candidate
	blanks int
	origin *inventory.Origin
}

// Page returns one of the selection's Windows.
func (v *Inventory) Page(index int) *Page {
	window := &v.plan.Windows[index]
	if window.surveyed {
		return v.surveyed[index]
	}
	fetched := field(v.doc, numbered(outWindow, index))
	page := &Page{items: fetched.Data, Total: v.Count(), origin: &v.origin}
	low, high := 0, page.Total
	if !window.plain() {
		count := func(name string) int { return int(integer(field(fetched.Data, name))) }
		page.items, page.Total, low, high = field(fetched.Data, pageItems).Data, count(pageTotal), count(pageLow), count(pageHigh)
	}
	start, end := window.span(low, high)
	page.HasPrevious, page.HasNext = start > 0, end < page.Total
	if window.blank {
		page.blanks = end - start
	}
	return page
}

// Items yields the page's items in order. Each is valid until the next.
func (p *Page) Items() iter.Seq[*Item] {
	return func(yield func(*Item) bool) {
		item := new(Item)
		for range p.blanks {
			if !yield(item) {
				return
			}
		}
		for _, chosen := range p.chosen {
			item.read(chosen.stored, p.origin)
			if item.Keys = chosen.Keys; !yield(item) {
				return
			}
		}
		for _, stored := range elements(p.items) {
			if item.read(stored.Data, p.origin); !yield(item) {
				return
			}
		}
	}
}

// Ends returns the cursors of the page's first and last items, if it has any whose Seqs were fetched.
func (p *Page) Ends() (first, last Cursor) {
	if len(p.chosen) > 0 {
		return p.chosen[0].Cursor, p.chosen[len(p.chosen)-1].Cursor
	}
	var final bsoncore.Value
	for _, stored := range elements(p.items) {
		if final = stored; first.Seq == 0 {
			first.Seq = integer(field(stored.Data, itemSeq))
		}
	}
	return first, Cursor{Seq: integer(field(final.Data, itemSeq))}
}
