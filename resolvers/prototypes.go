package resolvers

import (
	"cmp"
	"context"
	"slices"

	"satchel/graph"
	"satchel/internal/budget"
	"satchel/inventory"
	"satchel/prototypes"
	"satchel/resolvers/model"
)

const pointerBytes = 8

// prototypePage is some of a list of prototypes.
type prototypePage struct {
	nodes []*prototype
	order prototypes.Order
	// start is where the page begins among the total.
	start, total int
}

// prototypePlace is what a cursor holds, so that it outlives its prototype.
type prototypePlace struct {
	ID  string             `json:"i"`
	Key prototypes.SortKey `json:"k"`
}

// inCatalog returns the place as it is now, since a row's number changes with the rows above it.
func (p prototypePlace) inCatalog(ctx context.Context, order prototypes.Order) prototypePlace {
	if last := findPrototype(ctx, p.ID); last != nil {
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
	order.HideHidden = !actorOf(ctx).SeesAll()
	var place prototypePlace
	size, sizeErr := pageSize("first", first)
	write, writeErr := compiled(current(ctx), 'T', compilePrototypes)
	err := cmp.Or(sizeErr, writeErr, where.Check(), prototypeCursor.value(after, &place), checkSortKey(order.Field == prototypes.ByAttribute, by.Key))
	if err != nil {
		return nil, err
	}
	filter := where.OfCatalog()
	filter.HideHidden = order.HideHidden
	if err := budget.Of(ctx).Spend(catalog.SelectCost(filter, order)); err != nil {
		return nil, err
	}
	all := catalog.Select(filter, order)
	page := prototypePage{order: order, total: len(all)}
	if after != nil {
		if order.Field == prototypes.ByCatalog {
			place = place.inCatalog(ctx, order)
		}
		page.start = order.After(all, place.Key, place.ID)
	}
	// The copy lets go of the rest of the list, which may be as long as the catalog.
	page.nodes = slices.Clone(all[page.start:min(page.start+size, len(all))])
	return write.of(page), budget.Of(ctx).Reserve(len(page.nodes) * pointerBytes)
}

func compilePrototypes(field selected) (writer[prototypePage], error) {
	return object(field, func(member selected) (writer[prototypePage], error) {
		switch member.name() {
		case "totalCount":
			return func(out *output, page prototypePage) { out.Int(int64(page.total)) }, nil
		case "nodes":
			write, err := compilePrototype(member)
			return func(out *output, page prototypePage) {
				writeList(out, slices.Values(page.nodes), write)
			}, err
		case "pageInfo":
			write, _, _, err := compilePageInfo(member)
			return func(out *output, page prototypePage) { write(out, page.info()) }, err
		}
		return nil, errNoWriter(member)
	})
}

func (p prototypePage) info() graph.PageInfo {
	info := graph.PageInfo{HasPreviousPage: p.start > 0, HasNextPage: p.start+len(p.nodes) < p.total}
	cursorOf := func(at *prototype) *string { return prototypeCursor.ofValue(prototypePlace{at.ID, p.order.KeyOf(at)}) }
	if len(p.nodes) > 0 {
		info.StartCursor, info.EndCursor = cursorOf(p.nodes[0]), cursorOf(p.nodes[len(p.nodes)-1])
	}
	return info
}
