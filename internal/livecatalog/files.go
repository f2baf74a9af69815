package livecatalog

import (
	"context"
	"errors"
	"log/slog"

	"satchel/internal/fault"
	"satchel/prototypes"
	"satchel/store"
)

// filesActor is who the list of revisions shows for a server's files.
const filesActor = "files"

// Reading is a catalog's files as they were at one moment.
type Reading struct {
	path, fingerprint string
	draft             *prototypes.Draft
	// alone is the catalog without anything that a database remembers.
	alone *prototypes.Catalog
}

// Read reads a file or a folder. It needs no database, so a mistake can be reported before one is started.
func Read(path string) (Reading, error) {
	reading := Reading{path: path, fingerprint: fingerprint(path)}
	var err error
	if reading.draft, err = prototypes.Read(path); err != nil {
		return reading, err
	}
	if fingerprint(path) != reading.fingerprint {
		return reading, fault.Invalid("the catalog's files changed while they were being read; try again once they are saved")
	}
	// A server's files must be valid by themselves, as `satchel check` wants them, or it could not start on a new database.
	reading.alone, err = reading.draft.Build(prototypes.Memory{})
	return reading, err
}

// fingerprint is the error's text for files that cannot be listed, which reading then reports.
func fingerprint(path string) string {
	fingerprint, err := prototypes.Fingerprint(path)
	if err != nil {
		return err.Error()
	}
	return fingerprint
}

// Files is a catalog that its files own. It reads them again only when it is told to.
type Files struct {
	history
	path string
	// records is true for a server. A command goes by its files without putting them in force for anyone else.
	records bool
	// tried is the fingerprint of the files when they were last read to a verdict.
	tried string
}

// OpenFiles puts what was read in force. With records set, it also records it as a revision.
func OpenFiles(ctx context.Context, db *store.Store, reading Reading, records bool, log *slog.Logger) (*Files, error) {
	f := &Files{history: history{db: db, log: log}, path: reading.path, records: records, tried: reading.fingerprint}
	// The files are compared with whatever the last server used, since that is what players' data was made under.
	kind, err := db.RevisionsInUse(ctx)
	if err != nil {
		return nil, err
	}
	last, err := db.NewestRevision(ctx, kind, 0)
	if err != nil {
		return nil, err
	}
	// Most starts find the files as they were, and then need not load the same catalog twice.
	before := reading.alone
	if before.Version() != last.Version {
		if before, err = db.CatalogAt(ctx, last.Number); err != nil {
			return nil, err
		}
	}
	f.Set(before, last.Number)
	if err := f.adopt(ctx, reading.draft); err != nil {
		return nil, err
	}
	if !records && last.Number > 0 && f.Current().Version() != last.Version {
		log.Warn("the --catalog files differ from the catalog that the server uses; leave the flag out to use that one")
	}
	return f, nil
}

// Reload reads the files again. After a problem, the last good catalog goes on serving and Status has the problem.
func (f *Files) Reload(ctx context.Context) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	// Files that make the reader panic count as tried, like any others that do not load.
	reading := Reading{fingerprint: fingerprint(f.path)}
	err := fault.Safely(func() (err error) {
		if reading, err = Read(f.path); err != nil {
			return err
		}
		return f.adopt(ctx, reading.draft)
	})
	if fault.CodeOf(err) != fault.Unavailable {
		f.tried = reading.fingerprint
	}
	f.report(f.log, err)
	return err
}

func (f *Files) adopt(ctx context.Context, draft *prototypes.Draft) error {
	for {
		if err := f.tryAdopt(ctx, draft); !errors.Is(err, store.ErrRevisionTaken) {
			return err
		}
	}
}

func (f *Files) tryAdopt(ctx context.Context, draft *prototypes.Draft) error {
	if err := f.refresh(ctx); err != nil {
		return err
	}
	before := f.Current()
	next, err := f.succeed(ctx, before, draft)
	switch {
	case err != nil:
		return err
	case !f.records:
		f.Set(next, 0)
	case !f.newest.FromFiles || f.newest.Version != next.Version():
		return f.record(ctx, store.CatalogRevision{Actor: filesActor, FromFiles: true}, draft, next)
	case f.Status().Revision != f.newest.Number:
		// Another server with the same files has recorded them first.
		f.Set(next, f.newest.Number)
		f.LogChange(before)
	}
	return nil
}

// refresh takes up what other servers' revisions have added to the memory, but never their content.
func (f *Files) refresh(ctx context.Context) error {
	return f.catchUp(ctx, func(_ int, memory prototypes.Memory) error {
		status := f.Status()
		err := f.use(status.Catalog, status.Revision, memory)
		f.report(f.log, status.Problem)
		return err
	})
}

// Follow implements [Source].
func (f *Files) Follow(ctx context.Context) {
	every(ctx, databaseInterval, func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		// An outage shows in every request, and the next look makes up for this one.
		if err := f.refresh(ctx); err != nil && ctx.Err() == nil && fault.CodeOf(err) != fault.Unavailable {
			f.report(f.log, err)
		}
	})
}
