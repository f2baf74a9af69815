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

	"satchel/internal/catalogcheck"
	"satchel/internal/livecatalog"
	"satchel/prototypes"
	"satchel/store"
)

const ignoredByServer = "the server takes its catalog from files, and ignores what is published until it starts without --catalog"

// withFiles reads a catalog's files, and runs work on them and the database's catalog.
func (f *databaseFlags) withFiles(
	ctx context.Context, c console, path string, inUse bool, work func(revisions, *prototypes.Draft) error,
) error {
	files, err := prototypes.Read(path)
	if err != nil {
		return err
	}
	// Files that are not valid by themselves need what a database has, so none is created for them.
	_, problems := files.Build(prototypes.Memory{})
	f.mustExist = f.mustExist || problems != nil
	err = f.withRevisions(ctx, c, inUse, func(r revisions) error { return work(r, files) })
	if errors.Is(err, errNoData) && problems != nil {
		return errors.Join(problems, err)
	}
	return err
}

// asUpload reads files as publishing does, and shows how.
func (r revisions) asUpload(ctx context.Context, c console, files *prototypes.Draft) (*prototypes.Draft, error) {
	files, err := r.Reread(ctx, files)
	if err != nil {
		return nil, err
	}
	c.printf("%s", catalogcheck.Describe(files.Readings))
	return files, nil
}

// showPreview says what a publication would do to the catalog before it.
func showPreview(c console, before *prototypes.Catalog, dryRun livecatalog.Published) {
	for _, note := range dryRun.Draft.Notes {
		c.printf("%s\n", note)
	}
	c.printf("%s\n", prototypes.Diff(before, dryRun.After))
	for _, warning := range dryRun.After.Warnings() {
		c.printf("Warning: %s\n", warning)
	}
}

type publishFlags struct {
	Note string        `help:"Why, for the list of revisions."`
	Yes  bool          `short:"y" help:"Do not ask first. Only a terminal is ever asked."`
	Data databaseFlags `embed:""`
}

func (p *publishFlags) publish(ctx context.Context, c console, r revisions, edit livecatalog.Edit) error {
	shown, err := r.Publish(ctx, livecatalog.Publication{Note: p.Note, DryRun: true, Edit: edit})
	if err != nil {
		return err
	}
	showPreview(c, shown.Before, shown)
	if r.filesOwn {
		c.printf("Warning: %s\n", ignoredByServer)
	}
	if shown.Unchanged {
		return nil
	}
	if !p.Yes && isTerminal(os.Stdin) && isTerminal(c.out) {
		c.printf("Publish? [y/N] ")
		if !agrees(ctx, os.Stdin) {
			return errors.New("nothing was published")
		}
	}
	published, err := r.Publish(ctx, livecatalog.Publication{Actor: commandActor, Note: p.Note, IfRevision: &shown.Revision, Edit: edit})
	if err == nil {
		c.printf("Published revision %d, version %s.\n", published.Revision, published.After.Version())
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
	return p.Flags.Data.withFiles(ctx, c, p.Path, onPublished, func(r revisions, files *prototypes.Draft) error {
		upload, err := r.asUpload(ctx, c, files)
		if err != nil {
			return err
		}
		return p.Flags.publish(ctx, c, r, livecatalog.Uploading(upload))
	})
}

type rollbackCommand struct {
	Revision int          `arg:"" optional:"" help:"The revision to go back to (default: the one that was published before the newest)."`
	Flags    publishFlags `embed:""`
}

func (*rollbackCommand) Help() string { return example("catalog rollback 7") }

func (r *rollbackCommand) Run(ctx context.Context, c console) error {
	return r.Flags.Data.existing().withRevisions(ctx, c, onPublished, func(held revisions) error {
		number, err := r.target(ctx, held)
		if err != nil {
			return err
		}
		catalog, err := held.Revision(ctx, number)
		if err != nil {
			return err
		}
		r.Flags.Note = cmp.Or(r.Flags.Note, fmt.Sprintf("Back to revision %d", number))
		return r.Flags.publish(ctx, c, held, livecatalog.Replacing(catalog))
	})
}

// target returns the revision to go back to.
func (r *rollbackCommand) target(ctx context.Context, held revisions) (int, error) {
	if r.Revision != 0 {
		return r.Revision, nil
	}
	if held.filesOwn {
		return 0, errors.New(ignoredByServer + "; put the earlier files back, and send it SIGHUP")
	}
	previous, err := held.db.NewestRevision(ctx, store.PublishedRevision, held.Status().Revision)
	if previous.Number == 0 {
		return 0, cmp.Or(err, errors.New("there is no earlier revision to go back to"))
	}
	return previous.Number, nil
}

type diffCommand struct {
	Path     string        `arg:"" help:"A catalog file, or a folder of them."`
	Revision int           `placeholder:"N" help:"Compare with this revision (default: the one in use)."`
	Data     databaseFlags `embed:""`
}

func (*diffCommand) Help() string { return example("catalog diff ./catalog") }

func (d *diffCommand) Run(ctx context.Context, c console) error {
	return d.Data.existing().withFiles(ctx, c, d.Path, onInUse, func(r revisions, files *prototypes.Draft) error {
		compared, err := r.Revision(ctx, cmp.Or(d.Revision, r.Status().Revision))
		if err != nil {
			return err
		}
		if r.filesOwn {
			// A reload keeps nothing that the files leave out.
			c.printf("%s", catalogcheck.Describe(files.Readings))
			files.Notes = []string{"The server takes its catalog from files, so this is what a reload of these would change."}
		} else {
			upload, err := r.asUpload(ctx, c, files)
			if err != nil {
				return err
			}
			files = upload.Over(compared)
		}
		edit := func(*prototypes.Catalog) (*prototypes.Draft, error) { return files, nil }
		dryRun, err := r.Publish(ctx, livecatalog.Publication{DryRun: true, Edit: edit})
		if err == nil {
			showPreview(c, compared, dryRun)
		}
		return err
	})
}
