package cli

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"satchel/internal/livecatalog"
	"satchel/store"
)

type catalogCommands struct {
	Publish   publishCommand       `cmd:"" help:"Show how files differ from the database's catalog, and make them its next revision."`
	Diff      diffCommand          `cmd:"" help:"Show how files differ from the catalog that the server uses."`
	Export    catalogExportCommand `cmd:"" help:"Print the catalog that the server uses as one JSON file, which loads as a catalog."`
	Rollback  rollbackCommand      `cmd:"" help:"Publish an earlier revision again."`
	Revisions revisionsCommand     `cmd:"" help:"List the revisions, newest first."`
}

func (catalogCommands) Help() string {
	return `Servers started without --catalog follow what is published. One that has --catalog records its
files as revisions too, and ignores what is published.

Examples:

    satchel catalog publish ./catalog --note "Winter event"
    satchel catalog diff ./catalog
    satchel catalog export > catalog.json
    satchel catalog rollback 7`
}

// revisions is the catalog that these commands work on.
type revisions struct {
	*livecatalog.Database
	db *store.Store
	// filesOwn says that the last server to start had --catalog.
	filesOwn bool
}

// What a command works on: the published catalog, which it is about to replace, or the one that the server uses.
const (
	onPublished = false
	onInUse     = true
)

// withRevisions runs a command's work on the database's catalog. Where there is no revision of the kind
// wanted, it takes the newest of the other, so that a game can move from its files to the database.
func (f *databaseFlags) withRevisions(ctx context.Context, c console, inUse bool, work func(revisions) error) error {
	f.Catalog, f.mustExist = "", f.mustExist && !f.Demo
	return f.withWhole(ctx, c, func(db *store.Store) error {
		kind, err := f.revisionsToUse(ctx, c, db)
		if err != nil {
			return err
		}
		r := revisions{db: db, filesOwn: kind == store.FilesRevision}
		if !inUse {
			kind = store.PublishedRevision
		}
		newest, err := db.NewestRevision(ctx, kind, 0)
		if err != nil {
			return err
		}
		if newest.Number == 0 {
			kind = store.AnyRevision
		}
		// The command shows each difference itself, so there is nothing to log.
		if r.Database, err = livecatalog.OpenRevisions(ctx, db, kind, slog.New(slog.DiscardHandler)); err != nil {
			return err
		}
		return work(r)
	})
}

type catalogExportCommand struct {
	Revision int           `placeholder:"N" help:"Export this revision (default: the one in use)."`
	Data     databaseFlags `embed:""`
}

func (*catalogExportCommand) Help() string { return example("catalog export > catalog.json") }

func (e *catalogExportCommand) Run(ctx context.Context, c console) error {
	return e.Data.existing().withRevisions(ctx, c, onInUse, func(r revisions) error {
		number := cmp.Or(e.Revision, r.Status().Revision)
		if number == 0 {
			return errors.New("no catalog has been published; see satchel catalog publish")
		}
		catalog, err := r.Revision(ctx, number)
		if err == nil {
			_, err = c.out.Write(catalog.Export())
		}
		return err
	})
}

type revisionsCommand struct {
	Limit int           `default:"20" help:"How many to list."`
	Data  databaseFlags `embed:""`
}

func (*revisionsCommand) Help() string { return example("catalog revisions --limit 5") }

func (r *revisionsCommand) Run(ctx context.Context, c console) error {
	if r.Limit < 1 {
		return errors.New("--limit must be at least 1")
	}
	return r.Data.existing().withRevisions(ctx, c, onInUse, func(held revisions) error {
		listed, err := held.db.CatalogRevisions(ctx, store.AnyRevision, 0, r.Limit)
		for _, revision := range listed {
			c.printf("%d\t%s\t%s\t%d prototypes\t%s\t%q\n", revision.Number, revision.PublishedAt.Format(time.RFC3339),
				revision.Version, revision.PrototypeCount, revision.Actor, revision.Note)
		}
		return err
	})
}
