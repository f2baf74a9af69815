package resolvers

import (
	"cmp"
	"context"
	"slices"
	"time"

	"satchel/graph"
	"satchel/inventory"
	"satchel/resolvers/model"
	"satchel/store"
)

func (r playerResolver) Trades(ctx context.Context, player *model.Player, status *inventory.TradeStatus, direction *graph.TradeDirection, first *int, after *string) (*graph.TradeConnection, error) {
	var place store.Place
	size, err := pageSize("first", first)
	if err := cmp.Or(err, tradeCursor.value(after, &place)); err != nil {
		return nil, err
	}
	query := store.TradeQuery{Player: player.ID, Status: orZero(status), After: place, Limit: size + 1}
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
		found, err := r.store.TradesByID(ctx, receipt.TradeIDs)
		if err != nil {
			return nil, err
		}
		trades = keep(convert(receipt.TradeIDs, func(id string) *inventory.Trade { return found[id] }), func(t *inventory.Trade) bool { return t != nil })
	}
	return showTrades(ctx, trades), nil
}

func showTrades(ctx context.Context, trades []*inventory.Trade) []graph.Trade {
	now := time.Now()
	return convert(trades, func(t *inventory.Trade) graph.Trade {
		return graph.Trade{
			ID: t.ID, Status: t.StatusAt(now), Message: model.Optional(t.Message),
			FromPlayerID: t.From.Player, FromContainer: t.From.Container, ToPlayerID: t.To.Player, ToContainer: t.To.Container,
			Give: showSide(t.Give, true), Want: showSide(t.Want, mayInspectWanted(ctx, t)),
			CreatedAt: t.CreatedAt, ExpiresAt: t.ExpiresAt, ClosedAt: &t.ClosedAt,
		}
	})
}

func showSide(side inventory.TradeSide, inspected bool) *graph.TradeSide {
	return &graph.TradeSide{Prototypes: side.Kinds, Currencies: side.Currencies, Items: convert(side.Items, func(item inventory.Item) graph.TradeItem {
		if !inspected {
			return graph.TradeItem{ItemID: item.ID}
		}
		return graph.TradeItem{ItemID: item.ID, Offered: &item}
	})}
}
