package store

import (
	"cmp"
	"context"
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

// Job returns a job, or nil if there is none.
func (s *Store) Job(ctx context.Context, id string) (*Job, error) {
	found, err := findDecoded[Job](ctx, s, s.jobs(), doc("_id", id), options.Find().SetProjection(jobSummary))
	if len(found) == 0 {
		return nil, err
	}
	return &found[0], nil
}

// Jobs lists, newest first, the jobs of one kind or, for "", of any.
func (s *Store) Jobs(ctx context.Context, kind JobKind, after Place, limit int) ([]Job, error) {
	match := after.following()
	if kind != "" {
		match = append(match, doc("kind", kind)...)
	}
	return findDecoded[Job](ctx, s, s.jobs(), match, newestFirst(limit).SetProjection(jobSummary))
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
