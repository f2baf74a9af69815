package prototypes

import (
	"fmt"
	"maps"
	"math"
	"slices"
)

const (
	// combinationSteps bounds the search for combinations to a fraction of a second.
	combinationSteps = 5_000_000
	// combinationMargin is the part of its turnover that a combination must gain, so that rounding is no gain.
	combinationMargin = 1e-6
)

// gainfulCombinations describes the sets of deals that make money only together, by using several
// outputs of one step. A market cannot see those, since it takes all outputs but one as sold.
// The deals in blamed have a warning already, and are left out.
func (b *dealBook) gainfulCombinations(blamed map[*deal]bool) (warnings []string) {
	stepsLeft := combinationSteps
	for _, currency := range b.catalog.Currencies() {
		m := b.marketIn(currency.ID)
		for stepsLeft > 0 {
			combination := m.findCombination(blamed, &stepsLeft)
			if len(combination) == 0 {
				break
			}
			for _, d := range combination {
				blamed[d] = true
			}
			names := listSome(combination, func(d *deal) string { return d.name })
			warnings = append(warnings, fmt.Sprintf(
				"players can make %s from nothing by using several outputs of one step: %s", currency.ID, names))
		}
	}
	if stepsLeft <= 0 {
		warnings = append(warnings, "the recipes and bundles are too entangled to tell whether "+
			"some make money together, by using several outputs of one step")
	}
	return warnings
}

// jointGoods returns the goods that come out of a step beside another useful one, and all that is made
// of them. The market has the true cost of every other good.
func (m *market) jointGoods(deals []*deal) map[good]bool {
	money := m.currency(m.currencyID)
	takers := map[good][]*deal{}
	for _, d := range deals {
		for _, taken := range d.takes {
			takers[taken.good] = append(takers[taken.good], d)
		}
	}
	usefulOutputs := func(d *deal) []portion {
		isOnlySold := func(p portion) bool { return p.good == money || takers[p.good] == nil }
		return slices.DeleteFunc(slices.Clone(d.gives), isOnlySold)
	}
	queue := slices.DeleteFunc(slices.Clone(deals), func(d *deal) bool { return len(usefulOutputs(d)) < 2 })
	joint := map[good]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, given := range usefulOutputs(queue[0]) {
			if !joint[given.good] {
				joint[given.good] = true
				queue = append(queue, takers[given.good]...)
			}
		}
	}
	// Following the rolls back puts the bundles that they come from into a combination.
	for _, roll := range m.rolls {
		if g := roll.takes[0].good; len(joint) > 0 && takers[g] != nil {
			joint[g] = true
		}
	}
	return joint
}

// findCombination returns recipes and bundles that gain in some proportion, with what is left over sold.
func (m *market) findCombination(blamed map[*deal]bool, stepsLeft *int) []*deal {
	steps := slices.DeleteFunc(slices.Clone(m.upstream), func(d *deal) bool { return d.name != "" })
	deals := slices.DeleteFunc(slices.Concat(m.named, steps), func(d *deal) bool {
		return blamed[d] || math.IsInf(m.outlay(d), 1)
	})
	*stepsLeft -= len(deals)
	joint := m.jointGoods(deals)
	gain, balances := m.linearSums(deals, joint)
	amounts := gainfulAmounts(len(deals), gain, balances, stepsLeft)
	// The sums are made anew, so that no warning rests on the rounding errors of the search.
	gain, balances = m.linearSums(deals, joint)
	fallsShort := func(balance linearSum) bool { return balance.shareAt(amounts) < -combinationMargin/1000 }
	if gain.shareAt(amounts) <= 0 || slices.ContainsFunc(balances, fallsShort) {
		return nil
	}
	var named []*deal
	for i, d := range deals {
		if d.name != "" && amounts[i] > negligible {
			named = append(named, d)
		}
	}
	return named
}

// linearSums gives the gain and the balance of each joint good, in terms of how often each deal is made.
func (m *market) linearSums(deals []*deal, joint map[good]bool) (gain linearSum, balances []linearSum) {
	gain = linearSum{}
	byGood := map[good]linearSum{}
	for g := range joint {
		byGood[g] = linearSum{}
	}
	for i, d := range deals {
		var spent float64
		isInvolved := false
		for _, taken := range d.takes {
			if joint[taken.good] {
				byGood[taken.good][i] -= taken.quantity
				spent += taken.quantity * m.worth[taken.good]
				isInvolved = true
			} else {
				spent += taken.quantity * m.cost[taken.good]
			}
		}
		for _, given := range d.gives {
			if joint[given.good] {
				byGood[given.good][i] += given.quantity
				isInvolved = true
			}
		}
		if isInvolved {
			gain[i] = m.proceeds(d) - spent*(1+combinationMargin)
		}
	}
	return gain, mapped(slices.Sorted(maps.Keys(byGood)), func(g good) linearSum { return byGood[g] })
}

// shareAt returns the sum at some amounts, as a part of the size of its terms.
func (s linearSum) shareAt(amounts linearSum) float64 {
	var total, size float64
	for variable, coefficient := range s {
		total += coefficient * amounts[variable]
		size += math.Abs(coefficient * amounts[variable])
	}
	return total / max(size, negligible)
}
