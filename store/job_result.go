package store

import (
	"context"
	"regexp"
	"slices"
	"strconv"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"satchel/internal/fault"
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

// JobFailure is the result for an inventory that a job could not change.
func JobFailure(ref inventory.Ref, code fault.Code, message string) JobResult {
	return JobResult{
		PlayerID: ref.Player, Container: ref.Container,
		Code: new(string(code)), Message: new(withoutOtherPlayers(message, ref.Player)),
	}
}

// quotedPlayer is how every refusal names a player.
var quotedPlayer = regexp.MustCompile(`player "(?:[^"\\]|\\.)*"`)

// withoutOtherPlayers keeps out of one player's result the ids that another's erasure would not find there.
func withoutOtherPlayers(message, own string) string {
	return quotedPlayer.ReplaceAllStringFunc(message, func(named string) string {
		if named == "player "+strconv.Quote(own) {
			return named
		}
		return "player (the other party)"
	})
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

// jobChange says that a job changed a player.
type jobChange struct {
	PlayerID string `bson:"player"`
}

func (s *Store) jobChanges() *mongo.Collection { return s.db.Collection("jobChanges") }

// ChangedPlayers returns, in order, up to limit of the players whom a job has changed and whose ids follow after.
func (s *Store) ChangedPlayers(ctx context.Context, jobID, after string, limit int) ([]string, error) {
	return s.changedPlayers(ctx, doc("$gt", resultID(jobID, after), "$lt", beyond(jobID)), limit)
}

func (s *Store) changedPlayers(ctx context.Context, ids bson.D, limit int) ([]string, error) {
	found, err := findDecoded[jobChange](ctx, s, s.jobChanges(), doc("_id", ids),
		options.Find().SetSort(doc("_id", 1)).SetLimit(int64(limit)))
	players := make([]string, len(found))
	for i, change := range found {
		players[i] = change.PlayerID
	}
	return players, err
}

// JobReport is what a job has to say about some players.
type JobReport struct {
	Changed []string    `bson:"changed,omitempty"`
	Results []JobResult `bson:"results,omitempty"`
}

// JobReport returns what a job has saved about the players from first to last.
func (s *Store) JobReport(ctx context.Context, jobID, first, last string) (report JobReport, err error) {
	ids := doc("$gte", resultID(jobID, first), "$lt", resultID(jobID, beyond(last)))
	if report.Changed, err = s.changedPlayers(ctx, ids, 0); err != nil {
		return report, err
	}
	report.Results, err = findDecoded[JobResult](ctx, s, s.jobResults(), doc("_id", ids), options.Find())
	return report, err
}

// Players lists, in order, everyone in the report.
func (r JobReport) Players() []string {
	players := slices.Clone(r.Changed)
	for _, result := range r.Results {
		players = append(players, result.PlayerID)
	}
	slices.Sort(players)
	return slices.Compact(players)
}

// saveReport is safe to repeat, because nothing in a job's lists is ever saved with other contents.
func (s *Store) saveReport(ctx context.Context, job *Job, report JobReport) error {
	type listedChange struct {
		ID     string    `bson:"_id"`
		Change jobChange `bson:",inline"`
	}
	type listedResult struct {
		ID     string    `bson:"_id"`
		Result JobResult `bson:",inline"`
	}
	var changes, results []any
	for _, player := range report.Changed {
		changes = append(changes, listedChange{resultID(job.ID, player), jobChange{player}})
	}
	for _, result := range report.Results {
		results = append(results, listedResult{resultID(job.ID, result.Key()), result})
	}
	for into, documents := range map[*mongo.Collection][]any{s.jobChanges(): changes, s.jobResults(): results} {
		if len(documents) == 0 {
			continue
		}
		err := s.run(ctx, func(ctx context.Context) error {
			_, err := into.InsertMany(ctx, documents, options.InsertMany().SetOrdered(false))
			return ignoreDuplicates(err)
		})
		if err != nil {
			return err
		}
	}
	return s.dropErased(ctx, job, report.Players())
}

// dropErased follows a write to a job's lists, which an erasure may have overtaken.
func (s *Store) dropErased(ctx context.Context, job *Job, players []string) (err error) {
	if len(players) == 0 {
		return nil
	}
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
		match := doc("_id", startingWith(job.ID), "player", doc("$in", erased))
		if _, err := s.jobChanges().DeleteMany(ctx, match); err != nil {
			return err
		}
		_, err := s.jobResults().DeleteMany(ctx, match)
		return err
	})
}
