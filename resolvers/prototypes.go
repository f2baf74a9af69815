package resolvers

import (
	"cmp"
	"context"
	"slices"

	"satchel/graph"
	"satchel/inventory"
	"satchel/prototypes"
	"satchel/resolvers/model"
)

// prototypePage is some of a list of prototypes.
type prototypePage struct {
	all        []*prototype
	order      prototypes.Order
	start, end int
}

// prototypePlace is what a cursor holds, so that it outlives its prototype.
type prototypePlace struct {
	ID  string             `json:"i"`
	Key prototypes.SortKey `json:"k"`
}

// inCatalog returns the place as it is now, since a row's number changes with the rows above it.
func (p prototypePlace) inCatalog(catalog *prototypes.Catalog, order prototypes.Order) prototypePlace {
	if last := catalog.Find(p.ID); last != nil {
		return prototypePlace{last.ID, order.KeyOf(last)}
	}
	// The row below has taken its number, so the place lies just above that one.
	return prototypePlace{Key: prototypes.KeyOf(p.Key.Number - 0.5)}
}

var prototypeOrders = map[graph.PrototypeOrderField]prototypes.OrderField{
	graph.PrototypeOrderFieldCatalog: prototypes.ByCatalog, graph.PrototypeOrderFieldID: prototypes.ByID,
	graph.PrototypeOrderFieldName: prototypes.ByName, graph.PrototypeOrderFieldCategory: prototypes.ByCategory,
	graph.PrototypeOrderFieldPrice: prototypes.ByPrice, graph.PrototypeOrderFieldAttribute: prototypes.ByAttribute,
}

func (queryResolver) Prototypes(ctx context.Context, where *inventory.PrototypeFilter, orderBy *graph.PrototypeOrder, first *int, after *string) (*model.Written, error) {
	by, catalog := orZero(orderBy), catalogOf(ctx)
	order := prototypes.Order{
		Field: prototypeOrders[by.Field], Key: orZero(by.Key), Locale: orZero(by.Locale), Descending: by.Direction == graph.DirectionDesc,
	}
	var place prototypePlace
	size, sizeErr := pageSize("first", first)
	write, writeErr := compiled(current(ctx), 'T', compilePrototypes)
	err := cmp.Or(sizeErr, writeErr, where.Check(), prototypeCursor.value(after, &place), checkSortKey(order.Field == prototypes.ByAttribute, by.Key))
	if err != nil {
		return nil, err
	}
	filter := where.OfCatalog()
	filter.HideHidden = isPlayer(ctx)
	page := prototypePage{all: catalog.Select(filter, order), order: order}
	if after != nil {
		if order.Field == prototypes.ByCatalog {
			place = place.inCatalog(catalog, order)
		}
		page.start = order.After(page.all, place.Key, place.ID)
	}
	page.end = min(page.start+size, len(page.all))
	return write.of(page), nil
}

func compilePrototypes(field selected) (writer[prototypePage], error) {
	return object(field, func(member selected) (writer[prototypePage], error) {
		switch member.name() {
		case "totalCount":
			return func(out *output, page prototypePage) { out.Int(int64(len(page.all))) }, nil
		case "nodes":
			write, err := compilePrototype(member)
			return func(out *output, page prototypePage) {
				writeList(out, slices.Values(page.all[page.start:page.end]), write)
			}, err
		case "pageInfo":
			write, _, _, err := compilePageInfo(member)
			return func(out *output, page prototypePage) { write(out, page.info()) }, err
		}
		return nil, errNoWriter(member)
	})
}

func (p prototypePage) info() graph.PageInfo {
	info := graph.PageInfo{HasPreviousPage: p.start > 0, HasNextPage: p.end < len(p.all)}
	cursorOf := func(at *prototype) *string { return prototypeCursor.ofValue(prototypePlace{at.ID, p.order.KeyOf(at)}) }
	if p.start < p.end {
		info.StartCursor, info.EndCursor = cursorOf(p.all[p.start]), cursorOf(p.all[p.end-1])
	}
	return info
}
