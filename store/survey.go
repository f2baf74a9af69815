package store

import (
	"cmp"
	"context"
	"slices"
	"sort"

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
	if w.Where != nil && w.condition == nil {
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
	w, catalog := &v.plan.Windows[index], v.plan.Catalog
	matches := func(*Item) bool { return true }
	if w.Where != nil && w.condition == nil {
		test := w.Where.Matcher(catalog)
		matches = func(item *Item) bool {
			return test(&inventory.Item{PrototypeID: string(item.PrototypeID), Slot: string(item.Slot), Attributes: item.Attributes()})
		}
	}
	var all []candidate
	var item Item
	var keys []prototypes.SortKey
	for _, stored := range elements(field(v.doc, numbered(outWindow, index)).Data) {
		if item.read(stored.Data, &v.origin); !matches(&item) {
			continue
		}
		for _, by := range w.Order {
			keys = append(keys, by.keyOf(&item, catalog))
		}
		all = append(all, candidate{Cursor{item.Seq, keys[len(keys)-len(w.Order):]}, stored.Data})
	}
	slices.SortFunc(all, func(a, b candidate) int { return w.compare(&a.Cursor, &b.Cursor) })
	low, high := 0, len(all)
	if w.After.Seq != 0 {
		low = sort.Search(len(all), func(i int) bool { return w.compare(&all[i].Cursor, &w.After) > 0 })
	}
	if w.Before.Seq != 0 {
		high = sort.Search(len(all), func(i int) bool { return w.compare(&all[i].Cursor, &w.Before) >= 0 })
	}
	start, end := w.span(low, high)
	return &Page{Total: len(all), HasPrevious: start > 0, HasNext: end < len(all), chosen: all[start:end], origin: &v.origin}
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
	return newShape(doc(fieldVersion, 1, pageItems, withArguments(trimmed(chosen, &fields))))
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
