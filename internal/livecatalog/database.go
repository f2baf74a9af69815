package livecatalog

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"sync"
	"time"

	"satchel/internal/fault"
	"satchel/inventory"
	"satchel/prototypes"
	"satchel/store"
)

const databaseInterval = 500 * time.Millisecond

// Database is a catalog that the database owns, as numbered revisions that every server follows.
type Database struct {
	Holder
	db  *store.Store
	log *slog.Logger
	// mu keeps an older revision from replacing a newer one.
	mu sync.Mutex
}

// OpenDatabase loads the newest revision. Until one is published, the catalog is empty.
func OpenDatabase(ctx context.Context, db *store.Store, log *slog.Logger) (*Database, error) {
	empty, err := prototypes.New(prototypes.Settings{}, nil)
	if err != nil {
		return nil, err
	}
	d := &Database{db: db, log: log}
	d.Set(empty, 0)
	return d, d.refresh(ctx)
}

// Follow implements [Source].
func (d *Database) Follow(ctx context.Context) {
	every(ctx, databaseInterval, func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		before := d.Status().Revision
		if err := d.refresh(ctx); ctx.Err() == nil {
			d.report(d.log, err)
		}
		if d.Status().Revision != before {
			d.logLoaded(d.log)
		}
	})
}

func (d *Database) refresh(ctx context.Context) error {
	newest, err := d.db.CatalogRevisions(ctx, 0, 1)
	if err != nil || len(newest) == 0 || newest[0].Number == d.Status().Revision {
		return err
	}
	catalog, err := d.Revision(ctx, newest[0].Number)
	if err == nil {
		d.Set(catalog, newest[0].Number)
	}
	return err
}

// Revision returns the catalog that a revision holds.
func (d *Database) Revision(ctx context.Context, number int) (*prototypes.Catalog, error) {
	if status := d.Status(); number == status.Revision {
		return status.Catalog, nil
	}
	revision, err := d.db.CatalogRevision(ctx, number)
	if err != nil {
		return nil, err
	}
	reader, err := gzip.NewReader(bytes.NewReader(revision.Content))
	if err != nil {
		return nil, fmt.Errorf("catalog revision %d: %w", number, err)
	}
	export, err := io.ReadAll(reader)
	if err != nil {
		return nil, fmt.Errorf("catalog revision %d: %w", number, err)
	}
	return prototypes.Import(export)
}

// Publication describes a change to the catalog.
type Publication struct {
	Actor, Note string
	// IfRevision, if set, refuses the change unless that revision is the newest.
	IfRevision *int
	DryRun     bool
	// Edit makes the new catalog from the newest. It is called again if someone else publishes first.
	Edit func(*prototypes.Catalog) (*prototypes.Catalog, error)
}

// Replacing is the Edit that puts one catalog in place of any.
func Replacing(catalog *prototypes.Catalog) func(*prototypes.Catalog) (*prototypes.Catalog, error) {
	return func(*prototypes.Catalog) (*prototypes.Catalog, error) { return catalog, nil }
}

// Published is the result of a Publication.
type Published struct {
	Before, After *prototypes.Catalog
	// Revision is the newest afterwards. It does not rise for a dry run, or if nothing differs.
	Revision int
}

// Publish adds a revision and puts it in force here. Other servers follow within a second.
func (d *Database) Publish(ctx context.Context, p Publication) (Published, error) {
	if len(p.Note) > inventory.MaxReasonBytes {
		return Published{}, fault.Limit("the note is %d bytes long; the limit is %d", len(p.Note), inventory.MaxReasonBytes)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	for {
		published, err := d.tryPublish(ctx, p)
		if !errors.Is(err, store.ErrRevisionTaken) {
			return published, err
		}
	}
}

func (d *Database) tryPublish(ctx context.Context, p Publication) (Published, error) {
	if err := d.refresh(ctx); err != nil {
		return Published{}, err
	}
	status := d.Status()
	if p.IfRevision != nil && *p.IfRevision != status.Revision {
		return Published{}, fault.New(fault.VersionConflict, "the catalog is at revision %d, not %d", status.Revision, *p.IfRevision)
	}
	next, err := p.Edit(status.Catalog)
	published := Published{status.Catalog, next, status.Revision}
	if err != nil || p.DryRun || next.Version() == status.Catalog.Version() {
		return published, err
	}
	var content bytes.Buffer
	writer := gzip.NewWriter(&content)
	if _, err := writer.Write(next.Export()); err != nil {
		return published, err
	}
	if err := writer.Close(); err != nil {
		return published, err
	}
	published.Revision++
	err = d.db.PublishCatalog(ctx, store.CatalogRevision{
		Number: published.Revision, Version: next.Version(), PublishedAt: time.Now(), Actor: p.Actor, Note: p.Note,
		PrototypeCount: len(next.All()), Content: content.Bytes(),
	})
	if err == nil {
		d.Set(next, published.Revision)
	}
	return published, err
}
