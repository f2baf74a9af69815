package inventory

import (
	"errors"

	"satchel/internal/attr"
	"satchel/internal/fault"
)

// Deciding a request is work, which is counted here in the unit of package budget: about a tenth of a microsecond.
// The count depends on the request and on what was read for it, and never on a clock or on what loot drops.

// The most that deciding one request may cost.
const (
	MaxCost       = 50_000_000
	MaxPlayerCost = 2_500_000
	// MaxSocialCost is for a player's request that reaches another player, whose own changes wait for it.
	MaxSocialCost = 500_000
)

// Prices. Those of a changed item include encoding and storing it.
const (
	operationCost   = 20
	goodCost        = 5
	changedItemCost = 30
	sortedItemCost  = 5
	dropCost        = 5
	bytesPerCost    = 16
	// itemsPerScanCost is how many items one simple test passes over for a cost of 1.
	itemsPerScanCost = 8
	// itemsPerCopyCost is the same for copying or shifting the list of items.
	itemsPerCopyCost = 256

	// installment is how much work is done between payments, so that a caller who cannot pay is soon stopped.
	installment = 50_000
)

// MemoryPerByte is how much memory items take once decoded, for each byte that [Item.Bytes] counts.
const MemoryPerByte = 3

// ErrOverAllowance is no refusal: the request needs more than its Allowance, and nothing has been decided.
var ErrOverAllowance = errors.New("deciding the request costs more than its allowance")

// BaseCost is the part of a request's cost that does not depend on what its inventories hold.
func (r *Request) BaseCost() (cost int) {
	for _, operation := range Each[Operation](r) {
		cost += operationCost
		switch typed := operation.(type) {
		case *Transfer:
			cost += goodCost * (len(typed.Items) + len(typed.Currencies))
		case *ClaimMail:
			cost += goodCost * len(typed.Items)
		case *OfferTrade:
			cost += goodCost * (typed.Give.size() + typed.Want.size())
		case *Undo:
			cost += operationCost*len(typed.Past.Requests) + typed.Past.Bytes/bytesPerCost
		case *RemoveItems:
			if typed.Where.Prototype != nil {
				cost += len(typed.Where.Prototype.IDs)
			}
		}
	}
	return cost
}

func (r *Request) maxCost() int {
	if r.Actor.Role != PlayerRole {
		return MaxCost
	}
	for _, ref := range r.Refs() {
		if ref.Player != r.Parts[0].Ref.Player {
			return MaxSocialCost
		}
	}
	return MaxPlayerCost
}

// meter counts the cost of one attempt to decide a request.
type meter struct {
	cost, paid, limit int
	// settled is set once all has been paid for. Loot is rolled after that, and nothing may refuse it.
	settled bool
}

// addCost counts work. The next call of checkCost decides whether it was too much.
func (m *meter) addCost(cost int) { m.cost += cost }

// checkCost stops a request that has cost too much. It follows each operation and each change to an item.
func (w *work) checkCost() error {
	switch allowance := w.request.Allowance; {
	case w.settled:
		return nil
	case allowance > 0 && w.cost > allowance:
		return ErrOverAllowance
	case w.cost > w.limit:
		return fault.Limit("deciding this change costs more than %d; send fewer operations, items or conditions", w.limit)
	case w.cost-w.paid < installment:
		return nil
	}
	return w.pay(0)
}

func (w *work) pay(memory int) error {
	w.paid = w.cost
	if w.request.Pay == nil {
		return nil
	}
	return w.request.Pay(min(w.cost, w.limit), memory)
}

// settleCost pays for all of the work and for the memory of the outcome, with the worst of any loot yet to be rolled.
func (w *work) settleCost() error {
	cost, bytes := w.worstRolls()
	w.addCost(cost)
	for _, d := range w.drafts {
		bytes += d.change.Bytes()
	}
	for _, trade := range w.trades {
		bytes += trade.bytes()
		w.addCost(trade.bytes() / bytesPerCost)
	}
	if err := w.checkCost(); err != nil {
		return err
	}
	w.settled = true
	return w.pay(MemoryPerByte * bytes)
}

func (t *Trade) bytes() (bytes int) {
	for _, side := range []*TradeSide{&t.Give, &t.Want} {
		for i := range side.Items {
			bytes += side.Items[i].Bytes()
		}
		bytes += MaxIDBytes * (len(side.Kinds) + len(side.Currencies))
	}
	return bytes
}

// scanCost is the cost of one pass over the known items.
func (d *draft) scanCost() int { return len(d.Items) / itemsPerScanCost }

// conditionsCost is the cost of testing conditions on one item that has no attributes of its own.
func conditionsCost(conditions []attr.Filter) int {
	bytes := 0
	for _, condition := range conditions {
		bytes += len(condition.Key) + attr.Size(condition.Eq)
	}
	return len(conditions)/2 + bytes/(4*bytesPerCost)
}

// ownAttributesCost is what an item's own attributes add to that. A condition on an object merges it anew.
func ownAttributesCost(conditions []attr.Filter, item *Item) int {
	if len(conditions) == 0 || len(item.Attributes) == 0 {
		return 0
	}
	return 1 + len(conditions)*attr.Size(item.Attributes)/(8*bytesPerCost)
}

// cost is that of testing one item that has no attributes of its own.
func (f *Filter) cost() int {
	cost := 1 + conditionsCost(f.Attributes)
	if p := f.Prototype; p != nil {
		cost += conditionsCost(p.Attributes) + len(p.Tags)/4 + len(p.Search)/8
	}
	return cost
}

// reservingCost is the cost of finding out whether the worst that a roll could drop would fit.
func (r roll) reservingCost() int {
	drops := len(r.table.Odds())
	return drops + r.to.scanCost()*(1+drops) + len(r.to.change.Items)
}

// worstRolls returns the most that the rolls could cost, and the most bytes that they could add to the changes.
func (w *work) worstRolls() (cost, bytes int) {
	known := 0
	for _, d := range w.drafts {
		known += len(d.Items)
	}
	for _, owed := range w.rolls {
		worst, times := owed.table.Worst(), int(owed.times)
		slots := worst.Slots * times
		known += slots
		// Each drop may top up a stack, which a change holds twice.
		added := 2 * slots * ((&Item{}).Bytes() + worst.AttributeBytes)
		bytes += added
		cost += times*(worst.Draws+worst.Drops*dropCost) + slots*changedItemCost + added/bytesPerCost
		if possibleDrops(owed.table) != nil {
			cost += slots * known / itemsPerScanCost
		}
	}
	return cost, bytes
}
