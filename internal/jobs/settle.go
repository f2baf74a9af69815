package jobs

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"satchel/internal/fault"
	"satchel/inventory"
	"satchel/prototypes"
	"satchel/store"
)

// fenceWait is twice the slack of the store's fence: a refusal stops only the attempts that arrived well before it.
const fenceWait = time.Second

var errCannotTell = fault.New(fault.ResyncRequired, "the job stood still for so long that neither its key nor "+
	"history shows whether it made this change; it was not made again")

// Cancel stops a job unless it has finished, and returns it once its counts are exact.
// After UNAVAILABLE the job may be stopping, which a runner then completes.
func Cancel(ctx context.Context, db *store.Store, log *slog.Logger, id string) (*store.Job, error) {
	runner := &Runner{Store: db, Log: log, Lease: defaultLease}
	for {
		job, err := db.ClaimJobToStop(ctx, id, runner.Lease)
		if job != nil {
			err = claimed{runner, job}.hold(ctx)
		}
		if err != nil {
			return nil, err
		}
		if job, err = db.ExistingJob(ctx, id); err != nil || job.Finished() {
			return job, err
		}
		// Another is stopping it. If ctx ends meanwhile, the next claim says so.
		sleep(ctx, defaultPoll)
	}
}

// settle completes the record of a page that was cut short: it counts the inventories in hand that were changed,
// and makes sure that the others will not be by a request that is still on its way. It changes none itself.
func (c claimed) settle(ctx context.Context) error {
	refs := c.job.InHand
	switch {
	case c.job.Unsaved != nil:
		return c.Store.CheckpointJob(ctx, c.job)
	case len(refs) == 0:
		return nil
	}
	known, err := c.Store.JobReport(ctx, c.job.ID, refs[0].Player, refs[len(refs)-1].Player)
	if err != nil {
		return err
	}
	// The game's catalog may be the very reason why the job has stopped.
	catalog, err := prototypes.New(prototypes.Settings{}, nil)
	if err == nil {
		catalog, err = declaring(catalog, refs)
	}
	if err != nil {
		return err
	}
	if !sleep(ctx, fenceWait) {
		return ctx.Err()
	}
	answers, err := askAll(refs, func(ref inventory.Ref) (bool, error) { return c.wasChanged(ctx, ref, catalog) })
	if err != nil {
		return err
	}
	var reached []string
	for _, a := range answers {
		if a.changed || a.refusal != nil {
			reached = append(reached, a.ref.Player)
		}
	}
	return c.record(ctx, slices.Compact(reached), known, answers)
}

// wasChanged sends the job's key with a version that no inventory has. Either the key is found, or the request is
// refused, and that fences out every earlier request with the key.
func (c claimed) wasChanged(ctx context.Context, ref inventory.Ref, catalog *prototypes.Catalog) (bool, error) {
	probe := requestFor(c.job, ref, []inventory.Operation{&inventory.AdjustCapacity{Slots: 1}}, catalog)
	probe.Parts[0].IfVersion = new(int64(-1))
	changed, err := c.applyOnce(ctx, probe)
	switch code := fault.CodeOf(err); {
	case code != fault.VersionConflict && code != fault.PlayerNotFound:
		return changed, err
	case c.job.Idle < store.KeysSurelyLast:
		return false, nil
	}
	// The key may have expired. The hour allows for servers' clocks.
	since := time.Now().Add(-c.job.Idle - time.Hour)
	changed, err = c.Store.AnyChangeSince(ctx, ref, since, func(change *inventory.Change) bool {
		return change.Key.Name == probe.Key().Name
	})
	if fault.CodeOf(err) == fault.ResyncRequired {
		return false, errCannotTell
	}
	return changed, err
}
