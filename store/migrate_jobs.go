package store

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"satchel/inventory"
)

// listChangedPlayers finds in history whom the jobs of format 1 changed, and adds those of a page that was
// never counted. Such a job has no round, which it is given once that is done.
func (s *Store) listChangedPlayers(ctx context.Context) error {
	if err := s.createIndexes(ctx, s.jobChanges(), mongo.IndexModel{Keys: doc("player", 1)}); err != nil {
		return err
	}
	old := doc("kind", doc("$in", bson.A{ApplyJob, ReplaceJob}), "round", doc("$exists", false))
	var ids []string
	if err := s.jobs().Distinct(ctx, "_id", old).Decode(&ids); err != nil || len(ids) == 0 {
		return err
	}
	keys := make([]string, len(ids))
	for i, id := range ids {
		keys[i] = inventory.KeyName(inventory.JobRole, id)
	}
	// Both collections keep their entries under the same name.
	const key = fieldEntries + "." + entryKey
	byJob := doc("$match", doc(key, doc("$in", keys)))
	changeID := op("$concat", op("$substrBytes", "$"+key, 1, -1), inventory.Separator, ownerOfDocument)
	for _, from := range []*mongo.Collection{s.inventories, s.history} {
		_, err := from.Aggregate(ctx, mongo.Pipeline{
			byJob, doc("$project", including(key)), doc("$unwind", "$"+fieldEntries), byJob,
			doc("$project", doc("_id", changeID, "player", ownerOfDocument)),
			doc("$merge", doc("into", s.jobChanges().Name(), "whenMatched", "keepExisting")),
		})
		if err != nil {
			return fmt.Errorf("search %s: %w", from.Name(), err)
		}
	}
	// Format 1 did not note the page in hand. Once its keys have expired, nothing is sure to show who was on it.
	_, err := s.jobs().UpdateMany(ctx,
		append(doc("status", JobRunning, "progressed", doc("$lt", time.Now().Add(-KeysSurelyLast))), old...),
		doc("$set", doc("stopping", true, "problem", "the job stood still for longer than its idempotency keys last"),
			"$unset", including("operations")))
	if err != nil {
		return err
	}
	for _, id := range ids {
		listed, err := s.jobChanges().CountDocuments(ctx, doc("_id", startingWith(id)))
		if err != nil {
			return err
		}
		uncounted := op("$max", 0, op("$subtract", listed, "$changed"))
		_, err = s.jobs().UpdateOne(ctx, append(doc("_id", id), old...), mongo.Pipeline{doc("$set", doc("round", 0,
			"changed", op("$add", "$changed", uncounted), "processed", op("$add", "$processed", uncounted)))})
		if err != nil {
			return err
		}
	}
	return nil
}

// confirmStoredRemovals adds `all` to the removeItems of stored jobs. Format 1 needed none.
func (s *Store) confirmStoredRemovals(ctx context.Context) error {
	jobs, err := findDecoded[Job](ctx, s, s.jobs(), doc("operations", bson.Regex{Pattern: `"removeItems":\{"where"`}),
		options.Find().SetProjection(including("operations")))
	if err != nil {
		return err
	}
	for _, job := range jobs {
		var operations []map[string]map[string]json.RawMessage
		if err := json.Unmarshal([]byte(job.Operations), &operations); err != nil {
			return fmt.Errorf("read the operations of the job %s: %w", job.ID, err)
		}
		for _, operation := range operations {
			if input := operation["removeItems"]; input != nil {
				input["all"] = json.RawMessage("true")
			}
		}
		confirmed, _ := json.Marshal(operations) // It came from JSON.
		_, err := s.jobs().UpdateOne(ctx, doc("_id", job.ID, "operations", job.Operations),
			doc("$set", doc("operations", string(confirmed))))
		if err != nil {
			return err
		}
	}
	return nil
}

// stripResultMessages does for the results of format 1 what [JobFailure] does.
func (s *Store) stripResultMessages(ctx context.Context) error {
	cursor, err := s.jobResults().Find(ctx, doc("message", bson.Regex{Pattern: quotedPlayer.String()}),
		options.Find().SetProjection(including("player", "message")))
	if err != nil {
		return err
	}
	defer cursor.Close(ctx) //nolint:errcheck // the server times out a cursor that is left open
	for cursor.Next(ctx) {
		message := string(text(field(cursor.Current, "message")))
		stripped := withoutOtherPlayers(message, string(text(field(cursor.Current, "player"))))
		if stripped == message {
			continue
		}
		_, err := s.jobResults().UpdateByID(ctx, keyIn(cursor.Current), doc("$set", doc("message", stripped)))
		if err != nil {
			return err
		}
	}
	return cursor.Err()
}
