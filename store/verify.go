package store

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"golang.org/x/sync/errgroup"

	"satchel/inventory"
)

const (
	verifyBatch    = 200
	verifyIDBatch  = 10_000
	verifyInFlight = 16
	// furtherLooks is how often a difference must be seen again before it is reported.
	furtherLooks = 2
)

// Difference is one way in which an inventory disagrees with itself, its history or another.
type Difference struct {
	Ref     inventory.Ref
	Message string
}

func (d Difference) String() string {
	return fmt.Sprintf("player %q, %s: %s", d.Ref.Player, d.Ref.Container, d.Message)
}

// VerifyOptions say what to verify. The zero value verifies everything.
type VerifyOptions struct {
	// Player, if set, limits it to one player's inventories.
	Player string
	// Retention explains missing history that is older. It defaults to the one in force.
	Retention time.Duration
	// Settle is how long an erasure or a seeding gets to finish before what it left half done
	// is reported. It is spent only if there is something to report, and defaults to the store's timeout.
	Settle time.Duration
	// Progress, if set, is told of inventories as they are checked.
	Progress func(inventories int)
}

// Verification is the outcome of [Store.Verify].
type Verification struct {
	Inventories int
	// Differences are in order of inventory.
	Differences []Difference
}

// verifier holds what one verification must remember from one batch to the next.
type verifier struct {
	*Store
	VerifyOptions

	mu sync.Mutex
	// suspects are the differences of the latest look, by inventory's key.
	suspects map[string][]string
	// homes finds the key of the inventory in which an item was made.
	homes map[inventory.Origin]string
	// moved lists the items that are not where they were made.
	moved []holding
}

// Verify checks every inventory against its own history, and against those it has dealt with.
// It only reads, and other servers may be writing. An error means that it could not finish.
func (s *Store) Verify(ctx context.Context, how VerifyOptions) (result Verification, err error) {
	v := &verifier{Store: s, VerifyOptions: how, suspects: map[string][]string{}, homes: map[inventory.Origin]string{}}
	if v.Retention == 0 {
		if v.Retention, err = s.retentionInForce(ctx); err != nil {
			return result, err
		}
	}
	err = v.scan(ctx, s.inventories, options.Find().SetLimit(verifyBatch), func(batch []bson.Raw) error {
		for _, stored := range batch {
			v.noteItems(stored)
		}
		result.Inventories += len(batch)
		defer orNoProgress(v.Progress)(len(batch))
		return v.checkBatch(ctx, batch)
	})
	if err != nil {
		return result, err
	}
	if err := v.scan(ctx, s.history, options.Find().SetLimit(verifyIDBatch).SetProjection(including("_id")), v.noteStrayHistory); err != nil {
		return result, err
	}
	for range furtherLooks {
		if err := v.lookAgain(ctx); err != nil {
			return result, err
		}
	}
	if err := v.findDoubles(ctx); err != nil {
		return result, err
	}
	for _, key := range slices.Sorted(maps.Keys(v.suspects)) {
		for _, message := range v.suspects[key] {
			result.Differences = append(result.Differences, Difference{refOf([]byte(key)), message})
		}
	}
	return result, nil
}

// scan reads the wanted players' documents in order, with no cursor left open between batches.
func (v *verifier) scan(ctx context.Context, from *mongo.Collection, find *options.FindOptionsBuilder, visit func([]bson.Raw) error) error {
	bounds := doc("$gt", "")
	if v.VerifyOptions.Player != "" {
		bounds = startingWith(v.VerifyOptions.Player)
	}
	find.SetSort(doc("_id", 1))
	for {
		batch, err := v.findAll(ctx, from, doc("_id", bounds), find)
		if err != nil || len(batch) == 0 {
			return err
		}
		if err := visit(batch); err != nil {
			return err
		}
		bounds[0].Value = keyIn(batch[len(batch)-1])
	}
}

func keyIn(stored bson.Raw) string { return string(text(field(stored, "_id"))) }

func (v *verifier) checkBatch(ctx context.Context, batch []bson.Raw) error {
	checks, ctx := errgroup.WithContext(ctx)
	checks.SetLimit(verifyInFlight)
	for _, stored := range batch {
		checks.Go(func() error {
			found, err := v.audit(ctx, stored)
			if found != nil {
				v.mu.Lock()
				defer v.mu.Unlock()
				v.suspects[keyIn(stored)] = found
			}
			return err
		})
	}
	return checks.Wait()
}

const strayHistory = "it has history, and the inventory itself is missing"

func (v *verifier) noteStrayHistory(chunks []bson.Raw) error {
	for _, chunk := range chunks {
		id := keyIn(chunk)
		key := id[:max(strings.LastIndex(id, inventory.Separator), 0)]
		if _, seen := v.homes[refOf([]byte(key)).Origin()]; !seen {
			v.suspects[key] = []string{strayHistory}
		}
	}
	return nil
}

// lookAgain clears the suspects that were only caught in the middle of an erasure or a seeding.
func (v *verifier) lookAgain(ctx context.Context) error {
	if len(v.suspects) == 0 {
		return nil
	}
	select {
	case <-time.After(cmp.Or(v.Settle, v.timeout) / furtherLooks):
	case <-ctx.Done():
		return ctx.Err()
	}
	for keys := range slices.Chunk(slices.Sorted(maps.Keys(v.suspects)), verifyBatch) {
		batch, err := v.findAll(ctx, v.inventories, doc("_id", doc("$in", keys)), options.Find())
		if err != nil {
			return err
		}
		for _, stored := range batch {
			delete(v.suspects, keyIn(stored))
		}
		if err := v.checkBatch(ctx, batch); err != nil {
			return err
		}
	}
	return nil
}
