package resolvers

import (
	"context"
	"time"

	"satchel/graph"
	"satchel/inventory"
	"satchel/resolvers/model"
)

// The rule for what a caller sees is in inventory/visibility.go. This file applies it to changes and trades.

// mayRead keeps other players' inventories from a player.
func mayRead(ctx context.Context, ref inventory.Ref) bool { return actorOf(ctx).SeesPlayer(ref.Player) }

func showChanges(ctx context.Context, changes []*inventory.Change) []model.Change {
	actor := actorOf(ctx)
	return convert(changes, func(change *inventory.Change) model.Change {
		return model.Change{Entry: actor.ViewOf(change)}
	})
}

func (receiptResolver) Linked(ctx context.Context, receipt *model.Receipt) ([]inventory.Link, error) {
	return actorOf(ctx).LinksOf(receipt.Change), nil
}

func showTrades(ctx context.Context, trades []*inventory.Trade) []graph.Trade {
	now, actor := time.Now(), actorOf(ctx)
	return convert(trades, func(t *inventory.Trade) graph.Trade {
		return graph.Trade{
			ID: t.ID, Status: t.StatusAt(now), Message: model.Optional(t.Message),
			FromPlayerID: t.From.Player, FromContainer: t.From.Container, ToPlayerID: t.To.Player, ToContainer: t.To.Container,
			Give: showSide(t.Give, true), Want: showSide(t.Want, actor.SeesWanted(t)),
			CreatedAt: t.CreatedAt, ExpiresAt: t.ExpiresAt, ClosedAt: &t.ClosedAt,
		}
	})
}

func showSide(side inventory.TradeSide, inspected bool) *graph.TradeSide {
	return &graph.TradeSide{Prototypes: side.Kinds, Currencies: side.Currencies, Items: convert(side.Items, func(item inventory.Item) graph.TradeItem {
		if !inspected || item.PrototypeID == "" {
			return graph.TradeItem{ItemID: item.ID}
		}
		return graph.TradeItem{ItemID: item.ID, Offered: &item}
	})}
}
