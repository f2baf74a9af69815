package cli

import (
	"context"
	"crypto/rand"
	"encoding/json/jsontext"
	"fmt"

	"satchel/internal/playerdata"
	"satchel/store"
)

type playerCommands struct {
	Export playerExportCommand `cmd:"" help:"Print all that is kept about a player, as JSON."`
	Erase  playerEraseCommand  `cmd:"" help:"Destroy a player's profile, inventories, history and trades. This cannot be undone."`
}

func (playerCommands) Help() string { return example("player export ann > ann.json") }

type playerExportCommand struct {
	ID   string        `arg:"" help:"The player's id."`
	Data databaseFlags `embed:""`
}

func (*playerExportCommand) Help() string {
	return example("player export ann > ann.json")
}

func (e *playerExportCommand) Run(ctx context.Context, c console) error {
	return e.Data.existing().withWhole(ctx, c, func(db *store.Store) error {
		return playerdata.Export(ctx, db, e.ID, c.out, jsontext.WithIndent("  "))
	})
}

type playerEraseCommand struct {
	ID   string        `arg:"" help:"The player's id."`
	Key  *string       `placeholder:"KEY" help:"An idempotency key: a repeat spares a player who has been created again (default: a new one)."`
	Data databaseFlags `embed:""`
}

func (*playerEraseCommand) Help() string {
	return "After an error, run it again with the --key that it printed.\n\n" + example("player erase ann")
}

func (e *playerEraseCommand) Run(ctx context.Context, c console) error {
	return e.Data.existing().ruled().with(ctx, c, func(b *backend) error {
		if e.Key == nil {
			e.Key = new(rand.Text())
			// It is printed first, since the command may be killed.
			_, _ = fmt.Fprintf(c.err, "If this is cut short, run it again with --key %s\n", *e.Key)
		}
		existed, err := b.ErasePlayer(ctx, e.ID, store.EraseOptions{Key: e.Key}, b.Current())
		if err == nil && !existed {
			return fmt.Errorf("there is no player %q in %s", e.ID, e.Data.location())
		}
		if err == nil {
			c.printf("Erased the player %q.\n", e.ID)
		}
		return err
	})
}
