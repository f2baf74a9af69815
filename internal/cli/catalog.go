package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"satchel/internal/livecatalog"
	"satchel/prototypes"
)

type catalogCommands struct {
	Publish   publishCommand       `cmd:"" help:"Show how files differ from the database's catalog, and make them its next revision."`
	Diff      diffCommand          `cmd:"" help:"Show how files differ from the database's catalog."`
	Export    catalogExportCommand `cmd:"" help:"Print the database's catalog as one JSON file, which loads as a catalog."`
	Rollback  rollbackCommand      `cmd:"" help:"Publish an earlier revision again."`
	Revisions revisionsCommand     `cmd:"" help:"List the revisions, newest first."`
}

func (catalogCommands) Help() string {
	return `Servers started without --catalog follow the database's catalog.

Examples:

    satchel catalog publish ./catalog --note "Winter event"
    satchel catalog diff ./catalog
    satchel catalog export > catalog.json
    satchel catalog rollback 7`
}

// withRevisions runs a command's work on the catalog that the database owns.
func (f *databaseFlags) withRevisions(ctx context.Context, c console, work func(*backend, *livecatalog.Database) error) error {
	f.Catalog = ""
	return f.with(ctx, c, func(b *backend) error {
		return work(b, b.catalogs.(*livecatalog.Database)) //nolint:forcetypeassert // there are no files
	})
}

type publishFlags struct {
	Note string        `help:"Why, for the list of revisions."`
	Yes  bool          `short:"y" help:"Do not ask first. Only a terminal is ever asked."`
	Data databaseFlags `embed:""`
}

func (p *publishFlags) publish(ctx context.Context, c console, revisions *livecatalog.Database, catalog *prototypes.Catalog) error {
	shown := revisions.Status()
	c.printf("%s\n", prototypes.Diff(shown.Catalog, catalog))
	if catalog.Version() == shown.Catalog.Version() {
		return nil
	}
	if !p.Yes && isTerminal(os.Stdin) && isTerminal(c.out) {
		c.printf("Publish? [y/N] ")
		if !agrees(ctx, os.Stdin) {
			return errors.New("nothing was published")
		}
	}
	published, err := revisions.Publish(ctx, livecatalog.Publication{
		Actor: commandActor, Note: p.Note, IfRevision: &shown.Revision, Edit: livecatalog.Replacing(catalog),
	})
	if err == nil {
		c.printf("Published revision %d, version %s.\n", published.Revision, catalog.Version())
	}
	return err
}

// agrees reads an answer. Ctrl-C ends ctx but not the read, and counts as no.
func agrees(ctx context.Context, terminal io.Reader) bool {
	answers := make(chan string, 1)
	go func() {
		answer, _ := bufio.NewReader(terminal).ReadString('\n')
		answers <- answer
	}()
	select {
	case answer := <-answers:
		return strings.HasPrefix(strings.ToLower(answer), "y")
	case <-ctx.Done():
		return false
	}
}

type publishCommand struct {
	Path  string       `arg:"" help:"A catalog file, or a folder of them."`
	Flags publishFlags `embed:""`
}

func (*publishCommand) Help() string {
	return example("catalog publish ./catalog --note \"Winter event\"")
}

func (p *publishCommand) Run(ctx context.Context, c console) error {
	catalog, err := prototypes.Load(p.Path)
	if err != nil {
		return err
	}
	return p.Flags.Data.withRevisions(ctx, c, func(_ *backend, revisions *livecatalog.Database) error {
		next, err := catalog.Over(revisions.Current())
		if err != nil {
			return err
		}
		return p.Flags.publish(ctx, c, revisions, next)
	})
}

type rollbackCommand struct {
	Revision int          `arg:"" optional:"" help:"The revision to go back to (default: the one before the newest)."`
	Flags    publishFlags `embed:""`
}

func (*rollbackCommand) Help() string { return example("catalog rollback 7") }

func (r *rollbackCommand) Run(ctx context.Context, c console) error {
	return r.Flags.Data.existing().withRevisions(ctx, c, func(_ *backend, revisions *livecatalog.Database) error {
		number := cmp.Or(r.Revision, revisions.Status().Revision-1)
		if number < 1 {
			return errors.New("there is no earlier revision to go back to")
		}
		catalog, err := revisions.Revision(ctx, number)
		if err != nil {
			return err
		}
		r.Flags.Note = cmp.Or(r.Flags.Note, fmt.Sprintf("Back to revision %d", number))
		return r.Flags.publish(ctx, c, revisions, catalog)
	})
}

type diffCommand struct {
	Path     string        `arg:"" help:"A catalog file, or a folder of them."`
	Revision int           `placeholder:"N" help:"Compare with this revision (default: the newest)."`
	Data     databaseFlags `embed:""`
}

func (*diffCommand) Help() string { return example("catalog diff ./catalog") }

func (d *diffCommand) Run(ctx context.Context, c console) error {
	catalog, err := prototypes.Load(d.Path)
	if err != nil {
		return err
	}
	return d.Data.existing().withRevisions(ctx, c, func(_ *backend, revisions *livecatalog.Database) error {
		published, err := revisions.Revision(ctx, cmp.Or(d.Revision, revisions.Status().Revision))
		if err != nil {
			return err
		}
		next, err := catalog.Over(published)
		if err == nil {
			c.printf("%s\n", prototypes.Diff(published, next))
		}
		return err
	})
}

type catalogExportCommand struct {
	Revision int           `placeholder:"N" help:"Export this revision (default: the newest)."`
	Data     databaseFlags `embed:""`
}

func (*catalogExportCommand) Help() string { return example("catalog export > catalog.json") }

func (e *catalogExportCommand) Run(ctx context.Context, c console) error {
	return e.Data.existing().withRevisions(ctx, c, func(_ *backend, revisions *livecatalog.Database) error {
		if revisions.Status().Revision == 0 {
			return errors.New("no catalog has been published; see satchel catalog publish")
		}
		catalog, err := revisions.Revision(ctx, cmp.Or(e.Revision, revisions.Status().Revision))
		if err == nil {
			_, err = c.out.Write(catalog.Export())
		}
		return err
	})
}

type revisionsCommand struct {
	Limit int           `default:"20" help:"How many to list."`
	Data  databaseFlags `embed:""`
}

func (*revisionsCommand) Help() string { return example("catalog revisions --limit 5") }

func (r *revisionsCommand) Run(ctx context.Context, c console) error {
	if r.Limit < 1 {
		return errors.New("--limit must be at least 1")
	}
	return r.Data.existing().withRevisions(ctx, c, func(b *backend, _ *livecatalog.Database) error {
		revisions, err := b.CatalogRevisions(ctx, 0, r.Limit)
		for _, revision := range revisions {
			c.printf("%d\t%s\t%s\t%d prototypes\t%s\t%q\n", revision.Number, revision.PublishedAt.Format(time.RFC3339),
				revision.Version, revision.PrototypeCount, revision.Actor, revision.Note)
		}
		return err
	})
}
