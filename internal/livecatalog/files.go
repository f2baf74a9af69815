package livecatalog

import (
	"context"
	"log/slog"
	"time"

	"satchel/prototypes"
)

// Files are polled: notifications miss saves on network and container mounts.
const (
	filesInterval = 150 * time.Millisecond
	// stillLooks is for how many more looks files must stand still before they count as saved.
	stillLooks = 3
)

// Files is a catalog that its files own.
type Files struct {
	Holder
	path string
	log  *slog.Logger
	// tried is the fingerprint of the last load, and seen that of the last look.
	tried, seen string
	still       int
}

// OpenFiles loads a file or a folder.
func OpenFiles(path string, log *slog.Logger) (*Files, error) {
	f := &Files{path: path, log: log}
	f.tried = f.fingerprint()
	catalog, err := prototypes.Load(path)
	if err != nil {
		return nil, err
	}
	f.Set(catalog, 0)
	return f, nil
}

// Follow implements [Source].
func (f *Files) Follow(ctx context.Context) { every(ctx, filesInterval, f.look) }

// fingerprint is the error's text for files that cannot be listed, which a load then reports.
func (f *Files) fingerprint() string {
	fingerprint, err := prototypes.Fingerprint(f.path)
	if err != nil {
		return err.Error()
	}
	return fingerprint
}

func (f *Files) look() {
	if now := f.fingerprint(); now != f.seen {
		f.seen, f.still = now, 0
		return
	}
	// Half a table is often a valid table, so only files that have stopped changing are read.
	if f.still++; f.still < stillLooks || f.seen == f.tried {
		return
	}
	catalog, err := prototypes.Load(f.path)
	if f.fingerprint() != f.seen {
		return
	}
	f.tried = f.seen
	if err == nil && catalog.Version() != f.Current().Version() {
		f.Set(catalog, 0)
		f.logLoaded(f.log)
	}
	f.report(f.log, err)
}
