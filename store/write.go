package store

import (
	"context"
	"errors"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

const resendPause = 50 * time.Millisecond

// bulkTimeout is short because one document held by a transaction stalls its whole bulk.
func (s *Store) bulkTimeout() time.Duration { return s.timeout / 5 }

// write is the update of a group that changes one inventory.
type write struct {
	*group
	record *record
	update *mongo.UpdateOneModel
	// resent is set once an earlier copy of the update may have committed, or may yet.
	resent bool
}

func (s *Store) writeSingles(groups []*group) {
	writes := make([]write, len(groups))
	for i, g := range groups {
		changed := g.changed()[0]
		writes[i] = write{group: g, record: changed, update: changed.update()}
	}
	open, _ := s.send(writes, s.bulkTimeout())
	for _, w := range open {
		s.running.Go(func() { s.resend(w) })
	}
}

// resend repeats an update whose outcome is unknown until it is known, even once its callers have
// given up. Planning again any sooner could refuse a request whose first write commits later.
func (s *Store) resend(w write) {
	w.resent = true
	for {
		open, err := s.send([]write{w}, s.timeout)
		if open == nil {
			return
		}
		if !passing(err) || !s.pause(resendPause) {
			w.fail(unavailable(err))
			s.queue.release(w.group)
			return
		}
	}
}

// send sends one bulk write and settles every group whose outcome it learns. It returns the others.
func (s *Store) send(writes []write, timeout time.Duration) (open []write, err error) {
	models := make([]mongo.WriteModel, len(writes))
	for i, w := range writes {
		models[i] = w.update
	}
	var result *mongo.BulkWriteResult
	err = s.causally(s.lifetime, timeout, func(ctx context.Context) (err error) {
		result, err = s.inventories.BulkWrite(ctx, models, options.BulkWrite().SetOrdered(false))
		return err
	})
	if err != nil && !onlyStatementsFailed(err) {
		return writes, err
	}
	failed, _ := errors.AsType[mongo.BulkWriteException](err)
	broken := map[int]error{}
	for _, failure := range failed.WriteErrors {
		// A duplicate key is how an upsert fails to match.
		if failure.Code != codeDuplicateKey {
			broken[failure.Index] = failure
		}
	}
	var acknowledged []write
	for i, w := range writes {
		switch {
		case broken[i] == nil:
			acknowledged = append(acknowledged, w)
		case w.resent:
			// This copy's failure says nothing about the earlier one.
			s.abort(unavailable(broken[i]), w.group)
		default:
			s.abort(broken[i], w.group)
		}
	}
	if int(result.MatchedCount+result.UpsertedCount) < len(acknowledged) {
		return s.verify(acknowledged)
	}
	groups := make([]*group, len(acknowledged))
	for i, w := range acknowledged {
		groups[i] = w.group
	}
	s.finish(groups...)
	return nil, nil
}

const outCommit = "commit"

var commitShape = newShape(doc(fieldVersion, 1, fieldFence, 1, fieldArchived, 1, outCommit, withArguments(
	mapEach(filter("$"+fieldEntries, op("$eq", "$$this."+entryVersion, "$$a.v")), "e", "$$e."+entryCommit))))

// verify finds out which updates of a bulk matched, now or when sent before, by whose commit id
// the next version bears. A bulk write reports only totals.
func (s *Store) verify(writes []write) (open []write, err error) {
	lookups := make([]lookup, len(writes))
	for i, w := range writes {
		r := w.record
		lookups[i] = lookup{r.ref.Key(), string(mustMarshal(doc("v", r.before.Version+1)))}
	}
	docs, err := s.fetch(s.lifetime, s.inventories, commitShape, lookups)
	if err != nil {
		return writes, err
	}
	for i, w := range writes {
		r := w.record
		if r.changes == nil {
			// A refusal leaves no entry. If anything has happened since, it is decided again.
			s.settle(w.group, integer(field(docs[i], fieldVersion)) == r.before.Version && slices.Equal(decodeFence(field(docs[i], fieldFence)), r.nextFence))
			continue
		}
		commit := integer(field(field(docs[i], outCommit).Data, "0"))
		if version := r.before.Version + 1; version <= integer(field(docs[i], fieldArchived)) {
			entry, failure := s.archivedEntry(s.lifetime, r.ref, version)
			if failure != nil {
				open, err = append(open, w), failure
				continue
			}
			commit = integer(field(entry, entryCommit))
		}
		s.settle(w.group, commit == r.commit)
	}
	return open, err
}

func (s *Store) settle(g *group, matched bool) {
	if matched {
		s.finish(g)
	} else {
		s.replan(g)
	}
}
