package store

import (
	"satchel/internal/fault"
	"satchel/inventory"
)

// What a change costs besides its planning, in the unit of package budget.
const (
	// commitCost is for the commands of the smallest change.
	commitCost = 2000
	// MongoDB passes over all of a document to update it, or to read any part of one that has just changed.
	// What it sends is decoded too.
	storedBytesPerCost  = 32
	fetchedBytesPerCost = 8
	// maxReadCost leaves a player enough to move something between two of the largest inventories.
	maxReadCost = 1_000_000

	// receiptMemory is what the smallest outcome takes.
	receiptMemory = 512
	// memoryPerFetchedByte allows for the reply and for what is decoded from it.
	memoryPerFetchedByte = 4
)

// bill is what a job has been charged. A job that is planned again pays only what it comes to beyond that.
type bill struct {
	cost, outcomeMemory, readMemory int
	// reading and planning are the costs of the latest attempt.
	reading, planning int
}

// admit charges for a job before anything is read, which stops a request that has used up its budget.
func (j *job) admit() error {
	j.bill.cost = j.request.BaseCost()
	err := j.account.Spend(commitCost + j.bill.cost)
	if err == nil {
		err = j.account.Reserve(receiptMemory)
	}
	if _, keyed := refusalOf(j); keyed && err != nil {
		return fault.NotTried(err)
	}
	return err
}

// pay implements [inventory.Request.Pay].
func (j *job) pay(planning, memory int) error {
	j.bill.planning = planning
	due := max(j.bill.reading+planning-j.bill.cost, 0)
	j.bill.cost += due
	if err := j.account.ChargeNow(0, due); err != nil {
		return err
	}
	return j.reserve(&j.bill.outcomeMemory, memory)
}

func (j *job) reserve(reserved *int, bytes int) error {
	if bytes <= *reserved {
		return nil
	}
	if err := j.account.Reserve(bytes - *reserved); err != nil {
		return err
	}
	*reserved = bytes
	return nil
}

// payToRead charges a job that has met a limit, before it reads more. The large lane has the memory for one
// inventory, so that none is ever too large to change. Any others take the caller's.
func (j *job) payToRead(g *group) error {
	j.bill.reading = g.readCost(j)
	if err := j.pay(0, 0); err != nil {
		return err
	}
	total, largest := 0, 0
	for _, bytes := range j.large {
		total, largest = total+bytes, max(largest, bytes)
	}
	return j.reserve(&j.bill.readMemory, memoryPerFetchedByte*(total-largest))
}

// readCost is a job's share of reading and updating the documents that it touches.
func (g *group) readCost(j *job) (cost int) {
	for _, ref := range j.refs {
		r := g.record(ref)
		cost += min(r.loadCost()+r.fetchedBytes/fetchedBytesPerCost+r.before.Count*scans(r.need), maxReadCost)
	}
	return cost / len(g.jobs)
}

// loadCost is what any command on the record's document costs, however little it fetches or changes.
func (r *record) loadCost() int { return (r.before.Bytes + r.entryBytes) / storedBytesPerCost }

// holdUnasked counts the parts of an outcome for which a request is never refused: the receipts of a replay, and
// items that have expired. If that passes the caller's share, the request's next change is not admitted.
func (j *job) holdUnasked(outcome inventory.Outcome) {
	bytes := 0
	for _, change := range outcome.Changes {
		if outcome.Replayed {
			bytes += change.Bytes()
		}
		for _, item := range change.Expired {
			bytes += item.Bytes()
		}
	}
	if bytes > 0 {
		j.account.Hold(inventory.MemoryPerByte * bytes)
	}
}
