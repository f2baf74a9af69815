package store

import (
	"cmp"
	"context"
	"slices"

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

// ErasePlayer destroys a player's profile, inventories, history, keys, trades and job results, and reports
// whether there was such a player. After an error it must be called again.
//
// Writes to the profile, inventories and trades name what was read, so a delayed one spares a player
// who has been created again.
func (s *Store) ErasePlayer(ctx context.Context, id string, catalog *prototypes.Catalog) (existed bool, err error) {
	if err := inventory.CheckID("the player id", id); err != nil {
		return false, err
	}
	// The player goes before the rest, so that no new inventory can be started behind the erasure.
	existed, err = s.deletePlayer(ctx, id)
	if err != nil {
		return false, err
	}
	containers, err := s.Containers(ctx, id)
	if containers == nil {
		// A job may have listed an id that never was a player.
		return false, cmp.Or(err, s.run(ctx, func(ctx context.Context) error { return s.eraseFromJobs(ctx, id) }))
	}
	containers = append(containers, prototypes.Mailbox)
	for _, container := range catalog.Containers() {
		containers = append(containers, container.ID)
	}
	slices.Sort(containers)
	return existed, s.run(ctx, func(ctx context.Context) error {
		for _, container := range slices.Compact(containers) {
			if err := s.eraseInventory(ctx, inventory.Ref{Player: id, Container: container}); err != nil {
				return err
			}
		}
		if err := s.eraseTrades(ctx, id); err != nil {
			return err
		}
		return s.eraseFromJobs(ctx, id)
	})
}

// deletePlayer leaves an empty mailbox before it deletes the profile. By that, an erasure that
// is cut short can be told from a player who never was, even if the player had no inventory.
func (s *Store) deletePlayer(ctx context.Context, id string) (existed bool, err error) {
	player, err := s.Player(ctx, id, PlayerFields{CreatedAt: true})
	if err != nil || player == nil {
		return false, err
	}
	if err := s.run(ctx, func(ctx context.Context) error { return s.eraseInventory(ctx, inventory.Ref{Player: id}.Mailbox()) }); err != nil {
		return true, err
	}
	return true, s.runOn(ctx, s.players, func(ctx context.Context) error {
		result, err := s.players.DeleteOne(ctx, doc("_id", id, playerCreated, player.CreatedAt))
		if err == nil && result.DeletedCount == 0 {
			return errErasedMeanwhile
		}
		return err
	})
}

// errErasedMeanwhile ends an erasure that another has overtaken: the player may since have been created again.
var errErasedMeanwhile = fault.New(fault.Unavailable, "another erasure of this player came first; send this one again if it is still wanted")

func (s *Store) eraseInventory(ctx context.Context, ref inventory.Ref) error {
	last, err := s.lastErasure(ctx, ref)
	for now := last; err == nil; now, err = s.lastErasure(ctx, ref) {
		if now != last {
			return errErasedMeanwhile
		}
		_, err = s.inventories.UpdateOne(ctx, doc("_id", ref.Key(), fieldErasedAt, unlessZero(last)), emptied, options.UpdateOne().SetUpsert(true))
		if err == nil {
			return s.sweep(ctx, ref)
		}
		// A duplicate key means that the document has just been erased, or just been started.
		if ignoreDuplicates(err) != nil {
			return err
		}
	}
	return err
}

func (s *Store) eraseTrades(ctx context.Context, playerID string) error {
	const perCommand = 1000
	cursor, err := s.trades().Find(ctx, doc("players", playerID), options.Find().SetProjection(including("_id")))
	if err != nil {
		return err
	}
	found, err := drain(ctx, cursor)
	if err != nil {
		return err
	}
	for some := range slices.Chunk(found, perCommand) {
		ids := make([]bson.RawValue, len(some))
		for i, trade := range some {
			ids[i] = trade.Lookup("_id")
		}
		if _, err := s.trades().DeleteMany(ctx, doc("_id", doc("$in", ids))); err != nil {
			return err
		}
	}
	return nil
}

var erasureShape = newShape(including(fieldErasedAt))

// lastErasure returns the version at which an inventory was last erased, or 0.
func (s *Store) lastErasure(ctx context.Context, ref inventory.Ref) (int64, error) {
	found, err := fetchInSession(ctx, s.inventories, erasureShape, []lookup{{id: ref.Key()}})
	if err != nil {
		return 0, err
	}
	return integer(field(found[0], fieldErasedAt)), nil
}

// sweep deletes the history and receipts from before an inventory's last erasure.
func (s *Store) sweep(ctx context.Context, ref inventory.Ref) error {
	erasedAt, err := s.lastErasure(ctx, ref)
	if erasedAt == 0 {
		return err
	}
	if _, err := s.history.DeleteMany(ctx, doc("_id", doc("$gt", chunkID(ref, 0), "$lte", chunkID(ref, erasedAt)))); err != nil {
		return err
	}
	_, err = s.idempotency.DeleteMany(ctx, doc("_id", startingWith(ref.Key()), receiptEntry+"."+entryVersion, doc("$lte", erasedAt)))
	return err
}

// sweepIfErased follows a copy of history that no update confirmed: an erasure may have overtaken it.
func (s *Store) sweepIfErased(records ...*record) {
	for _, r := range records {
		if ref := r.ref; r.copied.through != 0 {
			s.running.Go(func() {
				if err := s.run(s.lifetime, func(ctx context.Context) error { return s.sweep(ctx, ref) }); err != nil && s.lifetime.Err() == nil {
					s.log.Warn("could not look for history copied during an erasure", "error", err)
				}
			})
		}
	}
}
