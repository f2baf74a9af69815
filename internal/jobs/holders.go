package jobs

import (
	"context"
	"math/big"
	"slices"

	"satchel/store"
)

// scanPage is how many players a job that only reads takes at a time.
const scanPage = 1000

// sum is exact: a few thousand of the largest stacks pass 64 bits.
type sum struct{ total, term big.Int }

func (s *sum) add(number int64) { s.total.Add(&s.total, s.term.SetInt64(number)) }

// holderSearch is the task of a holders job.
type holderSearch struct{ claimed }

func (holderSearch) pageSize() int { return scanPage }

func (holderSearch) finish(context.Context) (bool, error) { return false, nil }

func (h holderSearch) page(ctx context.Context, players []string) error {
	var results []store.JobResult
	holders := map[string]bool{}
	wanted := h.Catalogs.Current().Resolve(h.job.PrototypeID).StoredIDs()
	unread, err := h.Store.ScanStock(ctx, h.job, players, wanted, func(stock store.Stock) {
		var held sum
		for id, quantity := range stock.Stacks() {
			if slices.Contains(wanted, string(id)) {
				held.add(quantity)
			}
		}
		if held.total.Sign() > 0 {
			holders[stock.Ref.Player] = true
			results = append(results, store.JobResult{PlayerID: stock.Ref.Player, Container: stock.Ref.Container, Quantity: new(held.total.String())})
		}
	})
	if err != nil {
		return err
	}
	h.pass(players)
	return h.report(ctx, store.JobReport{Results: append(results, unread...)}, len(holders), playersIn(unread))
}

func playersIn(results []store.JobResult) int {
	return len(store.JobReport{Results: results}.Players())
}
