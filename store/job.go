package store

import (
	"cmp"
	"context"
	"errors"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"satchel/internal/fault"
)

// JobKind is what a job does.
type JobKind string

// The kinds of job.
const (
	ApplyJob   JobKind = "APPLY"
	ReplaceJob JobKind = "REPLACE"
	HoldersJob JobKind = "HOLDERS"
	CensusJob  JobKind = "CENSUS"
)

// JobStatus is where a job stands.
type JobStatus string

// The statuses. The last three are final.
const (
	JobWaiting   JobStatus = "WAITING"
	JobRunning   JobStatus = "RUNNING"
	JobDone      JobStatus = "DONE"
	JobCancelled JobStatus = "CANCELLED"
	JobFailed    JobStatus = "FAILED"
)

// Job is work over many players. Package jobs does it.
type Job struct {
	ID          string     `bson:"_id"`
	Kind        JobKind    `bson:"kind"`
	Status      JobStatus  `bson:"status"`
	Description string     `bson:"description"`
	Actor       string     `bson:"actor"`
	CreatedAt   time.Time  `bson:"created"`
	FinishedAt  *time.Time `bson:"finished,omitempty"`
	Problem     *string    `bson:"problem,omitempty"`
	// Fingerprint tells a repeated start from another with the same ID.
	Fingerprint string `bson:"fingerprint"`

	Reason      string `bson:"reason,omitempty"`
	Container   string `bson:"container,omitempty"`
	PrototypeID string `bson:"prototype,omitempty"`
	// Operations are JSON. Only [Store.ClaimJob] reads them.
	Operations string `bson:"operations,omitempty"`
	// Listed is set for a job over a list of players, not all of them.
	Listed bool `bson:"listed"`

	Total       int64 `bson:"total"`
	JobProgress `bson:",inline"`
	// Claim counts the times that the job was taken up. Only the latest claim can write to it.
	Claim int64 `bson:"claim"`
	// Idle is how long before its claim the job last made progress.
	Idle time.Duration `bson:"idle"`
}

// JobProgress is a job's checkpoint.
type JobProgress struct {
	// After is the last player dealt with. Jobs go in order of id.
	After     string  `bson:"after"`
	Processed int64   `bson:"processed"`
	Changed   int64   `bson:"changed"`
	Failed    int64   `bson:"failed"`
	Census    *Census `bson:"census,omitempty"`
}

// Finished reports whether the job's status is final.
func (j *Job) Finished() bool { return j.FinishedAt != nil }

var (
	unfinished = doc("$in", bson.A{JobWaiting, JobRunning})
	jobSummary = doc("players", 0, "operations", 0)
	jobIndexes = []mongo.IndexModel{{Keys: doc("created", -1, "_id", -1)}, {Keys: doc("status", 1)}}
)

func (s *Store) jobs() *mongo.Collection { return s.db.Collection("jobs") }

// CreateJob stores a waiting job over some sorted, distinct players, or over all if there are none.
// If its ID is taken, it returns the job that has it.
func (s *Store) CreateJob(ctx context.Context, job Job, playerIDs []string) (*Job, error) {
	job.Status, job.CreatedAt, job.Listed, job.Total = JobWaiting, time.Now(), len(playerIDs) > 0, int64(len(playerIDs))
	if !job.Listed {
		var err error
		if job.Total, err = s.estimatePlayers(ctx); err != nil {
			return nil, err
		}
	}
	err := s.run(ctx, func(ctx context.Context) error {
		_, err := s.jobs().InsertOne(ctx, struct {
			Job     `bson:",inline"`
			Players []string `bson:"players,omitempty"`
		}{job, playerIDs})
		return ignoreDuplicates(err)
	})
	if err != nil {
		return nil, err
	}
	return s.Job(ctx, job.ID)
}

func (s *Store) estimatePlayers(ctx context.Context) (int64, error) {
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	count, err := s.players.EstimatedDocumentCount(ctx)
	return count, unavailableIfPassing(err)
}

// findDecoded is findAll for documents that have a struct, and a caller who wants a client's error.
func findDecoded[T any](ctx context.Context, s *Store, from *mongo.Collection, match bson.D, find *options.FindOptionsBuilder) ([]T, error) {
	docs, err := s.findAll(ctx, from, match, find)
	if err != nil {
		return nil, unavailableIfPassing(err)
	}
	decoded := make([]T, len(docs))
	for i, stored := range docs {
		if err := bson.Unmarshal(stored, &decoded[i]); err != nil {
			return nil, err
		}
	}
	return decoded, nil
}

// Job returns a job, or nil if there is none.
func (s *Store) Job(ctx context.Context, id string) (*Job, error) {
	found, err := findDecoded[Job](ctx, s, s.jobs(), doc("_id", id), options.Find().SetProjection(jobSummary))
	if len(found) == 0 {
		return nil, err
	}
	return &found[0], nil
}

// Jobs lists, newest first, the jobs of one kind or, for "", of any.
// After is the last job of the previous page, if any. Only its ID and CreatedAt count.
func (s *Store) Jobs(ctx context.Context, kind JobKind, after *Job, limit int) ([]Job, error) {
	match := doc()
	if kind != "" {
		match = doc("kind", kind)
	}
	if after != nil {
		match = append(match, doc("created", doc("$lte", after.CreatedAt),
			"$nor", bson.A{doc("created", after.CreatedAt, "_id", doc("$gte", after.ID))})...)
	}
	return findDecoded[Job](ctx, s, s.jobs(), match,
		options.Find().SetProjection(jobSummary).SetSort(doc("created", -1, "_id", -1)).SetLimit(int64(limit)))
}

// ErrNoJob is the refusal for an id that no job has.
func ErrNoJob(id string) error { return fault.Invalid("there is no job %.140q", id) }

// ending is the update that gives a job a final status.
func ending(status JobStatus, more ...any) mongo.Pipeline {
	return mongo.Pipeline{doc("$set", append(doc("status", status, "finished", "$$NOW", "after", "", "operations", "$$REMOVE"), doc(more...)...))}
}

// CancelJob ends a job unless it has finished, and returns it. The page in hand is still completed and counted.
func (s *Store) CancelJob(ctx context.Context, id string) (*Job, error) {
	err := s.run(ctx, func(ctx context.Context) error {
		_, err := s.jobs().UpdateOne(ctx, doc("_id", id, "status", unfinished), ending(JobCancelled))
		return err
	})
	if err != nil {
		return nil, err
	}
	job, err := s.Job(ctx, id)
	if job == nil {
		return nil, cmp.Or(err, ErrNoJob(id))
	}
	return job, nil
}

// ClaimJob takes a lease on the unfinished job with an id or, for "", on the oldest. It returns nil if
// there is none, or while any job is leased: jobs take turns, so that together they weigh no more than one.
// Leases go by the database's clock.
func (s *Store) ClaimJob(ctx context.Context, id string, lease time.Duration) (*Job, error) {
	type queued struct {
		ID     string `bson:"_id"`
		Leased bool   `bson:"leased"`
	}
	leased := op("$gt", "$leased", "$$NOW")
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
	progressed := op("$ifNull", "$progressed", "$$NOW")
	claim := mongo.Pipeline{doc("$set", doc("status", JobRunning, "claim", op("$add", "$claim", 1), "leased", leaseEnd(lease),
		"progressed", progressed, "idle", op("$multiply", op("$subtract", "$$NOW", progressed), int64(time.Millisecond))))}
	job := new(Job)
	err = s.run(ctx, func(ctx context.Context) error {
		return s.jobs().FindOneAndUpdate(ctx, doc("_id", cmp.Or(id, queue[0].ID), "status", unfinished, "$expr", op("$not", leased)), claim,
			options.FindOneAndUpdate().SetReturnDocument(options.After).SetProjection(doc("players", 0))).Decode(job)
	})
	if errors.Is(err, mongo.ErrNoDocuments) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return job, nil
}

func leaseEnd(lease time.Duration) bson.D { return op("$add", "$$NOW", lease.Milliseconds()) }

// ErrJobLost means that a job has been cancelled or claimed again, and its runner must stop.
var ErrJobLost = errors.New("the job is no longer this runner's")

// updateClaimed changes a job that has not been claimed again, and that meets any further conditions.
func (s *Store) updateClaimed(ctx context.Context, job *Job, update any, conditions ...any) error {
	return s.run(ctx, func(ctx context.Context) error {
		result, err := s.jobs().UpdateOne(ctx, append(doc("_id", job.ID, "claim", job.Claim), doc(conditions...)...), update)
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

// CheckpointJob records a claimed job's progress.
func (s *Store) CheckpointJob(ctx context.Context, job *Job) error {
	return s.updateClaimed(ctx, job, doc("$set", job.JobProgress, "$max", doc("total", job.Processed), "$currentDate", doc("progressed", true)))
}

// FinishJob ends a claimed job: as done, or as failed if there is a problem.
func (s *Store) FinishJob(ctx context.Context, job *Job, problem string) error {
	update := ending(JobDone, "total", "$processed")
	if problem != "" {
		update = ending(JobFailed, "problem", literal(problem))
	}
	return s.updateClaimed(ctx, job, update, "status", JobRunning)
}

// NextJobPlayers returns, in order, up to limit of the players whom a claimed job has yet to reach.
func (s *Store) NextJobPlayers(ctx context.Context, job *Job, limit int) ([]string, error) {
	var list any = literal(bson.A{})
	if job.Listed {
		list = op("$slice", filter("$players", op("$gt", "$$this", literal(job.After))), limit)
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
	return decodeTexts(field(found[0], "chosen")), nil
}

func (s *Store) playerIDsWhere(ctx context.Context, condition bson.D, limit int) ([]string, error) {
	found, err := s.findAll(ctx, s.players, doc("_id", condition),
		options.Find().SetProjection(including("_id")).SetSort(doc("_id", 1)).SetLimit(int64(limit)).SetBatchSize(int32(limit)))
	ids := make([]string, len(found))
	for i, stored := range found {
		ids[i] = string(text(field(stored, "_id")))
	}
	return ids, unavailableIfPassing(err)
}
