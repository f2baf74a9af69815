// Package localdb runs the managed database: one mongod for each data folder,
// shared by every Satchel process that opens the folder.
//
// Three file locks coordinate the processes. The system releases a lock when its
// holder dies, so a crash leaves nothing to clean up:
//
//   - users is shared by every open DB. Whoever can have it alone is the last one.
//   - control is held while checking, starting or stopping mongod.
//   - alive is held by mongod itself, which inherits it.
package localdb

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"satchel/internal/localdb/mongod"
)

const lockRetry = 20 * time.Millisecond

// Config says where the managed database lives.
type Config struct {
	// DataDir is Satchel's data folder. It is created if it is missing.
	DataDir string
	// Progress receives messages about installing mongod. It may be nil.
	Progress io.Writer
}

// DB is one user's hold on the managed database. Until it is closed, mongod is
// kept running at the same URI.
type DB struct {
	dir      folder
	progress io.Writer
	users    *flock.Flock
	uri      string
	// child is the last mongod that this DB started, if any. The control lock guards it.
	child *mongod.Process

	stopWatching context.CancelFunc
	watcher      sync.WaitGroup
	closeOnce    sync.Once
	closeErr     error
}

// Open joins the mongod that runs on the data folder, or starts one, and returns
// once it takes writes. Cancelling ctx afterwards has no effect.
func Open(ctx context.Context, config Config) (*DB, error) {
	if config.DataDir == "" {
		return nil, errors.New("managed database: no data folder given")
	}
	dir, err := filepath.Abs(config.DataDir)
	if err != nil {
		return nil, fmt.Errorf("managed database: %w", err)
	}
	db := &DB{dir: folder(dir), progress: config.Progress, users: flock.New(folder(dir).lock("users"))}
	if err := os.MkdirAll(db.dir.control(), 0o700); err != nil {
		return nil, fmt.Errorf("managed database: %w", err)
	}
	if err := db.withControl(ctx, db.join); err != nil {
		return nil, fmt.Errorf("managed database in %s: %w", dir, err)
	}
	ctx, db.stopWatching = context.WithCancel(context.WithoutCancel(ctx))
	db.watcher.Go(func() { db.watch(ctx) })
	return db, nil
}

// URI returns the connection string. It holds the password: never log it.
func (db *DB) URI() string { return db.uri }

// Close gives up the hold. If no other DB is open on the folder, in any process,
// it shuts mongod down and waits for it to exit. It may be called more than once.
func (db *DB) Close() error {
	db.closeOnce.Do(func() {
		db.stopWatching()
		db.watcher.Wait()
		ctx, cancel := context.WithTimeout(context.Background(), stopLimit)
		defer cancel()
		if err := errors.Join(db.withControl(ctx, db.leave), db.users.Unlock()); err != nil {
			db.closeErr = fmt.Errorf("stop the managed database in %s: %w", db.dir, err)
		}
	})
	return db.closeErr
}

func (db *DB) join(ctx context.Context) error {
	alone, err := db.noUsers()
	if err != nil {
		return err
	}
	// An exclusive hold is only ever taken under the control lock, so this does not wait.
	if err := db.users.RLock(); err != nil {
		return err
	}
	policy := keepPort // other users have it in their URIs
	if alone {
		policy = anyPort
	}
	current, err := db.ensureServing(ctx, policy)
	if err != nil {
		return errors.Join(err, db.users.Unlock())
	}
	db.uri = current.uri()
	return nil
}

func (db *DB) leave(ctx context.Context) error {
	if err := db.users.Unlock(); err != nil {
		return err
	}
	if last, err := db.noUsers(); err != nil || !last {
		return err
	}
	return db.stop(ctx)
}

// noUsers needs the control lock, and that db itself is not counted as a user.
func (db *DB) noUsers() (bool, error) {
	free, err := db.users.TryLock()
	return free, errors.Join(err, db.users.Unlock())
}

func (db *DB) withControl(ctx context.Context, action func(context.Context) error) error {
	control := flock.New(db.dir.lock("control"))
	if _, err := control.TryLockContext(ctx, lockRetry); err != nil {
		return err
	}
	return errors.Join(action(ctx), control.Unlock())
}
