package localdb

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/natefinch/atomic"

	"satchel/internal/localdb/install"
	"satchel/internal/localdb/mongod"
)

// portPolicy says whether a start may leave the remembered port when it is taken.
type portPolicy int

const (
	keepPort portPolicy = iota
	anyPort
)

// ensureServing returns once a mongod on the folder takes writes. It needs the control lock.
func (db *DB) ensureServing(ctx context.Context, policy portPolicy) (state, error) {
	for {
		s, err := loadState(db.dir)
		if err != nil {
			return state{}, err
		}
		alive, err := claim(db.dir.lock("alive"))
		if err == nil {
			err = db.start(ctx, &s, alive, policy)
			return s, err
		} else if !errors.Is(err, errClaimed) {
			return state{}, err
		}
		if s.Port == 0 {
			return state{}, errors.New("mongod is running but state.json is gone; stop mongod and start again")
		}
		// A mongod left by a killed Satchel may be half set up, or on its way down.
		if err := db.setUp(ctx, &s, db.running); !errors.Is(err, mongod.ErrExited) {
			return s, err
		}
	}
}

// running reports whether any mongod holds the folder. It needs the control lock.
func (db *DB) running() bool {
	alive, err := claim(db.dir.lock("alive"))
	if err == nil {
		release(alive)
	}
	return errors.Is(err, errClaimed)
}

// start runs a new mongod, which takes over the alive lock.
func (db *DB) start(ctx context.Context, s *state, alive *os.File, policy portPolicy) error {
	child, err := db.launch(ctx, s, alive, policy)
	if err != nil {
		release(alive)
		return err
	}
	_ = alive.Close()
	db.child = child

	err = db.setUp(ctx, s, child.Running)
	if err == nil {
		return nil
	}
	if errors.Is(err, mongod.ErrExited) {
		err = child.Failure()
	}
	child.Kill()
	if s.Creating {
		err = errors.Join(err, os.RemoveAll(db.dir.data()))
	}
	return err
}

func (db *DB) launch(ctx context.Context, s *state, alive *os.File, policy portPolicy) (*mongod.Process, error) {
	empty, err := prepareData(db.dir, s.Creating)
	if err != nil {
		return nil, err
	}
	if s.Creating = empty; empty {
		s.Series = ""
	}
	binary, err := install.Find(ctx, s.Series, db.progress)
	if err != nil {
		return nil, err
	}
	if policy == anyPort || s.Port == 0 {
		if s.Port, err = mongod.FreePort(s.Port); err != nil {
			return nil, err
		}
	}
	if err := s.save(db.dir); err != nil {
		return nil, err
	}
	if err := atomic.WriteFile(db.dir.keyFile(), strings.NewReader(s.Key)); err != nil {
		return nil, err
	}
	// mongod refuses a key file that others can read, as a restored one may be.
	if err := os.Chmod(db.dir.keyFile(), 0o600); err != nil {
		return nil, err
	}
	if err := trimLog(db.dir.log()); err != nil {
		return nil, err
	}
	return mongod.Start(mongod.Options{
		Binary: binary, DBPath: db.dir.data(), LogPath: db.dir.log(), Port: s.Port, Inherit: alive,
		Flags: append(tuningFlags(availableMemory()),
			"--replSet", mongod.ReplicaSet,
			"--keyFile", db.dir.keyFile(),
			"--setParameter", "enableLocalhostAuthBypass=false",
		),
	})
}

// prepareData makes sure that the data folder exists, and reports whether it is empty.
func prepareData(dir folder, interrupted bool) (empty bool, err error) {
	entries, err := os.ReadDir(dir.data())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	if len(entries) > 0 {
		if !interrupted {
			return false, nil
		}
		// mongod cannot always recover files that it was still creating. They are
		// moved, not deleted, in case someone has put a backup there since.
		aside := dir.data() + ".unfinished-" + time.Now().UTC().Format("20060102T150405.000")
		if err := os.Rename(dir.data(), aside); err != nil {
			return false, err
		}
	}
	return true, os.MkdirAll(dir.data(), 0o700)
}
