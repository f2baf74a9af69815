package prototypes

import "satchel/internal/attr"

// Limits on what opening one bundle can do, so that it always fits in one change to an inventory.
const (
	maxDraws     = 10_000
	maxDrops     = 1000
	maxLootSlots = 1000
	maxLootBytes = 1 << 20
)

// tooMany is above every limit. Counts stop there in place of overflowing.
const tooMany = attr.MaxSafeInt + 1

// Worst bounds what one Roll can yield. Each figure is its own maximum; they need not occur together.
type Worst struct {
	// Slots is the most new slots needed, ignoring existing stacks.
	Slots int
	Drops int
	// Draws counts the entries drawn, through nested tables.
	Draws int
	// AttributeBytes is the largest attr.Size of a drop's attributes plus its prototype id's length.
	AttributeBytes int
	// Currencies holds the most of each currency.
	Currencies map[string]int64
}

// Worst returns the bounds of one Roll.
func (l *Loot) Worst() Worst {
	return Worst{int(l.worst.slots), int(l.worst.drops), int(l.worst.draws), int(l.worst.dropBytes), l.worst.currencies}
}

type worstCase struct {
	slots, drops, draws, dropBytes int64
	currencies                     map[string]int64
}

func cappedSum(a, b int64) int64 { return min(a+b, tooMany) }

func cappedProduct(a, b int64) int64 {
	if b > 0 && a > tooMany/b {
		return tooMany
	}
	return a * b
}

// worstOf is the case in which all of the drops are given.
func worstOf(drops ...Drop) worstCase {
	w := worstCase{drops: int64(len(drops)), currencies: map[string]int64{}}
	for _, drop := range drops {
		if p := drop.Prototype; p == nil {
			w.currencies[drop.Currency] = cappedSum(w.currencies[drop.Currency], drop.Quantity)
		} else {
			w.slots = cappedSum(w.slots, (drop.Quantity+p.MaxStack-1)/p.MaxStack)
			w.dropBytes = max(w.dropBytes, int64(attr.Size(lowestRoll(drop.Attributes))+len(p.ID)))
		}
	}
	return w
}

func (w *worstCase) combine(other worstCase, join func(own, others int64) int64) {
	w.slots, w.drops, w.draws = join(w.slots, other.slots), join(w.drops, other.drops), join(w.draws, other.draws)
	w.dropBytes = max(w.dropBytes, other.dropBytes)
	for id, amount := range other.currencies {
		w.currencies[id] = join(w.currencies[id], amount)
	}
}

// add makes w the case in which other happens too.
func (w *worstCase) add(other worstCase) { w.combine(other, cappedSum) }

// allow makes w the case in which other may happen instead.
func (w *worstCase) allow(other worstCase) {
	w.combine(other, func(own, others int64) int64 { return max(own, others) })
}

func (w *worstCase) times(count int64) worstCase {
	repeated := worstOf()
	repeated.combine(*w, func(_, once int64) int64 { return cappedProduct(once, count) })
	return repeated
}

func (l *Loot) findWorst() worstCase {
	draw := worstOf()
	for _, e := range l.any.entries {
		if e.table != nil {
			draw.allow(e.table.worst.times(e.most))
		} else if e.givesDrop() {
			largest := e.drop
			largest.Quantity = e.most
			draw.allow(worstOf(largest))
		}
	}
	draw.draws++
	whole := worstOf(l.contents...)
	whole.add(draw.times(int64(l.Rolls)))
	return whole
}

// check reports the first limit that the case exceeds, and whether it is within them all.
func (w *worstCase) check(report reporter) bool {
	type bound struct {
		what        string
		count, most int64
	}
	limits := []bound{
		{"draws", w.draws, maxDraws}, {"drops", w.drops, maxDrops}, {"slots", w.slots, maxLootSlots},
		{"bytes of attributes", cappedProduct(w.slots, w.dropBytes), maxLootBytes},
	}
	for _, id := range sortedKeys(w.currencies) {
		limits = append(limits, bound{id, w.currencies[id], attr.MaxSafeInt})
	}
	for _, limit := range limits {
		if limit.count > limit.most {
			report("at worst it comes to more than the limit of %d %s; lower its rolls or quantities", limit.most, limit.what)
			return false
		}
	}
	return true
}
