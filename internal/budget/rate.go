package budget

import (
	"time"

	"satchel/internal/fault"
)

// A unit of cost is about a tenth of a microsecond of work, in Satchel and MongoDB together.
const (
	// MaxCost bounds one request.
	MaxCost = 5_000_000
	// RequestCost is the cost that counts as one request against a player's rate.
	RequestCost = 5000

	// heavyCost is where a request is worth stopping because its player has run into debt.
	heavyCost = 20 * RequestCost
	// bytesPerCost makes work of the memory that a request fills.
	bytesPerCost = 32
	// burst is how much of their rate a player may spend at once.
	burst = 2 * time.Second
	// grace is the debt that a player's other requests may run up before one that was admitted is turned away.
	grace = time.Second
)

// rate is what one player has spent. Cost is mostly known only afterwards, so a player can run into debt.
type rate struct {
	// paidUntil is when the player's rate will have paid for all that they have spent.
	paidUntil time.Time
	// busyUntil is when the work that they have begun will be done, at the pace of pace.go.
	busyUntil time.Time
	// debtor is the one heavy request that may go on while the player is in debt.
	debtor *Account
}

func (r *rate) charge(spent time.Duration, now time.Time) {
	if r.paidUntil.Before(now) {
		r.paidUntil = now
	}
	r.paidUntil = r.paidUntil.Add(spent)
}

// timeFor returns how long a player's rate takes to pay for some cost.
func (b *Budget) timeFor(cost int) time.Duration {
	return time.Duration(cost) * (time.Second / RequestCost) / time.Duration(b.playerRate)
}

// debt returns how long the player has to wait, or 0 or less if they need not.
func (r *rate) debt(now time.Time) time.Duration { return max(r.paidUntil.Sub(now), 0) - burst }

var errTooCostly = fault.Limit("a player's request does work that costs at most %d; "+
	"ask for smaller pages, fewer fields or fewer operations", MaxCost)

func (b *Budget) errRate() error {
	return fault.New(fault.RateLimited, "a player makes at most %d requests a second, and a costly one counts as many",
		b.playerRate)
}

// Admit has a player pay in advance until the request has counted as so many. It refuses one who is in debt.
// A request asks again when it has waited, or knows more of itself.
func (a *Account) Admit(requests int) error {
	if a == nil || a.holder.rate == nil {
		return nil
	}
	b, rate := a.budget, a.holder.rate
	b.mu.Lock()
	defer b.mu.Unlock()
	now, paid := time.Now(), max(a.cost, a.prepaid)
	allowed := b.timeFor(paid)
	if a.prepaid > 0 {
		allowed += grace
	}
	if rate.debt(now) >= allowed {
		return b.errRate()
	}
	a.prepaid = max(a.prepaid, requests*RequestCost)
	rate.charge(b.timeFor(max(a.prepaid-paid, 0)), now)
	return nil
}

// Debt returns how long the player must wait before their next request is admitted.
func (a *Account) Debt() time.Duration { return a.untilLeft(0) }

// UntilSpare returns how long it is until the player has half of their burst again. Work that nobody has just asked
// for waits so long, or it would take each part of the rate as that came free and leave none for requests.
func (a *Account) UntilSpare() time.Duration { return a.untilLeft(burst / 2) }

// untilLeft returns how long it is until the player has some of their burst to spend.
func (a *Account) untilLeft(part time.Duration) time.Duration {
	if a == nil || a.holder.rate == nil {
		return 0
	}
	a.budget.mu.Lock()
	defer a.budget.mu.Unlock()
	return max(a.holder.rate.debt(time.Now())+part, 0)
}
