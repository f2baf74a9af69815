package resolvers

import (
	"context"
	"time"

	"satchel/graph"
	"satchel/internal/auth"
	"satchel/inventory"
	"satchel/prototypes"
	"satchel/resolvers/model"
)

// mayRead keeps other players' inventories from a player.
func mayRead(ctx context.Context, ref inventory.Ref) bool {
	return !isPlayer(ctx) || ref.Player == auth.CallerOf(ctx).ID
}

// maySee keeps unreleased prototypes out of players' listings.
func maySee(ctx context.Context, p *prototypes.Prototype) bool { return !p.Hidden || !isPlayer(ctx) }

// mayReadNotes keeps from a player the reason and key of a change that someone else made.
func mayReadNotes(ctx context.Context, change *inventory.Change) bool {
	return !isPlayer(ctx) || change.Actor.Role == inventory.PlayerRole && change.Actor.ID == auth.CallerOf(ctx).ID
}

// mayInspectWanted keeps a player from seeing another's item just by asking for it in a trade.
func mayInspectWanted(ctx context.Context, trade *inventory.Trade) bool {
	return !isPlayer(ctx) || trade.To.Player == auth.CallerOf(ctx).ID || trade.Status == inventory.TradeAccepted
}

func showChanges(ctx context.Context, changes []*inventory.Change) []model.Change {
	return convert(changes, func(change *inventory.Change) model.Change {
		return model.Change{Entry: change, Redacted: !mayReadNotes(ctx, change)}
	})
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
