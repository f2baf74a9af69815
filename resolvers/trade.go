package resolvers

import (
	"cmp"
	"context"
	"slices"

	"satchel/graph"
	"satchel/inventory"
	"satchel/resolvers/model"
	"satchel/store"
)

func (r playerResolver) Trades(ctx context.Context, player *model.Player, status *inventory.TradeStatus, direction *graph.TradeDirection, first *int, after *string) (*graph.TradeConnection, error) {
	var place store.Place
	size, err := pageSize("first", first)
	without, selectionErr := unselectedParts(ctx)
	if err := cmp.Or(err, tradeCursor.value(after, &place), selectionErr); err != nil {
		return nil, err
	}
	query := store.TradeQuery{Player: player.ID, Status: orZero(status), After: place, Limit: size + 1, Without: without}
	if direction != nil {
		query.Outgoing = new(*direction == graph.TradeDirectionOutgoing)
	}
	found, err := r.store.Trades(ctx, query)
	page, info := trimPage(found, size, after, func(t *inventory.Trade) *string {
		return tradeCursor.ofValue(store.Place{ID: t.ID, CreatedAt: t.CreatedAt})
	})
	return &graph.TradeConnection{Nodes: showTrades(ctx, page), PageInfo: info}, err
}

func (r receiptResolver) Trades(ctx context.Context, receipt *model.Receipt) ([]graph.Trade, error) {
	trades := keep(receipt.Planned, func(t *inventory.Trade) bool { return slices.Contains(receipt.TradeIDs, t.ID) })
	if receipt.Replayed && receipt.TradeIDs != nil {
		without, err := unselectedParts(ctx)
		if err != nil {
			return nil, err
		}
		found, err := r.store.TradesByIDWithout(ctx, receipt.TradeIDs, without)
		if err != nil {
			return nil, err
		}
		trades = keep(convert(receipt.TradeIDs, func(id string) *inventory.Trade { return found[id] }), func(t *inventory.Trade) bool { return t != nil })
	}
	return showTrades(ctx, trades), nil
}
