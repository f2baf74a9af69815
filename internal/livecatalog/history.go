package livecatalog

import (
	"context"
	"log/slog"
	"strings"
	"sync"
	"time"

	"satchel/internal/fault"
	"satchel/prototypes"
	"satchel/store"
)

// databaseInterval is how often a server looks for a new revision.
const databaseInterval = 500 * time.Millisecond

// history is what both sources share: the catalog in force, and how far they have read the database's revisions.
type history struct {
	Holder
	db  *store.Store
	log *slog.Logger
	// mu keeps an older catalog from replacing a newer one, and guards the fields below.
	mu sync.Mutex
	// newest is the last revision seen, from any source, and memory is what was remembered with it.
	newest store.CatalogRevision
	memory *prototypes.Memory
}

// Revision returns the catalog that a revision holds.
func (h *history) Revision(ctx context.Context, number int) (*prototypes.Catalog, error) {
	if status := h.Status(); number == status.Revision && number > 0 {
		return status.Catalog, nil
	}
	return h.db.CatalogAt(ctx, number)
}

// catchUp reads the newest revision and its memory. If that is news, it first lets update act on them.
func (h *history) catchUp(ctx context.Context, update func(newest int, memory prototypes.Memory) error) (err error) {
	defer fault.Catch(&err) // A revision that cannot be loaded leaves the last good catalog serving.
	newest, err := h.db.NewestRevision(ctx, store.AnyRevision, 0)
	if err != nil || h.memory != nil && newest.Number == h.newest.Number {
		return err
	}
	memory, err := h.db.CatalogMemory(ctx, newest.Number)
	if err != nil {
		return err
	}
	if err := update(newest.Number, memory); err != nil {
		return err
	}
	h.newest, h.memory = newest, &memory
	return nil
}

// use puts a catalog in force, with every id that is remembered. Another server may already have
// stored items under an id that this one's catalog has never had.
func (h *history) use(catalog *prototypes.Catalog, revision int, memory prototypes.Memory) error {
	catalog, err := catalog.Remembering(memory)
	if status := h.status.Load(); err == nil && (status == nil || status.Catalog != catalog || status.Revision != revision) {
		h.Set(catalog, revision)
	}
	return err
}

// succeed builds the catalog that would follow before. This is the one place where a new catalog
// meets the past, whether it comes from a server's files, a command, an upload or an edit.
func (h *history) succeed(ctx context.Context, before *prototypes.Catalog, draft *prototypes.Draft) (*prototypes.Catalog, error) {
	next, err := draft.Build(*h.memory)
	if err != nil {
		return nil, err
	}
	problems := draft.Contradictions(next, before, *h.memory)
	if problems == nil {
		return next, nil
	}
	// What has been in force may always return: a server must be able to restart, and a deployment to go back.
	switch recorded, err := h.db.HasRecorded(ctx, next); {
	case err != nil:
		return nil, err
	case !recorded:
		return nil, problems
	}
	return next, nil
}

// record adds the next revision and puts it in force, or returns [store.ErrRevisionTaken].
func (h *history) record(ctx context.Context, revision store.CatalogRevision, draft *prototypes.Draft, next *prototypes.Catalog) error {
	before := h.Current()
	revision.Number, revision.Version = h.newest.Number+1, next.Version()
	memory := h.memory.After(next).WithSourcesOf(draft)
	if err := h.db.AddRevision(ctx, revision, next, memory); err != nil {
		return err
	}
	h.newest, h.memory = revision, &memory
	h.Set(next, revision.Number)
	h.LogChange(before)
	return nil
}

// LogChange says what the catalog in force has changed, and warns of all that it has removed.
func (h *history) LogChange(before *prototypes.Catalog) {
	status := h.Status()
	// The empty catalog's default container and currency were never anyone's choice.
	if len(before.All()) == 0 || before.Version() == status.Catalog.Version() {
		return
	}
	difference := prototypes.Diff(before, status.Catalog)
	h.log.Info("the catalog changed", "revision", status.Revision, "version", status.Catalog.Version(),
		"prototypes", len(status.Catalog.All()), "difference", difference.Summary())
	// In one line, because the log leaves out messages that come in a burst.
	if len(difference.Removals) > 0 {
		h.log.Warn("the new catalog takes something away", "revision", status.Revision, "removals", strings.Join(difference.Removals, " "))
	}
}
