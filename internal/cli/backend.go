package cli

import (
	"context"
	"errors"
	"fmt"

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

// withStore runs work that needs no catalog, and takes a database in any state.
func (f *databaseFlags) withStore(ctx context.Context, c console, work func(*store.Store) error) (err error) {
	config := store.Config{
		URI: f.MongoURI, PlayersURI: f.PlayersMongoURI, Database: f.databaseName(), ReadFromSecondaries: f.ReadFromSecondaries,
		MustExist: f.mustExist, Log: c.log,
	}
	if c.metrics != nil {
		config.Observer = c.metrics
	}
	absent := fmt.Errorf("there is no data in %s; give the server's --data-dir, --mongo-uri and --database", f.location())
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
	db, err := store.Open(ctx, config)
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
	b := &backend{}
	// A new database has no catalog, unless it is the demo's.
	f.mustExist = (f.mustExist || f.needsCatalog && f.Catalog == "") && !f.Demo
	if f.Catalog != "" {
		// Before the database, so that a mistake in a file is reported at once.
		if b.catalogs, err = livecatalog.OpenFiles(f.Catalog, c.log); err != nil {
			return err
		}
	}
	return f.withWhole(ctx, c, func(db *store.Store) error {
		b.Store = db
		if err := f.prepare(ctx, c, b); err != nil {
			return err
		}
		return work(b)
	})
}

func (f *databaseFlags) prepare(ctx context.Context, c console, b *backend) error {
	if f.Demo {
		if err := b.ClaimForDemo(ctx); err != nil {
			return err
		}
	}
	if f.Catalog != "" {
		return nil
	}
	revisions, err := livecatalog.OpenDatabase(ctx, b.Store, c.log)
	if b.catalogs = revisions; err == nil && f.Demo {
		err = sample.Publish(ctx, b.Store, revisions)
	}
	if err != nil || !f.needsCatalog {
		return err
	}
	if revisions.Status().Revision == 0 {
		return errors.New("no catalog has been published to this database; give the server's --catalog")
	}
	return f.checkOwner(ctx, b)
}

// checkOwner refuses to go by the database's catalog while the server goes by files.
func (f *databaseFlags) checkOwner(ctx context.Context, b *backend) error {
	if f.Catalog != "" {
		return nil
	}
	ignored, err := b.FilesOwnCatalog(ctx)
	if ignored {
		return errors.New("the server takes its catalog from files, and not from the database; give the server's --catalog")
	}
	return err
}
