package resolvers

import (
	"cmp"
	"math"

	"satchel/graph"
	"satchel/internal/fault"
	"satchel/inventory"
	"satchel/prototypes"
	"satchel/store"
)

// MaxSortKeys bounds the orderBy of items.
const MaxSortKeys = 4

// windowOf reads the arguments of Inventory.items.
func windowOf(field selected) (w store.Window, err error) {
	first, last := argument[*int](field, "first"), argument[*int](field, "last")
	w.Offset, w.Where = min(orZero(argument[*int](field, "offset")), math.MaxInt32), argument[*inventory.Filter](field, "where")
	switch {
	case first != nil && last != nil:
		return w, fault.Invalid("items takes first or last, not both")
	case w.Offset < 0:
		return w, errNegativeOffset
	case last != nil:
		w.Size, err = pageSize("last", last)
	default:
		w.Size, err = pageSize("first", first)
	}
	var orderErr, afterErr, beforeErr error
	w.Order, orderErr = sortsOf(argument[[]graph.ItemOrder](field, "orderBy"))
	for i := range w.Order {
		w.Order[i].HideHidden = !actorOf(field.ctx).SeesAll()
	}
	w.After, afterErr = readItemCursor(argument[*string](field, "after"), len(w.Order))
	w.Before, beforeErr = readItemCursor(argument[*string](field, "before"), len(w.Order))
	w.FromEnd = last != nil || first == nil && w.Before.Seq != 0 && w.After.Seq == 0
	if w.Where != nil {
		err = cmp.Or(err, w.Where.Check(), chargeFilter(field.ctx, w.Where))
	}
	return w, cmp.Or(err, orderErr, afterErr, beforeErr)
}

var itemSorts = map[graph.ItemOrderField]store.Sort{
	graph.ItemOrderFieldArrival:     {Item: store.ByArrival},
	graph.ItemOrderFieldQuantity:    {Item: store.ByQuantity},
	graph.ItemOrderFieldExpiresAt:   {Item: store.ByExpiry},
	graph.ItemOrderFieldAttribute:   {Item: store.ByAttribute},
	graph.ItemOrderFieldCatalog:     {Order: prototypes.Order{Field: prototypes.ByCatalog}},
	graph.ItemOrderFieldPrototypeID: {Order: prototypes.Order{Field: prototypes.ByID}},
	graph.ItemOrderFieldName:        {Order: prototypes.Order{Field: prototypes.ByName}},
	graph.ItemOrderFieldCategory:    {Order: prototypes.Order{Field: prototypes.ByCategory}},
	graph.ItemOrderFieldPrice:       {Order: prototypes.Order{Field: prototypes.ByPrice}},
}

func sortsOf(orders []graph.ItemOrder) (sorts []store.Sort, err error) {
	if len(orders) > MaxSortKeys {
		return nil, fault.Limit("items are sorted by at most %d things", MaxSortKeys)
	}
	for _, order := range orders {
		by := itemSorts[order.Field]
		by.Key, by.Locale, by.Descending = orZero(order.Key), orZero(order.Locale), order.Direction == graph.DirectionDesc
		sorts, err = append(sorts, by), cmp.Or(err, checkSortKey(by.Item == store.ByAttribute, order.Key))
	}
	return sorts, err
}

func checkSortKey(byAttribute bool, key *string) error {
	if byAttribute != (key != nil) {
		return fault.Invalid("orderBy takes a key with the field ATTRIBUTE, and with no other")
	}
	return nil
}

func readItemCursor(text *string, sorts int) (cursor store.Cursor, err error) {
	if sorts == 0 || text == nil {
		cursor.Seq, err = itemCursor.number(text)
		return cursor, err
	}
	if err := sortedCursor.value(text, &cursor); err != nil || cursor.Seq < 1 || len(cursor.Keys) != sorts {
		return cursor, errBadCursor(*text)
	}
	return cursor, nil
}

func appendItemCursor(out []byte, cursor store.Cursor) []byte {
	if len(cursor.Keys) == 0 {
		return itemCursor.appendNumber(out, cursor.Seq)
	}
	return append(out, *sortedCursor.ofValue(cursor)...)
}

// compileItems compiles an ItemConnection, adding to the window what its selection needs.
func compileItems(field selected, window *store.Window) (writer[*store.Page], error) {
	catalog := catalogOf(field.ctx)
	list := func(write writer[*joined], err error) (writer[*store.Page], error) {
		return func(out *output, page *store.Page) {
			item := new(joined)
			writeList(out, page.Items(), func(out *output, stored *store.Item) {
				*item = joined{Item: stored, catalog: catalog}
				write(out, item)
			})
		}, err
	}
	return object(field, func(member selected) (writer[*store.Page], error) {
		switch member.name() {
		case "totalCount":
			window.Counted = true
			return func(out *output, page *store.Page) { out.Int(int64(page.Total)) }, nil
		case "nodes":
			return list(compileItem(member, &window.Fields))
		case "edges":
			return list(compileEdge(member, &window.Fields))
		case "pageInfo":
			write, flags, cursors, err := compilePageInfo(member)
			window.Counted, window.Fields.Seq = window.Counted || flags, window.Fields.Seq || cursors
			return func(out *output, page *store.Page) { write(out, pageInfoOf(page)) }, err
		}
		return nil, errNoWriter(member)
	})
}

func compileEdge(field selected, fetch *store.ItemFields) (writer[*joined], error) {
	return object(field, func(member selected) (writer[*joined], error) {
		if member.name() == "node" {
			return compileItem(member, fetch)
		}
		fetch.Seq = true
		return func(out *output, item *joined) {
			cursor := store.Cursor{Seq: item.Seq, Keys: item.Keys}
			out.Pending = append(appendItemCursor(append(out.Pending, '"'), cursor), '"')
		}, nil
	})
}

func pageInfoOf(page *store.Page) graph.PageInfo {
	info := graph.PageInfo{HasPreviousPage: page.HasPrevious, HasNextPage: page.HasNext}
	if first, last := page.Ends(); first.Seq != 0 {
		info.StartCursor = new(string(appendItemCursor(nil, first)))
		info.EndCursor = new(string(appendItemCursor(nil, last)))
	}
	return info
}
