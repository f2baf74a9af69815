package store

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"satchel/internal/fault"
	"satchel/inventory"
	"satchel/prototypes"
)

// Containers lists the containers in which a player has a document, declared or not.
func (s *Store) Containers(ctx context.Context, playerID string) (containers []string, err error) {
	found, err := s.findAll(ctx, s.inventories, doc("_id", startingWith(playerID)), options.Find().SetProjection(including("_id")))
	for _, stored := range found {
		containers = append(containers, refOf(text(field(stored, "_id"))).Container)
	}
	return containers, unavailableIfPassing(err)
}

// emptied leaves nothing in an inventory but its place in time: a higher version, which no delayed
// write can match, its fence, and its last Seq, so that no item id comes round again.
var emptied = mongo.Pipeline{
	doc("$project", doc(fieldLastSeq, 1, fieldFence, 1, fieldVersion, op("$add", op("$ifNull", "$"+fieldVersion, int64(0)), 1))),
	doc("$set", doc(fieldItems, bson.A{}, fieldEntries, bson.A{}, fieldVacant, true,
		fieldErasedAt, "$"+fieldVersion, fieldArchived, "$"+fieldVersion)),
}

// EraseOptions keep an erasure from reaching a player who has been created again. Each may be nil.
type EraseOptions struct {
	// Key makes a repeat give the first answer, and erase no other account than the first attempt did.
	Key *string
	// IfCreatedAt names the account, for a request whose first attempt may never have arrived.
	IfCreatedAt *time.Time
}

// ErasePlayer destroys a player's profile, inventories, history, keys, trades and job results, and reports
// whether there was such a player. After an error it must be called again.
//
// The profile first becomes a tombstone, which hides the player and keeps the id from being used again until the
// rest is gone. So a new account never holds anything of the old one's.
func (s *Store) ErasePlayer(ctx context.Context, id string, how EraseOptions, catalog *prototypes.Catalog) (bool, error) {
	if err := inventory.CheckID("the player id", id); err != nil {
		return false, err
	}
	created, err := s.accountToErase(ctx, id, how)
	if err != nil {
		return false, err
	}
	containers := []string{prototypes.Mailbox}
	for _, container := range catalog.Containers() {
		containers = append(containers, container.ID)
	}
	err = s.runOn(ctx, s.players, func(ctx context.Context) error {
		if created.IsZero() {
			// A job may have listed an id that never was a player.
			_, err := s.players.InsertOne(ctx, doc("_id", id, playerCreated, time.Now(), playerErasing, bson.A{}))
			return ignoreDuplicates(err)
		}
		_, err := s.players.UpdateOne(ctx, doc("_id", id, playerCreated, created),
			doc("$set", doc(playerErasing, containers), "$unset", doc(playerAttributes, 1)))
		return err
	})
	if err != nil {
		return false, err
	}
	return !created.IsZero(), s.finishErasure(ctx, id)
}

// erasureReceipt says which account the first erasure with some key was for. It never expires.
type erasureReceipt struct {
	// ID is a hash of the player's id and the key, so that it keeps neither.
	ID      string    `bson:"_id"`
	Created time.Time `bson:"created"`
}

// accountToErase returns the creation time, which tells a player's accounts apart, or zero for no account.
func (s *Store) accountToErase(ctx context.Context, id string, how EraseOptions) (created time.Time, err error) {
	player, err := s.Player(ctx, id, PlayerFields{CreatedAt: true})
	if player != nil && (how.IfCreatedAt == nil || how.IfCreatedAt.Equal(player.CreatedAt)) {
		created = player.CreatedAt
	}
	if how.Key == nil || err != nil {
		return created, err
	}
	if err := CheckKey(*how.Key); err != nil {
		return created, err
	}
	receipt := erasureReceipt{ID: fmt.Sprintf("%x", sha256.Sum256([]byte(id+inventory.Separator+*how.Key)))}
	err = s.run(ctx, func(ctx context.Context) error {
		// This writes even if the receipt is there, so that the answer waits until a majority has it.
		return s.db.Collection("erasures").FindOneAndUpdate(ctx, doc("_id", receipt.ID),
			doc("$setOnInsert", doc("created", unlessZero(created)), "$inc", doc("attempts", 1)),
			options.FindOneAndUpdate().SetUpsert(true).SetReturnDocument(options.After)).Decode(&receipt)
	})
	return receipt.Created, err
}

// CheckKey refuses an idempotency key, of an erasure or a job, that is empty or too long.
func CheckKey(key string) error {
	if key == "" || len(key) > inventory.MaxKeyBytes {
		return fault.Invalid("the idempotencyKey must be from 1 to %d bytes long", inventory.MaxKeyBytes)
	}
	return nil
}

// erasure removes the data of a player who is gone. Several servers may do so at once, and one may be delayed until
// the player has been created again. So each step reads what it will destroy, confirms that the player is still gone,
// and then destroys only what it read.
type erasure struct {
	*Store
	playerID string
}

var errCreatedAgain = errors.New("the erasure was finished by another, and the player has been created again")

func (e erasure) confirmGone(ctx context.Context) error {
	player, err := e.Player(ctx, e.playerID, PlayerFields{})
	if player != nil {
		return errCreatedAgain
	}
	return err
}

var tombstoneShape = newShape(including(playerCreated, playerErasing))

// finishErasure erases the player if their profile is a tombstone, and then deletes that.
func (s *Store) finishErasure(ctx context.Context, id string) error {
	tombstone, err := s.load(ctx, s.players, tombstoneShape, lookup{id: id})
	if err != nil || !isTombstone(tombstone) {
		return err
	}
	err = erasure{s, id}.everything(ctx, decodeTexts(field(tombstone, playerErasing)))
	if errors.Is(err, errCreatedAgain) {
		return nil
	} else if err != nil {
		return err
	}
	return s.runOn(ctx, s.players, func(ctx context.Context) error {
		_, err := s.players.DeleteOne(ctx,
			doc("_id", id, playerCreated, tombstone.Lookup(playerCreated), playerErasing, doc("$exists", true)))
		return err
	})
}

// everything also leaves an empty inventory in each declared container, so that no delayed write can start one.
func (e erasure) everything(ctx context.Context, declared []string) error {
	containers, err := e.Containers(ctx, e.playerID)
	if err != nil {
		return err
	}
	containers = slices.Compact(slices.Sorted(slices.Values(append(containers, declared...))))
	for _, container := range containers {
		ref := inventory.Ref{Player: e.playerID, Container: container}
		if err := e.run(ctx, func(ctx context.Context) error { return e.empty(ctx, ref) }); err != nil {
			return err
		}
	}
	if err := e.deleteWhere(ctx, e.trades(), doc("players", e.playerID)); err != nil {
		return err
	}
	if err := e.leaveJobs(ctx); err != nil || len(containers) == 0 {
		return err
	}
	return e.scheduleSweep(ctx)
}

func (e erasure) empty(ctx context.Context, ref inventory.Ref) error {
	for {
		found, err := fetchInSession(ctx, e.inventories, erasureShape, []lookup{{id: ref.Key()}})
		if err != nil {
			return err
		}
		if err := e.confirmGone(ctx); err != nil {
			return err
		}
		// The version is no guard, since a busy inventory would keep moving it. Before a new account can have anything
		// here, an erasure must move erasedAt, or else the account's first change ends the vacancy.
		guard := doc("_id", ref.Key(), fieldErasedAt, unlessZero(integer(field(found[0], fieldErasedAt))),
			fieldVacant, unlessZero(field(found[0], fieldVacant).Type != 0))
		_, err = e.inventories.UpdateOne(ctx, guard, emptied, options.UpdateOne().SetUpsert(true))
		if err == nil {
			return e.sweep(ctx, ref)
		}
		// A duplicate key means that the document has just been erased, or just been started.
		if ignoreDuplicates(err) != nil {
			return err
		}
	}
}

// writeWhere sends a write for the documents that match now, which it names by id.
func (e erasure) writeWhere(ctx context.Context, in *mongo.Collection, match bson.D, write writeFor) error {
	const perCommand = 1000
	found, err := e.findAll(ctx, in, match, options.Find().SetProjection(including("_id")))
	if err != nil || len(found) == 0 {
		return unavailableIfPassing(err)
	}
	if err := e.confirmGone(ctx); err != nil {
		return err
	}
	var writes []mongo.WriteModel
	for some := range slices.Chunk(found, perCommand) {
		ids := make([]string, len(some))
		for i, stored := range some {
			ids[i] = keyIn(stored)
		}
		writes = append(writes, write(append(doc("_id", doc("$in", ids)), match...)))
	}
	return e.run(ctx, func(ctx context.Context) error {
		_, err := in.BulkWrite(ctx, writes)
		return err
	})
}

type writeFor func(match bson.D) mongo.WriteModel

func (e erasure) deleteWhere(ctx context.Context, in *mongo.Collection, match bson.D) error {
	return e.writeWhere(ctx, in, match, func(match bson.D) mongo.WriteModel {
		return mongo.NewDeleteManyModel().SetFilter(match)
	})
}
