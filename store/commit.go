package store

import (
	"context"
	"slices"
	"time"

	"satchel/internal/budget"
	"satchel/internal/fault"
	"satchel/inventory"
)

// Apply decides a request and, if it is accepted, commits it durably before returning.
// An error other than UNAVAILABLE means that nothing changed.
func (s *Store) Apply(ctx context.Context, request *inventory.Request) (inventory.Outcome, error) {
	if err := request.Prepare(); err != nil {
		return inventory.Outcome{}, err
	}
	j := newJob(ctx, request)
	if j.arrived.IsZero() {
		j.arrived = time.Now()
	}
	if err := j.admit(); err != nil {
		return inventory.Outcome{}, err
	}
	if err := s.gather(ctx, j); err != nil {
		return inventory.Outcome{}, err
	}
	if len(j.refs) > inventory.MaxInventories {
		return inventory.Outcome{}, inventory.ErrTooManyInventories
	}
	if len(j.refs) > 1 && j.player() != "" {
		j.unheld = request.OnlyRead()
	}
	request.Pay = j.pay
	j.chooseLane()
	return s.submit(ctx, j)
}

// gather reads what decides which inventories a job touches. A refusal goes into the request, and waits its turn.
func (s *Store) gather(ctx context.Context, j *job) (err error) {
	request := j.request
	if !s.replicated {
		request.Apart = errNeedsReplicaSet("a trade, or changing several inventories at once,")
	}
	for own, undo := range inventory.Each[*inventory.Undo](request) {
		// An undo is the only operation of its request.
		err = fault.AtOperation(s.readPast(ctx, own, undo), 0)
	}
	if ids := request.TradeIDs(); ids != nil && err == nil {
		request.Trades, err = s.TradesByID(ctx, ids)
	}
	err = unavailableIfPassing(err)
	if code := fault.CodeOf(err); code == fault.Unavailable || code == fault.Internal {
		return err
	}
	request.Refusal = err
	j.refs = request.Refs()
	return nil
}

// refreshPast reads an undo's past again after a player has got in first. The group now holds the inventory, so that
// this cannot go on for ever. It returns errMissed if the undo has come to touch other inventories.
func (s *Store) refreshPast(g *group) error {
	j := g.jobs[0]
	if j.stalePasts == 0 {
		return nil
	}
	ctx, cancel := s.WithDeadline(budget.With(s.lifetime, j.account))
	defer cancel()
	if err := s.gather(ctx, j); err != nil {
		return err
	}
	unneeded := func(r *record) bool { return !slices.Contains(j.refs, r.ref) }
	if len(j.refs) != len(g.records) || slices.ContainsFunc(g.records, unneeded) {
		return errMissed
	}
	return nil
}

func (s *Store) submit(ctx context.Context, j *job) (inventory.Outcome, error) {
	defer startSpan(ctx, "update", s.inventories.Name())()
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

func errNeedsReplicaSet(what string) error {
	return fault.Invalid("%s needs a MongoDB replica set, and this database is a standalone server", what)
}

func (s *Store) commitLoop() {
	for batch, slow := s.queue.take(); len(batch)+len(slow) > 0; batch, slow = s.queue.take() {
		for _, g := range slow {
			s.running.Go(func() { s.commitSlow(g) })
		}
		if len(batch) > 0 {
			s.commitBatch(batch)
		}
	}
}

// commitSlow gives a group its turn in a slower lane.
func (s *Store) commitSlow(g *group) {
	if task := g.jobs[0].task; task != nil {
		g.answerAll(fault.Safely(task))
		s.queue.release(g)
		return
	}
	s.commitBatch([]*group{g})
}

// commitBatch reads, plans and writes. Groups that need a slower way leave the batch and hold up no one.
// Every path ends by releasing each group once. So a panic is caught within the step that meets it, which knows
// whether anything may have been written, and becomes that step's error.
func (s *Store) commitBatch(groups []*group) {
	s.batched("write", countJobs(groups))
	setLimits(groups)
	contended, groups := partition(groups, (*group).contended)
	for _, g := range contended {
		s.running.Go(func() { s.commitContended(g) })
	}
	if err := s.readGroups(s.lifetime, s.fetch, groups); err != nil {
		s.conclude(err, groups...)
		return
	}
	limited, groups := partition(groups, (*group).limited)
	for _, g := range limited {
		s.conclude(errLimited, g)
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
		if err := g.plan(); err != nil {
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
			g.answerAll(unavailableIfPassing(err))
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
