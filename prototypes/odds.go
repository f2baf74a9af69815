package prototypes

import (
	"math"

	"satchel/internal/attr"
)

// Odds is how likely one Roll is to yield a currency, or a prototype with certain attributes.
type Odds struct {
	// Prototype is nil for a currency.
	Prototype *Prototype
	Currency  string
	// Chance is that of at least one drop, and Expected is the mean quantity. Both leave out pity.
	Chance, Expected float64
	// MinQuantity and MaxQuantity are those of one drop.
	MinQuantity, MaxQuantity int64
	// Rare says that every way to it leads through an entry marked rare.
	Rare bool
	// Attributes holds fixed values, and ranges as [low, high].
	Attributes attr.Map
}

// Odds returns everything that a Roll can yield, through nested tables, in the order first declared.
func (l *Loot) Odds() []Odds { return l.odds() }

// tally merges the odds of the same thing. Chances add up, to 1 at most.
type tally struct{ listing[Odds] }

func (t *tally) count(o Odds) {
	key := "currency " + o.Currency
	if o.Prototype != nil {
		key = "item " + o.Prototype.ID
	}
	if len(o.Attributes) > 0 {
		key += "\n" + jsonText(o.Attributes)
	}
	position, known := t.positions[key]
	if !known {
		t.add(key, o)
		return
	}
	sum := &t.all[position]
	sum.Chance, sum.Expected, sum.Rare = min(1, sum.Chance+o.Chance), sum.Expected+o.Expected, sum.Rare && o.Rare
	sum.MinQuantity, sum.MaxQuantity = min(sum.MinQuantity, o.MinQuantity), max(sum.MaxQuantity, o.MaxQuantity)
}

func (l *Loot) findOdds() []Odds {
	var draw, whole tally
	for _, e := range l.any.entries {
		share := float64(e.weight) / float64(l.any.total)
		for _, o := range e.odds() {
			o.Chance, o.Expected, o.Rare = o.Chance*share, o.Expected*share, o.Rare || e.rare
			draw.count(o)
		}
	}
	for _, drop := range l.contents {
		whole.count(certain(drop, drop.Quantity, drop.Quantity))
	}
	for _, o := range draw.all {
		o.Chance, o.Expected = atLeastOnce(o.Chance, int64(l.Rolls)), o.Expected*float64(l.Rolls)
		whole.count(o)
	}
	return whole.all
}

// odds returns what an entry yields, given that it is drawn.
func (e *outcome) odds() []Odds {
	if e.givesDrop() {
		return []Odds{certain(e.drop, e.least, e.most)}
	}
	if e.table == nil {
		return nil
	}
	return mapped(e.table.Odds(), func(o Odds) Odds {
		var sum float64
		for rolls := e.least; rolls <= e.most; rolls++ {
			sum += atLeastOnce(o.Chance, rolls)
		}
		o.Chance, o.Expected = sum/float64(e.most-e.least+1), o.Expected*e.meanQuantity()
		return o
	})
}

func certain(drop Drop, least, most int64) Odds {
	return Odds{
		Prototype: drop.Prototype, Currency: drop.Currency, Attributes: drop.Attributes,
		Chance: 1, Expected: float64(least+most) / 2, MinQuantity: least, MaxQuantity: most,
	}
}

// atLeastOnce is 1-(1-chance)^tries, in a form that stays exact for tiny chances.
func atLeastOnce(chance float64, tries int64) float64 {
	if tries == 1 {
		return chance
	}
	return -math.Expm1(float64(tries) * math.Log1p(-chance))
}

// shareWithPity is the part of all draws that an entry gets in the long run.
func (l *Loot) shareWithPity(e *outcome) float64 {
	rare := float64(l.rare.total) / float64(l.any.total)
	if l.Pity > 0 {
		// One rare entry ends each run of draws, and a run lasts atLeastOnce/rare on average.
		rare /= atLeastOnce(rare, int64(l.Pity))
	}
	if e.rare {
		return rare * float64(e.weight) / float64(l.rare.total)
	}
	return (1 - rare) * float64(e.weight) / float64(l.any.total-l.rare.total)
}
