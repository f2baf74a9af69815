package store

import (
	"context"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

const (
	snapshotWindow = "minSnapshotHistoryWindowInSeconds"
	// dumpWindow is how many seconds one export can take on a server that lets it keep its snapshot.
	dumpWindow int64 = 6 * 60 * 60

	// windowMarkID names a note of what the window was before an export raised it. It is not itself exported.
	windowMarkID = "export"
	// windowLease is how long after its export last renewed it a mark counts as left behind.
	windowLease = time.Minute
)

// administer outlasts an interrupt, which must not keep a setting from being put back.
func (s *Store) administer(ctx context.Context, command bson.D) (bson.Raw, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), s.timeout)
	defer cancel()
	return s.client.Database("admin").RunCommand(ctx, command).Raw()
}

func (s *Store) window(ctx context.Context) (int64, error) {
	reply, err := s.administer(ctx, doc("getParameter", 1, snapshotWindow, 1))
	return integer(field(reply, snapshotWindow)), err
}

// keepSnapshots has MongoDB keep old versions of documents until release is called.
func (s *Store) keepSnapshots(ctx context.Context) (release func() error) {
	nothing := func() error { return nil }
	was, err := s.window(ctx)
	if was == dumpWindow {
		marks, _ := s.findAll(ctx, s.meta(), doc("_id", windowMarkID), options.Find())
		if len(marks) == 0 {
			s.log.Warn("an export of another database is running, or was killed and left this setting raised", "setting", snapshotWindow, "seconds", was)
			return nothing
		}
		was = integer(field(marks[0], "was"))
	}
	if was >= dumpWindow {
		return nothing
	}
	if err == nil {
		_, err = s.administer(ctx, doc("setParameter", 1, snapshotWindow, dumpWindow))
	}
	if err != nil {
		s.log.Warn("MongoDB did not let this setting be raised, so the export must end within it", "setting", snapshotWindow, "error", err)
		return nothing
	}
	stopMarking := s.markWindow(ctx, was)
	return func() error {
		stopMarking()
		return s.putWindowBack(ctx, was)
	}
}

// markWindow keeps the mark fresh until stop is called. An export by a user who may not write goes on without one.
func (s *Store) markWindow(ctx context.Context, was int64) (stop func()) {
	mark := func() {
		_ = s.run(context.WithoutCancel(ctx), func(ctx context.Context) error {
			_, err := s.meta().UpdateByID(ctx, windowMarkID, mongo.Pipeline{doc("$set", doc("was", was, "leased", leaseEnd(windowLease)))},
				options.UpdateOne().SetUpsert(true))
			return err
		})
	}
	mark()
	return repeatEvery(windowLease/4, mark)
}

// putWindowBack leaves alone a window that a restart or a person has changed since it was raised.
func (s *Store) putWindowBack(ctx context.Context, was int64) error {
	now, err := s.window(ctx)
	if now == dumpWindow {
		_, err = s.administer(ctx, doc("setParameter", 1, snapshotWindow, was))
	}
	if err != nil {
		return fmt.Errorf("put MongoDB's %s back to %d: %w", snapshotWindow, was, err)
	}
	// A mark that stays does no harm, now that the window is not raised.
	_ = s.run(context.WithoutCancel(ctx), func(ctx context.Context) error {
		_, err := s.meta().DeleteOne(ctx, doc("_id", windowMarkID))
		return err
	})
	return nil
}

// TidyAfterExport puts back MongoDB's snapshot window if an export that raised it has died.
func (s *Store) TidyAfterExport(ctx context.Context) error {
	marks, err := s.findAll(ctx, s.meta(), doc("_id", windowMarkID, "$expr", op("$lt", "$leased", "$$NOW")), options.Find())
	if len(marks) == 0 {
		return err
	}
	return s.putWindowBack(ctx, integer(field(marks[0], "was")))
}
