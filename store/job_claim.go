package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

// leased tests the type too, since some others count as later than any time.
var leased = op("$and", op("$eq", doc("$type", "$leased"), "date"), op("$gt", "$leased", "$$NOW"))

// ClaimJob takes a lease on the unfinished job with an id or, for "", on the oldest. It returns nil if
// there is none, or while any job is leased: jobs take turns, so that together they weigh no more than one.
// Leases go by the database's clock.
func (s *Store) ClaimJob(ctx context.Context, id string, lease time.Duration) (*Job, error) {
	type queued struct {
		ID     string `bson:"_id"`
		Leased bool   `bson:"leased"`
	}
	queue, err := findDecoded[queued](ctx, s, s.jobs(), doc("status", unfinished),
		options.Find().SetProjection(doc("leased", leased)).SetSort(doc("created", 1, "_id", 1)))
	if len(queue) == 0 {
		return nil, err
	}
	for _, job := range queue {
		if job.Leased {
			return nil, nil
		}
	}
	return s.claim(ctx, cmp.Or(id, queue[0].ID), op("$not", leased), lease)
}

// ClaimJobToStop takes an unfinished job away from its runner, and marks it as stopping.
// It returns nil if there is no such job, or while another is stopping it.
func (s *Store) ClaimJobToStop(ctx context.Context, id string, lease time.Duration) (*Job, error) {
	return s.claim(ctx, id, op("$not", op("$and", "$stopping", leased)), lease, "stopping", true)
}

// claim leases an unfinished job that meets a condition, and sets any further fields.
func (s *Store) claim(ctx context.Context, id string, when bson.D, lease time.Duration, more ...any) (*Job, error) {
	progressed := op("$ifNull", "$progressed", "$$NOW")
	fields := doc("status", JobRunning, "claim", op("$add", "$claim", 1), "leased", leaseEnd(lease),
		"progressed", progressed, "idle", op("$multiply", op("$subtract", "$$NOW", progressed), int64(time.Millisecond)))
	job := new(Job)
	err := s.run(ctx, func(ctx context.Context) error {
		stored, err := s.jobs().FindOneAndUpdate(ctx, doc("_id", id, "status", unfinished, "$expr", when),
			mongo.Pipeline{doc("$set", append(fields, doc(more...)...))},
			options.FindOneAndUpdate().SetReturnDocument(options.After).SetProjection(doc("players", 0))).Raw()
		if err != nil {
			return err
		}
		return unmarshal(s.jobs(), stored, job)
	})
	switch {
	case errors.Is(err, mongo.ErrNoDocuments):
		return nil, nil
	case isDamage(err) || hasCode(err, codeTypeMismatch):
		return nil, errors.Join(fmt.Errorf("claim the job %q: %w", id, err), s.failDamagedJob(ctx, id))
	case err != nil:
		return nil, err
	}
	return job, nil
}

// codeTypeMismatch is MongoDB's error for arithmetic on a value of the wrong type.
const codeTypeMismatch = 14

// failDamagedJob ends a job that cannot be claimed, which would otherwise hold up all the jobs behind it.
func (s *Store) failDamagedJob(ctx context.Context, id string) error {
	return s.run(ctx, func(ctx context.Context) error {
		_, err := s.jobs().UpdateOne(ctx, doc("_id", id, "status", unfinished), doc(
			"$set", doc("status", JobFailed, "problem", "the job's record is damaged; Satchel's log has the cause"),
			"$currentDate", doc("finished", true)))
		return err
	})
}

func leaseEnd(lease time.Duration) bson.D { return op("$add", "$$NOW", lease.Milliseconds()) }

// ErrJobLost means that a job has been claimed again, and its runner must stop.
var ErrJobLost = errors.New("the job is no longer this runner's")

// updateClaimed changes a job that has not been claimed again.
func (s *Store) updateClaimed(ctx context.Context, job *Job, update any) error {
	return s.run(ctx, func(ctx context.Context) error {
		result, err := s.jobs().UpdateOne(ctx, doc("_id", job.ID, "claim", job.Claim), update)
		if err == nil && result.MatchedCount == 0 {
			return ErrJobLost
		}
		return err
	})
}

// LeaseJob has a claimed job's lease end after a duration. With 0, it gives the job up.
func (s *Store) LeaseJob(ctx context.Context, job *Job, lease time.Duration) error {
	return s.updateClaimed(ctx, job, mongo.Pipeline{doc("$set", doc("leased", leaseEnd(lease)))})
}

// CheckpointJob records a claimed job's progress. Its Unsaved report is committed with it, under the claim's guard, and
// only then copied to the job's lists. So a runner that has lost its claim can write nothing but what is true.
func (s *Store) CheckpointJob(ctx context.Context, job *Job) error {
	update := doc("$set", job.JobProgress, "$max", doc("total", job.Processed), "$currentDate", doc("progressed", true))
	if len(job.InHand) == 0 {
		update = append(update, doc("$unset", including("inHand"))...)
	}
	if err := s.updateClaimed(ctx, job, update); err != nil || job.Unsaved == nil {
		return err
	}
	if err := s.saveReport(ctx, job, *job.Unsaved); err != nil {
		return err
	}
	job.Unsaved = nil
	return s.updateClaimed(ctx, job, doc("$unset", including("unsaved")))
}

// FinishJob ends a claimed job: as failed if it has a Problem, as cancelled if it is Stopping, and otherwise as done.
func (s *Store) FinishJob(ctx context.Context, job *Job) error {
	fields := doc("status", JobDone, "total", "$processed", "after", "", "operations", "$$REMOVE")
	if job.Problem != nil {
		fields = doc("status", JobFailed, "problem", literal(*job.Problem))
	} else if job.Stopping {
		fields = doc("status", JobCancelled)
	}
	return s.updateClaimed(ctx, job, mongo.Pipeline{doc("$set", append(fields, doc("finished", "$$NOW")...))})
}

// NextJobPlayers returns, in order, up to limit of the players whom a claimed job has yet to reach.
func (s *Store) NextJobPlayers(ctx context.Context, job *Job, limit int) ([]string, error) {
	var list any = literal(bson.A{})
	if job.Listed {
		// What is not an id is let through, to be found by the layout rather than skipped.
		follows := op("$or", op("$gt", "$$this", literal(job.After)), op("$ne", doc("$type", "$$this"), "string"))
		list = op("$slice", filter("$players", follows), limit)
	}
	listed, err := s.listedPlayers(ctx, doc("_id", job.ID, "claim", job.Claim, "status", JobRunning), list)
	if err != nil || job.Listed {
		return listed, err
	}
	return s.playerIDsWhere(ctx, doc("$gt", job.After), limit)
}

// listedPlayers evaluates an expression on a job's list.
func (s *Store) listedPlayers(ctx context.Context, match bson.D, list any) ([]string, error) {
	found, err := s.findAll(ctx, s.jobs(), match, options.Find().SetProjection(doc("chosen", list)))
	if len(found) == 0 {
		return nil, cmp.Or(unavailableIfPassing(err), ErrJobLost)
	}
	if err := checkDocument(s.jobs(), documentOf(required("chosen", listOf(aText))), found[0]); err != nil {
		return nil, err
	}
	return decodeTexts(field(found[0], "chosen")), nil
}

func (s *Store) playerIDsWhere(ctx context.Context, condition bson.D, limit int) ([]string, error) {
	found, err := s.findAll(ctx, s.players, append(doc("_id", condition), notErasing...),
		options.Find().SetProjection(including("_id")).SetSort(doc("_id", 1)).SetLimit(int64(limit)).SetBatchSize(int32(limit)))
	ids := make([]string, len(found))
	for i, stored := range found {
		ids[i] = string(text(field(stored, "_id")))
	}
	return ids, unavailableIfPassing(err)
}
