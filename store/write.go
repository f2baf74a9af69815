package store

import (
	"context"
	"errors"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"satchel/internal/fault"
)

// bulkTimeout is short because one document held by a transaction stalls its whole bulk.
func (s *Store) bulkTimeout() time.Duration { return s.timeout / 5 }

// write is the update of a group that changes one inventory.
type write struct {
	*group
	record *record
	// resent is set once an earlier copy of the update may have committed, or may yet.
	resent bool
}

func (s *Store) writeSingles(groups []*group) {
	writes := make([]write, len(groups))
	for i, g := range groups {
		writes[i] = write{group: g, record: g.changed()[0]}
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
	var retries backoff
	for {
		open, err := s.send([]write{w}, s.timeout)
		if open == nil {
			return
		}
		if !passing(err) || !s.pause(retries.next()) {
			w.answerAll(unavailable(err))
			s.queue.release(w.group)
			return
		}
	}
}

// send sends one bulk write and settles every group whose outcome it learns. It returns the others.
func (s *Store) send(writes []write, timeout time.Duration) (open []write, err error) {
	models := make([]mongo.WriteModel, len(writes))
	for i, w := range writes {
		models[i] = w.record.model
	}
	var result *mongo.BulkWriteResult
	err = s.causally(s.lifetime, timeout, func(ctx context.Context) (err error) {
		defer fault.Catch(&err)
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
	var docs []bson.Raw
	err = fault.Safely(func() (err error) {
		docs, err = s.fetch(s.lifetime, s.inventories, commitShape, lookups)
		return err
	})
	if err != nil {
		return writes, err
	}
	for i, w := range writes {
		switch matched, failure := s.matched(w.record, docs[i]); {
		case failure != nil:
			open, err = append(open, w), failure
		case matched:
			s.finish(w.group)
		default:
			s.replan(w.group)
		}
	}
	return open, err
}

// matched reports whether a document, as commitShape shows it, has had a record's update.
func (s *Store) matched(r *record, stored bson.Raw) (_ bool, err error) {
	defer fault.Catch(&err)
	if r.changes == nil {
		// A refusal leaves no entry. If anything has happened since, it is decided again.
		unchanged := integer(field(stored, fieldVersion)) == r.before.Version
		return unchanged && slices.Equal(decodeFence(field(stored, fieldFence)), r.nextFence), nil
	}
	if version := r.before.Version + 1; version <= integer(field(stored, fieldArchived)) {
		entry, err := s.archivedEntry(s.lifetime, r.ref, version)
		return integer(field(entry, entryCommit)) == r.commit, err
	}
	return integer(field(field(stored, outCommit).Data, "0")) == r.commit, nil
}
