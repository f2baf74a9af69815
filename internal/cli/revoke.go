package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"satchel/internal/auth"
	"satchel/store"
)

type revokeCommand struct {
	Subjects []string      `arg:"" optional:"" name:"subject" sep:"none" help:"A player's id, a token's --name, or the role of a token that has no name."`
	From     string        `placeholder:"FILE" help:"Repeat the revocations that an export holds, after restoring an older one."`
	Data     databaseFlags `embed:""`
}

func (*revokeCommand) Help() string {
	return `Every server refuses the tokens within seconds. Tokens made afterwards work.

Examples:

    satchel revoke prometheus
    satchel revoke --from newer.jsonl`
}

func (r *revokeCommand) Run(ctx context.Context, c console) error {
	if (len(r.Subjects) == 0) == (r.From == "") {
		return errors.New("give the subjects whose tokens to revoke, or --from, but not both")
	}
	return r.Data.existing().withWhole(ctx, c, func(db *store.Store) error {
		if r.From != "" {
			return r.copyFromExport(ctx, c, db)
		}
		now := time.Now()
		for _, subject := range r.Subjects {
			before, err := auth.Revoke(ctx, db, subject, now)
			if err != nil {
				return err
			}
			c.printf("Revoked the tokens that %q was given before %s, in %s\n",
				subject, before.Format(time.RFC3339), r.Data.location())
		}
		return nil
	})
}

func (r *revokeCommand) copyFromExport(ctx context.Context, c console, db *store.Store) error {
	file, err := os.Open(r.From)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // only read
	count, err := db.CopyRevocations(ctx, file)
	if err != nil {
		return fmt.Errorf("%s: %w", r.From, err)
	}
	c.printf("Repeated %d revocations in %s\n", count, r.Data.location())
	return nil
}
