package store

import (
	"context"

	"satchel/internal/budget"
	"satchel/internal/fault"
	"satchel/inventory"
)

// Preview returns the refusal that each request would get now, or nil. All must touch only one, the same, inventory.
func (s *Store) Preview(ctx context.Context, requests []*inventory.Request) ([]error, error) {
	if len(requests) == 0 {
		return nil, nil
	}
	jobs := make([]*job, len(requests))
	for i, request := range requests {
		request.Options.DryRun = true
		if err := request.Prepare(); err != nil {
			return nil, err
		}
		jobs[i] = newJob(ctx, request)
	}
	g := groupJobs(jobs)[0]
	var refusals []error
	try := func() (err error) {
		refusals, err = s.tryPreview(ctx, g)
		return err
	}
	// Any number of previews run at once, so one that is not in a lane gets the smallest share of a batch.
	r := g.records[0]
	r.limits = limits{section: maxBatchBytes / maxJobsPerBatch, receipt: maxReceiptBytes, quick: true}
	if err := budget.Of(ctx).BeginRead(ctx); err != nil {
		return nil, unavailableIfPassing(err)
	}
	err := fault.Safely(try)
	budget.Of(ctx).EndRead()
	for next := slowLane; err == nil && r.limited(); next = largeLane {
		r.limits = limits{}
		if next == slowLane {
			r.limits = limits{section: maxSlowBytes, receipt: maxReceiptBytes}
		}
		turn := newJob(ctx, requests[0])
		turn.lane, turn.alone, turn.task = next, true, try
		_, err = s.submit(ctx, turn)
	}
	if err != nil {
		return nil, unavailableIfPassing(err)
	}
	return refusals, nil
}

// tryPreview decides the group's jobs, unless its limits keep it from reading enough.
func (s *Store) tryPreview(ctx context.Context, g *group) (refusals []error, err error) {
	if err := s.readGroups(ctx, s.fetch, []*group{g}); err != nil {
		return nil, err
	}
	if g.limited() {
		return nil, budget.Of(ctx).ChargeNow(0, g.records[0].loadCost())
	}
	narrower := inventory.NewNarrower(g.records[0].ref, g.records[0].before)
	for _, j := range g.jobs {
		// What the caller cannot pay for is no answer about the inventory.
		unpaid := ctx.Err()
		j.bill.reading = g.readCost(j)
		j.request.Pay = func(cost, _ int) error {
			if unpaid == nil {
				unpaid = j.pay(cost, 0)
			}
			return unpaid
		}
		_, refusal := narrower.For(j.request, g.now).Apply(j.request, g.now)
		if unpaid != nil {
			return nil, unpaid
		}
		refusals = append(refusals, refusal)
	}
	return refusals, nil
}
