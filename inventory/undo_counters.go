package inventory

import (
	"iter"
	"slices"
	"strings"
)

// IsPity reports whether the counter is a [PityCounter].
func (c CounterChange) IsPity() bool { return strings.HasPrefix(c.Name, PityCounter("")) }

// undoPurchases takes what a change counted off a count of purchases, whatever has been counted
// since. What it counted in a period that is over makes no difference any more.
func (d *draft) undoPurchases(change CounterChange) {
	current := d.Counters[change.Name]
	if current == change.After {
		d.setCounter(change.Name, change.Before)
		return
	}
	period := max(current.Period, change.Before.Period, change.After.Period)
	counted := change.After.within(period).Count - change.Before.within(period).Count
	d.setCounter(change.Name, Counter{Period: period, Count: max(current.within(period).Count-counted, 0)})
}

// Recount is what a pity count comes to without the changes that an [Undo] takes back.
// Subtracting would not do, since a miss stops counting at the next rare draw, which may be undone in turn.
type Recount struct {
	Ref  Ref
	Name string
	// Latest is the counter as the history left it when it was read.
	Latest Counter
	Misses int64
}

// RecountPity counts the misses since the last rare draw that is to stand. It takes the changes that
// touched the counter, newest first, and reads only as far as that draw.
func (p *Past) RecountPity(ref Ref, name string, changes iter.Seq2[*Change, error]) error {
	undone := map[string]bool{}
	for _, change := range slices.Concat(p.Requests...) {
		if change.Ref == ref {
			undone[undoneMark(change.Version)] = true
		}
	}
	recount, isNewest := Recount{Ref: ref, Name: name}, true
	// Where older history is no longer kept, the oldest opening tells what that had counted.
	var earlier int64
	for change, err := range changes {
		if err != nil {
			return err
		}
		counter, _ := change.Counter(name)
		if isNewest {
			recount.Latest, isNewest = counter.After, false
		}
		stands := !undone[undoneMark(change.Version)]
		// Of the changes that touch pity, only an undo has marks.
		if change.Marks != nil {
			for _, mark := range change.Marks {
				undone[mark] = undone[mark] || stands
			}
			continue
		}
		earlier = counter.Before.Count
		if !stands {
			continue
		}
		if counter.drewRare() {
			earlier = counter.After.Count
			break
		}
		recount.Misses += counter.After.Count - counter.Before.Count
	}
	recount.Misses += earlier
	p.Recounts = append(p.Recounts, recount)
	return nil
}

// drewRare also looks for a count that fell, since history in format 1 does not number rare draws.
func (c CounterChange) drewRare() bool {
	return c.After.Period != c.Before.Period || c.After.Count < c.Before.Count
}

// Counter returns what the change did to one counter, and whether it touched it.
func (c *Change) Counter(name string) (CounterChange, bool) {
	for _, counter := range c.Counters {
		if counter.Name == name {
			return counter, true
		}
	}
	return CounterChange{}, false
}

func (u *undoing) setPity(recount Recount) error {
	d, err := u.open(recount.Ref)
	if err != nil {
		return err
	}
	if d.Counters[recount.Name] != recount.Latest {
		return ErrStalePast
	}
	d.setCounter(recount.Name, Counter{Period: recount.Latest.Period, Count: recount.Misses})
	return nil
}
