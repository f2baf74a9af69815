package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"

	"satchel/store"
)

type exportCommand struct {
	File          string        `arg:"" optional:"" help:"Where to write it (default: standard output)."`
	WritesStopped bool          `help:"Say that nothing is writing, which a standalone MongoDB needs."`
	Data          databaseFlags `embed:""`
}

func (*exportCommand) Help() string {
	return `Servers can keep running: the export shows the database, with its catalog, at one moment.

Examples:

    satchel export backup.jsonl
    satchel export | zstd > backup.jsonl.zst`
}

func (e *exportCommand) Run(ctx context.Context, c console) error {
	var counts store.Counts
	dump := func(to io.Writer) error {
		return e.Data.existing().withStore(ctx, c, func(db *store.Store) error {
			return c.tracking("documents", 0, func(add func(int)) (err error) {
				counts, err = db.Dump(ctx, to, store.DumpOptions{WritesStopped: e.WritesStopped, Progress: add})
				return err
			})
		})
	}
	var err error
	if e.File == "" || e.File == "-" {
		err = dump(c.out)
	} else {
		err = writePrivately(e.File, dump)
	}
	if errors.Is(err, store.ErrNoSnapshots) {
		return fmt.Errorf("%w: stop the servers, then give --writes-stopped", err)
	}
	if err == nil {
		_, _ = fmt.Fprintf(c.err, "Exported %d documents, with %d players, from %s\n", counts.Total(), counts["players"], e.Data.location())
	}
	return err
}

// writePrivately makes a file that only its owner can read, and that appears only once it is whole.
func writePrivately(path string, write func(io.Writer) error) error {
	if err := checkReplaceable(path); err != nil {
		return err
	}
	partial, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*.partial")
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name()) //nolint:errcheck // it is gone once it has been renamed
	if err := errors.Join(write(partial), partial.Sync(), partial.Close()); err != nil {
		return err
	}
	return atomic.ReplaceFile(partial.Name(), path)
}

// checkReplaceable keeps a slip such as `satchel export items.csv` from destroying a file that is no export.
func checkReplaceable(path string) error {
	existing, err := os.Stat(path)
	switch {
	case errors.Is(err, os.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !existing.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file; leave it out to write to standard output", path)
	case existing.Size() == 0 || filepath.Ext(path) == ".jsonl":
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // only read
	const header = `{"satchelFormat":`
	start, err := io.ReadAll(io.LimitReader(file, int64(len(header))))
	if err == nil && string(start) != header {
		return fmt.Errorf("%s exists and is not an export; give another name, such as backup.jsonl", path)
	}
	return err
}
