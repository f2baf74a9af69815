package store

import (
	"context"
	"iter"

	"go.mongodb.org/mongo-driver/v2/bson"

	"satchel/internal/attr"
	"satchel/internal/fault"
	"satchel/inventory"
)

// Inventory is what a [Plan] fetched of one inventory, at one version.
type Inventory struct {
	plan   *Plan
	origin inventory.Origin
	// doc is nil for an inventory that has never been written.
	doc bson.Raw
}

// Inventory reads an inventory. One that has never been written reads as empty; see [Inventory.Stored].
func (s *Store) Inventory(ctx context.Context, ref inventory.Ref, plan *Plan) (*Inventory, error) {
	view := &Inventory{plan: plan, origin: ref.Origin()}
	var err error
	view.doc, err = s.load(ctx, s.inventories, plan.shape, lookup{ref.Key(), string(plan.argumentsFor(&view.origin))})
	return view, err
}

// Stored reports whether the inventory has a document, which shows that its player exists.
func (v *Inventory) Stored() bool { return v.doc != nil }

// Version returns the version, if it was selected.
func (v *Inventory) Version() int64 { return v.integer(fieldVersion) }

// Count returns the slots in use, if they were selected.
func (v *Inventory) Count() int { return int(v.integer(fieldCount)) }

func (v *Inventory) integer(name string) int64 { return integer(field(v.doc, name)) }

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

	items []byte
	// blanks is the length of a page for which no field of any item was fetched.
	blanks int
	origin *inventory.Origin
}

// Page returns one of the selection's Windows.
func (v *Inventory) Page(index int) *Page {
	window := &v.plan.Windows[index]
	page := &Page{items: field(v.doc, numbered(outWindow, index)).Data, origin: &v.origin}
	if !window.Counted {
		return page
	}
	page.Total = v.Count()
	low, high := int(v.integer(numbered(outLow, index))), page.Total
	if window.Before != 0 {
		high = int(v.integer(numbered(outHigh, index)))
	}
	start, end := window.span(low, high)
	page.HasPrevious, page.HasNext = start > 0, end < page.Total
	if window.Fields.none() {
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
		for _, stored := range elements(p.items) {
			if item.read(stored.Data, p.origin); !yield(item) {
				return
			}
		}
	}
}

// Ends returns the page's first and last items, or nil if it has none that were fetched.
func (p *Page) Ends() (first, last *Item) {
	var final []byte
	for _, stored := range elements(p.items) {
		if final = stored.Data; first == nil {
			first = viewItem(final, p.origin)
		}
	}
	return first, viewItem(final, p.origin)
}
