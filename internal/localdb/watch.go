package localdb

import (
	"context"
	"log/slog"
	"time"
)

const (
	watchInterval = 250 * time.Millisecond
	failurePause  = 3 * time.Second
)

// watch keeps mongod running and its log short, until ctx ends. Every open DB
// watches, so it does not matter which of them are left.
func (db *DB) watch(ctx context.Context) {
	pause := watchInterval
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		pause = watchInterval
		if err := db.withControl(ctx, db.tend); err != nil && ctx.Err() == nil {
			slog.Error("cannot look after the managed database; trying again", "error", err)
			pause = failurePause
		}
	}
}

func (db *DB) tend(ctx context.Context) error {
	if db.running() {
		return trimLog(db.dir.log())
	}
	slog.Warn("the managed mongod has stopped; restarting it", "log", db.dir.log())
	_, err := db.ensureServing(ctx, keepPort)
	return err
}
