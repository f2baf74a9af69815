package store

import (
	"cmp"
	"context"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"satchel/internal/fault"
	"satchel/inventory"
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

// The statuses. Only [Store.ResumeJob] takes a job out of the last two.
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
	// Operations are JSON. Only a claim reads them. A job without them cannot be resumed.
	Operations string `bson:"operations,omitempty"`
	// Listed is set for a job over a list of players, not all of them.
	Listed bool `bson:"listed"`

	Total       int64 `bson:"total"`
	JobProgress `bson:",inline"`
	// Claim counts the times that the job was taken up. Only the latest claim can write to it.
	Claim int64 `bson:"claim"`
	// Idle is how long before its claim the job last made progress.
	Idle time.Duration `bson:"idle"`
	// Stopping tells whoever claims the job to count the page in hand and end it.
	Stopping bool `bson:"stopping,omitempty"`
}

// JobProgress is a job's checkpoint.
type JobProgress struct {
	// After is the last player dealt with. Jobs go in order of id.
	After     string  `bson:"after"`
	Processed int64   `bson:"processed"`
	Changed   int64   `bson:"changed"`
	Failed    int64   `bson:"failed"`
	Census    *Census `bson:"census,omitempty"`

	// InHand are the inventories that were about to be changed, and whose answers have not been counted.
	InHand []inventory.Ref `bson:"inHand,omitempty"`
	// Unsaved is counted already, and is still to be copied to the job's lists. See [Store.CheckpointJob].
	Unsaved *JobReport `bson:"unsaved,omitempty"`

	// AsOf is the moment that a job sees, if it looks through inventories.
	AsOf time.Time `bson:"asOf"`
	// Round counts the times that a replace job has gone back to its first player, and Moved says that it must again.
	Round int  `bson:"round"`
	Moved bool `bson:"moved"`
}

// Finished reports whether the job is done, or has stopped until it is resumed.
func (j *Job) Finished() bool { return j.FinishedAt != nil }

var (
	unfinished = doc("$in", bson.A{JobWaiting, JobRunning})
	jobSummary = doc("players", 0, "operations", 0, "inHand", 0, "unsaved", 0)
	jobIndexes = []mongo.IndexModel{{Keys: doc("created", -1, "_id", -1)}, {Keys: doc("status", 1)}}
)

func (s *Store) jobs() *mongo.Collection { return s.db.Collection("jobs") }

// CreateJob stores a waiting job over some sorted, distinct players, or over all if there are none.
// If its ID is taken, it returns the job that has it.
func (s *Store) CreateJob(ctx context.Context, job Job, playerIDs []string) (*Job, error) {
	job.Status, job.CreatedAt, job.Listed, job.Total = JobWaiting, time.Now(), len(playerIDs) > 0, int64(len(playerIDs))
	if !job.Listed {
		var err error
		if job.Total, err = s.PlayerCount(ctx); err != nil {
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

// ExistingJob is [Store.Job], but refuses an id that no job has.
func (s *Store) ExistingJob(ctx context.Context, id string) (*Job, error) {
	job, err := s.Job(ctx, id)
	if job == nil {
		return nil, cmp.Or(err, fault.Invalid("there is no job %.140q", id))
	}
	return job, nil
}

// ResumeJob puts a failed or cancelled job back in the queue, and returns it. Any other stays as it is.
func (s *Store) ResumeJob(ctx context.Context, id string) (*Job, error) {
	resumed := false
	err := s.run(ctx, func(ctx context.Context) error {
		result, err := s.jobs().UpdateOne(ctx,
			doc("_id", id, "status", doc("$in", bson.A{JobFailed, JobCancelled}), "operations", doc("$exists", true)),
			doc("$set", doc("status", JobWaiting), "$inc", doc("claim", 1),
				"$unset", including("finished", "problem", "stopping", "leased")))
		resumed = err == nil && result.MatchedCount > 0
		return err
	})
	if err != nil {
		return nil, err
	}
	job, err := s.ExistingJob(ctx, id)
	switch {
	case err != nil || resumed:
		return job, err
	case job.Status == JobFailed || job.Status == JobCancelled:
		return nil, fault.Invalid("the job's operations were not kept, because it ended under an older Satchel or " +
			"they name a player who has been erased; before you start another for the rest, " +
			"check that its changedPlayers has as many players as its count of changed")
	case job.Stopping:
		return nil, fault.New(fault.Unavailable, "the job is still stopping; retry shortly")
	}
	return job, nil
}

// KeysSurelyLast is a day short of the life of the idempotency keys that show whom a job has changed.
const KeysSurelyLast = keyLifetime - 24*time.Hour
