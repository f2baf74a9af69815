package store

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

// retentionIndex names the index by which MongoDB deletes old history, and the one for old trade offers.
const retentionIndex = "retention"

// ApplyRetention is [Store.SetRetention] for a server, which runs it while it serves, because an index on a long
// history takes a while to build. It tries again for as long as MongoDB is unavailable, and logs any failure.
func (s *Store) ApplyRetention(ctx context.Context, retention time.Duration) {
	var retries backoff
	for {
		err := s.SetRetention(ctx, retention)
		switch {
		case err == nil:
			return
		case ctx.Err() != nil:
			s.log.Warn("stopped before --history-days was seen to be in force; the next start sets it")
			return
		case !passing(err):
			s.log.Error("--history-days is not in force", "error", err)
			return
		}
		s.log.Warn("--history-days is not in force yet; trying again", "error", err)
		if !s.pause(retries.next()) {
			return
		}
	}
}

// SetRetention has MongoDB delete history, and trade offers that have expired, once they are older than a duration,
// or keep them for ever if that is 0. An inventory's newest entries stay in its document whatever their age.
func (s *Store) SetRetention(ctx context.Context, retention time.Duration) error {
	if retention > math.MaxInt32*time.Second {
		retention = 0 // MongoDB cannot count so far, and its longest would delete sooner than was asked.
	}
	// The old retention ends in both before any slow build, since it may be deleting what is now to be kept.
	err := errors.Join(s.endOtherRetention(ctx, s.history, retention), s.endOtherRetention(ctx, s.trades(), retention))
	if err != nil || retention == 0 {
		return err
	}
	for collection, age := range map[*mongo.Collection]string{s.history: chunkTime, s.trades(): "expires"} {
		expiry := options.Index().SetName(retentionIndex).SetExpireAfterSeconds(int32(retention.Seconds()))
		if err := s.createIndexes(ctx, collection, mongo.IndexModel{Keys: doc(age, 1), Options: expiry}); err != nil {
			return fmt.Errorf("what is old is being kept: %w", err)
		}
	}
	return nil
}

// endOtherRetention drops a collection's index if it has another retention than the one wanted, and logs the change.
// Changing the index in place would need collMod, which the role readWrite lacks.
func (s *Store) endOtherRetention(ctx context.Context, collection *mongo.Collection, wanted time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	lifetimes, err := lifetimesIn(ctx, collection)
	if err != nil {
		return err
	}
	was, exists := lifetimes[retentionIndex]
	if exists && was != wanted {
		// It is not found if another server was quicker.
		if err := collection.Indexes().DropOne(ctx, retentionIndex); err != nil && !hasCode(err, codeIndexNotFound) {
			return fmt.Errorf("MongoDB may still be deleting %s after %s: %w", collection.Name(), inDays(was), err)
		}
	}
	for name, lifetime := range lifetimes {
		if name != retentionIndex && lifetime != wanted {
			return fmt.Errorf("the index %q, which Satchel did not make, deletes %s after %s: drop it",
				name, collection.Name(), inDays(lifetime))
		}
	}
	if was != wanted {
		s.log.Warn("changing the retention", "of", collection.Name(), "from", inDays(was), "to", inDays(wanted))
	}
	return nil
}

func inDays(retention time.Duration) string {
	if retention == 0 {
		return "for ever"
	}
	return fmt.Sprintf("%g days", retention.Hours()/24)
}

// lifetimesIn returns, by the name of each index that deletes documents, the age at which it does.
func lifetimesIn(ctx context.Context, collection *mongo.Collection) (map[string]time.Duration, error) {
	indexes, err := collection.Indexes().ListSpecifications(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the retention of %s: %w", collection.Name(), err)
	}
	lifetimes := map[string]time.Duration{}
	for _, index := range indexes {
		if index.ExpireAfterSeconds != nil {
			lifetimes[index.Name] = max(time.Duration(*index.ExpireAfterSeconds)*time.Second, 1)
		}
	}
	return lifetimes, nil
}

// retentionInForce returns the age at which MongoDB deletes history, or 0 if it never does.
func (s *Store) retentionInForce(ctx context.Context) (time.Duration, error) {
	lifetimes, err := lifetimesIn(ctx, s.history)
	if len(lifetimes) == 0 {
		return 0, err
	}
	return slices.Min(slices.Collect(maps.Values(lifetimes))), nil
}
