package localdb

import (
	"cmp"
	"context"
	"errors"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"satchel/internal/localdb/mongod"
)

// stopLimit leaves time to write a full cache to a slow disk.
const stopLimit = 2 * time.Minute

var errStillRunning = errors.New("still running")

// stop shuts mongod down, whoever started it, and waits for it to exit. It needs the control lock.
func (db *DB) stop(ctx context.Context) error {
	if db.child != nil {
		// This reaps it, or ends it if it hangs; the journal has every acknowledged write.
		defer db.child.Kill()
	}
	s, err := loadState(db.dir)
	if err != nil {
		return err
	}
	// Without force and the zero timeout, a primary waits for a successor.
	shutdown := bson.D{{Key: "shutdown", Value: 1}, {Key: "force", Value: true}, {Key: "timeoutSecs", Value: 0}}
	accepted := false
	err = s.asMember(db.running).Await(ctx, func(ctx context.Context, admin *mongo.Database) error {
		if accepted {
			return errStillRunning
		}
		err := admin.RunCommand(ctx, shutdown).Err()
		accepted = mongo.IsNetworkError(err) // mongod hangs up in place of an answer
		return cmp.Or(err, errStillRunning)
	})
	if errors.Is(err, mongod.ErrExited) {
		return nil
	}
	return err
}
