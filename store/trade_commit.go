package store

import (
	"context"
	"maps"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"satchel/inventory"
)

// refreshTrades reads again what can change in the trades that the jobs answer.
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
	stored, err := s.findAll(s.lifetime, s.trades(), doc("_id", doc("$in", ids)),
		options.Find().SetProjection(including("status", "closed")))
	if err != nil {
		return err
	}
	fresh := make(map[string]bson.Raw, len(stored))
	for _, trade := range stored {
		fresh[string(text(field(trade, "_id")))] = trade
	}
	for _, request := range requests {
		for id, old := range request.Trades {
			// One that was erased stays closed, so that the request still names the same inventories.
			trade := *old
			trade.Status = inventory.TradeCancelled
			if now := fresh[id]; now != nil {
				trade.Status, trade.ClosedAt = inventory.TradeStatus(text(field(now, "status"))), moment(field(now, "closed"))
			}
			request.Trades[id] = &trade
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
		if r.dirty() || !slices.ContainsFunc(g.trades, offered) {
			continue
		}
		guards = append(guards, r.guarded().SetUpdate(touching("$inc", doc(fieldLock, 1))))
	}
	return guards
}
