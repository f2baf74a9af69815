package store

import (
	"context"
	"errors"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"satchel/internal/fault"
	"satchel/inventory"
)

var erasureShape = newShape(including(fieldErasedAt, fieldVacant))

// sweep deletes the history and receipts from before an inventory's last erasure.
func (s *Store) sweep(ctx context.Context, ref inventory.Ref) error {
	found, err := fetchInSession(ctx, s.inventories, erasureShape, []lookup{{id: ref.Key()}})
	if err != nil {
		return err
	}
	erasedAt := integer(field(found[0], fieldErasedAt))
	if erasedAt == 0 {
		return nil
	}
	if _, err := s.history.DeleteMany(ctx, doc("_id", doc("$gt", chunkID(ref, 0), "$lte", chunkID(ref, erasedAt)))); err != nil {
		return err
	}
	_, err = s.idempotency.DeleteMany(ctx, doc("_id", startingWith(ref.Key()), receiptEntry+"."+entryVersion, doc("$lte", erasedAt)))
	return err
}

// sweepIfErased follows a copy of history that no update confirmed: an erasure may have overtaken it.
func (s *Store) sweepIfErased(records ...*record) {
	for _, r := range records {
		if ref := r.ref; r.copied.through != 0 {
			s.running.Go(func() {
				err := s.run(s.lifetime, func(ctx context.Context) (err error) {
					defer fault.Catch(&err)
					return s.sweep(ctx, ref)
				})
				if err != nil && s.lifetime.Err() == nil {
					s.log.Warn("could not look for history copied during an erasure", "error", err)
				}
			})
		}
	}
}

// secondSweepDelay is far longer than a command that was sent before an erasure can stay on its way.
const secondSweepDelay = 5 * time.Minute

func (s *Store) sweeps() *mongo.Collection { return s.db.Collection("sweeps") }

// scheduleSweep allows for a server that writes a copy of history, or a job's results, behind the erasure,
// and dies before it can take that back.
func (e erasure) scheduleSweep(ctx context.Context) error {
	return e.run(ctx, func(ctx context.Context) error {
		_, err := e.sweeps().UpdateByID(ctx, e.playerID, mongo.Pipeline{doc("$set", doc("due", leaseEnd(secondSweepDelay)))},
			options.UpdateOne().SetUpsert(true))
		return err
	})
}

// SweepErased goes once more over the players who were erased a few minutes ago.
func (s *Store) SweepErased(ctx context.Context) error {
	due, err := s.findAll(ctx, s.sweeps(), doc("$expr", op("$lt", "$due", "$$NOW")), options.Find())
	if err != nil {
		return unavailableIfPassing(err)
	}
	var failures error
	for _, reminder := range due {
		err := s.sweepFor(ctx, reminder)
		if fault.CodeOf(err) == fault.Unavailable {
			return err
		}
		failures = errors.Join(failures, err) // One player's damaged data must not keep the others' from going.
	}
	return failures
}

func (s *Store) sweepFor(ctx context.Context, reminder bson.Raw) (err error) {
	defer fault.Catch(&err)
	if err := (erasure{s, keyIn(reminder)}).sweepAgain(ctx); err != nil {
		return err
	}
	return s.run(ctx, func(ctx context.Context) error {
		_, err := s.sweeps().DeleteOne(ctx, reminder)
		return err
	})
}

func (e erasure) sweepAgain(ctx context.Context) error {
	containers, err := e.Containers(ctx, e.playerID)
	if err != nil {
		return err
	}
	for _, container := range containers {
		ref := inventory.Ref{Player: e.playerID, Container: container}
		if err := e.run(ctx, func(ctx context.Context) error { return e.sweep(ctx, ref) }); err != nil {
			return err
		}
	}
	if err := e.leaveJobs(ctx); !errors.Is(err, errCreatedAgain) {
		return err
	}
	return nil
}
