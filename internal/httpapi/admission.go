package httpapi

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"satchel/internal/auth"
	"satchel/internal/budget"
	"satchel/internal/fault"
)

// Bounds on what one server takes on.
const (
	DefaultMaxInFlight        = 4096
	MaxSubscriptionsPerPlayer = 32
	MaxSocketsPerPlayer       = 32

	// refusalPause slows a player who sends again as fast as they are refused, which would keep a processor busy.
	refusalPause = 20 * time.Millisecond
	// A player's first few subscriptions of ordinary size are bounded by MaxStreams, and not by the budget.
	freeSubscriptions     = 8
	freeSubscriptionBytes = 48 << 10
)

// admission decides whether to take on more work, the same way for every transport.
type admission struct {
	inFlight    atomic.Int64
	maxInFlight int64
	overloaded  error

	budget                 *budget.Budget
	subscriptions, sockets quota
	turns                  turns
}

func newAdmission(config Config) *admission {
	limit := cmp.Or(config.MaxInFlight, DefaultMaxInFlight)
	return &admission{
		maxInFlight: int64(limit),
		overloaded: fault.New(fault.Unavailable,
			"the server has its limit of %d requests in flight, and did not start this one; retry", limit),
		budget:        budget.New(config.MemoryBudget, config.PlayerRate),
		turns:         turns{players: map[string]*line{}},
		subscriptions: quota{of: "subscriptions", limit: MaxSubscriptionsPerPlayer, held: map[string]int{}},
		sockets:       quota{of: "WebSockets", limit: MaxSocketsPerPlayer, held: map[string]int{}},
	}
}

// open returns the account of one request, which must be closed.
func (a *admission) open(caller auth.Caller) *budget.Account {
	return a.budget.Open(budget.Caller{ID: caller.ID, Player: caller.Role == auth.Player})
}

// consider refuses a request before anything more is spent on it than some bytes.
func (a *admission) consider(account *budget.Account, bytes int) error {
	if a.inFlight.Load() >= a.maxInFlight {
		return a.overloaded
	}
	return account.Reserve(bytes)
}

// awaitTurn has a player's request wait behind their own, and then applies their rate.
func (a *admission) awaitTurn(ctx context.Context) (endTurn func(), err error) {
	caller := auth.CallerOf(ctx)
	if caller.Role != auth.Player {
		return func() {}, nil
	}
	if endTurn, err = a.turns.take(ctx, caller.ID); err != nil {
		return nil, err
	}
	if err := budget.Of(ctx).Admit(1); err != nil {
		time.Sleep(refusalPause)
		endTurn()
		return nil, err
	}
	return endTurn, nil
}

// subscribe takes one of a player's subscriptions. Its account goes on holding the query and its variables.
func (a *admission) subscribe(ctx context.Context) (release func(), err error) {
	account := budget.Of(ctx)
	release, held, err := a.subscriptions.take(auth.CallerOf(ctx))
	switch {
	case !account.IsPlayers():
		account.Keep(0)
	case held <= freeSubscriptions:
		account.Give(requestBytes + freeSubscriptionBytes)
	default:
		account.Give(requestBytes / 2)
	}
	return release, err
}

// enter takes a place among the requests in flight, which leave gives back.
func (a *admission) enter() error {
	if a.inFlight.Add(1) > a.maxInFlight {
		a.leave()
		return a.overloaded
	}
	return nil
}

func (a *admission) leave() { a.inFlight.Add(-1) }

// quota counts something that each player has open. Other roles are not counted.
type quota struct {
	of    string
	limit int

	mu   sync.Mutex
	held map[string]int
}

// take also returns how many the player then has.
func (q *quota) take(caller auth.Caller) (release func(), held int, err error) {
	if caller.Role != auth.Player {
		return func() {}, 0, nil
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.held[caller.ID] >= q.limit {
		return nil, 0, fault.Limit("a player has at most %d %s on one server", q.limit, q.of)
	}
	q.held[caller.ID]++
	return func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		if q.held[caller.ID]--; q.held[caller.ID] == 0 {
			delete(q.held, caller.ID)
		}
	}, q.held[caller.ID], nil
}
