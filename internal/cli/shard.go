package cli

import (
	"context"

	"satchel/store"
)

type shardCommand struct {
	Data databaseFlags `embed:""`
}

func (s *shardCommand) Help() string {
	return `Servers can keep running, and it is safe to run again. MongoDB's balancer then spreads the data.

Example:

    satchel shard --mongo-uri mongodb://mongos.internal`
}

func (s *shardCommand) Run(ctx context.Context, c console) error {
	if s.Data.MongoURI == "" && s.Data.PlayersMongoURI == "" {
		return store.ErrNotSharded
	}
	return s.Data.withStore(ctx, c, func(db *store.Store) error {
		sharded, err := db.Shard(ctx)
		for _, name := range sharded {
			c.printf("%s is sharded by range on _id\n", name)
		}
		return err
	})
}
