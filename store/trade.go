package store

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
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
	docs, err := s.findAll(ctx, s.trades(), match, find)
	trades := make([]*inventory.Trade, len(docs))
	for i, raw := range docs {
		var stored storedTrade
		if err := bson.Unmarshal(raw, &stored); err != nil {
			return nil, err
		}
		trades[i] = stored.decode()
	}
	return trades, err
}

func (s *Store) tradesByID(ctx context.Context, ids []string) (map[string]*inventory.Trade, error) {
	found, err := s.findTrades(ctx, doc("_id", doc("$in", ids)), options.Find())
	trades := make(map[string]*inventory.Trade, len(found))
	for _, trade := range found {
		trades[trade.ID] = trade
	}
	return trades, err
}

// TradesByID returns those of the trades that exist.
func (s *Store) TradesByID(ctx context.Context, ids []string) (map[string]*inventory.Trade, error) {
	trades, err := s.tradesByID(ctx, ids)
	return trades, unavailableIfPassing(err)
}

// TradeQuery selects some of one player's trades.
type TradeQuery struct {
	Player string
	// Status is empty for any. Outgoing is nil for both those offered and those received.
	Status   inventory.TradeStatus
	Outgoing *bool
	// After is the last trade of the previous page. Only its ID and CreatedAt count.
	After *inventory.Trade
	Limit int
}

// Trades lists trades, newest first.
func (s *Store) Trades(ctx context.Context, query TradeQuery) ([]*inventory.Trade, error) {
	match := doc("players", query.Player)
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
	if after := query.After; after != nil {
		match = append(match, doc("created", doc("$lte", after.CreatedAt),
			"$nor", bson.A{doc("created", after.CreatedAt, "_id", doc("$gte", after.ID))})...)
	}
	trades, err := s.findTrades(ctx, match, options.Find().SetSort(doc("created", -1, "_id", -1)).SetLimit(int64(query.Limit)))
	return trades, unavailableIfPassing(err)
}

// refreshTrades reads again the trades that the jobs answer.
func (s *Store) refreshTrades(groups []*group) error {
	var requests []*inventory.Request
	var ids []string
	for _, g := range groups {
		for _, j := range g.jobs {
			if len(j.request.Trades) > 0 {
				requests, ids = append(requests, j.request), slices.AppendSeq(ids, maps.Keys(j.request.Trades))
			}
		}
	}
	if ids == nil {
		return nil
	}
	fresh, err := s.tradesByID(s.lifetime, ids)
	if err != nil {
		return err
	}
	for _, request := range requests {
		for id, old := range request.Trades {
			// One that was erased stays closed, so that the request still names the same inventories.
			gone := *old
			gone.Status = inventory.TradeCancelled
			request.Trades[id] = cmp.Or(fresh[id], &gone)
		}
	}
	return nil
}

// countOffers follows the read of the inventories: an offer that it misses has moved their version.
func (s *Store) countOffers(groups []*group) error {
	var requests []*inventory.Request
	var offerers []string
	for _, g := range groups {
		for _, j := range g.jobs {
			for _, ref := range j.request.Offering() {
				requests, offerers = append(requests, j.request), append(offerers, ref.Key())
			}
		}
	}
	if requests == nil {
		return nil
	}
	open, err := s.findAll(s.lifetime, s.trades(),
		doc("offerer", doc("$in", offerers), "status", inventory.TradeOpen, "expires", doc("$gt", time.Now())),
		options.Find().SetProjection(doc("_id", 0, "offerer", 1)))
	counts := map[inventory.Ref]int{}
	for _, offer := range open {
		counts[refOf(text(field(offer, "offerer")))]++
	}
	for _, request := range requests {
		request.OpenOffers = counts
	}
	return err
}

// refOf reads an inventory's _id.
func refOf(key []byte) inventory.Ref {
	player, container, _ := strings.Cut(string(key), inventory.Separator)
	return inventory.Ref{Player: player, Container: container}
}

// writeTrades records the groups' trades inside a transaction. It returns errMissed if one has closed meanwhile.
func (s *Store) writeTrades(ctx context.Context, groups []*group) error {
	var models []mongo.WriteModel
	for _, g := range groups {
		for _, trade := range g.trades {
			if trade.Status == inventory.TradeOpen {
				models = append(models, mongo.NewInsertOneModel().SetDocument(encodeTrade(trade)))
				continue
			}
			models = append(models, mongo.NewUpdateOneModel().SetFilter(doc("_id", trade.ID, "status", inventory.TradeOpen)).
				SetUpdate(doc("$set", doc("status", trade.Status, "closed", trade.ClosedAt))))
		}
	}
	if models == nil {
		return nil
	}
	result, err := s.trades().BulkWrite(ctx, models)
	if err == nil && int(result.InsertedCount+result.MatchedCount) < len(models) {
		return errMissed
	}
	return err
}

// recipientGuards touch the inventories that the group's offers only looked at. An erasure of one
// then either makes the transaction miss, or comes after it and finds the trade.
func (g *group) recipientGuards() (guards []mongo.WriteModel) {
	for _, r := range g.records {
		offered := func(t *inventory.Trade) bool { return t.Status == inventory.TradeOpen && t.To == r.ref }
		if r.changes != nil || !slices.ContainsFunc(g.trades, offered) {
			continue
		}
		guards = append(guards, r.guarded().SetUpdate(doc("$inc", doc(fieldLock, 1), "$setOnInsert",
			doc(fieldVersion, int64(0), fieldItems, bson.A{}, fieldEntries, bson.A{}, fieldVacant, true))))
	}
	return guards
}
