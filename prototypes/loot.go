package prototypes

import (
	"math/rand/v2"
	"slices"
)

// Loot is a LootTable with its references resolved and its retired prototypes left out.
type Loot struct {
	ID, Name string
	// Rolls is how many entries one Roll draws. Pity counts those draws, and is 0 for none, as it
	// is once every rare entry is retired.
	Rolls, Pity int

	contents   []Drop
	any, rare  wheel
	pityTables []string
	worst      worstCase
	odds       func() []Odds
	// depth counts the tables in the longest chain that starts with this one.
	depth int
	// resolving is set while the tables that this one rolls are resolved.
	resolving bool
	// refused says that a problem was reported in this table or in one that it rolls.
	refused bool
}

// outcome is a resolved LootEntry. With neither a table nor anything in its drop, it is nothing.
type outcome struct {
	drop                Drop
	table               *Loot
	weight, least, most int64
	rare, ranged        bool
}

func (e *outcome) givesDrop() bool { return e.drop.Prototype != nil || e.drop.Currency != "" }

func (e *outcome) meanQuantity() float64 { return float64(e.least+e.most) / 2 }

// wheel draws outcomes by weight.
type wheel struct {
	entries []*outcome
	// ends holds the running total of the weights.
	ends  []int64
	total int64
}

func (w *wheel) add(e *outcome) {
	w.total += e.weight
	w.entries, w.ends = append(w.entries, e), append(w.ends, w.total)
}

func (w *wheel) spin(random *rand.Rand) *outcome {
	position, _ := slices.BinarySearch(w.ends, between(random, 1, w.total))
	return w.entries[position]
}

func between(random *rand.Rand, least, most int64) int64 { return least + random.Int64N(most-least+1) }

// LootTables returns the loot tables in the order declared.
func (c *Catalog) LootTables() []*Loot { return c.loot.all }

// LootTable returns the loot table with this id, or nil.
func (c *Catalog) LootTable(id string) *Loot { return c.loot.find(id) }

// PityTables returns the sorted ids of the tables with pity that a Roll can reach, itself included.
func (l *Loot) PityTables() []string { return l.pityTables }

// Streak is one inventory's luck with a table that has pity.
type Streak struct {
	// Rares counts the rare draws, and Misses the draws since the last of them.
	Rares, Misses int64
}

// Roll returns the table's contents and what its draws yield. It updates the streaks of the tables
// with pity, by their ids. With nil streaks, it rolls without pity.
func (l *Loot) Roll(random *rand.Rand, streaks map[string]Streak) []Drop {
	return l.roll(nil, random, streaks)
}

func (l *Loot) roll(drops []Drop, random *rand.Rand, streaks map[string]Streak) []Drop {
	drops = append(drops, l.contents...)
	if l.any.total == 0 {
		return drops
	}
	for range l.Rolls {
		e := l.draw(random, streaks)
		drop := e.drop
		drop.Quantity = between(random, e.least, e.most)
		if e.ranged {
			drop.Attributes = rollAttributes(drop.Attributes, random)
		}
		if e.givesDrop() {
			drops = append(drops, drop)
		} else if e.table != nil {
			for range drop.Quantity {
				drops = e.table.roll(drops, random, streaks)
			}
		}
	}
	return drops
}

func (l *Loot) draw(random *rand.Rand, streaks map[string]Streak) *outcome {
	if l.Pity == 0 || streaks == nil {
		return l.any.spin(random)
	}
	from, streak := &l.any, streaks[l.ID]
	if streak.Misses >= int64(l.Pity)-1 {
		from = &l.rare
	}
	e := from.spin(random)
	if e.rare {
		streak = Streak{Rares: streak.Rares + 1}
	} else {
		streak.Misses++
	}
	streaks[l.ID] = streak
	return e
}
