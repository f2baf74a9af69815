package store

import (
	"context"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

// migration is one step in bringing stored data up to date.
//
// A step may be cut short and run again, and several servers may run it at once, even while one that has finished
// is serving. So it changes documents in place, each with one guarded update, and leaves alone what is up to date.
// Its context has no deadline, because it may have to read a whole collection.
type migration struct {
	name string
	run  func(*Store, context.Context) error
}

// migrations are numbered by their place, from 1. Add new ones at the end. A new database goes through them too.
var migrations = []migration{
	{"remove players' reasons from other players' history", (*Store).stripForeignReasons},
	{"remember what earlier catalogs had", (*Store).rememberEarlierCatalogs},
	{"list the players whom each job has changed", (*Store).listChangedPlayers},
	{"remove other players' ids from jobs' results", (*Store).stripResultMessages},
	{"confirm the removals that stored jobs make", (*Store).confirmStoredRemovals},
}

const formatID = "format"

// storedFormat is the document in meta that says what a database, or an export, holds.
type storedFormat struct {
	Version int `bson:"v"`
	// Migrated counts the migrations that have finished.
	Migrated int `bson:"migrated"`
}

// check refuses what a newer Satchel has written.
func (f storedFormat) check(what string) error {
	switch {
	case f.Version > FormatVersion:
		return fmt.Errorf("%s has format %d and this Satchel knows only up to %d: upgrade Satchel",
			what, f.Version, FormatVersion)
	case f.Migrated > len(migrations):
		return fmt.Errorf("%s has had %d migrations and this Satchel knows only %d: upgrade Satchel",
			what, f.Migrated, len(migrations))
	}
	return nil
}

// migrate runs the migrations that the database has not had.
func (s *Store) migrate(ctx context.Context) error {
	formats, err := findDecoded[storedFormat](ctx, s, s.meta(), doc("_id", formatID), options.Find())
	if len(formats) == 0 || formats[0].Migrated == len(migrations) {
		return err
	}
	// An import that is resumed compares what is stored with its file, so it migrates only once it has finished.
	if importing, err := s.importing(ctx); importing || err != nil {
		return err
	}
	hasData, err := s.holdsAny(ctx, s.inventories)
	if err != nil {
		return err
	}
	// The format rises first, so that an older Satchel refuses a database that is half migrated.
	if err := s.updateFormat(ctx, "$max", "v", FormatVersion); err != nil {
		return err
	}
	for number := formats[0].Migrated + 1; number <= len(migrations); number++ {
		step := migrations[number-1]
		if hasData {
			s.log.Info("migrating the database", "step", number, "of", len(migrations), "to", step.name)
		}
		if err := step.run(s, ctx); err != nil {
			return fmt.Errorf("migration %d, to %s, stopped; the next start carries on: %w", number, step.name, err)
		}
		if err := s.updateFormat(ctx, "$max", "migrated", number); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) updateFormat(ctx context.Context, modifier, name string, value int) error {
	err := s.causally(ctx, max(s.timeout, DefaultTimeout), func(ctx context.Context) error {
		_, err := s.meta().UpdateByID(ctx, formatID, doc(modifier, doc(name, value)))
		return err
	})
	if err != nil {
		return fmt.Errorf("record the format of the database %q: %w", s.db.Name(), err)
	}
	return nil
}
