package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/natefinch/atomic"

	"satchel/store"
)

type dataCommands struct {
	Export dumpCommand   `cmd:"" help:"Write the whole database as JSON Lines."`
	Import importCommand `cmd:"" help:"Read an export into an empty database, or a CSV file of items into any."`
	Verify verifyCommand `cmd:"" help:"Check every inventory against its own history."`
}

// withStore runs work that needs no catalog, on a database that opening it does not add to.
func (f databaseFlags) withStore(ctx context.Context, c console, work func(*store.Store) error) error {
	f.Database, f.Demo, f.Catalog = f.databaseName(), false, ""
	return f.with(ctx, c, func(b *backend) error { return work(b.Store) })
}

// withWhole refuses a database that is half imported, where work would miss players or be undone.
func (f *databaseFlags) withWhole(ctx context.Context, c console, work func(*backend) error) error {
	return f.with(ctx, c, func(b *backend) error {
		if err := b.CheckImported(ctx); err != nil {
			return err
		}
		return work(b)
	})
}

type dumpCommand struct {
	File          string        `arg:"" optional:"" help:"Where to write it (default: standard output)."`
	WritesStopped bool          `help:"Say that nothing is writing, which a standalone MongoDB needs."`
	Data          databaseFlags `embed:""`
}

func (*dumpCommand) Help() string {
	return `Servers can keep running: the export shows the database at one moment.

Examples:

    satchel export backup.jsonl
    satchel export | zstd > backup.jsonl.zst`
}

func (d *dumpCommand) Run(ctx context.Context, c console) error {
	var counts store.Counts
	dump := func(to io.Writer) error {
		return d.Data.withStore(ctx, c, func(db *store.Store) error {
			return c.tracking("documents", 0, func(add func(int)) (err error) {
				counts, err = db.Dump(ctx, to, store.DumpOptions{WritesStopped: d.WritesStopped, Progress: add})
				return err
			})
		})
	}
	var err error
	if d.File == "" || d.File == "-" {
		err = dump(c.out)
	} else {
		err = writePrivately(d.File, dump)
	}
	if errors.Is(err, store.ErrNoSnapshots) {
		return fmt.Errorf("%w: stop the servers, then give --writes-stopped", err)
	}
	if err == nil {
		_, _ = fmt.Fprintf(c.err, "Exported %d documents, with %d players, from %s\n", counts.Total(), counts["players"], d.Data.location())
	}
	return err
}

// writePrivately makes a file that only its owner can read, and that appears only once it is whole.
func writePrivately(path string, write func(io.Writer) error) error {
	if existing, err := os.Stat(path); err == nil && !existing.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file; leave it out to write to standard output", path)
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

type verifyCommand struct {
	Player      string        `placeholder:"ID" help:"Check only this player."`
	HistoryDays uint16        `env:"SATCHEL_HISTORY_DAYS" placeholder:"DAYS" help:"A retention that explains missing history (default: the one in force)."`
	Settle      time.Duration `default:"10s" placeholder:"DURATION" help:"How long a difference must last, since an erasure or a seeding may be under way (default: ${default})."`
	Data        databaseFlags `embed:""`
}

func (*verifyCommand) Help() string {
	return `It only reads, and servers can keep running. It prints each difference, and exits with 1 if there is any.

Examples:

    satchel verify
    satchel verify --player player0`
}

func (v *verifyCommand) Run(ctx context.Context, c console) error {
	return v.Data.withStore(ctx, c, func(db *store.Store) error {
		var result store.Verification
		err := c.tracking("inventories", 0, func(add func(int)) (err error) {
			result, err = db.Verify(ctx, store.VerifyOptions{
				Player: v.Player, Retention: time.Duration(v.HistoryDays) * 24 * time.Hour, Settle: v.Settle, Progress: add,
			})
			return err
		})
		if err != nil {
			return err
		}
		for _, difference := range result.Differences {
			c.printf("%s\n", difference)
		}
		if len(result.Differences) > 0 {
			return fmt.Errorf("%d differences in the %d inventories checked", len(result.Differences), result.Inventories)
		}
		if v.Player != "" && result.Inventories == 0 {
			return fmt.Errorf("%s has no inventory of a player %q", v.Data.location(), v.Player)
		}
		c.printf("No differences in %d inventories. Data: %s\n", result.Inventories, v.Data.location())
		return nil
	})
}
