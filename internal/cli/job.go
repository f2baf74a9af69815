package cli

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"satchel/internal/fault"
	"satchel/internal/jobs"
	"satchel/internal/table"
	"satchel/store"
)

type jobCommands struct {
	Apply   jobApplyCommand   `cmd:"" help:"Apply operations to each player, exactly once."`
	Replace jobReplaceCommand `cmd:"" help:"Turn every item of one prototype into another."`
	Holders jobHoldersCommand `cmd:"" help:"Find who holds a prototype."`
	Census  jobCensusCommand  `cmd:"" help:"Count the items and currency in circulation."`
	List    jobListCommand    `cmd:"" help:"List jobs, newest first."`
	Show    jobShowCommand    `cmd:"" help:"Print a job and its results."`
	Cancel  jobCancelCommand  `cmd:"" help:"Stop a job. What it has done stays done."`
	Resume  jobResumeCommand  `cmd:"" help:"Carry on with a failed or cancelled job. No one is changed twice."`
}

func (jobCommands) Help() string { return jobHelp + "satchel job census" }

const jobHelp = `Give the server's database flags. The command waits for the job, and does
the work itself unless a server takes it up.

Examples:

    `

// audienceFlags say whom a job reaches.
type audienceFlags struct {
	Player      []string `sep:"none" placeholder:"ID" help:"Only this player. Can be repeated."`
	PlayersFile *string  `name:"players-file" placeholder:"FILE" help:"Only the players in this file, one id to a line."`
}

// ids returns nil for all players. An empty file is an empty list, not everyone.
func (f *audienceFlags) ids() ([]string, error) {
	if f.PlayersFile == nil {
		return f.Player, nil
	}
	text, err := readText(*f.PlayersFile)
	lines := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	return append(append([]string{}, f.Player...), lines...), err
}

// readText reads a file in UTF-8, or in UTF-16 as PowerShell saves it.
func readText(path string) ([]byte, error) {
	saved, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	decoded, err := table.Decode(bytes.NewReader(saved), "")
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return io.ReadAll(decoded)
}

// followFlags are those of every command that sets a job going.
type followFlags struct {
	Detach bool          `help:"Print the job's id and leave the work to a server."`
	Data   databaseFlags `embed:""`
}

func (f *followFlags) follow(ctx context.Context, c console, begin func(*backend) (*store.Job, error)) error {
	return f.Data.existing().ruled().with(ctx, c, func(b *backend) error {
		job, err := begin(b)
		if err != nil {
			return err
		}
		// Not a refusal, since players can hold what has left the catalog.
		if id := job.PrototypeID; id != "" && b.Current().Find(id) == nil {
			_, _ = fmt.Fprintf(c.err, "The catalog has no prototype %q: if nobody holds it, check its spelling.\n", id)
		}
		if f.Detach {
			c.printf("%s\n", job.ID)
			return nil
		}
		return followJob(ctx, c, b, job)
	})
}

// startFlags are those of every command that starts a job.
type startFlags struct {
	Key    *string     `placeholder:"KEY" help:"An idempotency key: the same command again follows the first job, and starts no other."`
	Follow followFlags `embed:""`
}

func (f *startFlags) start(ctx context.Context, c console, order jobs.Order, audience audienceFlags) (err error) {
	order.Actor, order.IdempotencyKey = commandActor, f.Key
	if order.PlayerIDs, err = audience.ids(); err != nil {
		return err
	}
	return f.Follow.follow(ctx, c, func(b *backend) (*store.Job, error) {
		return jobs.Start(ctx, b.Store, b.Current(), order)
	})
}

// followJob helps with a job until it finishes, and then prints it. It is an error unless every player was served.
func followJob(ctx context.Context, c console, b *backend, job *store.Job) error {
	const lookInterval = 100 * time.Millisecond
	id := job.ID
	_, _ = fmt.Fprintf(c.err, "Following job %s\n", id)
	working, stop := context.WithCancel(ctx)
	var helpers sync.WaitGroup
	defer helpers.Wait()
	defer stop()
	helpers.Go(func() { b.catalogs.Follow(working) })
	helpers.Go(func() { (&jobs.Runner{Store: b.Store, Catalogs: b.catalogs, Log: c.log, Only: id}).Run(working) })
	err := c.tracking("players", int(job.Total), func(add func(int)) error {
		for add(int(job.Processed)); !job.Finished(); {
			select {
			case <-time.After(lookInterval):
			case <-ctx.Done():
				return fmt.Errorf("the job is not cancelled: a server carries it on, as does satchel job show --wait %s", id)
			}
			latest, err := b.ExistingJob(ctx, id)
			if err == nil {
				add(int(latest.Processed - job.Processed))
				job = latest
			} else if fault.CodeOf(err) != fault.Unavailable {
				return err
			}
		}
		return printJob(ctx, c, b.Store, job)
	})
	switch {
	case err != nil:
		return err
	case job.Status != store.JobDone:
		return fmt.Errorf("the job ended before it reached every player; satchel job resume %s carries on", id)
	case job.Failed > 0:
		return fmt.Errorf("%d of the players could not be served", job.Failed)
	}
	return nil
}

type jobReplaceCommand struct {
	From     string        `arg:"" help:"The prototype to replace."`
	To       string        `arg:"" help:"What its items become."`
	Reason   string        `help:"Goes into each holder's history."`
	Audience audienceFlags `embed:""`
	Start    startFlags    `embed:""`
}

func (*jobReplaceCommand) Help() string {
	return jobHelp + `satchel job replace elixir potion --reason "Elixirs are withdrawn" --demo`
}

func (r *jobReplaceCommand) Run(ctx context.Context, c console) error {
	return r.Start.start(ctx, c, jobs.Replace(r.From, r.To, r.Reason), r.Audience)
}

type jobHoldersCommand struct {
	Prototype string        `arg:"" help:"The prototype to look for."`
	Audience  audienceFlags `embed:""`
	Start     startFlags    `embed:""`
}

func (*jobHoldersCommand) Help() string { return jobHelp + "satchel job holders dragon-slayer --demo" }

func (h *jobHoldersCommand) Run(ctx context.Context, c console) error {
	return h.Start.start(ctx, c, jobs.Holders(h.Prototype), h.Audience)
}

type jobCensusCommand struct {
	Start startFlags `embed:""`
}

func (*jobCensusCommand) Help() string { return jobHelp + "satchel job census" }

func (s *jobCensusCommand) Run(ctx context.Context, c console) error {
	return s.Start.start(ctx, c, jobs.Census(), audienceFlags{})
}

type jobResumeCommand struct {
	ID     string      `arg:"" help:"The job's id."`
	Follow followFlags `embed:""`
}

func (*jobResumeCommand) Help() string { return jobHelp + "satchel job resume 3f9c0a7d51e2b8406c1d" }

func (r *jobResumeCommand) Run(ctx context.Context, c console) error {
	return r.Follow.follow(ctx, c, func(b *backend) (*store.Job, error) { return b.ResumeJob(ctx, r.ID) })
}
