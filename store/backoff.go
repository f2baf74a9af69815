package store

import (
	"math/rand/v2"
	"time"
)

const (
	firstRetryPause   = 50 * time.Millisecond
	longestRetryPause = 2 * time.Second
)

// backoff spaces out the repeats of one command, so that they do not add to the load of a MongoDB that is
// turning commands away. Its zero value is ready for use.
type backoff struct{ limit time.Duration }

// next returns the pause before the next repeat. Each is about twice the last, and is random so that
// commands that failed together do not return together.
func (b *backoff) next() time.Duration {
	b.limit = min(max(2*b.limit, firstRetryPause), longestRetryPause)
	return b.limit/2 + rand.N(b.limit/2) //nolint:gosec // jitter
}
