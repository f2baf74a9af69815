package budget

import (
	"context"
	"sync/atomic"
	"time"

	"satchel/internal/fault"
)

// Account is what one request uses. It is safe for concurrent use. A nil Account, which is what commands and jobs
// have, allows everything.
type Account struct {
	budget *Budget
	holder *holder

	held int
	// cost is the work done so far, and prepaid is the part of it that the rate was charged for in advance.
	cost, prepaid int
	closed        bool
	refusal       atomic.Pointer[error]
	// refused is closed by the first refusal. It is made only for a request that has to wait.
	refused chan struct{}
}

// Open returns an empty account, which must be closed.
func (b *Budget) Open(caller Caller) *Account {
	b.mu.Lock()
	defer b.mu.Unlock()
	own := b.holders[caller]
	if own == nil {
		own = &holder{Caller: caller}
		if caller.Player {
			own.reads = make(chan struct{}, readsPerPlayer)
		}
		if caller.Player && b.playerRate > 0 {
			own.rate, _ = b.rates.ComputeIfAbsent(caller.ID, func() (*rate, bool) { return &rate{}, false })
		}
		b.holders[caller] = own
	}
	own.accounts++
	return &Account{budget: b, holder: own}
}

// Another opens an account for the same caller, for work that goes on after the request's own.
func (a *Account) Another() *Account {
	if a == nil {
		return nil
	}
	return a.budget.Open(a.holder.Caller)
}

// Close gives back all that the account holds. Work that outlasts its request can go on charging it, to no effect
// on memory.
func (a *Account) Close() {
	if a == nil {
		return
	}
	a.budget.mu.Lock()
	defer a.budget.mu.Unlock()
	if a.closed {
		return
	}
	a.hold(-a.held)
	a.closed = true
	if rate := a.holder.rate; rate != nil && rate.debtor == a {
		rate.debtor = nil
	}
	a.holder.accounts--
	if a.holder.accounts == 0 {
		delete(a.budget.holders, a.holder.Caller)
	}
}

type accountKey struct{}

// With returns a context that carries an account.
func With(ctx context.Context, account *Account) context.Context {
	return context.WithValue(ctx, accountKey{}, account)
}

// Of returns the context's account, or nil.
func Of(ctx context.Context) *Account {
	account, _ := ctx.Value(accountKey{}).(*Account)
	return account
}

// IsPlayers reports whether the account is a player's.
func (a *Account) IsPlayers() bool { return a != nil && a.holder.Player }

// Take charges for memory that is about to be filled, and for the work of filling it.
func (a *Account) Take(bytes int) error { return a.Charge(bytes, bytes/bytesPerCost) }

// Reserve charges for memory alone.
func (a *Account) Reserve(bytes int) error { return a.Charge(bytes, 0) }

// Spend charges for work. Even when it refuses, the work counts against a player's rate, up to MaxCost.
func (a *Account) Spend(cost int) error { return a.Charge(0, cost) }

// Hold counts memory that is in use already and cannot be refused, so that others are refused in its place.
func (a *Account) Hold(bytes int) {
	if a == nil {
		return
	}
	a.budget.mu.Lock()
	defer a.budget.mu.Unlock()
	a.hold(bytes)
}

// Give returns memory that the request has finished with.
func (a *Account) Give(bytes int) { a.Hold(-bytes) }

// Held returns the bytes that the account holds.
func (a *Account) Held() int {
	if a == nil {
		return 0
	}
	a.budget.mu.Lock()
	defer a.budget.mu.Unlock()
	return a.held
}

// Keep makes the account hold just some bytes, which are in use already.
func (a *Account) Keep(bytes int) {
	if a == nil {
		return
	}
	a.budget.mu.Lock()
	defer a.budget.mu.Unlock()
	a.hold(bytes - a.held)
}

func (a *Account) hold(bytes int) {
	if a.closed {
		return
	}
	bytes = max(bytes, -a.held)
	a.held += bytes
	a.holder.held += bytes
	a.budget.held += bytes
}

// Charge charges for memory and for work. A player's heavy request may wait here, to leave the processors to others.
func (a *Account) Charge(bytes, cost int) error {
	early, err := a.charge(bytes, cost)
	if early > 0 {
		return a.wait(early)
	}
	return err
}

// ChargeNow is Charge for a goroutine that must not wait, because it holds something that other callers need.
// The request's next Charge waits in its place.
func (a *Account) ChargeNow(bytes, cost int) error {
	_, err := a.charge(bytes, cost)
	return err
}

// charge also returns how long it is until the work is due.
func (a *Account) charge(bytes, cost int) (time.Duration, error) {
	if a == nil {
		return 0, nil
	}
	a.budget.mu.Lock()
	defer a.budget.mu.Unlock()
	err := a.checkRoom(bytes)
	if err == nil {
		err = a.spend(cost)
	}
	if err != nil {
		if a.refusal.CompareAndSwap(nil, new(err)) && a.refused != nil {
			close(a.refused)
		}
		return 0, err
	}
	a.hold(bytes)
	return a.schedule(cost), nil
}

// Refusal returns the first charge that was refused, after which the request should start nothing more.
func (a *Account) Refusal() error {
	if a == nil || a.refusal.Load() == nil {
		return nil
	}
	return *a.refusal.Load()
}

func (a *Account) checkRoom(bytes int) error {
	b, caller := a.budget, a.holder
	share := b.share(caller.Caller, b.held-caller.held)
	switch most := b.share(caller.Caller, 0); {
	case bytes == 0 || caller.held+bytes <= share:
		return nil
	case a.held+bytes > most:
		return fault.Limit("a request holds at most %d MiB of the server's memory; ask for smaller pages or fewer fields",
			most>>20)
	case caller.Player && a.held+bytes <= share:
		return fault.New(fault.RateLimited, "the player's other requests hold their share of the server's memory")
	}
	return errBusy
}

var errBusy = fault.New(fault.Unavailable, "the server has no memory to spare for this request now; retry")

func (a *Account) spend(cost int) error {
	if !a.holder.Player {
		return nil
	}
	// What is refused for its size is never done, so it puts the player no deeper in debt than the limit.
	before := max(a.cost, a.prepaid)
	a.cost = min(a.cost+cost, MaxCost+1)
	rate := a.holder.rate
	if rate != nil && a.cost > before {
		rate.charge(a.budget.timeFor(a.cost-before), time.Now())
	}
	switch {
	case a.cost > MaxCost:
		return errTooCostly
	case rate == nil || a.closed || a.cost <= max(heavyCost, a.prepaid) || rate.debt(time.Now()) <= 0:
		return nil
	case rate.debtor != nil && rate.debtor != a:
		return a.budget.errRate()
	}
	rate.debtor = a
	return nil
}
