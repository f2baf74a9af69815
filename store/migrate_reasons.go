package store

import (
	"context"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"satchel/inventory"
)

// ownerOfDocument is the player whose id starts a document's _id.
var ownerOfDocument = doc("$first", op("$split", "$_id", inventory.Separator))

// stripForeignReasons removes the copies that format 1 kept of a player's reason, in the entries of the other
// party to a gift or a trade. See [storedReason].
func (s *Store) stripForeignReasons(ctx context.Context) error {
	const recent, archived, receipt = "$" + fieldEntries, "$" + chunkEntries, "$" + receiptEntry
	inList := func(list string) bson.D {
		return op("$anyElementTrue", mapEach(op("$ifNull", list, bson.A{}), "e", hasForeignReason("$$e")))
	}
	stripped := func(list string) bson.D { return mapEach(list, "e", withoutForeignReason("$$e")) }
	for _, place := range []struct {
		collection *mongo.Collection
		entries    string
		affected   bson.D
		update     mongo.Pipeline
	}{
		{s.inventories, fieldEntries, inList(recent), mongo.Pipeline{
			doc("$set", doc(fieldEntries, stripped(recent))),
			doc("$set", doc(fieldEntryBytes, doc("$sum", mapEach(recent, "e", doc("$bsonSize", "$$e"))))),
		}},
		{s.history, chunkEntries, inList(archived), mongo.Pipeline{doc("$set", doc(chunkEntries, stripped(archived)))}},
		{s.idempotency, receiptEntry, hasForeignReason(receipt), mongo.Pipeline{
			doc("$set", doc(receiptEntry, withoutForeignReason(receipt))),
		}},
	} {
		match := doc(place.entries+"."+entryRole, inventory.PlayerRole, "$expr", place.affected)
		// One pass can miss documents that are moving between shards.
		for matched := true; matched; {
			result, err := place.collection.UpdateMany(ctx, match, place.update)
			if err != nil {
				return fmt.Errorf("update %s: %w", place.collection.Name(), err)
			}
			matched = result.MatchedCount > 0 && s.routed
		}
	}
	return nil
}

func hasForeignReason(entry string) bson.D {
	return op("$and", entry+"."+entryReason, op("$eq", entry+"."+entryRole, inventory.PlayerRole),
		op("$ne", entry+"."+entryActor, ownerOfDocument))
}

func withoutForeignReason(entry string) bson.D {
	return op("$cond", hasForeignReason(entry), doc("$unsetField", doc("field", entryReason, "input", entry)), entry)
}
