package cli

import "context"

type clusterCommands struct {
	Shard shardCommand `cmd:"" help:"Shard the collections of a MongoDB cluster by player."`
}

type shardCommand struct {
	Data databaseFlags `embed:""`
}

func (s *shardCommand) Help() string {
	return `Servers can keep running, and it is safe to run again. MongoDB's balancer then spreads the data.

Example:

    satchel shard --mongo-uri mongodb://mongos.internal`
}

func (s *shardCommand) Run(ctx context.Context, c console) error {
	return s.Data.with(ctx, c, func(b *backend) error {
		sharded, err := b.Shard(ctx)
		for _, name := range sharded {
			c.printf("%s is sharded by range on _id\n", name)
		}
		return err
	})
}
