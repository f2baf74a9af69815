package store

import (
	"context"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"satchel/internal/budget"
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

// tradeProjections leave parts out, rather than name the rest, so that a value of the wrong type is still seen.
var tradeProjections = perParts(func(without Parts) bson.Raw {
	omitted := doc("offerer", 0)
	omit := func(path string) { omitted = append(omitted, bson.E{Key: path, Value: 0}) }
	for _, side := range []struct {
		name  string
		items Parts
	}{{"give", GivenItems}, {"want", WantedItems}} {
		if without.Has(side.items) {
			omit(side.name + ".items")
		} else if without.Has(Attributes) {
			omit(side.name + ".items." + itemAttributes)
		}
		if without.Has(Amounts) {
			omit(side.name + ".kinds")
			omit(side.name + ".currencies")
		}
	}
	return mustMarshal(omitted)
})

// What a listed trade costs, in the unit of package budget.
const (
	// MongoDB builds each of its items anew, to leave parts out.
	trimmedBytesPerCost = 3
	decodedTradeCost    = 100
	// tradesPerBatch bounds what MongoDB loads before any of it is charged for.
	tradesPerBatch = 64
)

// findTrades returns the newest trades that match, or for a limit of 0 all of them in any order.
// It also returns the memory that the request is left charged for.
func (s *Store) findTrades(
	ctx context.Context, match bson.D, without Parts, limit int,
) (trades []*inventory.Trade, charged int, err error) {
	pipeline := bson.A{doc("$match", match)}
	if limit > 0 {
		pipeline = append(pipeline, doc("$sort", newestOrder), doc("$limit", limit))
	}
	pipeline = append(pipeline, doc("$set", doc(outSize, wholeSize)), doc("$project", tradeProjections(without)))
	docs, err := s.readAll(ctx, listCommand{
		from: s.trades(), filter: match,
		open: func(ctx context.Context) (*mongo.Cursor, error) {
			return s.trades().Aggregate(ctx, pipeline, options.Aggregate().SetBatchSize(tradesPerBatch))
		},
		costOf: func(stored bson.Raw) int {
			return int(integer(field(stored, outSize)))/storedBytesPerCost + len(stored)/trimmedBytesPerCost
		},
	})
	if err != nil {
		return nil, 0, unavailableIfPassing(err)
	}
	defer giveBack(ctx, docs...)
	for _, stored := range docs {
		if err := checkDocument(s.trades(), tradeLayout, stored); err != nil {
			return nil, 0, err
		}
		memory := memoryOfTrade(stored)
		if err := budget.Of(ctx).Charge(memory, decodedTradeCost+len(stored)/fetchedBytesPerCost); err != nil {
			return nil, 0, err
		}
		var trade storedTrade
		if err := bson.Unmarshal(stored, &trade); err != nil {
			return nil, 0, fmt.Errorf("the trade %q: %w", keyIn(stored), err)
		}
		trades, charged = append(trades, trade.decode()), charged+memory
	}
	return trades, charged, nil
}

func memoryOfTrade(stored bson.Raw) int {
	total := tradeMemory + len(field(stored, "message").Data)
	for _, name := range []string{"give", "want"} {
		side := field(stored, name).Data
		items := field(side, "items")
		total += memoryOfItems(items) + memoryPerByte*(len(side)-len(items.Data))
	}
	return total
}

// TradesByID returns those of the trades that exist.
func (s *Store) TradesByID(ctx context.Context, ids []string) (map[string]*inventory.Trade, error) {
	return s.TradesByIDWithout(ctx, ids, 0)
}

// TradesByIDWithout is TradesByID for a caller who can do without some parts.
func (s *Store) TradesByIDWithout(ctx context.Context, ids []string, without Parts) (map[string]*inventory.Trade, error) {
	found, _, err := s.findTrades(ctx, doc("_id", doc("$in", ids)), without, 0)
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
	Without  Parts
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
	trades, _, err := s.findTrades(ctx, match, query.Without, query.Limit)
	if err == nil && (query.Status != "" || query.Outgoing != nil) && budget.Of(ctx).IsPlayers() {
		err = s.payForTradesPassed(ctx, query, trades)
	}
	return trades, err
}

// tradeCost is what it costs MongoDB to test a trade against a filter, and then to count it.
const tradeCost = 50

// payForTradesPassed charges for the trades that a filter went through to find some. Their number is in the index.
func (s *Store) payForTradesPassed(ctx context.Context, query TradeQuery, found []*inventory.Trade) error {
	var oldest time.Time
	if len(found) == query.Limit {
		oldest = found[len(found)-1].CreatedAt
	}
	created := doc("$gte", oldest)
	if query.After.ID != "" {
		created = append(created, bson.E{Key: "$lte", Value: query.After.CreatedAt})
	}
	return s.run(ctx, func(ctx context.Context) error {
		passed, err := s.trades().CountDocuments(ctx, doc("players", query.Player, "created", created),
			options.Count().SetLimit(budget.MaxCost/tradeCost))
		if err != nil {
			return err
		}
		return budget.Of(ctx).ChargeNow(0, int(passed)*tradeCost)
	})
}

// tradesPerRead keeps a scan of the largest trades within a few replies.
const tradesPerRead = 16

// EachTrade visits all of a player's trades, newest first, and holds only a few at a time.
func (s *Store) EachTrade(ctx context.Context, player string, visit func(*inventory.Trade) error) error {
	for after := (Place{}); ; {
		match := append(doc("players", player), after.following()...)
		trades, charged, err := s.findTrades(ctx, match, 0, tradesPerRead)
		for i := 0; i < len(trades) && err == nil; i++ {
			after = Place{ID: trades[i].ID, CreatedAt: trades[i].CreatedAt}
			err = visit(trades[i])
		}
		budget.Of(ctx).Give(charged)
		if err != nil || len(trades) < tradesPerRead {
			return err
		}
	}
}
