// Package jobs runs work over many players.
//
// A runner leases a job, goes through its players a page at a time in order of id, and checkpoints
// as it goes. It notes which inventories it is about to change. After any trouble the job is claimed
// afresh, and the job's idempotency key shows which of those were changed (settle.go).
package jobs

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"satchel/internal/fault"
	"satchel/internal/livecatalog"
	"satchel/store"
)

const (
	defaultLease = 10 * time.Second
	defaultPoll  = 500 * time.Millisecond
	// maxSetbacks is how often in a row a job may meet an error that is not UNAVAILABLE.
	// It allows for a server whose catalog is a moment behind.
	maxSetbacks = 10
	// commitGrace lets the changes that were under way at a job's moment commit before the job looks for them.
	commitGrace   = time.Second
	sweepInterval = time.Minute
)

// Runner works on one job at a time. Any number of them can share a database.
type Runner struct {
	Store    *store.Store
	Catalogs livecatalog.Source
	Log      *slog.Logger
	// Only, if set, is the id of the one job to work on.
	Only string
	// Lease is how long a job waits for a runner that has died, and Poll how often an idle runner looks for work. Both have defaults.
	Lease, Poll time.Duration

	stuckAt  place
	setbacks int
}

type place struct{ job, after string }

// task is one kind of job.
type task interface {
	pageSize() (players int)
	// page deals with some players. It may checkpoint.
	page(ctx context.Context, players []string) error
	// finish follows the last page, and reports whether there is another round of pages to do.
	finish(ctx context.Context) (again bool, err error)
}

// claimed is a job under this runner's lease.
type claimed struct {
	*Runner
	job *store.Job
}

// Run takes up waiting jobs, and sweeps up behind erasures, until ctx ends.
func Run(ctx context.Context, db *store.Store, catalogs livecatalog.Source, log *slog.Logger) {
	var sweeping sync.WaitGroup
	defer sweeping.Wait()
	sweeping.Go(func() {
		for sleep(ctx, sweepInterval) {
			err := fault.Safely(func() error { return db.SweepErased(ctx) })
			if err != nil && fault.CodeOf(err) != fault.Unavailable {
				log.Warn("could not sweep up behind an erasure", "error", err)
			}
		}
	})
	(&Runner{Store: db, Catalogs: catalogs, Log: log}).Run(ctx)
}

// Run takes up waiting jobs until ctx ends.
func (r *Runner) Run(ctx context.Context) {
	r.Lease, r.Poll = cmp.Or(r.Lease, defaultLease), cmp.Or(r.Poll, defaultPoll)
	for {
		var job *store.Job
		err := fault.Safely(func() (err error) {
			if job, err = r.Store.ClaimJob(ctx, r.Only, r.Lease); job != nil {
				err = claimed{r, job}.hold(ctx)
			}
			return err
		})
		// An outage is logged by those who wait for an answer, not twice a second by an idle runner.
		if err != nil && ctx.Err() == nil && (job != nil || fault.CodeOf(err) != fault.Unavailable) {
			r.Log.Warn("a job was interrupted", "error", err)
		}
		if !sleep(ctx, r.Poll) {
			return
		}
	}
}

// sleep reports false if ctx ended first.
func sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-time.After(duration):
		return true
	case <-ctx.Done():
		return false
	}
}

// hold keeps the lease while it works on the job, and then gives it up.
func (c claimed) hold(ctx context.Context) error {
	leased, stop := context.WithCancel(ctx)
	defer stop()
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for sleep(leased, c.Lease/4) {
			err := fault.Safely(func() error { return c.Store.LeaseJob(leased, c.job, c.Lease) })
			if errors.Is(err, store.ErrJobLost) {
				stop()
			}
		}
	})
	err := c.work(leased)
	switch {
	case err == nil:
		err = c.Store.FinishJob(leased, c.job)
	case leased.Err() != nil || errors.Is(err, store.ErrJobLost):
		err = nil
	case c.hopeless(err):
		c.Log.Error("a job failed", "job", c.job.ID, "error", err)
		err = c.fail(leased, shown(err))
	}
	stop()
	renewing.Wait()
	parting, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_ = c.Store.LeaseJob(parting, c.job, 0) // Otherwise it runs out.
	if errors.Is(err, store.ErrJobLost) {
		return nil
	}
	return err
}

// fail counts the page in hand and ends the job. If that page can never be counted, it is left for a resume.
func (c claimed) fail(ctx context.Context, problem string) error {
	if err := fault.Safely(func() error { return c.settle(ctx) }); fault.CodeOf(err) == fault.Unavailable {
		return err
	}
	c.job.Problem = &problem
	return c.Store.FinishJob(ctx, c.job)
}

// hopeless counts a setback, and reports whether trying again is of no use.
func (c claimed) hopeless(err error) bool {
	if fault.CodeOf(err) == fault.Unavailable {
		return false
	}
	if here := (place{c.job.ID, c.job.After}); c.stuckAt != here {
		c.stuckAt, c.setbacks = here, 0
	}
	c.setbacks++
	return c.setbacks >= maxSetbacks || errors.Is(err, errKeepsMoving)
}

// shown is what a client may read of an error.
func shown(err error) string {
	if refusal, is := errors.AsType[*fault.Error](err); is {
		return refusal.Message
	}
	return "something went wrong in Satchel; its log has the cause"
}

func (c claimed) work(ctx context.Context) (err error) {
	defer fault.Catch(&err)
	if err := c.settle(ctx); err != nil || c.job.Stopping {
		return err
	}
	work, err := c.task(ctx)
	for again := true; again && err == nil; {
		if err = c.round(ctx, work); err == nil {
			again, err = work.finish(ctx)
		}
	}
	return err
}

// round deals with the players that follow the checkpoint.
func (c claimed) round(ctx context.Context, work task) error {
	if c.job.Kind != store.ApplyJob && c.job.AsOf.IsZero() {
		c.job.AsOf = time.Now().Truncate(time.Millisecond)
		if !sleep(ctx, commitGrace) {
			return ctx.Err()
		}
	}
	for {
		began := time.Now()
		players, err := c.Store.NextJobPlayers(ctx, c.job, work.pageSize())
		if err != nil || len(players) == 0 {
			return err
		}
		if err := work.page(ctx, players); err != nil || len(players) < work.pageSize() {
			return err
		}
		// Resting as long as it worked leaves live traffic at least half. A page that waited out an outage has no such debt.
		const longestRest = time.Minute
		if !sleep(ctx, min(time.Since(began), longestRest)) {
			return ctx.Err()
		}
	}
}

func (c claimed) task(ctx context.Context) (task, error) {
	switch c.job.Kind {
	case store.ApplyJob:
		operations, err := decodeOperations(c.job.Operations)
		return changer{c, operations}, err
	case store.ReplaceJob:
		operations, err := decodeOperations(c.job.Operations)
		return replacer{changer{c, operations}}, err
	case store.HoldersJob:
		return holderSearch{c}, nil
	case store.CensusJob:
		return resumeCensus(ctx, c)
	}
	return nil, fault.Invalid("this Satchel is too old for a job of the kind %s", c.job.Kind)
}

// pass moves the job beyond a page, in memory.
func (c claimed) pass(players []string) {
	c.job.After = players[len(players)-1]
	c.job.Processed += int64(len(players))
}

// report adds to the job's counts and lists, and checkpoints.
func (c claimed) report(ctx context.Context, report store.JobReport, changed, failed int) error {
	c.job.Changed += int64(changed)
	c.job.Failed += int64(failed)
	c.job.InHand = nil
	if report.Changed != nil || report.Results != nil {
		c.job.Unsaved = &report
	}
	return c.Store.CheckpointJob(ctx, c.job)
}
