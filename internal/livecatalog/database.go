package livecatalog

import (
	"context"
	"errors"
	"log/slog"

	"satchel/internal/fault"
	"satchel/inventory"
	"satchel/prototypes"
	"satchel/store"
)

// Database is a catalog that follows the database's newest revision of one kind.
type Database struct {
	history
	kind store.RevisionKind
	// fromFiles says that the revision in force is the record of a server's files.
	fromFiles bool
}

// OpenDatabase follows the published revisions, as a server does. Until there is one, the catalog is empty.
func OpenDatabase(ctx context.Context, db *store.Store, log *slog.Logger) (*Database, error) {
	return OpenRevisions(ctx, db, store.PublishedRevision, log)
}

// OpenRevisions is OpenDatabase for a command, which may need the revisions that a server records from its files.
func OpenRevisions(ctx context.Context, db *store.Store, kind store.RevisionKind, log *slog.Logger) (*Database, error) {
	d := &Database{history: history{db: db, log: log}, kind: kind}
	return d, d.refresh(ctx)
}

// Follow implements [Source].
func (d *Database) Follow(ctx context.Context) {
	every(ctx, databaseInterval, func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		if err := d.refresh(ctx); ctx.Err() == nil {
			d.report(d.log, err)
		}
	})
}

func (d *Database) refresh(ctx context.Context) error {
	return d.catchUp(ctx, func(newest int, memory prototypes.Memory) error {
		revision, err := d.db.NewestRevision(ctx, d.kind, newest+1)
		if err != nil {
			return err
		}
		before := d.status.Load()
		if before != nil && before.Revision == revision.Number {
			return d.use(before.Catalog, revision.Number, memory)
		}
		catalog, err := d.db.CatalogAt(ctx, revision.Number)
		if err != nil {
			return err
		}
		if err := d.use(catalog, revision.Number, memory); err != nil {
			return err
		}
		d.fromFiles = revision.FromFiles
		if before != nil {
			d.LogChange(before.Catalog)
		}
		return nil
	})
}

// Edit makes a draft from the catalog in force. It is called again if someone else publishes first.
type Edit func(current *prototypes.Catalog) (*prototypes.Draft, error)

// Replacing is the Edit that puts one catalog in place of any.
func Replacing(catalog *prototypes.Catalog) Edit {
	return func(*prototypes.Catalog) (*prototypes.Draft, error) { return catalog.Draft(), nil }
}

// Reread returns the files of an upload as the remembered sources read them; see [prototypes.Draft.WithSources].
func (d *Database) Reread(ctx context.Context, files *prototypes.Draft) (*prototypes.Draft, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := d.refresh(ctx); err != nil {
		return nil, err
	}
	return files.WithSources(*d.memory), nil
}

// Uploading is the Edit that puts some files in force, and keeps what they leave out.
func Uploading(files *prototypes.Draft) Edit {
	return func(current *prototypes.Catalog) (*prototypes.Draft, error) { return files.Over(current), nil }
}

// Publication describes a change to the catalog.
type Publication struct {
	Actor, Note string
	// IfRevision, if set, refuses the change unless that revision is in force.
	IfRevision *int
	DryRun     bool
	Edit       Edit
}

// Published is the result of a Publication.
type Published struct {
	Before, After *prototypes.Catalog
	// Draft is what After was built from.
	Draft *prototypes.Draft
	// Unchanged says that After is published already.
	Unchanged bool
	// Revision is the one in force afterwards. It does not rise for a dry run, or if nothing differs.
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
	draft, err := p.Edit(status.Catalog)
	if err != nil {
		return Published{}, err
	}
	next, err := d.succeed(ctx, status.Catalog, draft)
	if err != nil {
		return Published{}, err
	}
	published := Published{Before: status.Catalog, After: next, Draft: draft, Revision: status.Revision}
	published.Unchanged = next.Version() == status.Catalog.Version() && !d.fromFiles
	if p.DryRun || published.Unchanged {
		return published, nil
	}
	if err := d.record(ctx, store.CatalogRevision{Actor: p.Actor, Note: p.Note}, draft, next); err != nil {
		return Published{}, err
	}
	d.fromFiles, published.Revision = false, d.newest.Number
	return published, nil
}
