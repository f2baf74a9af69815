package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"satchel/internal/auth"
	"satchel/internal/rowimport"
	"satchel/inventory"
	"satchel/prototypes"
	"satchel/store"
)

// previewRows is how many rows a dry run shows as it read them.
const previewRows = 10

type importCommand struct {
	File          string            `arg:"" help:"A file from satchel export, or CSV with one row per item."`
	DryRun        bool              `help:"Only check the file. CSV then needs no database if --catalog is given."`
	Encoding      string            `placeholder:"NAME" help:"The CSV's encoding, such as windows-1252 or gbk (default: UTF-8)."`
	Decimal       string            `placeholder:"MARK" help:"The CSV's decimal mark: a point or a comma."`
	Column        map[string]string `placeholder:"ROLE=HEADING" help:"The CSV's column for id, player, container, prototype, currency or quantity."`
	Text          []string          `sep:"none" placeholder:"HEADING" help:"A CSV column to keep as text, though it looks like numbers."`
	IncludeErased bool              `help:"Import the CSV's rows even for players who have been erased."`
	Data          databaseFlags     `embed:""`
}

func (*importCommand) Help() string {
	return `Running it again resumes it, and duplicates nothing.

Examples:

    satchel import backup.jsonl --database restored
    satchel import rows.csv --catalog ./catalog --dry-run
    satchel import rows.csv --catalog ./catalog --column player=char_guid`
}

func (i *importCommand) Run(ctx context.Context, c console) error {
	if i.Decimal != "" && i.Decimal != "." && i.Decimal != "," {
		return errors.New(`--decimal must be "." or ","`)
	}
	file, err := os.Open(i.File)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // only read
	isDump, err := store.IsDump(file)
	if err != nil {
		return fmt.Errorf("%w; an import needs a regular file, which it reads twice", err)
	}
	if isDump {
		err = i.restore(ctx, c, file)
	} else {
		err = i.importRows(ctx, c, file)
	}
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return errors.New("stopped early; run the same command to resume")
	}
	return fmt.Errorf("%s: %w", i.File, err)
}

func (i *importCommand) restore(ctx context.Context, c console, file *os.File) error {
	var dump *store.CheckedDump
	err := c.tracking("documents checked", 0, func(add func(int)) (err error) {
		dump, err = store.CheckDump(ctx, file, add)
		return err
	})
	if err != nil {
		return err
	}
	contents := fmt.Sprintf("%d documents, with %d players", dump.Counts.Total(), dump.Counts["players"])
	if i.DryRun {
		c.printf("The export is whole: %s.\n", contents)
		return nil
	}
	return i.Data.withStore(ctx, c, func(db *store.Store) error {
		var restored bool
		err := c.tracking("documents", int(dump.Counts.Total()), func(add func(int)) (err error) {
			restored, err = db.Restore(ctx, dump, add)
			return err
		})
		if restored {
			c.printf("Imported %s. Data: %s\n", contents, i.Data.location())
		} else if err == nil {
			c.printf("This export was imported before, so nothing was done. Data: %s\n", i.Data.location())
		}
		return err
	})
}

func (i *importCommand) importRows(ctx context.Context, c console, file *os.File) error {
	rows, err := rowimport.Open(ctx, file, rowimport.Options{Encoding: i.Encoding, Decimal: i.Decimal, Columns: i.Column, Text: i.Text})
	if err != nil {
		return err
	}
	c.printf("Columns:\n  %s\n", strings.Join(rows.Columns(), "\n  "))
	if i.DryRun && i.Data.Catalog != "" {
		catalog, err := prototypes.Load(i.Data.Catalog)
		if err != nil {
			return err
		}
		return checkRows(ctx, c, rows, catalog)
	}
	return i.Data.ruled().with(ctx, c, func(b *backend) error {
		if i.DryRun {
			return checkRows(ctx, c, rows, b.Current())
		}
		var summary rowimport.Summary
		err := c.tracking("rows", rows.Rows, func(add func(int)) (err error) {
			summary, err = rows.Import(ctx, rowimport.Config{
				Store: b.Store, Catalog: b.Current(), Actor: inventory.Actor{ID: commandActor, Role: string(auth.Admin)}, Bad: c.badRow, Progress: add,
				IncludeErased: i.IncludeErased,
			})
			return err
		})
		c.printf("Imported %d rows; %d were there already. Data: %s\n", summary.Imported, summary.AlreadyThere, i.Data.location())
		return errors.Join(err, errBadRows(summary.Bad))
	})
}

func checkRows(ctx context.Context, c console, rows *rowimport.File, catalog *prototypes.Catalog) error {
	good := 0
	err := c.tracking("rows", rows.Rows, func(add func(int)) error {
		return rows.Check(ctx, catalog, func(row *rowimport.Row, bad error) error {
			if add(1); bad != nil {
				c.badRow(row.Number, bad)
				return nil
			}
			if good++; good > previewRows {
				return nil
			}
			return json.NewEncoder(c.out).Encode(struct {
				inventory.Ref
				inventory.ImportRow
			}{row.Ref, row.ImportRow})
		})
	})
	if err != nil {
		return err
	}
	c.printf("%d of %d rows are good. Nothing was imported.\n", good, rows.Rows)
	return errBadRows(rows.Rows - good)
}

func (c console) badRow(number int, reason error) { c.printf("row %d: %v\n", number, reason) }

func errBadRows(count int) error {
	if count == 0 {
		return nil
	}
	return fmt.Errorf("%d bad rows; correct them and run the same command again", count)
}
