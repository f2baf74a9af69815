package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"
	_ "time/tzdata" // --time-zone must work on Windows and in containers, which have no such files.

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
	DryRun        bool              `help:"Only check the file, and compare CSV with what is in. With --catalog, that needs no database."`
	Table         string            `placeholder:"NAME" help:"A name for a CSV table whose ids another table uses too."`
	Encoding      string            `placeholder:"NAME" help:"The CSV's encoding, such as windows-1252 or gbk (default: UTF-8)."`
	Decimal       string            `placeholder:"MARK" help:"The CSV's decimal mark: a point or a comma."`
	TimeZone      string            `placeholder:"ZONE" help:"The zone of the CSV's expiries that state none, such as UTC or Europe/Berlin."`
	DateOrder     string            `placeholder:"ORDER" enum:",day-first,month-first" default:"" help:"How to read expiries such as 01/02/2030: day-first or month-first."`
	Column        map[string]string `placeholder:"ROLE=HEADING" help:"The CSV's column for id, player, container, prototype, currency, quantity, expiresAt, expiresIn or slot."`
	Attribute     []string          `sep:"none" placeholder:"HEADING" help:"A CSV column that is an attribute of items, though it looks like something else."`
	Text          []string          `sep:"none" placeholder:"HEADING" help:"A CSV column to keep as text, though it looks like numbers."`
	Ignore        []string          `sep:"none" placeholder:"HEADING" help:"A CSV column to leave out. Give the number of one that has no heading."`
	IncludeErased bool              `help:"Import the CSV's rows even for players who have been erased."`
	Data          databaseFlags     `embed:""`
}

func (*importCommand) Help() string {
	return `Running it again resumes it, and duplicates nothing. A row that has been edited since is reported.

Examples:

    satchel import backup.jsonl --database restored
    satchel import rows.csv --dry-run
    satchel import rows.csv --column player=char_guid --time-zone UTC
    satchel import bank.csv --table bank`
}

func (i *importCommand) Run(ctx context.Context, c console) error {
	options, err := i.rowOptions()
	if err != nil {
		return err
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
		err = i.importTable(ctx, c, file, options)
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

func (i *importCommand) rowOptions() (options rowimport.Options, err error) {
	options = rowimport.Options{
		Encoding: i.Encoding, Decimal: i.Decimal, Columns: i.Column, Text: i.Text,
		Attributes: i.Attribute, Ignored: i.Ignore, DateOrder: i.DateOrder, Table: i.Table,
	}
	if i.Decimal != "" && i.Decimal != "." && i.Decimal != "," {
		return options, errors.New(`--decimal must be "." or ","`)
	}
	if i.TimeZone != "" {
		if options.TimeZone, err = time.LoadLocation(i.TimeZone); err != nil {
			return options, fmt.Errorf("--time-zone takes a name such as UTC or Europe/Berlin: %w", err)
		}
	}
	if i.Table != "" {
		return options, inventory.CheckID("--table", i.Table)
	}
	return options, nil
}

func (i *importCommand) importTable(ctx context.Context, c console, file *os.File, options rowimport.Options) error {
	run := func(db *store.Store, catalog *prototypes.Catalog) error {
		rows, err := rowimport.Open(ctx, file, catalog, options)
		if err != nil {
			return fmt.Errorf("nothing was imported: %w", err)
		}
		return i.importRows(ctx, c, rows, db)
	}
	data := i.Data.ruled()
	if i.DryRun {
		data = data.existing()
	}
	err := data.with(ctx, c, func(b *backend) error { return run(b.Store, b.Current()) })
	if !errors.Is(err, errNoData) || !i.DryRun || i.Data.Catalog == "" {
		return err
	}
	_, _ = fmt.Fprintf(c.err, "There is no data in %s, so only the file is checked.\n", i.Data.location())
	catalog, err := prototypes.Load(i.Data.Catalog)
	if err != nil {
		return err
	}
	return run(nil, catalog)
}

// importRows takes a nil database for a dry run that has none.
func (i *importCommand) importRows(ctx context.Context, c console, rows *rowimport.File, db *store.Store) error {
	c.printf("Columns:\n  %s\n", strings.Join(rows.Columns(), "\n  "))
	if rows.Skipped > 0 {
		_, _ = fmt.Fprintf(c.err, "Skipped %d rows that are titles, remarks or the header again.\n", rows.Skipped)
	}
	if rows.UnterminatedRow > 0 {
		_, _ = fmt.Fprintf(c.err, "No line end follows row %d. Check that the file is whole.\n", rows.UnterminatedRow)
	}
	shown := 0
	config := rowimport.Config{
		Store: db, Actor: inventory.Actor{ID: commandActor, Role: string(auth.Admin)},
		DryRun: i.DryRun, IncludeErased: i.IncludeErased,
		LeftOut: func(number int, reason error) { c.printf("row %d: %v\n", number, reason) },
		Read: func(row *rowimport.Row) {
			if i.DryRun && shown < previewRows {
				shown++
				_ = json.NewEncoder(c.out).Encode(previewRow{row.Ref, row.ImportRow})
			}
		},
	}
	var summary rowimport.Summary
	err := c.tracking("rows", rows.Rows, func(add func(int)) (err error) {
		config.Progress = add
		summary, err = rows.Import(ctx, config)
		return err
	})
	if db == nil {
		c.printf("%s\n", i.summarize(summary))
	} else {
		c.printf("%s Data: %s\n", i.summarize(summary), i.Data.location())
	}
	if summary.Bad > 0 {
		err = errors.Join(err, fmt.Errorf("%d bad rows; correct them and run the same command again", summary.Bad))
	}
	return err
}

// previewRow is a row as a dry run shows it.
type previewRow struct {
	inventory.Ref
	inventory.ImportRow
}

func (i *importCommand) summarize(summary rowimport.Summary) string {
	good := summary.Imported + summary.AlreadyThere + summary.Expired
	text := fmt.Sprintf("Imported %d rows", summary.Imported)
	if i.DryRun {
		text = fmt.Sprintf("%d of %d rows are good", good, good+summary.Bad)
	}
	if !i.DryRun || summary.AlreadyThere > 0 {
		text += fmt.Sprintf("; %d were there already", summary.AlreadyThere)
	}
	if summary.Expired > 0 {
		text += fmt.Sprintf("; %d had expired", summary.Expired)
	}
	if i.DryRun {
		return text + ". Nothing was imported."
	}
	return text + "."
}
