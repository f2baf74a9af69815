// Package seed fills a database with generated players.
package seed

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"satchel/internal/attr"
	"satchel/inventory"
	"satchel/prototypes"
	"satchel/store"
)

// Prefix starts the ids of the players that `satchel seed` makes.
const Prefix = "player"

const (
	itemsPerBatch      = 50_000
	maxPlayersPerBatch = 1000
	batchesInFlight    = 3
)

// Range is a number of items, or the bounds of one: "100" or "100-101".
type Range struct{ Min, Max int }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (r *Range) UnmarshalText(text []byte) error {
	low, high, isRange := strings.Cut(string(text), "-")
	if !isRange {
		high = low
	}
	var lowErr, highErr error
	r.Min, lowErr = strconv.Atoi(low)
	r.Max, highErr = strconv.Atoi(high)
	if lowErr != nil || highErr != nil || r.Min > r.Max || r.Max > prototypes.MaxCapacity {
		return fmt.Errorf("%q is not a number such as 100 or a range such as 100-101, up to %d", text, prototypes.MaxCapacity)
	}
	return nil
}

// of returns the number of items for one player, spread evenly over the range.
func (r Range) of(player int) int { return r.Min + player%(r.Max-r.Min+1) }

// Config describes the players to make.
type Config struct {
	Catalog   *prototypes.Catalog
	Prefix    string
	Players   int
	Items     Range
	Container string
	// Progress is told of players as they are done, from several goroutines.
	Progress func(players int)
}

// Run creates the players who do not exist yet, and returns how many those were.
// A player's items depend only on the player's number and the catalog.
func Run(ctx context.Context, db *store.Store, config Config) (int, error) {
	choices := slices.DeleteFunc(slices.Clone(config.Catalog.All()), func(p *prototypes.Prototype) bool { return p.Retired })
	switch err := inventory.CheckContainer(config.Catalog, config.Container); {
	case err != nil:
		return 0, err
	case config.Players < 1:
		return 0, errors.New("the number of players must be at least 1")
	case len(choices) == 0 && config.Items.Max > 0:
		return 0, errors.New("the catalog has no prototypes to make items of: give --catalog or --demo")
	}
	var created atomic.Int64
	batches, running := errgroup.WithContext(ctx)
	batches.SetLimit(batchesInFlight)
	size := min(max(itemsPerBatch/max(config.Items.Max, 1), 1), maxPlayersPerBatch)
	for first := 0; first < config.Players && running.Err() == nil; first += size {
		batches.Go(func() error {
			ids := make([]string, min(size, config.Players-first))
			for i := range ids {
				ids[i] = config.Prefix + strconv.Itoa(first+i)
			}
			count, err := db.Seed(running, ids, config.Container, func(i int) iter.Seq[*inventory.Item] {
				return itemsOf(first+i, config.Items.of(first+i), choices)
			})
			created.Add(int64(count))
			config.Progress(len(ids))
			return err
		})
	}
	err := batches.Wait()
	if ctx.Err() != nil {
		err = errors.New("stopped early; run the same command to resume")
	}
	return int(created.Load()), err
}

func itemsOf(player, count int, choices []*prototypes.Prototype) iter.Seq[*inventory.Item] {
	return func(yield func(*inventory.Item) bool) {
		random := rand.New(rand.NewPCG(uint64(player), 0)) //nolint:gosec // repeatable on purpose
		item := &inventory.Item{Quantity: 1, Attributes: attr.Map{}}
		for range count {
			item.PrototypeID = choices[random.IntN(len(choices))].ID
			item.Attributes["power"], item.Attributes["health"] = random.Int64N(500), 1+random.Int64N(100)
			if !yield(item) {
				return
			}
		}
	}
}
