package store

import (
	"cmp"
	"context"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"

	"satchel/internal/attr"
	"satchel/inventory"
	"satchel/prototypes"
)

// A survey serves a page whose order, or whose filter, depends on more of the catalog than can be
// sent to MongoDB. It fetches just the deciding fields of the candidates, picks the page here,
// and then fetches the rest of those items alone.

// surveyFields are the deciding fields, or with whole, those and all that the page needs.
func (w *Window) surveyFields(whole bool) *ItemFields {
	var fields ItemFields
	if whole {
		fields = w.Fields
		fields.Paths = slices.Clone(fields.Paths)
	}
	fields.Seq = true
	if w.matches != nil {
		fields.Prototype, fields.Slot = true, fields.Slot || w.Where.Equipped != nil
		for _, condition := range w.Where.Attributes {
			fields.Paths = append(fields.Paths, condition.Key)
		}
	}
	for _, by := range w.Order {
		fields.Prototype = fields.Prototype || by.Item == ByPrototype || by.Item == ByAttribute
		fields.Quantity = fields.Quantity || by.Item == ByQuantity
		fields.Expiry = fields.Expiry || by.Item == ByExpiry
		if by.Item == ByAttribute {
			fields.Paths = append(fields.Paths, by.Key)
		}
	}
	return &fields
}

// candidate is a surveyed item.
type candidate struct {
	Cursor
	stored []byte
}

func (v *Inventory) survey(index int) *Page {
	w := &v.plan.Windows[index]
	// Only the items up to the page's far end need sorting, counted from the end that it is taken from.
	nearest := leaders{size: w.Offset + w.Size, compare: w.compare}
	if w.FromEnd {
		nearest.compare = func(a, b *Cursor) int { return w.compare(b, a) }
	}
	var item Item
	var tested inventory.Item
	place := Cursor{Keys: make([]prototypes.SortKey, len(w.Order))}
	low, high, total := 0, 0, 0
	for _, stored := range elements(field(v.doc, numbered(outWindow, index)).Data) {
		if item.read(stored.Data, &v.origin); w.matches != nil && !w.matches(item.forFilter(&tested)) {
			continue
		}
		place.Seq = item.Seq
		for i := range w.Order {
			place.Keys[i] = w.Order[i].keyOf(&item, v.plan.Catalog)
		}
		early, late := w.After.Seq != 0 && w.compare(&place, &w.After) <= 0, w.Before.Seq != 0 && w.compare(&place, &w.Before) >= 0
		if total++; early {
			low++
		}
		if !late {
			high++
		}
		if !early && !late {
			nearest.offer(&place, stored.Data)
		}
	}
	chosen := nearest.sorted()
	if chosen = chosen[min(w.Offset, len(chosen)):]; w.FromEnd {
		slices.Reverse(chosen)
	}
	start, end := w.span(low, high)
	return &Page{Total: total, HasPrevious: start > 0, HasNext: end < total, chosen: chosen, origin: &v.origin}
}

// forFilter sets the fields that a filter tests.
func (i *Item) forFilter(into *inventory.Item) *inventory.Item {
	into.PrototypeID, into.Slot, into.Attributes = string(i.PrototypeID), string(i.Slot), nil
	if i.attributes != nil {
		into.Attributes = i.Attributes()
	}
	return into
}

// leaders keeps the first few, in some order, of all that it is offered.
type leaders struct {
	size    int
	compare func(a, b *Cursor) int
	kept    []candidate
	// cut is set once kept starts with size candidates in order.
	cut bool
}

func (l *leaders) offer(place *Cursor, stored []byte) {
	if l.size == 0 || l.cut && l.compare(place, &l.kept[l.size-1].Cursor) > 0 {
		return
	}
	if l.kept = append(l.kept, candidate{Cursor{place.Seq, slices.Clone(place.Keys)}, stored}); len(l.kept) == 2*l.size {
		l.kept, l.cut = l.sorted(), true
	}
}

func (l *leaders) sorted() []candidate {
	slices.SortFunc(l.kept, func(a, b candidate) int { return l.compare(&a.Cursor, &b.Cursor) })
	return l.kept[:min(l.size, len(l.kept))]
}

func (s *Sort) keyOf(item *Item, catalog *prototypes.Catalog) prototypes.SortKey {
	var value any
	switch s.Item {
	case ByPrototype:
		return s.KeyOf(catalog.Resolve(string(item.PrototypeID)))
	case ByArrival:
		value = item.Seq
	case ByQuantity:
		value = item.Quantity
	case ByExpiry:
		if !item.ExpiresAt.IsZero() {
			value = item.ExpiresAt.UnixMilli()
		}
	case ByAttribute:
		var own bool
		if value, own = item.Attribute(s.Key); !own {
			value, _ = attr.Lookup(catalog.Resolve(string(item.PrototypeID)).Attributes, s.Key)
		}
	}
	return prototypes.KeyOf(value)
}

func (w *Window) compare(a, b *Cursor) int {
	for i := range w.Order {
		if order := a.Keys[i].Compare(&b.Keys[i], w.Order[i].Descending); order != 0 {
			return order
		}
	}
	return cmp.Compare(a.Seq, b.Seq)
}

// surveyAll picks the surveyed pages, and returns the windows whose items lack fields.
func (v *Inventory) surveyAll() (incomplete []int) {
	for i := range v.plan.Windows {
		w := &v.plan.Windows[i]
		if !w.surveyed {
			continue
		}
		if v.surveyed == nil {
			v.surveyed = map[int]*Page{}
		}
		if v.surveyed[i] = v.survey(i); len(v.surveyed[i].chosen) > 0 && w.completion != nil {
			incomplete = append(incomplete, i)
		}
	}
	return incomplete
}

// completionOf returns the shape that fetches a surveyed page's items by Seq, or nil if the survey has it all.
func completionOf(w *Window) *shape {
	if slices.Equal(w.surveyFields(false).stored(), w.surveyFields(true).stored()) {
		return nil
	}
	items := "$" + fieldItems
	chosen := let("seqs", items+"."+itemSeq, mapEach("$$a.seqs", "seq", op("$arrayElemAt", items, op("$indexOfArray", "$$seqs", "$$seq"))))
	fields := w.Fields
	fields.Seq = true
	return newShape(doc(fieldVersion, 1, pageItems, withArguments(trimmed(chosen, &fields)))).
		atMost(w.Size * fields.mostBytes()).expecting(trimmedItemsLayout(&fields))
}

// complete fetches the rest of a surveyed page. It reports false if the inventory has changed since.
func (s *Store) complete(ctx context.Context, ref inventory.Ref, v *Inventory, index int) (bool, error) {
	chosen := v.surveyed[index].chosen
	seqs := make(bson.A, len(chosen))
	for i := range chosen {
		seqs[i] = chosen[i].Seq
	}
	found, err := s.load(ctx, s.inventoriesFor(ctx), v.plan.Windows[index].completion, lookup{ref.Key(), string(mustMarshal(doc("seqs", seqs)))})
	if err != nil || found == nil || integer(field(found, fieldVersion)) != v.Version() {
		return false, err
	}
	for _, stored := range elements(field(found, pageItems).Data) {
		chosen[0].stored, chosen = stored.Data, chosen[1:]
	}
	return true, nil
}
