package store

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"satchel/inventory"
)

const (
	// committers is how many batches can be on their way to MongoDB at once.
	committers      = 2
	maxJobsPerBatch = 256
	// maxWaitingJobs bounds memory when MongoDB cannot keep up.
	maxWaitingJobs = 10_000
)

// job is one request on its way through the committer.
type job struct {
	request *inventory.Request
	refs    []inventory.Ref
	arrived time.Time
	done    chan answer
	trace   *Trace
	// abandoned is set once the caller has stopped waiting.
	abandoned atomic.Bool
	// misses counts the times that another server changed an inventory first.
	misses int
	// alone keeps the job out of batches, after one failed for a reason that may be its own.
	alone bool
}

type answer struct {
	outcome inventory.Outcome
	err     error
}

// queue hands out waiting jobs so that an inventory is in at most one batch,
// and its jobs keep their order.
type queue struct {
	mu      sync.Mutex
	changed sync.Cond
	waiting []*job
	busy    map[inventory.Ref]bool
	closed  bool
}

func newQueue() *queue {
	q := &queue{busy: map[inventory.Ref]bool{}}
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
	q.waiting = append(q.waiting, j)
	if !q.busy[j.refs[0]] {
		q.changed.Signal()
	}
	return true
}

// take waits for jobs that can run, and holds their inventories until release. It returns nil after close.
func (q *queue) take() []*group {
	q.mu.Lock()
	defer q.mu.Unlock()
	for !q.closed {
		if jobs := q.runnable(); jobs != nil {
			for _, j := range jobs {
				for _, ref := range j.refs {
					q.busy[ref] = true
				}
			}
			if len(q.waiting) > 0 {
				q.changed.Signal()
			}
			return groupJobs(jobs)
		}
		q.changed.Wait()
	}
	return nil
}

func (q *queue) runnable() (jobs []*job) {
	passed := map[inventory.Ref]bool{}
	blocked := func(ref inventory.Ref) bool { return q.busy[ref] || passed[ref] }
	full := false
	q.waiting = slices.DeleteFunc(q.waiting, func(j *job) bool {
		switch {
		case j.abandoned.Load():
			return true
		case full:
			return false
		case j.alone && jobs != nil || slices.ContainsFunc(j.refs, blocked):
			for _, ref := range j.refs {
				passed[ref] = true
			}
			return false
		}
		jobs = append(jobs, j)
		full = j.alone || len(jobs) == maxJobsPerBatch
		return true
	})
	return jobs
}

// release frees the groups' inventories. Their unanswered jobs go back to the front.
func (q *queue) release(groups ...*group) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, g := range groups {
		for _, record := range g.records {
			delete(q.busy, record.ref)
		}
		q.waiting = slices.Insert(q.waiting, 0, g.jobs...)
	}
	if len(q.waiting) > 0 {
		q.changed.Signal()
	}
}

func (q *queue) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	q.changed.Broadcast()
}
