package store

import (
	"context"
	"sync/atomic"
	"time"

	"satchel/internal/budget"
	"satchel/inventory"
)

// job is one request on its way through the committer.
type job struct {
	request *inventory.Request
	refs    []inventory.Ref
	arrived time.Time
	done    chan answer
	trace   *Trace
	account *budget.Account
	bill    bill
	// task, if set, is run in place of the request. It is a preview that needs a place in a slower lane.
	task func() error
	// abandoned is set once the caller has stopped waiting.
	abandoned atomic.Bool
	// misses counts the times that another server changed an inventory first.
	misses int
	// stalePasts counts the times that an inventory had changed since the past of an undo was read.
	stalePasts int
	// alone keeps the job from sharing a read: it is slow to plan, or a batch failed for a reason that may be its own.
	alone bool

	lane lane
	// unheld are the inventories that a player's job leaves free in a slower lane, since it only reads them.
	// A slow player could otherwise hold up anyone, by sending them offers.
	unheld []inventory.Ref
	// measured is set once the sizes of the job's inventories are known, and the job has paid for searching them.
	measured bool
	// large has the bytes that the large lane is to fetch of each inventory.
	large map[inventory.Ref]int
}

type answer struct {
	outcome inventory.Outcome
	err     error
}

func newJob(ctx context.Context, request *inventory.Request) *job {
	return &job{
		request: request, refs: request.Refs(), arrived: request.Arrived,
		done: make(chan answer, 1), trace: traceOf(ctx), account: budget.Of(ctx),
	}
}

// player returns the player who sent the request, or "" if it is not a player's.
func (j *job) player() string {
	if j.request.Actor.Role != inventory.PlayerRole {
		return ""
	}
	return j.request.Actor.ID
}
