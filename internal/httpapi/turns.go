package httpapi

import (
	"context"
	"sync"
	"time"

	"satchel/internal/auth"
	"satchel/internal/fault"
)

// MaxRequestsPerPlayer is how many of one player's requests are worked on or being sent at once.
// The rest wait their turn.
const MaxRequestsPerPlayer = 8

const (
	longestWait = 5 * time.Second
	// longestLine holds a whole default burst.
	longestLine = 200
	// crowdedLine is more requests at once than a game client has use for.
	crowdedLine = 2 * MaxRequestsPerPlayer
)

var errNoTurn = fault.New(fault.RateLimited,
	"a player has at most %d requests in progress, and earlier ones have not ended", MaxRequestsPerPlayer)

// turns makes each player's requests queue behind that player's own.
type turns struct {
	mu      sync.Mutex
	players map[string]*line
}

type line struct {
	places chan struct{}
	// length counts those who have a place or wait for one.
	length int
}

// take waits for a place, for longestWait at most.
func (t *turns) take(ctx context.Context, playerID string) (giveBack func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, longestWait)
	defer cancel()
	own, length := t.resize(playerID, 1)
	if length > longestLine {
		t.resize(playerID, -1)
		return nil, errNoTurn
	}
	select {
	case own.places <- struct{}{}:
		return func() {
			<-own.places
			t.resize(playerID, -1)
		}, nil
	case <-ctx.Done():
		t.resize(playerID, -1)
		return nil, errNoTurn
	}
}

// crowded reports whether a player has many requests waiting already.
func (t *turns) crowded(caller auth.Caller) bool {
	if caller.Role != auth.Player {
		return false
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	own := t.players[caller.ID]
	return own != nil && own.length >= crowdedLine
}

func (t *turns) resize(playerID string, by int) (own *line, length int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	own = t.players[playerID]
	if own == nil {
		own = &line{places: make(chan struct{}, MaxRequestsPerPlayer)}
		t.players[playerID] = own
	}
	if own.length += by; own.length == 0 {
		delete(t.players, playerID)
	}
	return own, own.length
}
