package store

import (
	"context"
	"errors"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/mongo"
)

// ErrNotSharded refuses to shard a server or a replica set.
var ErrNotSharded = errors.New("this MongoDB is not a sharded cluster: give the address of a mongos as --mongo-uri")

// Shard shards, by range on _id, each collection that grows with the players and is behind a mongos.
// It returns their names, and is safe to repeat. Trades stay on one shard: they are found by either player.
func (s *Store) Shard(ctx context.Context) (sharded []string, err error) {
	for _, collection := range []*mongo.Collection{s.players, s.inventories, s.history, s.idempotency} {
		home := s.homeOf(collection)
		if !home.routed {
			continue
		}
		command := doc("shardCollection", collection.Database().Name()+"."+collection.Name(), "key", doc("_id", 1))
		if err := home.client.Database("admin").RunCommand(ctx, command).Err(); err != nil {
			return sharded, fmt.Errorf("shard %s: %w", collection.Name(), err)
		}
		sharded = append(sharded, collection.Name())
	}
	if sharded == nil {
		return nil, ErrNotSharded
	}
	return sharded, nil
}
