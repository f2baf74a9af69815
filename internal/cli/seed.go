package cli

import (
	"context"
	"runtime"
	"time"

	"satchel/internal/seed"
	"satchel/inventory"
)

type seedCommand struct {
	Players   int           `required:"" placeholder:"N" help:"How many players: player0, player1 and so on."`
	Items     seed.Range    `default:"100-101" placeholder:"N[-M]" help:"Items for each player, one to a slot (default: ${default})."`
	Container string        `default:"bag" help:"The container to fill."`
	Data      databaseFlags `embed:""`
}

func (s *seedCommand) Help() string {
	return `Players who exist are left as they are, so running it again resumes it.

Examples:

    satchel seed --players 100000 --items 100-101 --catalog ./catalog
    satchel seed --players 1000 --items 20 --demo`
}

func (s *seedCommand) Run(ctx context.Context, c console) error {
	defer runtime.KeepAlive(collectorHeadroom())
	return s.Data.with(ctx, c, func(b *backend) error {
		if b.Current().HadContainer(s.Container) {
			return inventory.ErrNoContainer(s.Container)
		}
		if container, _ := b.Current().Container(s.Container); s.Items.Max > container.Capacity && container.Capacity > 0 {
			c.log.Warn("these inventories will be over capacity, and take no grants", "items", s.Items.Max, "capacity", container.Capacity)
		}
		started, created := time.Now(), 0
		err := c.tracking("players", s.Players, func(add func(int)) (err error) {
			created, err = seed.Run(ctx, b.Store, seed.Config{
				Catalog: b.Current(), Prefix: seed.Prefix, Players: s.Players, Items: s.Items, Container: s.Container, Progress: add,
			})
			return err
		})
		if err == nil {
			c.printf("Created %d players in %.1f s; %d were there already. Data: %s\n",
				created, time.Since(started).Seconds(), s.Players-created, s.Data.location())
		}
		return err
	})
}
