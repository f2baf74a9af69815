package store

import (
	"context"
	"math"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

// SetRetention has MongoDB delete history once it is older than a duration, or keep it for ever if that is 0.
// An inventory's newest entries stay in its document whatever their age.
func (s *Store) SetRetention(ctx context.Context, retention time.Duration) error {
	const name, codeIndexNotFound, codeIndexOptionsConflict = "retention", 27, 85
	if retention == 0 {
		if err := s.history.Indexes().DropOne(ctx, name); !hasCode(err, codeIndexNotFound) {
			return err
		}
		return nil
	}
	seconds := int32(min(retention.Seconds(), math.MaxInt32))
	_, err := s.history.Indexes().CreateOne(ctx, mongo.IndexModel{
		Keys: doc(chunkTime, 1), Options: options.Index().SetName(name).SetExpireAfterSeconds(seconds),
	})
	if hasCode(err, codeIndexOptionsConflict) {
		return s.db.RunCommand(ctx, doc("collMod", s.history.Name(), "index", doc("name", name, "expireAfterSeconds", seconds))).Err()
	}
	return err
}

func (s *Store) retentionInForce(ctx context.Context) (time.Duration, error) {
	indexes, err := s.history.Indexes().ListSpecifications(ctx)
	for _, index := range indexes {
		if index.ExpireAfterSeconds != nil {
			return max(time.Duration(*index.ExpireAfterSeconds)*time.Second, 1), nil
		}
	}
	return 0, err
}
