package store

import (
	"context"
	"encoding/json"
	"regexp"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

// leaveJobs removes the player from jobs. Their lists go last; see [Store.dropErased].
func (e erasure) leaveJobs(ctx context.Context) error {
	id := e.playerID
	quoted, _ := json.Marshal(id) // It is text.
	recipient := `\{"(transfer|offerTrade)":\{"toPlayerId":` + regexp.QuoteMeta(string(quoted))
	naming := doc("operations", bson.Regex{Pattern: recipient})
	// Such a job could only fail from here on, or hand goods to whoever is next given the id.
	stop := doc("$set", doc("stopping", true, "problem", "a player that its operations name has been erased"),
		"$inc", doc("claim", 1), "$unset", including("operations", "leased"))
	for _, step := range []struct{ match, update bson.D }{
		{append(doc("status", unfinished), naming...), stop},
		{naming, doc("$unset", including("operations"))},
		{doc("players", id), doc("$pull", doc("players", id))},
		{doc("inHand.player", id), doc("$pull", doc("inHand", doc("player", id)))},
		{
			doc("$or", bson.A{doc("unsaved.changed", id), doc("unsaved.results.player", id)}),
			doc("$pull", doc("unsaved.changed", id, "unsaved.results", doc("player", id))),
		},
	} {
		if err := e.updateJobs(ctx, step.match, step.update); err != nil {
			return err
		}
	}
	if err := e.leaveCheckpoints(ctx); err != nil {
		return err
	}
	if err := e.deleteWhere(ctx, e.jobChanges(), doc("player", id)); err != nil {
		return err
	}
	return e.deleteWhere(ctx, e.jobResults(), doc("player", id))
}

// leaveCheckpoints moves each checkpoint that names the player back to the player before, which is the same place.
func (e erasure) leaveCheckpoints(ctx context.Context) error {
	earlier, err := e.findAll(ctx, e.players, append(doc("_id", doc("$lt", e.playerID)), notErasing...),
		options.Find().SetProjection(including("_id")).SetSort(doc("_id", -1)).SetLimit(1))
	if err != nil {
		return unavailableIfPassing(err)
	}
	ofAll := ""
	if len(earlier) > 0 {
		ofAll = keyIn(earlier[0])
	}
	ofList := op("$ifNull", doc("$max", filter("$players", op("$lt", "$$this", "$after"))), "")
	return e.updateJobs(ctx, doc("after", e.playerID),
		mongo.Pipeline{doc("$set", doc("after", op("$cond", "$listed", ofList, literal(ofAll))))})
}

func (e erasure) updateJobs(ctx context.Context, match bson.D, update any) error {
	return e.writeWhere(ctx, e.jobs(), match, func(match bson.D) mongo.WriteModel {
		return mongo.NewUpdateManyModel().SetFilter(match).SetUpdate(update)
	})
}
