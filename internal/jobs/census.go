package jobs

import (
	"cmp"
	"context"
	"maps"
	"math/big"
	"slices"
	"strings"
	"time"

	"satchel/prototypes"
	"satchel/store"
)

// censusSaveInterval spaces checkpoints, each of which writes every prototype's total.
const censusSaveInterval = 2 * time.Second

// census is the task of a census job.
type census struct {
	claimed
	catalog     *prototypes.Catalog
	inventories int64
	currencies  map[string]*sum
	// tallies are by a prototype's id, and byStoredID has the same ones under any id that items bear.
	tallies, byStoredID map[string]*tally
	// player's inventories are being counted, and turn is a number that no other player had.
	player  string
	turn    int64
	savedAt time.Time
}

// tally is one prototype's count.
type tally struct {
	id                        string
	quantity                  sum
	stacks, holders, lastTurn int64
}

func resumeCensus(ctx context.Context, held claimed) (task, error) {
	c := &census{
		claimed: held, catalog: held.Catalogs.Current(),
		currencies: map[string]*sum{}, tallies: map[string]*tally{}, byStoredID: map[string]*tally{},
	}
	for _, currency := range c.catalog.Currencies() {
		c.currency(currency.ID)
	}
	saved := c.job.Census
	if saved == nil {
		return c, nil
	}
	c.inventories = saved.Inventories
	for _, total := range saved.Currencies {
		c.currency(total.Currency).addDecimal(total.Amount)
	}
	totals, err := c.Store.CensusTotals(ctx, saved, 0, saved.PrototypeCount)
	for _, total := range totals {
		t := c.tally([]byte(total.PrototypeID))
		t.quantity.addDecimal(total.Quantity)
		t.stacks, t.holders = t.stacks+total.Stacks, t.holders+total.Holders
	}
	return c, err
}

func (s *sum) addDecimal(digits string) {
	s.term.SetString(digits, 10)
	s.total.Add(&s.total, &s.term)
}

func (c *census) currency(id string) *sum {
	if c.currencies[id] == nil {
		c.currencies[id] = new(sum)
	}
	return c.currencies[id]
}

func (c *census) tally(storedID []byte) *tally {
	if known := c.byStoredID[string(storedID)]; known != nil {
		return known
	}
	id := c.catalog.Resolve(string(storedID)).ID
	if c.tallies[id] == nil {
		c.tallies[id] = &tally{id: id}
	}
	c.byStoredID[string(storedID)] = c.tallies[id]
	return c.tallies[id]
}

func (*census) pageSize() int { return scanPage }

func (c *census) page(ctx context.Context, players []string) error {
	unread, err := c.Store.ScanStock(ctx, c.job, players, nil, c.count)
	if err != nil {
		return err
	}
	c.pass(players)
	if unread != nil {
		// They commit with the sums that leave them out.
		c.job.Failed += int64(playersIn(unread))
		c.job.Unsaved = &store.JobReport{Results: unread}
	} else if time.Since(c.savedAt) < censusSaveInterval {
		return nil
	}
	return c.save(ctx)
}

func (c *census) count(stock store.Stock) {
	if c.inventories++; stock.Ref.Player != c.player {
		c.player, c.turn = stock.Ref.Player, c.turn+1
	}
	for id, quantity := range stock.Stacks() {
		t := c.tally(id)
		t.quantity.add(quantity)
		if t.stacks++; t.lastTurn != c.turn {
			t.holders, t.lastTurn = t.holders+1, c.turn
		}
	}
	for currency, amount := range stock.Balances() {
		c.currency(currency).add(amount)
	}
}

func (c *census) finish(ctx context.Context) (bool, error) { return false, c.save(ctx) }

func (c *census) save(ctx context.Context) error {
	whole := store.Census{Players: c.job.Processed, Inventories: c.inventories}
	for _, id := range slices.Sorted(maps.Keys(c.currencies)) {
		whole.Currencies = append(whole.Currencies, store.CurrencyTotal{Currency: id, Amount: c.currencies[id].total.String()})
	}
	largestFirst := func(a, b *tally) int {
		return cmp.Or(b.quantity.total.Cmp(&a.quantity.total), strings.Compare(a.id, b.id))
	}
	var quantity big.Int
	totals := make([]store.PrototypeTotal, 0, len(c.tallies))
	for _, t := range slices.SortedFunc(maps.Values(c.tallies), largestFirst) {
		quantity.Add(&quantity, &t.quantity.total)
		whole.ItemCount += t.stacks
		totals = append(totals, store.PrototypeTotal{PrototypeID: t.id, Quantity: t.quantity.total.String(), Stacks: t.stacks, Holders: t.holders})
	}
	whole.Quantity = quantity.String()
	err := c.Store.CheckpointCensus(ctx, c.job, whole, totals)
	c.savedAt = time.Now()
	return err
}
