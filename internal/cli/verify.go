package cli

import (
	"context"
	"fmt"
	"time"

	"satchel/store"
)

type verifyCommand struct {
	Player      string        `placeholder:"ID" help:"Check only this player."`
	HistoryDays uint16        `env:"SATCHEL_HISTORY_DAYS" placeholder:"DAYS" help:"A retention that explains missing history (default: the one in force)."`
	Settle      time.Duration `default:"10s" placeholder:"DURATION" help:"How long a difference must last, since an erasure or a seeding may be under way (default: ${default})."`
	Data        databaseFlags `embed:""`
}

func (*verifyCommand) Help() string {
	return `It only reads, and servers can keep running. It prints each difference, and exits with 1 if there is any.

Examples:

    satchel verify
    satchel verify --player player0`
}

func (v *verifyCommand) Run(ctx context.Context, c console) error {
	return v.Data.existing().withStore(ctx, c, func(db *store.Store) error {
		var result store.Verification
		err := c.tracking("inventories", 0, func(add func(int)) (err error) {
			result, err = db.Verify(ctx, store.VerifyOptions{
				Player: v.Player, Retention: time.Duration(v.HistoryDays) * 24 * time.Hour, Settle: v.Settle, Progress: add,
			})
			return err
		})
		if err != nil {
			return err
		}
		for _, difference := range result.Differences {
			c.printf("%s\n", difference)
		}
		if len(result.Differences) > 0 {
			return fmt.Errorf("%d differences in the %d inventories checked", len(result.Differences), result.Inventories)
		}
		if v.Player != "" && result.Inventories == 0 {
			return fmt.Errorf("%s has no inventory of a player %q", v.Data.location(), v.Player)
		}
		c.printf("No differences in %d inventories. Data: %s\n", result.Inventories, v.Data.location())
		return nil
	})
}
