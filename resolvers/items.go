package resolvers

import (
	"cmp"
	"math"

	"satchel/graph"
	"satchel/internal/fault"
	"satchel/store"
)

// windowOf reads the arguments of Inventory.items.
func windowOf(field selected) (store.Window, error) {
	first, last := argument[*int](field, "first"), argument[*int](field, "last")
	offset := orZero(argument[*int](field, "offset"))
	switch {
	case first != nil && last != nil:
		return store.Window{}, fault.Invalid("items takes first or last, not both")
	case offset < 0:
		return store.Window{}, fault.Invalid("offset cannot be negative")
	}
	after, afterErr := itemCursor.number(argument[*string](field, "after"))
	before, beforeErr := itemCursor.number(argument[*string](field, "before"))
	size, sizeErr := pageSize("first", first)
	if last != nil {
		size, sizeErr = pageSize("last", last)
	}
	return store.Window{
		After: after, Before: before, Size: size, Offset: min(offset, math.MaxInt32),
		FromEnd: last != nil || first == nil && before != 0 && after == 0,
	}, cmp.Or(afterErr, beforeErr, sizeErr)
}

// compileItems compiles an ItemConnection, adding to the window what its selection needs.
func compileItems(field selected, window *store.Window) (writer[*store.Page], error) {
	catalog := catalogOf(field.ctx)
	list := func(write writer[*joined], err error) (writer[*store.Page], error) {
		return func(out []byte, page *store.Page) []byte {
			item := new(joined)
			return appendList(out, page.Items(), func(out []byte, stored *store.Item) []byte {
				*item = joined{Item: stored, catalog: catalog}
				return write(out, item)
			})
		}, err
	}
	return object(field, func(member selected) (writer[*store.Page], error) {
		switch member.name() {
		case "totalCount":
			window.Counted = true
			return func(out []byte, page *store.Page) []byte { return appendInt(out, page.Total) }, nil
		case "nodes":
			return list(compileItem(member, &window.Fields))
		case "edges":
			return list(compileEdge(member, &window.Fields))
		case "pageInfo":
			write, flags, cursors, err := compilePageInfo(member)
			window.Counted, window.Fields.Seq = window.Counted || flags, window.Fields.Seq || cursors
			return func(out []byte, page *store.Page) []byte { return write(out, pageInfoOf(page)) }, err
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
		return func(out []byte, item *joined) []byte {
			return append(itemCursor.appendNumber(append(out, '"'), item.Seq), '"')
		}, nil
	})
}

func pageInfoOf(page *store.Page) graph.PageInfo {
	info := graph.PageInfo{HasPreviousPage: page.HasPrevious, HasNextPage: page.HasNext}
	if first, last := page.Ends(); first != nil {
		info.StartCursor = new(string(itemCursor.appendNumber(nil, first.Seq)))
		info.EndCursor = new(string(itemCursor.appendNumber(nil, last.Seq)))
	}
	return info
}
