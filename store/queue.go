package store

import (
	"slices"
	"sync"

	"satchel/inventory"
)

const (
	// committers is how many batches can be on their way to MongoDB at once.
	committers      = 2
	maxJobsPerBatch = 256
	// maxWaitingJobs bounds memory when MongoDB cannot keep up.
	maxWaitingJobs = 10_000
	// maxKnownLarge bounds the inventories that are remembered as large.
	maxKnownLarge = 10_000
)

// queue hands out waiting jobs so that an inventory is in at most one group,
// and its jobs keep their order.
type queue struct {
	mu      sync.Mutex
	changed sync.Cond
	waiting []*job
	// busy has, for each inventory that is held, the number of the batch that took it, or inSlowerLane.
	busy    map[inventory.Ref]int
	batches int
	// running counts each slower lane's groups, and slowPlayers are those whose requests lead one.
	running     [len(places)]int
	slowPlayers map[string]bool
	// large spares the batches a read that would only find an inventory too large for them. No answer rests on it.
	large  map[inventory.Ref]bool
	closed bool
}

const inSlowerLane = -1

func newQueue() *queue {
	q := &queue{busy: map[inventory.Ref]int{}, slowPlayers: map[string]bool{}, large: map[inventory.Ref]bool{}}
	q.changed.L = &q.mu
	return q
}

// add reports false if the queue is full or closed.
func (q *queue) add(j *job) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed || len(q.waiting) >= maxWaitingJobs {
		return false
	}
	if slices.ContainsFunc(j.refs, func(ref inventory.Ref) bool { return q.large[ref] }) {
		j.lane = max(j.lane, slowLane)
		j.measured = len(j.refs) == 1
	}
	q.waiting = append(q.waiting, j)
	if q.busy[j.refs[0]] == 0 {
		q.changed.Signal()
	}
	return true
}

// take waits for jobs that can run, and holds their inventories until release. It returns one batch, and the
// groups that have got a place in a slower lane. Both are nil after close.
func (q *queue) take() (batch, slow []*group) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for !q.closed {
		q.batches++
		taking := taking{queue: q, passed: map[inventory.Ref]bool{}}
		q.waiting = slices.DeleteFunc(q.waiting, taking.take)
		if taking.batch != nil || taking.slow != nil {
			if len(q.waiting) > 0 {
				q.changed.Signal()
			}
			return groupJobs(taking.batch), taking.slow
		}
		q.changed.Wait()
	}
	return nil, nil
}

// taking is one pass over the waiting jobs.
type taking struct {
	*queue
	batch []*job
	full  bool
	slow  []*group
	// passed are the inventories for which an earlier job goes on waiting.
	passed map[inventory.Ref]bool
}

// take reports whether the job leaves the queue.
func (t *taking) take(j *job) bool {
	switch {
	case j.abandoned.Load():
		return true
	case t.full:
		return false
	case t.follow(j) || j.lane == quickLane && t.joinBatch(j) || j.lane != quickLane && t.lead(j):
		return true
	}
	for _, ref := range j.refs {
		// A player who waits must not keep the recipient of a gift or an offer waiting too.
		if j.player() == "" || ref.Player == j.refs[0].Player {
			t.passed[ref] = true
		}
	}
	return false
}

func (t *taking) joinBatch(j *job) bool {
	blocked := func(ref inventory.Ref) bool { return t.passed[ref] || t.busy[ref] != 0 && t.busy[ref] != t.batches }
	if j.alone && t.batch != nil || slices.ContainsFunc(j.refs, blocked) {
		return false
	}
	for _, ref := range j.refs {
		t.busy[ref] = t.batches
	}
	t.batch = append(t.batch, j)
	t.full = j.alone || len(t.batch) == maxJobsPerBatch
	return true
}

// lead starts a group in the job's lane.
func (t *taking) lead(j *job) bool {
	blocked := func(ref inventory.Ref) bool { return t.passed[ref] || t.busy[ref] != 0 }
	if t.running[j.lane] == places[j.lane] || t.slowPlayers[j.player()] || slices.ContainsFunc(j.refs, blocked) {
		return false
	}
	g := groupJobs([]*job{j})[0]
	g.lane, g.player = j.lane, j.player()
	for _, r := range g.records {
		r.unheld = slices.Contains(j.unheld, r.ref)
		if !r.unheld {
			t.busy[r.ref] = inSlowerLane
		}
	}
	t.running[g.lane]++
	if g.player != "" {
		t.slowPlayers[g.player] = true
	}
	t.slow = append(t.slow, g)
	return true
}

// follow adds a job to a group that this pass has started on the same one inventory, to share its update.
func (t *taking) follow(j *job) bool {
	for _, g := range t.slow {
		if len(j.refs) == 1 && slices.Equal(j.refs, g.jobs[0].refs) && !t.passed[j.refs[0]] &&
			!j.alone && !g.jobs[0].alone && j.lane <= g.lane && len(g.jobs) < maxJobsPerBatch {
			g.jobs = append(g.jobs, j)
			return true
		}
	}
	return false
}

// release frees the groups' inventories and places. Their unanswered jobs go back to the front.
func (q *queue) release(groups ...*group) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, g := range groups {
		for _, record := range g.records {
			if !record.unheld {
				delete(q.busy, record.ref)
			}
		}
		if g.lane != quickLane {
			q.running[g.lane]--
			delete(q.slowPlayers, g.player)
			q.noteSizes(g.records)
		}
		q.waiting = slices.Insert(q.waiting, 0, g.jobs...)
	}
	if len(q.waiting) > 0 {
		q.changed.Signal()
	}
}

func (q *queue) noteSizes(records []*record) {
	if len(q.large) >= maxKnownLarge {
		clear(q.large)
	}
	for _, r := range records {
		switch {
		case r.before == nil:
		case r.before.Bytes > maxQuickBytes:
			q.large[r.ref] = true
		default:
			delete(q.large, r.ref)
		}
	}
}

func (q *queue) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	q.changed.Broadcast()
}
