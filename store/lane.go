package store

import (
	"slices"

	"satchel/inventory"
)

// A batch is as slow as its slowest member, and holds all of their states in memory. So what a job may read and
// plan there is limited, and a job that meets a limit goes back to the queue for a lane that allows more.
type lane int

const (
	// quickLane is the committers' batches.
	quickLane lane = iota
	// slowLane takes any document and any planning, and fetches up to maxSlowBytes.
	slowLane
	// largeLane fetches what its job has been found to need.
	largeLane
)

// places is how many groups each lane but the quick one runs at once. No player has more than one of them.
var places = [...]int{slowLane: 4, largeLane: 1}

const (
	// maxQuickBytes is the size of an inventory, about 2,000 items, that MongoDB updates in a few milliseconds.
	maxQuickBytes = 256 << 10
	// maxQuickScans is how many passes over that many items take as long. With more, an inventory must be smaller.
	maxQuickScans = 8
	// A batch's jobs share maxBatchBytes of what is fetched. No inventory gets more than maxShareBytes of that.
	maxBatchBytes = 4 << 20
	maxShareBytes = 128 << 10
	maxSlowBytes  = 1 << 20
	// maxReceiptBytes is the largest archived receipt that is fetched for a job that is not alone.
	maxReceiptBytes = 16 << 10

	maxQuickInventories = 8
	maxQuickBaseCost    = 2000
)

// sharedCosts is what planning may cost in each lane for a job that others wait for.
var sharedCosts = [...]int{quickLane: 10_000, slowLane: 200_000, largeLane: 200_000}

// maxMergedCosts is how many of those a group plans before it leaves its other jobs for the next update.
const maxMergedCosts = 5

// limits bound one read of an inventory. The zero value has no bounds.
type limits struct {
	// section bounds each list that is fetched, and the history that may have to be archived.
	section int
	receipt int
	// quick is set if an inventory that is slow to search or to update is only to be measured.
	quick bool
}

// chooseLane keeps a job out of the batches if that it is slow can be told without reading.
func (j *job) chooseLane() {
	if len(j.refs) > maxQuickInventories || j.request.BaseCost() > maxQuickBaseCost {
		j.slowDown()
	}
}

// slowDown has a job planned by itself, for as long as that takes.
func (j *job) slowDown() {
	j.lane = max(j.lane, slowLane)
	j.alone = true
}

// setLimits gives the groups of one batch, or the one group of a slower lane, their limits.
func setLimits(groups []*group) {
	jobs := countJobs(groups)
	for _, g := range groups {
		first := g.jobs[0]
		for _, r := range g.records {
			r.limits = limits{receipt: maxReceiptBytes, quick: g.lane == quickLane || !first.measured}
			if g.lane == quickLane {
				r.limits.section = min(maxBatchBytes*len(g.jobs)/jobs/len(g.records), maxShareBytes)
				continue
			}
			// The first part also lets a large inventory grow between two reads.
			r.limits.section = maxSlowBytes/len(g.records) + first.large[r.ref]
			if len(g.jobs) == 1 {
				r.limits.receipt = r.limits.section
			}
		}
	}
}

// allowance is what planning one of the group's jobs may cost, or 0 for as much as the rules allow.
func (g *group) allowance() int {
	if g.lane != quickLane && len(g.jobs) == 1 {
		return 0
	}
	return sharedCosts[g.lane]
}

// largestSearched is the size of the largest inventory that is read for the record's need, or 0 for any.
func (r *record) largestSearched() int {
	if !r.limits.quick {
		return 0
	}
	return maxQuickBytes * maxQuickScans / max(scans(r.need), maxQuickScans)
}

// scans is about how many simple passes over the items MongoDB makes to find what is needed.
func scans(need *inventory.Need) int {
	const scansPerSearch = 4
	if need.All {
		return 0
	}
	return len(need.ItemIDs) + scansPerSearch*(len(need.Stocks)+len(need.Rooms))
}

// limited reports whether the record's limits kept it from being read. Nothing can then be planned on it.
func (r *record) limited() bool {
	largest := r.largestSearched()
	return r.leftOut > 0 || largest > 0 && r.before.Bytes > largest
}

func (g *group) limited() bool { return slices.ContainsFunc(g.records, (*record).limited) }

// changeLanes moves on the jobs that touch a limited record. The others stay in their lane.
func (g *group) changeLanes() {
	for _, j := range g.jobs {
		touched := slices.DeleteFunc(slices.Clone(g.records), func(r *record) bool {
			return !r.limited() || !slices.Contains(j.refs, r.ref)
		})
		if len(touched) == 0 {
			continue
		}
		j.lane, j.measured = max(j.lane, slowLane), true
		for _, r := range touched {
			j.alone = j.alone || r.receiptLeftOut
			// A receipt that only the crowd kept out is tried again in the same lane.
			if g.lane != quickLane && r.leftOut > 0 && (!r.receiptLeftOut || len(g.jobs) == 1) {
				j.makeRoom(r)
			}
		}
		if err := j.payToRead(g); err != nil && j.request.Refusal == nil {
			j.request.Refusal = err
			j.refs = j.request.Refs()
		}
	}
}

// makeRoom sends a job to the large lane, where it can fetch what was left out of a record.
func (j *job) makeRoom(r *record) {
	if j.large == nil {
		j.large = map[inventory.Ref]int{}
	}
	j.lane = largeLane
	j.large[r.ref] = max(j.large[r.ref], r.leftOut)
}
