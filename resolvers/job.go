package resolvers

import (
	"cmp"
	"context"

	"satchel/graph"
	"satchel/internal/auth"
	"satchel/internal/jobs"
	"satchel/resolvers/model"
	"satchel/store"
)

const (
	jobCursor       cursorKind = 'j'
	jobResultCursor cursorKind = 'r'
)

func (r queryResolver) Jobs(ctx context.Context, kind *store.JobKind, first *int, after *string) (*graph.JobConnection, error) {
	var place store.Place
	size, err := pageSize("first", first)
	if err := cmp.Or(err, jobCursor.value(after, &place)); err != nil {
		return nil, err
	}
	found, err := r.store.Jobs(ctx, orZero(kind), place, size+1)
	page, info := trimPage(found, size, after, func(j store.Job) *string { return jobCursor.ofValue(store.Place{ID: j.ID, CreatedAt: j.CreatedAt}) })
	return &graph.JobConnection{Nodes: page, PageInfo: info}, err
}

func (r queryResolver) Job(ctx context.Context, id string) (*store.Job, error) {
	return r.store.Job(ctx, id)
}

func (r jobResolver) Results(ctx context.Context, job *store.Job, first *int, after *string) (*graph.JobResultConnection, error) {
	size, sizeErr := pageSize("first", first)
	key, cursorErr := jobResultCursor.text(after)
	if err := cmp.Or(sizeErr, cursorErr); err != nil {
		return nil, err
	}
	found, err := r.store.JobResults(ctx, job.ID, key, size+1)
	page, info := trimPage(found, size, after, func(result store.JobResult) *string { return jobResultCursor.ofText(result.Key()) })
	return &graph.JobResultConnection{Nodes: page, PageInfo: info}, err
}

func (r jobResolver) ChangedPlayers(
	ctx context.Context, job *store.Job, first *int, after *string,
) (*graph.PlayerIDConnection, error) {
	size, sizeErr := pageSize("first", first)
	afterID, cursorErr := playerCursor.text(after)
	if err := cmp.Or(sizeErr, cursorErr); err != nil {
		return nil, err
	}
	found, err := r.store.ChangedPlayers(ctx, job.ID, afterID, size+1)
	page, info := trimPage(found, size, after, playerCursor.ofText)
	return &graph.PlayerIDConnection{Nodes: page, PageInfo: info}, err
}

func (r queryResolver) PlayerCount(ctx context.Context) (int64, error) {
	return r.store.PlayerCount(ctx)
}

// Census hides partial sums, which would pass for a fall in what is in circulation.
func (jobResolver) Census(_ context.Context, job *store.Job) (*store.Census, error) {
	if job.Status != store.JobDone {
		return nil, nil
	}
	return job.Census, nil
}

func (r censusResolver) Prototypes(ctx context.Context, census *store.Census, first, offset *int) ([]store.PrototypeTotal, error) {
	size, err := pageSize("first", first)
	if err != nil {
		return nil, err
	}
	if orZero(offset) < 0 {
		return nil, errNegativeOffset
	}
	return r.store.CensusTotals(ctx, census, orZero(offset), size)
}

func (prototypeTotalResolver) Prototype(ctx context.Context, total *store.PrototypeTotal) (*model.Written, error) {
	return writePrototype(ctx, catalogOf(ctx).Resolve(total.PrototypeID))
}

func (r *resolver) startJob(ctx context.Context, order jobs.Order, playerIDs []string, key *string) (*store.Job, error) {
	order.Actor, order.PlayerIDs, order.IdempotencyKey = auth.CallerOf(ctx).ID, playerIDs, key
	return jobs.Start(ctx, r.store, catalogOf(ctx), order)
}

func (r mutationResolver) StartApplyJob(ctx context.Context, input graph.ApplyJobInput, key *string) (*store.Job, error) {
	operations, err := operationsOf(input.Operations)
	if err != nil {
		return nil, err
	}
	return r.startJob(ctx, jobs.Apply(operations, input.Container, input.Reason), input.PlayerIds, key)
}

func (r mutationResolver) StartReplaceJob(ctx context.Context, input graph.ReplaceJobInput, key *string) (*store.Job, error) {
	return r.startJob(ctx, jobs.Replace(input.FromPrototypeID, input.ToPrototypeID, orZero(input.Reason)), input.PlayerIds, key)
}

func (r mutationResolver) StartHoldersJob(ctx context.Context, input graph.HoldersJobInput) (*store.Job, error) {
	return r.startJob(ctx, jobs.Holders(input.PrototypeID), input.PlayerIds, nil)
}

func (r mutationResolver) StartCensusJob(ctx context.Context) (*store.Job, error) {
	return r.startJob(ctx, jobs.Census(), nil, nil)
}

func (r mutationResolver) CancelJob(ctx context.Context, id string) (*store.Job, error) {
	return jobs.Cancel(ctx, r.store, r.log, id)
}

func (r mutationResolver) ResumeJob(ctx context.Context, id string) (*store.Job, error) {
	return r.store.ResumeJob(ctx, id)
}
