package jobs

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"satchel/internal/fault"
	"satchel/inventory"
	"satchel/store"
)

const (
	// firstPart is how many stacks to try once a whole inventory has proved too large for one change.
	firstPart = 8192
	maxRounds = 10
)

var errKeepsMoving = fault.Invalid("the job went round %d times, and players were still passing the item on; "+
	"stop the game from handing it out, then resume the job", maxRounds)

// replacer is the task of a replace job. A round replaces every item that was there at the job's AsOf, unless
// one moves out of an inventory before the job gets there. If any has, the job goes round again.
type replacer struct{ changer }

func (r replacer) page(ctx context.Context, players []string) error {
	catalog := r.Catalogs.Current()
	known, err := r.begin(ctx, players, catalog)
	if err != nil {
		return err
	}
	storedIDs := catalog.Resolve(r.job.PrototypeID).StoredIDs()
	refs, err := r.Store.InventoriesHolding(ctx, r.job, players, storedIDs)
	if err != nil {
		return err
	}
	if catalog, err = declaring(catalog, refs); err != nil {
		return err
	}
	answers, err := r.send(ctx, known, refs, catalog, r.replaceAll)
	if err != nil {
		return err
	}
	if !r.job.Moved {
		if r.job.Moved, err = r.anyMoved(ctx, players, storedIDs); err != nil {
			return err
		}
	}
	return r.end(ctx, players, known, answers)
}

// replaceAll takes as many changes as one inventory needs. The first bears the job's key, which shows that the
// inventory was changed. The others are safe to repeat by their nature, and need keys only to differ from it.
func (r replacer) replaceAll(ctx context.Context, request *inventory.Request) (changed bool, err error) {
	part := *r.operations[0].(*inventory.ReplacePrototype) //nolint:forcetypeassert // see [Replace]
	for {
		// The store may still be reading a request that was given up, so each has its own copy.
		attempt, operation := *request, part
		attempt.Parts = []inventory.Part{{Ref: request.Parts[0].Ref, Operations: []inventory.Operation{&operation}}}
		if changed {
			attempt.Options.IdempotencyKey = new(r.job.ID + "-" + rand.Text())
		}
		outcome, err := r.Store.Apply(ctx, &attempt)
		switch code := fault.CodeOf(err); {
		case err == nil && !outcome.Replayed && part.Limit == nil:
			return true, nil
		case err == nil || code == fault.IdempotencyMismatch:
			changed = true
		case code == fault.ItemNotFound:
			return changed, nil
		case code == fault.LimitExceeded && part.Limit == nil:
			part.Limit = new(firstPart)
		case code == fault.LimitExceeded && *part.Limit > 1:
			part.Limit = new(*part.Limit / 2)
		default:
			return changed, err
		}
		// A job that was cancelled meanwhile goes no further.
		if err := r.Store.LeaseJob(ctx, r.job, r.Lease); errors.Is(err, store.ErrJobLost) {
			return changed, fault.New(fault.Unavailable, "%v", err)
		} else if err != nil {
			return changed, err
		}
	}
}

// anyMoved reports whether an item may have left one of the players' inventories for another during this round.
func (r replacer) anyMoved(ctx context.Context, players, storedIDs []string) (bool, error) {
	refs, err := r.Store.InventoriesChanged(ctx, r.job, players)
	if err != nil {
		return false, err
	}
	held := func(item inventory.ItemChange) bool {
		return item.Before != nil && slices.Contains(storedIDs, item.Before.PrototypeID)
	}
	for _, ref := range refs {
		moved, err := r.Store.AnyChangeSince(ctx, ref, r.job.AsOf, func(change *inventory.Change) bool {
			return change.Links != nil && slices.ContainsFunc(change.Items, held)
		})
		// Where history is gone or damaged, one more round makes sure. That round has no need of these changes.
		switch code := fault.CodeOf(err); {
		case code == fault.Internal:
			r.Log.Error("a job could not read an inventory's history", "job", r.job.ID, "error", err)
			return true, nil
		case moved || code == fault.ResyncRequired:
			return true, nil
		case err != nil:
			return false, err
		}
	}
	return false, nil
}

func (r replacer) finish(ctx context.Context) (again bool, err error) {
	if !r.job.Moved {
		return false, nil
	}
	r.job.Round++
	r.job.After, r.job.AsOf, r.job.Moved = "", time.Time{}, false
	if err := r.Store.CheckpointJob(ctx, r.job); err != nil {
		return false, err
	}
	if r.job.Round%maxRounds == 0 {
		return false, errKeepsMoving
	}
	return true, nil
}
