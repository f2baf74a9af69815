package prototypes

import (
	"math"
	"slices"
	"strconv"
)

const (
	// roundingMargin keeps an even deal from looking like a gain in floating point.
	roundingMargin = 1 + 1e-9
	// maxSweeps ends the search where a loop of deals makes something cheaper on every round.
	maxSweeps = 64
)

// market values goods in one currency.
type market struct {
	*dealBook
	currencyID string
	// worth is the most that shops give for each good, and cost the least that obtaining it takes.
	worth, cost []float64
	// cheapest holds the deal that each cost comes from.
	cheapest []*deal
}

func (b *dealBook) marketIn(currencyID string) *market {
	goods := len(b.sources)
	m := &market{b, currencyID, make([]float64, goods), slices.Repeat([]float64{math.Inf(1)}, goods), make([]*deal, goods)}
	m.worth[b.currency(currencyID)], m.cost[b.currency(currencyID)] = 1, 1
	m.findWorth()
	m.findCosts()
	return m
}

func (m *market) findWorth() {
	for range m.catalog.Currencies() {
		rose := false
		for _, e := range m.catalog.conversions {
			from, to := m.currency(e.seller.Currency), m.currency(e.buyer.Currency)
			if worth := m.worth[to] * float64(e.got) / float64(e.paid); worth > m.worth[from] {
				m.worth[from], rose = worth, true
			}
		}
		if !rose {
			break
		}
	}
	for _, d := range slices.Concat(m.sales, m.rolls) {
		given := d.takes[0].good
		m.worth[given] = max(m.worth[given], m.proceeds(d))
	}
}

// findCosts settles a chain of any length in one sweep. Sweeps alternate in direction for the sake
// of chains that also run backwards, as when what is crafted can be taken apart.
func (m *market) findCosts() {
	deals := slices.Clone(m.upstream)
	for range maxSweeps {
		fell := false
		for _, d := range deals {
			fell = m.obtainBy(d) || fell
		}
		if !fell {
			return
		}
		slices.Reverse(deals)
	}
}

// obtainBy lowers the cost of each good that a deal gives to that of making the deal and selling the
// rest. Nothing costs less than it sells for, so a gain shows at the step that makes it, and at no later one.
func (m *market) obtainBy(d *deal) (fell bool) {
	loss := max(0, m.outlay(d)-m.proceeds(d))
	for _, given := range d.gives {
		if cost := m.worth[given.good] + loss/given.quantity; cost*roundingMargin < m.cost[given.good] {
			m.cost[given.good], m.cheapest[given.good], fell = cost, d, true
		}
	}
	return fell
}

// outlay is what a deal takes, and is infinite if some of that cannot be had for this currency.
func (m *market) outlay(d *deal) (total float64) {
	for _, taken := range d.takes {
		if math.IsInf(m.cost[taken.good], 1) {
			return math.Inf(1)
		}
		total += taken.quantity * m.cost[taken.good]
	}
	return total
}

func (m *market) proceeds(d *deal) (total float64) {
	for _, given := range d.gives {
		total += given.quantity * m.worth[given.good]
	}
	return total
}

// stepsBefore names the nearest recipes and bundles on the cheapest way to what a deal takes.
func (m *market) stepsBefore(d *deal, most int) (names []string) {
	seen := map[*deal]bool{nil: true, d: true}
	for queue := []*deal{d}; len(queue) > 0; queue = queue[1:] {
		for _, taken := range queue[0].takes {
			source := m.cheapest[taken.good]
			if seen[source] {
				continue
			}
			seen[source], queue = true, append(queue, source)
			if source.name != "" {
				if names = append(names, source.name); len(names) == most {
					return names
				}
			}
		}
	}
	return names
}

func (m *market) amount(value float64) string {
	return strconv.FormatFloat(math.Round(value*100)/100, 'f', -1, 64) + " " + m.currencyID
}
