package store

import (
	"context"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"satchel/inventory"
)

type storedTrade struct {
	ID string `bson:"_id"`
	// Players and Containers are the offerer's, then the recipient's.
	Players    [2]string             `bson:"players"`
	Containers [2]string             `bson:"containers"`
	Offerer    string                `bson:"offerer"`
	Give       storedSide            `bson:"give"`
	Want       storedSide            `bson:"want"`
	Message    string                `bson:"message,omitempty"`
	Status     inventory.TradeStatus `bson:"status"`
	CreatedAt  time.Time             `bson:"created"`
	ExpiresAt  time.Time             `bson:"expires"`
	ClosedAt   time.Time             `bson:"closed,omitempty"`
}

type storedSide struct {
	Items      []bson.Raw    `bson:"items,omitempty"`
	Kinds      []storedCount `bson:"kinds,omitempty"`
	Currencies []storedCount `bson:"currencies,omitempty"`
}

type storedCount struct {
	ID    string `bson:"id"`
	Count int64  `bson:"n"`
}

// tradeIndexes is a function because the driver writes to the options that it is given.
func tradeIndexes() []mongo.IndexModel {
	return []mongo.IndexModel{
		{Keys: doc("players", 1, "created", -1, "_id", -1)},
		{Keys: doc("offerer", 1, "expires", 1), Options: options.Index().SetPartialFilterExpression(doc("status", inventory.TradeOpen))},
	}
}

func (s *Store) trades() *mongo.Collection { return s.db.Collection("trades") }

func encodeTrade(t *inventory.Trade) storedTrade {
	return storedTrade{
		t.ID, [2]string{t.From.Player, t.To.Player}, [2]string{t.From.Container, t.To.Container}, t.From.Key(),
		encodeSide(t.Give, t.From), encodeSide(t.Want, t.To), t.Message, t.Status, t.CreatedAt, t.ExpiresAt, t.ClosedAt,
	}
}

func encodeSide(side inventory.TradeSide, owner inventory.Ref) (stored storedSide) {
	origin := owner.Origin()
	for i := range side.Items {
		stored.Items = append(stored.Items, encodeItem(&side.Items[i], &origin))
	}
	for _, kind := range side.Kinds {
		stored.Kinds = append(stored.Kinds, storedCount{kind.PrototypeID, kind.Quantity})
	}
	for _, amount := range side.Currencies {
		stored.Currencies = append(stored.Currencies, storedCount{amount.Currency, amount.Amount})
	}
	return stored
}

func (t *storedTrade) decode() *inventory.Trade {
	from := inventory.Ref{Player: t.Players[0], Container: t.Containers[0]}
	to := inventory.Ref{Player: t.Players[1], Container: t.Containers[1]}
	return &inventory.Trade{
		ID: t.ID, From: from, To: to, Give: t.Give.decode(from), Want: t.Want.decode(to), Message: t.Message,
		Status: t.Status, CreatedAt: t.CreatedAt.UTC(), ExpiresAt: t.ExpiresAt.UTC(), ClosedAt: t.ClosedAt.UTC(),
	}
}

func (s storedSide) decode(owner inventory.Ref) (side inventory.TradeSide) {
	origin := owner.Origin()
	for _, item := range s.Items {
		side.Items = append(side.Items, *decodeItem(item, &origin))
	}
	for _, kind := range s.Kinds {
		side.Kinds = append(side.Kinds, inventory.Kind{PrototypeID: kind.ID, Quantity: kind.Count})
	}
	for _, amount := range s.Currencies {
		side.Currencies = append(side.Currencies, inventory.Amount{Currency: amount.ID, Amount: amount.Count})
	}
	return side
}

func (s *Store) findTrades(ctx context.Context, match bson.D, find *options.FindOptionsBuilder) ([]*inventory.Trade, error) {
	stored, err := findDecoded[storedTrade](ctx, s, s.trades(), match, find)
	trades := make([]*inventory.Trade, len(stored))
	for i := range stored {
		trades[i] = stored[i].decode()
	}
	return trades, err
}

// TradesByID returns those of the trades that exist.
func (s *Store) TradesByID(ctx context.Context, ids []string) (map[string]*inventory.Trade, error) {
	found, err := s.findTrades(ctx, doc("_id", doc("$in", ids)), options.Find())
	trades := make(map[string]*inventory.Trade, len(found))
	for _, trade := range found {
		trades[trade.ID] = trade
	}
	return trades, err
}

// TradeQuery selects some of one player's trades.
type TradeQuery struct {
	Player string
	// Status is empty for any. Outgoing is nil for both those offered and those received.
	Status   inventory.TradeStatus
	Outgoing *bool
	After    Place
	Limit    int
}

// Trades lists trades, newest first.
func (s *Store) Trades(ctx context.Context, query TradeQuery) ([]*inventory.Trade, error) {
	match := append(doc("players", query.Player), query.After.following()...)
	switch query.Status {
	case "":
	case inventory.TradeOpen:
		match = append(match, doc("status", inventory.TradeOpen, "expires", doc("$gt", time.Now()))...)
	case inventory.TradeExpired:
		match = append(match, doc("status", inventory.TradeOpen, "expires", doc("$lte", time.Now()))...)
	default:
		match = append(match, doc("status", query.Status)...)
	}
	if query.Outgoing != nil {
		match = append(match, doc(map[bool]string{true: "players.0", false: "players.1"}[*query.Outgoing], query.Player)...)
	}
	return s.findTrades(ctx, match, newestFirst(query.Limit))
}
