package jobs_test

import (
	"slices"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"satchel/internal/fault"
	"satchel/inventory"
)

// downgrade leaves the jobs as format 1 stored them, to be migrated by the next server that starts.
func (w world) downgrade() {
	ctx := w.t.Context()
	w.must(w.collection("jobs").UpdateMany(ctx, bson.M{},
		bson.M{"$unset": bson.M{"round": 1, "asOf": 1, "moved": 1, "inHand": 1, "unsaved": 1}}))
	w.must(nil, w.collection("jobChanges").Drop(ctx))
	w.must(w.collection("meta").ReplaceOne(ctx, bson.M{"_id": "format"}, bson.M{"v": 1}))
}

func TestAJobOfFormat1CarriesOn(t *testing.T) {
	w := newWorld(t)
	players := w.crowd(250)
	id := w.diedMidPage()
	w.downgrade()
	w.runner(w.URI)
	w.wantPaidOnce(id, players)
	if !slices.Equal(w.changed(id), players) {
		t.Errorf("the job lists %v", w.changed(id))
	}
}

func TestAJobCancelledUnderFormat1GetsItsCountsAndList(t *testing.T) {
	w := newWorld(t)
	players := w.crowd(1)
	id := w.diedMidPage()
	w.expireKeys(players)
	w.downgrade()
	w.must(w.collection("jobs").UpdateByID(t.Context(), id,
		bson.M{"$set": bson.M{"status": "CANCELLED", "finished": time.Now()}, "$unset": bson.M{"operations": 1}}))
	w.must(w.collection("jobResults").InsertOne(t.Context(), bson.M{
		"_id": id + "\x1fann\x1fbag", "player": "ann", "container": "bag", "code": "INVENTORY_FULL",
		"message": `player "ann" has no room, and nor has player "ja\"ne"`,
	}))
	w.runner(w.URI)
	w.job(id, "processed changed changedPlayers { nodes } results { nodes { message } }").Is(`{"r": {
		"processed": 1, "changed": 1, "changedPlayers": {"nodes": ["p0000"]},
		"results": {"nodes": [{"message": "player \"ann\" has no room, and nor has player (the other party)"}]}}}`)
	w.resume(id).Refused(fault.InvalidInput, "older Satchel")
}

func TestAWipeStoredByFormat1StillRuns(t *testing.T) {
	w := newWorld(t)
	w.seed([]*inventory.Item{stack("axe", 1)}, "ann")
	id := w.start(payAll)
	w.downgrade()
	w.must(w.collection("jobs").UpdateByID(t.Context(), id,
		bson.M{"$set": bson.M{"operations": `[{"removeItems":{"where":{}}}]`}}))
	w.runner(w.URI)
	w.finished(id, "status changed").Is(`{"r": {"status": "DONE", "changed": 1}}`)
	w.Do(`{ inventory(playerId: "ann") { itemCount } }`, nil).Is(`{"inventory": {"itemCount": 0}}`)
}
