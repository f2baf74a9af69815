// Package livecatalog keeps a server's catalog current, from files or from the database, and records
// each one that comes into force.
package livecatalog

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"satchel/prototypes"
)

// Source is where a catalog comes from.
type Source interface {
	// Current returns the last good catalog.
	Current() *prototypes.Catalog
	Status() Status
	// Follow picks up changes until ctx ends.
	Follow(ctx context.Context)
}

// Status is a catalog, and how the latest attempt to load one went.
type Status struct {
	Catalog  *prototypes.Catalog
	LoadedAt time.Time
	// Revision is the number of the revision that holds the catalog, or 0 if none does.
	Revision int
	// Problem says why a newer catalog is not in force.
	Problem error
}

// Holder is a Source that changes only when it is told to.
type Holder struct {
	status atomic.Pointer[Status]
}

// Current implements [Source].
func (h *Holder) Current() *prototypes.Catalog { return h.status.Load().Catalog }

// Status implements [Source].
func (h *Holder) Status() Status { return *h.status.Load() }

// Follow implements [Source].
func (*Holder) Follow(context.Context) {}

// Set puts a catalog in force.
func (h *Holder) Set(catalog *prototypes.Catalog, revision int) {
	catalog.Version() // Hashed now, so that no request waits for it.
	h.status.Store(&Status{Catalog: catalog, LoadedAt: time.Now().UTC(), Revision: revision})
}

// report records the outcome of a load, and logs a problem once.
func (h *Holder) report(log *slog.Logger, problem error) {
	status := h.Status()
	if problem != nil && (status.Problem == nil || status.Problem.Error() != problem.Error()) {
		log.Error("the catalog did not load; the last good one is still serving", "error", problem)
	}
	status.Problem = problem
	h.status.Store(&status)
}

func every(ctx context.Context, interval time.Duration, look func()) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			look()
		case <-ctx.Done():
			return
		}
	}
}
