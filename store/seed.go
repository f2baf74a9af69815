package store

import (
	"context"
	"iter"
	"strconv"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/x/bsonx/bsoncore"

	"satchel/internal/fault"
	"satchel/inventory"
)

const seedTimeout = 5 * time.Minute

// Seed creates those of the players who do not exist, each with an inventory at version 0 that
// holds the given items. It numbers the items, and keeps none. A call that was cut short can be repeated.
func (s *Store) Seed(ctx context.Context, playerIDs []string, container string, items func(player int) iter.Seq[*inventory.Item]) (created int, err error) {
	lookups := make([]lookup, len(playerIDs))
	for i, id := range playerIDs {
		lookups[i].id = id
	}
	existing, err := s.fetch(ctx, s.players, existence, lookups)
	if err != nil {
		return 0, err
	}
	var players, inventories []any
	for i, id := range playerIDs {
		if existing[i] != nil {
			continue
		}
		stored, err := encodeSeeded(inventory.Ref{Player: id, Container: container}, items(i))
		if err != nil {
			return 0, err
		}
		players, inventories = append(players, encodePlayer(&Player{ID: id, CreatedAt: time.Now()})), append(inventories, stored)
	}
	// Players come last: they mark what is done.
	if err := s.insertMissing(ctx, s.inventories, inventories); err != nil {
		return 0, err
	}
	return len(players), s.insertMissing(ctx, s.players, players)
}

func encodeSeeded(ref inventory.Ref, items iter.Seq[*inventory.Item]) (bson.Raw, error) {
	start, out := bsoncore.AppendDocumentStart(make([]byte, 0, 8<<10))
	out = bsoncore.AppendStringElement(out, "_id", ref.Key())
	list, out := bsoncore.AppendArrayElementStart(out, fieldItems)
	count, bytes, spare, origin := 0, 0, 0, ref.Origin()
	for item := range items {
		bytes += item.Bytes()
		spare += item.SpareBytes(origin)
		if bytes-spare > inventory.MaxInventoryBytes {
			return nil, fault.Limit("an inventory's items take at most %d bytes: room for %d of these", inventory.MaxInventoryBytes, count)
		}
		item.Seq = int64(count + 1)
		out = appendItem(out, strconv.Itoa(count), item, nil)
		count++
	}
	out = finish(out, list)
	out = bsoncore.AppendInt64Element(out, fieldVersion, 0)
	out = appendInt(out, fieldCount, int64(count))
	out = bsoncore.AppendInt64Element(out, fieldLastSeq, int64(count))
	out = appendInt(out, fieldItemBytes, int64(bytes))
	out = appendInt(out, fieldEntryBytes, 0)
	return finish(appendAttribute(out, fieldEntries, []any{}), start), nil
}

func (s *Store) insertMissing(ctx context.Context, into *mongo.Collection, docs []any) error {
	if docs == nil {
		return nil
	}
	return s.causallyOn(ctx, into, seedTimeout, func(ctx context.Context) error {
		_, err := into.InsertMany(ctx, docs, options.InsertMany().SetOrdered(false))
		return ignoreDuplicates(err)
	})
}
