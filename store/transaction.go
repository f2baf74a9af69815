package store

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readconcern"

	"satchel/internal/fault"
)

const (
	// missesBeforeLocking keeps a slower server from losing every race for a busy inventory.
	missesBeforeLocking = 2
	maxBackoff          = 12 * time.Millisecond
	// maxConflictPause is reached when a dead server's transaction holds a document until MongoDB ends it.
	maxConflictPause = 200 * time.Millisecond
)

var (
	errMissed  = errors.New("an inventory changed after it was read")
	errLimited = errors.New("an inventory is too large for its lane")
)

// transact runs commands in a transaction, again if MongoDB aborts it for a conflict.
// A failure to commit leaves the outcome open, and is UNAVAILABLE.
//
// The driver's WithTransaction commits and aborts with no deadline, so a silent network would hold
// the inventories, and Close, for ever.
func (s *Store) transact(commands func(context.Context) error) error {
	return s.causally(s.lifetime, s.timeout, func(ctx context.Context) error {
		var retries backoff
		for limit := maxBackoff; ; limit = min(2*limit, maxConflictPause) {
			err := s.attempt(ctx, commands)
			if !hasLabel(err, labelAborted) || ctx.Err() != nil {
				return err
			}
			if overloaded(err) {
				s.pause(retries.next())
			}
			s.pause(rand.N(limit)) //nolint:gosec // jitter
		}
	})
}

// attempt runs one transaction in the session of ctx.
func (s *Store) attempt(ctx context.Context, commands func(context.Context) error) error {
	session := mongo.SessionFromContext(ctx)
	if err := session.StartTransaction(options.Transaction().SetReadConcern(readconcern.Local())); err != nil {
		return err
	}
	if err := fault.Safely(func() error { return commands(ctx) }); err != nil {
		// Even after the deadline: until it is aborted, the transaction holds its documents.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), s.bulkTimeout())
		defer cancel()
		_ = session.AbortTransaction(ctx) // MongoDB ends one that it never hears of again.
		return err
	}
	var retries backoff
	for {
		err := fault.Safely(func() error { return session.CommitTransaction(ctx) })
		if err == nil {
			return nil
		}
		if !worthCommittingAgain(err) || ctx.Err() != nil || !s.pause(retries.next()) {
			return unavailable(err)
		}
	}
}

// updateAll writes the groups' changes inside a transaction. It returns errMissed unless all match.
func (s *Store) updateAll(ctx context.Context, groups []*group) error {
	var models []mongo.WriteModel
	for _, g := range groups {
		for _, r := range g.changed() {
			models = append(models, r.model)
		}
		models = append(models, g.recipientGuards()...)
	}
	if models == nil {
		return nil
	}
	result, err := s.inventories.BulkWrite(ctx, models)
	if mongo.IsDuplicateKeyError(err) || err == nil && int(result.MatchedCount+result.UpsertedCount) < len(models) {
		return errMissed
	}
	if err != nil {
		return err
	}
	return s.writeTrades(ctx, groups)
}

// writeLinked commits groups of several inventories each, all in one transaction. After a conflict
// each goes on by itself, so that one held document stalls neither the others nor the committer.
func (s *Store) writeLinked(groups []*group) {
	err := s.causally(s.lifetime, s.timeout, func(ctx context.Context) error {
		return s.attempt(ctx, func(ctx context.Context) error { return s.updateAll(ctx, groups) })
	})
	if !hasLabel(err, labelAborted) {
		s.conclude(err, groups...)
		return
	}
	for _, g := range groups {
		s.running.Go(func() {
			s.conclude(s.transact(func(ctx context.Context) error { return s.updateAll(ctx, []*group{g}) }), g)
		})
	}
}

func (s *Store) conclude(err error, groups ...*group) {
	switch {
	case err == nil:
		s.finish(groups...)
	case errors.Is(err, errMissed):
		for _, g := range groups {
			s.replan(g)
		}
	case errors.Is(err, errLimited):
		for _, g := range groups {
			g.changeLanes()
		}
		s.queue.release(groups...)
	default:
		s.abort(err, groups...)
	}
}

func (g *group) contended() bool {
	return slices.ContainsFunc(g.jobs, func(j *job) bool { return j.misses >= missesBeforeLocking })
}

// commitContended takes the group's inventories before reading them, so that no one can get in first.
// A standalone server has no transactions, and gets a pause of random length instead.
func (s *Store) commitContended(g *group) {
	if !s.replicated {
		s.pause(rand.N(maxBackoff)) //nolint:gosec // jitter
		for _, j := range g.jobs {
			j.misses = missesBeforeLocking - 1
		}
		s.queue.release(g)
		return
	}
	s.conclude(s.transact(func(ctx context.Context) error {
		if err := s.lock(ctx, g.records); err != nil {
			return err
		}
		if err := s.readGroups(ctx, fetchInSession, []*group{g}); err != nil {
			return err
		}
		if g.limited() {
			return errLimited
		}
		if g.overfull() {
			if err := s.archive(g.records); err != nil {
				return err
			}
		}
		if err := g.plan(); err != nil {
			return err
		}
		return s.updateAll(ctx, []*group{g})
	}), g)
}

// lock writes each document that exists, which holds it until the transaction ends.
func (s *Store) lock(ctx context.Context, records []*record) error {
	ids := make([]string, len(records))
	for i, r := range records {
		ids[i] = r.ref.Key()
	}
	_, err := s.inventories.UpdateMany(ctx, doc("_id", doc("$in", ids)), bson.M{"$inc": doc(fieldLock, 1)})
	return err
}
