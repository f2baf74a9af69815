package cli

import (
	"context"
	"fmt"
	"text/tabwriter"
	"time"

	"satchel/internal/jobs"
	"satchel/store"
)

type jobListCommand struct {
	Limit uint16        `default:"20" help:"How many to list, or 0 for all."`
	Data  databaseFlags `embed:""`
}

func (*jobListCommand) Help() string { return example("job list --limit 5 --demo") }

func (l *jobListCommand) Run(ctx context.Context, c console) error {
	return l.Data.existing().withWhole(ctx, c, func(db *store.Store) error {
		found, err := db.Jobs(ctx, "", store.Place{}, int(l.Limit))
		if err != nil {
			return err
		}
		table := tabwriter.NewWriter(c.out, 0, 0, 2, ' ', 0)
		_, _ = fmt.Fprintln(table, "ID\tSTARTED\tSTATUS\tPLAYERS\tFAILED\tDESCRIPTION")
		for _, job := range found {
			_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%d of %d\t%d\t%q\n",
				job.ID, job.CreatedAt.Format(time.RFC3339), job.Status, job.Processed, job.Total, job.Failed, job.Description)
		}
		return table.Flush()
	})
}

type jobShowCommand struct {
	ID      string        `arg:"" help:"The job's id."`
	Wait    bool          `xor:"what" help:"Wait until it finishes, doing the work unless a server does."`
	Changed bool          `xor:"what" help:"Print only the players that it has changed, one id to a line."`
	Data    databaseFlags `embed:""`
}

func (*jobShowCommand) Help() string {
	return example("job show 3f9c0a7d51e2b8406c1d --wait")
}

func (s *jobShowCommand) Run(ctx context.Context, c console) error {
	if s.Wait {
		return s.Data.existing().ruled().with(ctx, c, func(b *backend) error {
			job, err := b.ExistingJob(ctx, s.ID)
			if err != nil {
				return err
			}
			return followJob(ctx, c, b, job)
		})
	}
	return s.Data.existing().withWhole(ctx, c, func(db *store.Store) error {
		job, err := db.ExistingJob(ctx, s.ID)
		if err != nil {
			return err
		}
		if s.Changed {
			return printChangedPlayers(ctx, c, db, job)
		}
		return printJob(ctx, c, db, job)
	})
}

const resultsPerRead = 1000

func printChangedPlayers(ctx context.Context, c console, db *store.Store, job *store.Job) error {
	for after := ""; ; {
		players, err := db.ChangedPlayers(ctx, job.ID, after, resultsPerRead)
		if len(players) == 0 {
			return err
		}
		for _, after = range players {
			c.printf("%s\n", after)
		}
	}
}

type jobCancelCommand struct {
	ID   string        `arg:"" help:"The job's id."`
	Data databaseFlags `embed:""`
}

func (*jobCancelCommand) Help() string {
	return example("job cancel 3f9c0a7d51e2b8406c1d")
}

func (s *jobCancelCommand) Run(ctx context.Context, c console) error {
	return s.Data.existing().withWhole(ctx, c, func(db *store.Store) error {
		job, err := jobs.Cancel(ctx, db, c.log, s.ID)
		if err == nil {
			printJobSummary(c, job)
		}
		return err
	})
}

func printJobSummary(c console, job *store.Job) {
	c.printf("Job %s: %q\n%s: %d of %d players", job.ID, job.Description, job.Status, job.Processed, job.Total)
	switch job.Kind {
	case store.ApplyJob, store.ReplaceJob:
		c.printf(", %d changed, %d failed", job.Changed, job.Failed)
	case store.HoldersJob:
		c.printf(", %d found", job.Changed)
	}
	c.printf("\n")
	if job.Problem != nil {
		c.printf("Problem: %s\n", *job.Problem)
	}
}

// printJob follows the summary with results, separated by tabs, which no id can contain.
func printJob(ctx context.Context, c console, db *store.Store, job *store.Job) error {
	printJobSummary(c, job)
	if job.Kind == store.CensusJob && job.Status == store.JobDone {
		return printCensus(ctx, c, db, job.Census)
	}
	for after := ""; ; {
		results, err := db.JobResults(ctx, job.ID, after, resultsPerRead)
		if len(results) == 0 {
			return err
		}
		for _, result := range results {
			if after = result.Key(); result.Quantity != nil {
				c.printf("%s\t%s\t%s\n", result.PlayerID, result.Container, *result.Quantity)
			} else {
				c.printf("%s\t%s\t%s\t%s\n", result.PlayerID, result.Container, *result.Code, *result.Message)
			}
		}
	}
}

func printCensus(ctx context.Context, c console, db *store.Store, census *store.Census) error {
	totals, err := db.CensusTotals(ctx, census, 0, census.PrototypeCount)
	if err != nil {
		return err
	}
	c.printf("%d inventories hold %s items in %d stacks\n\ncurrency\tamount\n", census.Inventories, census.Quantity, census.ItemCount)
	for _, total := range census.Currencies {
		c.printf("%s\t%s\n", total.Currency, total.Amount)
	}
	c.printf("\nprototype\tquantity\tstacks\tholders\n")
	for _, total := range totals {
		c.printf("%s\t%s\t%d\t%d\n", total.PrototypeID, total.Quantity, total.Stacks, total.Holders)
	}
	return nil
}
