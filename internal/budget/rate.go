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
)

// rate is what one player has spent. Cost is mostly known only afterwards, so a player can run into debt.
type rate struct {
	// paidUntil is when the player's rate will have paid for all that they have spent.
	paidUntil time.Time
	// debtor is the one heavy request that may go on while the player is in debt.
	debtor *Account
}

func (r *rate) charge(cost, requestsPerSecond int, now time.Time) {
	if r.paidUntil.Before(now) {
		r.paidUntil = now
	}
	r.paidUntil = r.paidUntil.Add(time.Duration(cost) * (time.Second / RequestCost) / time.Duration(requestsPerSecond))
}

// debt returns how long the player has to wait, or 0 or less if they need not.
func (r *rate) debt(now time.Time) time.Duration { return r.paidUntil.Sub(now) - burst }

var errTooCostly = fault.Limit("a player's request does work that costs at most %d; "+
	"ask for smaller pages, fewer fields or fewer operations", MaxCost)

func (b *Budget) errRate() error {
	return fault.New(fault.RateLimited, "a player makes at most %d requests a second, and a costly one counts as many",
		b.playerRate)
}
