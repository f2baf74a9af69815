package httpapi

import (
	"cmp"
	"context"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/maypok86/otter/v2"
	"golang.org/x/time/rate"

	"satchel/internal/auth"
	"satchel/internal/fault"
)

// Bounds on what one server takes on.
const (
	DefaultMaxInFlight        = 4096
	MaxSubscriptionsPerPlayer = 32
	MaxSocketsPerPlayer       = 32

	// burstSeconds is how many seconds of their rate a player may spend at once.
	burstSeconds = 2
	// maxRatedPlayers bounds memory. Those who call least are forgotten first.
	maxRatedPlayers = 50_000
)

// admission decides whether to take on more work, the same way for every transport.
type admission struct {
	inFlight    atomic.Int64
	maxInFlight int64
	overloaded  error

	playerRate int
	rates      *otter.Cache[string, *rate.Limiter]

	subscriptions, sockets quota
	turns                  turns
}

func newAdmission(config Config) *admission {
	limit := cmp.Or(config.MaxInFlight, DefaultMaxInFlight)
	return &admission{
		maxInFlight: int64(limit),
		overloaded: statusError{http.StatusServiceUnavailable,
			fault.New(fault.Unavailable, "the server has its limit of %d requests in flight, and did not start this one; retry", limit)},
		turns:         turns{players: map[string]*line{}},
		playerRate:    config.PlayerRate,
		rates:         otter.Must(&otter.Options[string, *rate.Limiter]{MaximumSize: maxRatedPlayers}),
		subscriptions: quota{of: "subscriptions", limit: MaxSubscriptionsPerPlayer, held: map[string]int{}},
		sockets:       quota{of: "WebSockets", limit: MaxSocketsPerPlayer, held: map[string]int{}},
	}
}

// consider refuses a request before anything is spent on reading it.
func (a *admission) consider(caller auth.Caller) error {
	if a.inFlight.Load() >= a.maxInFlight {
		return a.overloaded
	}
	if caller.Role != auth.Player || a.playerRate == 0 {
		return nil
	}
	limiter, known := a.rates.GetIfPresent(caller.ID)
	if !known {
		limiter, _ = a.rates.SetIfAbsent(caller.ID, rate.NewLimiter(rate.Limit(a.playerRate), burstSeconds*a.playerRate))
	}
	if !limiter.Allow() {
		return statusError{http.StatusTooManyRequests, fault.New(fault.RateLimited, "a player makes at most %d requests a second", a.playerRate)}
	}
	return nil
}

// hold takes one of a player's subscriptions, or waits for one of the player's turns. Other roles have no such bounds.
func (a *admission) hold(ctx context.Context, caller auth.Caller, subscription bool) (release func(), err error) {
	switch {
	case subscription:
		return a.subscriptions.take(caller)
	case caller.Role == auth.Player:
		return a.turns.take(ctx, caller.ID)
	}
	return func() {}, nil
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

func (q *quota) take(caller auth.Caller) (release func(), err error) {
	if caller.Role != auth.Player {
		return func() {}, nil
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.held[caller.ID] >= q.limit {
		return nil, fault.Limit("a player has at most %d %s on one server", q.limit, q.of)
	}
	q.held[caller.ID]++
	return func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		if q.held[caller.ID]--; q.held[caller.ID] == 0 {
			delete(q.held, caller.ID)
		}
	}, nil
}
