package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"satchel/internal/livecatalog"
	"satchel/internal/localdb"
	"satchel/internal/sample"
	"satchel/prototypes"
	"satchel/store"
)

// backend is an open database and its catalog.
type backend struct {
	*store.Store
	catalogs livecatalog.Source
}

func (b *backend) Current() *prototypes.Catalog { return b.catalogs.Current() }

// slowOpening is longer than any step of opening a database that has a time limit of its own.
const slowOpening = store.DefaultTimeout + 5*time.Second

var errNoData = errors.New("there is no data")

// withStore runs work that needs no catalog, and takes a database in any state.
func (f *databaseFlags) withStore(ctx context.Context, c console, work func(*store.Store) error) (err error) {
	if err := f.checkNothingLeftBehind(ctx); err != nil {
		return err
	}
	config := store.Config{
		URI: f.MongoURI, Database: f.databaseName(),
		PlayersURI: f.PlayersMongoURI, PlayersDatabase: f.playersDatabaseName(),
		ReadFromSecondaries: f.ReadFromSecondaries, MustExist: f.mustExist, Log: c.log,
	}
	if c.metrics != nil {
		config.Observer = c.metrics
	}
	absent := fmt.Errorf("%w in %s; give the server's --data-dir, --mongo-uri and --database", errNoData, f.location())
	if config.URI == "" {
		if f.mustExist && localdb.Absent(f.Folder.DataDir) {
			return absent
		}
		managed, openErr := localdb.Open(ctx, localdb.Config{DataDir: f.Folder.DataDir, Progress: c.err})
		if openErr != nil {
			return openErr
		}
		defer func() { err = errors.Join(err, managed.Close()) }()
		config.URI = managed.URI()
	}
	slow := time.AfterFunc(slowOpening, func() {
		c.log.Warn("still opening the database: a migration takes as long as the data needs, " +
			"and waits while most of MongoDB's members are down")
	})
	db, err := store.Open(ctx, config)
	slow.Stop()
	if errors.Is(err, store.ErrNoDatabase) {
		return absent
	} else if err != nil {
		return err
	}
	defer db.Close()
	return work(db)
}

// withWhole is withStore, but refuses a database that is half imported, where work would miss
// players, or keep the import from ever finishing.
func (f *databaseFlags) withWhole(ctx context.Context, c console, work func(*store.Store) error) error {
	return f.withStore(ctx, c, func(db *store.Store) error {
		if err := db.CheckImported(ctx); err != nil {
			return err
		}
		return work(db)
	})
}

// with is withWhole, and the catalog.
func (f *databaseFlags) with(ctx context.Context, c console, work func(*backend) error) (err error) {
	// A new database has no catalog, unless it is the demo's.
	f.mustExist = (f.mustExist || f.needsCatalog && f.Catalog == "") && !f.Demo
	var files livecatalog.Reading
	if f.Catalog != "" {
		// Before the database, so that a mistake in a file is reported at once.
		if files, err = livecatalog.Read(f.Catalog); err != nil {
			return err
		}
	}
	return f.withWhole(ctx, c, func(db *store.Store) error {
		kind, err := f.revisionsToUse(ctx, c, db)
		if err != nil {
			return err
		}
		b := &backend{Store: db}
		if f.Catalog != "" {
			b.catalogs, err = livecatalog.OpenFiles(ctx, db, files, f.serving, c.log)
		} else {
			b.catalogs, err = f.openRevisions(ctx, c, db, kind)
		}
		if err != nil {
			return err
		}
		return work(b)
	})
}

// revisionsToUse prepares the demo's database, and returns the kind of revision to go by without --catalog:
// for a server what is published, and for a command whatever the server uses.
func (f *databaseFlags) revisionsToUse(ctx context.Context, c console, db *store.Store) (kind store.RevisionKind, err error) {
	if f.Demo {
		if err := db.ClaimForDemo(ctx); err != nil {
			return 0, err
		}
	}
	kind = store.PublishedRevision
	if !f.serving {
		kind, err = db.RevisionsInUse(ctx)
	}
	if err != nil || !f.Demo || f.Catalog != "" || kind != store.PublishedRevision {
		return kind, err
	}
	published, err := livecatalog.OpenDatabase(ctx, db, c.log)
	if err != nil {
		return 0, err
	}
	return kind, sample.Publish(ctx, db, published)
}

func (f *databaseFlags) openRevisions(ctx context.Context, c console, db *store.Store, kind store.RevisionKind) (livecatalog.Source, error) {
	revisions, err := livecatalog.OpenRevisions(ctx, db, kind, c.log)
	switch {
	case err != nil || revisions.Status().Revision > 0:
		return revisions, err
	case kind == store.FilesRevision:
		return nil, errors.New("the server takes its catalog from files, and has not recorded them yet; " +
			"start it once, or give the server's --catalog")
	case f.needsCatalog:
		return nil, errors.New("this database has no catalog yet; start the server, or give the server's --catalog")
	}
	return revisions, nil
}
