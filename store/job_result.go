package store

import (
	"context"
	"slices"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"satchel/inventory"
)

// JobResult is an inventory that a job could not change, or one that holds what it looked for.
type JobResult struct {
	PlayerID  string  `bson:"player"`
	Container string  `bson:"container"`
	Code      *string `bson:"code,omitempty"`
	Message   *string `bson:"message,omitempty"`
	// Quantity is in decimal.
	Quantity *string `bson:"quantity,omitempty"`
}

// Key orders a job's results.
func (r JobResult) Key() string {
	return inventory.Ref{Player: r.PlayerID, Container: r.Container}.Key()
}

func (s *Store) jobResults() *mongo.Collection { return s.db.Collection("jobResults") }

func resultID(jobID, key string) string { return jobID + inventory.Separator + key }

// JobResults returns, in order, up to limit of a job's results whose keys follow after.
func (s *Store) JobResults(ctx context.Context, jobID, after string, limit int) ([]JobResult, error) {
	return findDecoded[JobResult](ctx, s, s.jobResults(), doc("_id", doc("$gt", resultID(jobID, after), "$lt", beyond(jobID))),
		options.Find().SetSort(doc("_id", 1)).SetLimit(int64(limit)))
}

// SaveJobResults makes these the only results that follow a claimed job's checkpoint, through one player.
func (s *Store) SaveJobResults(ctx context.Context, job *Job, through string, results []JobResult) error {
	// A runner that was paused must not replace what its successor found.
	if err := s.updateClaimed(ctx, job, doc("$set", doc("claim", job.Claim))); err != nil {
		return err
	}
	page := doc("_id", doc("$gt", resultID(job.ID, beyond(job.After)), "$lt", resultID(job.ID, beyond(through))))
	writes, players := []mongo.WriteModel{mongo.NewDeleteManyModel().SetFilter(page)}, []string{}
	for _, result := range results {
		players = append(players, result.PlayerID)
		writes = append(writes, mongo.NewReplaceOneModel().SetFilter(doc("_id", resultID(job.ID, result.Key()))).SetReplacement(result).SetUpsert(true))
	}
	err := s.run(ctx, func(ctx context.Context) error {
		_, err := s.jobResults().BulkWrite(ctx, writes)
		return err
	})
	if err != nil || len(results) == 0 {
		return err
	}
	return s.dropErasedResults(ctx, job, players)
}

// dropErasedResults follows a write of results, which an erasure may have overtaken.
func (s *Store) dropErasedResults(ctx context.Context, job *Job, players []string) (err error) {
	var kept []string
	if job.Listed {
		kept, err = s.listedPlayers(ctx, doc("_id", job.ID), op("$setIntersection", "$players", literal(players)))
	} else {
		kept, err = s.playerIDsWhere(ctx, doc("$in", players), len(players))
	}
	erased := slices.DeleteFunc(players, func(id string) bool { return slices.Contains(kept, id) })
	if err != nil || len(erased) == 0 {
		return err
	}
	return s.run(ctx, func(ctx context.Context) error {
		_, err := s.jobResults().DeleteMany(ctx, doc("_id", startingWith(job.ID), "player", doc("$in", erased)))
		return err
	})
}

// eraseFromJobs removes a deleted player from jobs. The results go last; see dropErasedResults.
func (s *Store) eraseFromJobs(ctx context.Context, playerID string) error {
	_, err := s.jobs().BulkWrite(ctx, []mongo.WriteModel{
		mongo.NewUpdateManyModel().SetFilter(doc("players", playerID)).SetUpdate(doc("$pull", doc("players", playerID))),
		// An unfinished job needs its checkpoint, and replaces it with its next page.
		mongo.NewUpdateManyModel().SetFilter(doc("after", playerID, "status", doc("$not", unfinished))).SetUpdate(doc("$set", doc("after", ""))),
	})
	if err == nil {
		_, err = s.jobResults().DeleteMany(ctx, doc("player", playerID))
	}
	return err
}
