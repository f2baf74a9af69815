package store

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

const (
	// importTurnID names the lease in meta of the import of rows that is running. It is not exported.
	importTurnID = "rowImport"
	importLease  = 10 * time.Second
)

var errImportOvertaken = errors.New("this import stood still for so long that another has begun; run it again")

// InImportTurn runs an import of rows while no other runs. An import looks for the ids that are in as it begins,
// so two at once could each put one row in a different inventory.
func (s *Store) InImportTurn(ctx context.Context, work func(context.Context) error) error {
	holder := rand.Text()
	if err := s.awaitImportTurn(ctx, holder); err != nil {
		return err
	}
	working, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	stopRenewing := repeatEvery(importLease/4, func() {
		if mine, err := s.leaseImportTurn(working, holder); err == nil && !mine {
			stop(errImportOvertaken)
		}
	})
	err := work(working)
	stopRenewing()
	// A lease that stays only makes the next import wait until it runs out.
	_ = s.run(context.WithoutCancel(ctx), func(ctx context.Context) error {
		_, err := s.meta().DeleteOne(ctx, doc("_id", importTurnID, "holder", holder))
		return err
	})
	if err != nil && working.Err() != nil {
		return context.Cause(working)
	}
	return err
}

func (s *Store) awaitImportTurn(ctx context.Context, holder string) error {
	const pause = 250 * time.Millisecond
	announce := sync.OnceFunc(func() { s.log.Info("waiting for another import of rows to end") })
	for {
		if mine, err := s.leaseImportTurn(ctx, holder); mine || err != nil {
			return err
		}
		announce()
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// leaseImportTurn takes or renews the lease, unless someone else holds it.
func (s *Store) leaseImportTurn(ctx context.Context, holder string) (mine bool, err error) {
	isFree := op("$or", op("$eq", "$holder", holder), op("$lt", "$leased", "$$NOW"))
	taken := doc("_id", importTurnID, "holder", holder, "leased", leaseEnd(importLease))
	take := mongo.Pipeline{doc("$replaceWith", op("$cond", isFree, taken, "$$ROOT"))}
	err = s.run(ctx, func(ctx context.Context) error {
		lease, err := s.meta().FindOneAndUpdate(ctx, doc("_id", importTurnID), take,
			options.FindOneAndUpdate().SetUpsert(true).SetReturnDocument(options.After)).Raw()
		mine = err == nil && string(text(field(lease, "holder"))) == holder
		return ignoreDuplicates(err)
	})
	return mine, err
}

// repeatEvery calls an action at each interval until stop is called, which waits for a call in progress.
func repeatEvery(interval time.Duration, action func()) (stop func()) {
	ended := make(chan struct{})
	var repeating sync.WaitGroup
	repeating.Go(func() {
		for {
			select {
			case <-time.After(interval):
				action()
			case <-ended:
				return
			}
		}
	})
	return func() {
		close(ended)
		repeating.Wait()
	}
}
