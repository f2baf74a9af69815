package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"satchel/internal/fault"
	"satchel/inventory"
)

// Apply decides a request and, if it is accepted, commits it durably before returning.
// An error other than UNAVAILABLE means that nothing changed.
func (s *Store) Apply(ctx context.Context, request *inventory.Request) (inventory.Outcome, error) {
	if err := request.Prepare(); err != nil {
		return inventory.Outcome{}, err
	}
	arrived := cmp.Or(request.Arrived, time.Now())
	for attempt := 1; ; attempt++ {
		if err := s.gather(ctx, request); err != nil {
			return inventory.Outcome{}, unavailableIfPassing(err)
		}
		outcome, err := s.submit(ctx, request, arrived)
		if attempt == maxRestoreAttempts || !errors.Is(err, inventory.ErrStalePast) {
			return outcome, err
		}
	}
}

const maxRestoreAttempts = 5

// gather reads what decides which inventories a request touches.
func (s *Store) gather(ctx context.Context, request *inventory.Request) (err error) {
	if !s.replicated {
		request.Apart = errNeedsReplicaSet("a trade, or changing several inventories at once,")
	}
	for own, undo := range inventory.Each[*inventory.Undo](request) {
		if undo.Past, err = s.past(ctx, own, undo); err != nil {
			return err
		}
	}
	if ids := request.TradeIDs(); ids != nil {
		request.Trades, err = s.TradesByID(ctx, ids)
	}
	return err
}

func (s *Store) submit(ctx context.Context, request *inventory.Request, arrived time.Time) (inventory.Outcome, error) {
	defer startSpan(ctx, "update", s.inventories.Name())()
	j := &job{request: request, refs: request.Refs(), arrived: arrived, done: make(chan answer, 1), trace: traceOf(ctx)}
	if len(j.refs) > inventory.MaxInventories {
		return inventory.Outcome{}, inventory.ErrTooManyInventories
	}
	if !s.queue.add(j) {
		return inventory.Outcome{}, fault.New(fault.Unavailable, "too many changes are waiting; retry shortly")
	}
	timeout := time.NewTimer(s.timeout)
	defer timeout.Stop()
	select {
	case answer := <-j.done:
		return answer.outcome, answer.err
	case <-ctx.Done():
	case <-timeout.C:
	case <-s.lifetime.Done():
	}
	j.abandoned.Store(true)
	return inventory.Outcome{}, errUnavailable
}

// Preview returns the refusal that each request would get now, or nil. All must touch only one, the same, inventory.
func (s *Store) Preview(ctx context.Context, requests []*inventory.Request) ([]error, error) {
	jobs := make([]*job, len(requests))
	for i, request := range requests {
		request.Options.DryRun = true
		if err := request.Prepare(); err != nil {
			return nil, err
		}
		jobs[i] = &job{request: request, refs: request.Refs()}
	}
	groups := groupJobs(jobs)
	if err := s.readGroups(ctx, s.fetch, groups); err != nil {
		return nil, unavailableIfPassing(err)
	}
	var refusals []error
	for _, g := range groups {
		g.plan()
		for _, planned := range g.answers {
			refusals = append(refusals, planned.err)
		}
	}
	return refusals, nil
}

func errNeedsReplicaSet(what string) error {
	return fault.Invalid("%s needs a MongoDB replica set, and this database is a standalone server", what)
}

func (s *Store) commitLoop() {
	for groups := s.queue.take(); groups != nil; groups = s.queue.take() {
		jobs := 0
		for _, g := range groups {
			jobs += len(g.jobs)
		}
		s.batched("write", jobs)
		s.commitBatch(groups)
	}
}

// commitBatch reads, plans and writes. Groups that need a slower way leave the batch and hold up no one.
// Every path ends by releasing each group once.
func (s *Store) commitBatch(groups []*group) {
	contended, groups := partition(groups, (*group).contended)
	for _, g := range contended {
		s.running.Go(func() { s.commitContended(g) })
	}
	if err := s.readGroups(s.lifetime, s.fetch, groups); err != nil {
		s.abort(err, groups...)
		return
	}
	overfull, groups := partition(groups, (*group).overfull)
	if overfull != nil {
		s.running.Go(func() {
			if err := s.archive(recordsOf(overfull)); err != nil {
				s.abort(err, overfull...)
				return
			}
			s.planAndWrite(overfull)
		})
	}
	s.planAndWrite(groups)
}

func (s *Store) planAndWrite(groups []*group) {
	var single, linked []*group
	for _, g := range groups {
		if err := planSafely(g); err != nil {
			s.abort(err, g)
			continue
		}
		switch changed := g.changed(); {
		case len(changed) == 0:
			s.finish(g)
		case len(changed) == 1 && g.trades == nil:
			single = append(single, g)
		default:
			linked = append(linked, g)
		}
	}
	switch {
	case single != nil && linked != nil:
		s.running.Go(func() { s.writeLinked(linked) })
		s.writeSingles(single)
	case linked != nil:
		s.writeLinked(linked)
	case single != nil:
		s.writeSingles(single)
	}
}

// planSafely keeps a bug that one request meets from ending the process.
func planSafely(g *group) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("planning a change: %v\n%s", cause, debug.Stack())
		}
	}()
	g.plan()
	return nil
}

// finish answers groups whose changes have committed.
func (s *Store) finish(groups ...*group) {
	for _, g := range groups {
		for _, r := range g.records {
			if !r.dirty() {
				s.sweepIfErased(r)
			}
		}
		g.deliver()
	}
	s.queue.release(groups...)
}

// replan returns to the queue a group whose update did not, and never will, match.
func (s *Store) replan(g *group) {
	g.miss()
	s.sweepIfErased(g.records...)
	s.queue.release(g)
}

// abort handles an error that wrote nothing. If it will last and there are several jobs,
// each is tried by itself, so that only the one at fault fails.
func (s *Store) abort(err error, groups ...*group) {
	several := len(groups) > 1 || len(groups) == 1 && len(groups[0].jobs) > 1
	for _, g := range groups {
		s.sweepIfErased(g.records...)
		if passing(err) || !several {
			g.fail(unavailableIfPassing(err))
		}
		for _, j := range g.jobs {
			j.alone = true
		}
	}
	s.queue.release(groups...)
}

func partition[T any](all []T, test func(T) bool) (passed, rest []T) {
	rest = slices.DeleteFunc(all, func(one T) bool {
		passes := test(one)
		if passes {
			passed = append(passed, one)
		}
		return passes
	})
	return passed, rest
}

// pause reports false if the store closed first.
func (s *Store) pause(duration time.Duration) bool {
	select {
	case <-time.After(duration):
		return true
	case <-s.lifetime.Done():
		return false
	}
}
