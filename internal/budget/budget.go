// Package budget shares one server's memory and time among its callers.
//
// Each request has an [Account]. Whatever fetches, decodes or writes something for the request charges the account,
// and gives up if that is refused. Memory comes back when the account closes. Cost is work, which does not come
// back: it counts against a player's rate.
package budget

import (
	"cmp"
	"sync"

	"github.com/maypok86/otter/v2"
	"golang.org/x/sync/semaphore"
)

const (
	// DefaultBytes keeps a server under 500 MB, with its caches and the garbage that it has yet to collect.
	DefaultBytes = 256 << 20
	// MinBytes leaves a player room to change an inventory of ordinary size.
	MinBytes = 64 << 20

	// modestBytes is what a caller may hold however busy the large requests of others keep the server.
	modestBytes = 256 << 10
	// maxRatedPlayers bounds the rates in memory. Those who call least are forgotten first.
	maxRatedPlayers = 50_000
)

// Budget is the memory that all of a server's requests may hold together.
type Budget struct {
	bytes      int
	playerRate int
	rates      *otter.Cache[string, *rate]
	// replies is the room for MongoDB's answers to players, whose size is not known until they have arrived.
	replies *semaphore.Weighted

	// mu guards what follows, and every holder and account.
	mu      sync.Mutex
	held    int
	holders map[Caller]*holder
}

// Caller is whoever has a share: one player, or one subject among the staff.
type Caller struct {
	ID     string
	Player bool
}

// holder is a caller who has accounts open.
type holder struct {
	Caller
	accounts, held int
	// rate is nil for staff, and where players' rates are not limited.
	rate *rate
	// reads has a place for each read of the database that a player has under way.
	reads chan struct{}
}

// New returns a budget of some bytes, or DefaultBytes for 0. playerRate is in requests a second, or 0 for any number.
func New(bytes, playerRate int) *Budget {
	bytes = cmp.Or(bytes, DefaultBytes)
	return &Budget{
		bytes: bytes, playerRate: playerRate, holders: map[Caller]*holder{},
		rates:   otter.Must(&otter.Options[string, *rate]{MaximumSize: maxRatedPlayers}),
		replies: semaphore.NewWeighted(int64(bytes / 4)),
	}
}

// Held returns the bytes that requests hold now.
func (b *Budget) Held() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.held
}

// share returns the most that a caller may hold while the others hold what they do.
//
// A player gets half of what the others leave of the players' half. So the shares shrink as large requests crowd
// in, and the largest are refused first. Staff can use the other half too, but for an eighth that is kept for
// modest callers.
func (b *Budget) share(caller Caller, heldByOthers int) int {
	large := min(b.bytes*3/4, b.bytes*7/8-heldByOthers)
	if caller.Player {
		large = (b.bytes/2 - heldByOthers) / 2
	}
	return max(large, min(modestBytes, b.bytes-heldByOthers))
}
