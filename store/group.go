package store

import (
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"satchel/internal/fault"
	"satchel/inventory"
)

// maxMergedBytes is where a group stops merging changes into one update; the rest take the next.
const maxMergedBytes = 512 << 10

// group is jobs linked by the inventories that they touch. Its changes commit together.
type group struct {
	// jobs are those not yet answered, in order of arrival.
	jobs    []*job
	records []*record
	// answers belong to the first jobs, and hold once the records' updates have committed.
	answers []answer
	// now is the time for which the records were read, and that of the changes.
	now    time.Time
	trades []*inventory.Trade
	// lane is where the group has a place, and player is the one whose request took it, if any.
	lane   lane
	player string
}

// record follows one inventory through one attempt to change it.
type record struct {
	ref    inventory.Ref
	origin inventory.Origin
	need   *inventory.Need
	limits limits
	// unheld is set if the group only reads the inventory, and leaves it free for others to change meanwhile.
	unheld bool

	// What was read.
	stored, vacant bool
	before, after  *inventory.State
	fence          fence
	positions      map[int64]int
	archived       int64
	entryBytes     int
	fetchedBytes   int
	// leftOut is the bytes that were past the limits, and receiptLeftOut says that an archived receipt is among them.
	leftOut        int
	receiptLeftOut bool

	// copied is what has been archived since the read, and can leave the document.
	copied copied

	// What is to be written.
	commit  int64
	changes []*inventory.Change
	entries []bson.Raw
	// nextFence is nil unless a request with a key is refused.
	nextFence fence
	// model is the update, or nil if there is nothing to write.
	model *mongo.UpdateOneModel
}

func groupJobs(jobs []*job) []*group {
	var groups []*group
	owners := make(map[inventory.Ref]*group, len(jobs))
	for _, j := range jobs {
		g := owners[j.refs[0]]
		if g == nil {
			g = &group{}
			groups = append(groups, g)
		}
		for _, ref := range j.refs {
			switch other := owners[ref]; other {
			case g:
			case nil:
				owners[ref] = g
				g.records = append(g.records, &record{ref: ref, origin: ref.Origin()})
			default:
				for _, moved := range other.records {
					owners[moved.ref] = g
				}
				g.jobs, g.records = append(g.jobs, other.jobs...), append(g.records, other.records...)
				other.jobs = nil
			}
		}
		g.jobs = append(g.jobs, j)
	}
	return slices.DeleteFunc(groups, func(g *group) bool { return g.jobs == nil })
}

func (g *group) record(ref inventory.Ref) *record {
	return g.records[slices.IndexFunc(g.records, func(r *record) bool { return r.ref == ref })]
}

// states returns what has been read, or nil if nothing has.
func (g *group) states() inventory.States {
	if g.records[0].before == nil {
		return nil
	}
	states := make(inventory.States, len(g.records))
	for _, r := range g.records {
		states[r.ref] = r.before
	}
	return states
}

// plan decides the jobs in order, each on the state that the ones before it leave, and builds the updates.
func (g *group) plan() (err error) {
	defer fault.Catch(&err)
	for _, r := range g.records {
		r.commit, r.changes, r.entries, r.nextFence = rand.Int64()|1, nil, nil, nil //nolint:gosec // distinct is enough
	}
	g.answers, g.trades = g.answers[:0], nil
	states, merged, cost := g.states(), 0, 0
	for _, j := range g.jobs {
		if merged > maxMergedBytes || cost > maxMergedCosts*sharedCosts[g.lane] || !g.mayFollow(j.request) {
			break
		}
		outcome, err := g.decide(j, states)
		if errors.Is(err, errPutOff) {
			break
		}
		cost += j.bill.planning
		g.answers = append(g.answers, answer{outcome, err})
		if err != nil || outcome.Replayed || j.request.Options.DryRun {
			continue
		}
		for _, change := range outcome.Changes {
			merged += g.record(change.Ref).add(change)
		}
		g.trades = append(g.trades, outcome.Trades...)
	}
	for _, r := range g.records {
		r.after, r.model = states[r.ref], nil
		if r.dirty() {
			r.model = r.update()
		}
	}
	return nil
}

// errPutOff says that a job has not been decided, and goes back to the queue.
var errPutOff = errors.New("the job is put off")

// maxStalePasts bounds the attempts of an undo whose inventory other servers keep changing.
const maxStalePasts = 8

// apply decides a job within what the group allows it, and charges for that.
func (g *group) apply(j *job, states inventory.States) (inventory.Outcome, error) {
	j.request.Allowance, j.bill.reading = g.allowance(), g.readCost(j)
	outcome, err := states.Apply(j.request, g.now)
	switch {
	case errors.Is(err, inventory.ErrOverAllowance):
		j.slowDown()
		return outcome, errPutOff
	case errors.Is(err, inventory.ErrStalePast) && j.stalePasts < maxStalePasts:
		j.stalePasts++
		j.misses++
		j.slowDown()
		return outcome, errPutOff
	case outcome.Replayed:
		_ = j.pay(0, 0) // The read counts, and a replay is answered whatever it cost.
	}
	j.holdUnasked(outcome)
	return outcome, err
}

func (g *group) decide(j *job, states inventory.States) (inventory.Outcome, error) {
	// What was read may be newer than the answer to the caller's next attempt.
	if j.abandoned.Load() {
		return inventory.Outcome{}, errUnavailable
	}
	// Every attempt that is accepted changes its first inventory, so that one's fence is enough.
	own := g.record(j.refs[0])
	attempt, keyed := refusalOf(j)
	if keyed && own.newestFence().stops(attempt) {
		return inventory.Outcome{}, errOvertaken
	}
	outcome, err := g.apply(j, states)
	if !keyed || err == nil || errors.Is(err, errPutOff) {
		return outcome, err
	}
	fenced := j.request.Parts[:1]
	if fault.CodeOf(err) == fault.IdempotencyMismatch && j.request.Apart == nil {
		// The read may have seen half of an earlier attempt's transaction. If so, one of these will miss.
		fenced = j.request.Parts
	}
	for _, part := range fenced {
		if r := g.record(part.Ref); !r.before.Unknown {
			r.nextFence = r.newestFence().with(attempt)
		}
	}
	return outcome, err
}

func (r *record) newestFence() fence {
	if r.nextFence != nil {
		return r.nextFence
	}
	return r.fence
}

// mayFollow reports whether a request can be planned on top of what has not committed.
func (g *group) mayFollow(request *inventory.Request) bool {
	if g.trades != nil && (request.Trades != nil || request.OpenOffers != nil) {
		return false // What it knows of trades is out of date.
	}
	// Without transactions, a group writes one inventory at a time.
	return request.Apart == nil || !slices.ContainsFunc(g.changed(), func(r *record) bool { return r.ref != request.Parts[0].Ref })
}

func (r *record) add(change *inventory.Change) (bytes int) {
	commit := r.commit
	if r.changes != nil {
		commit = 0
	}
	entry := encodeEntry(change, commit, &r.origin)
	r.changes, r.entries = append(r.changes, change), append(r.entries, entry)
	return len(entry)
}

// changed returns the records that have something to write.
func (g *group) changed() []*record {
	return slices.DeleteFunc(slices.Clone(g.records), func(r *record) bool { return !r.dirty() })
}

func (r *record) dirty() bool { return r.changes != nil || r.nextFence != nil }

// deliver gives the planned answers to their callers.
func (g *group) deliver() {
	for i, planned := range g.answers {
		g.jobs[i].trace.commit(g)
		g.jobs[i].done <- planned
	}
	g.jobs, g.answers = g.jobs[len(g.answers):], nil
}

func (g *group) answerAll(err error) {
	for _, j := range g.jobs {
		j.done <- answer{err: err}
	}
	g.jobs, g.answers = nil, nil
}

// miss notes that an inventory changed after it was read.
func (g *group) miss() {
	for _, j := range g.jobs {
		j.misses++
	}
}

func countJobs(groups []*group) (jobs int) {
	for _, g := range groups {
		jobs += len(g.jobs)
	}
	return jobs
}

func recordsOf(groups []*group) []*record {
	records := make([]*record, 0, len(groups))
	for _, g := range groups {
		records = append(records, g.records...)
	}
	return records
}
