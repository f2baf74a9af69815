// Package cli is the satchel command.
package cli

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"
	"golang.org/x/term"

	"satchel/internal/telemetry"
)

// commandActor is who the history shows for what a command does.
const commandActor = "command line"

type commands struct {
	Serve   serveCommand    `cmd:"" default:"withargs" help:"Serve the API. This is the default command."`
	Token   tokenCommand    `cmd:"" help:"Print a token."`
	Revoke  revokeCommand   `cmd:"" help:"End the tokens that a player or a name has been given so far."`
	Check   checkCommand    `cmd:"" help:"Check catalog files, with no database."`
	Catalog catalogCommands `cmd:"" help:"Manage the catalog that the database owns."`
	Seed    seedCommand     `cmd:"" help:"Create players with items, for trials and benchmarks."`
	Bench   benchCommand    `cmd:"" help:"Measure a workload through HTTP."`

	Job    jobCommands    `cmd:"" help:"Work on all players, or a list of them."`
	Player playerCommands `cmd:"" help:"Export or erase one player's data."`
	Export exportCommand  `cmd:"" help:"Write the whole database as JSON Lines."`
	Import importCommand  `cmd:"" help:"Read an export into an empty database, or a CSV file of items into any."`
	Verify verifyCommand  `cmd:"" help:"Check every inventory against its own history."`
	Shard  shardCommand   `cmd:"" help:"Shard the collections of a MongoDB cluster by player."`

	Schema  schemaCommand  `cmd:"" help:"Print the GraphQL schema."`
	Version versionCommand `cmd:"" help:"Print the version."`
}

// console is where a command writes: results to out, progress and logs to err.
type console struct {
	out, err io.Writer
	log      *slog.Logger
	// metrics are a server's, and nil for other commands.
	metrics *telemetry.Metrics
}

// Main runs the command line until it ends or the process is told to stop, and returns the exit code.
func Main(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// After the first signal, a second one ends the process at once.
	context.AfterFunc(ctx, stop)
	slog.SetDefault(newLog(os.Stderr))
	if err := Run(ctx, args, os.Stdout, os.Stderr); err != nil {
		_, _ = fmt.Fprintln(os.Stderr, "satchel:", err)
		return 1
	}
	return 0
}

// Run runs one command line until it ends or ctx does.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	helped := false
	parser, err := kong.New(&commands{}, kong.Name("satchel"),
		kong.Description("A GraphQL API for game inventories and item prototypes. To try it: satchel --demo"),
		kong.Writers(stdout, stderr), kong.Exit(func(int) { helped = true }),
		kong.BindTo(ctx, (*context.Context)(nil)), kong.Bind(console{out: stdout, err: stderr, log: newLog(stderr)}))
	if err != nil {
		return err
	}
	parsed, err := parser.Parse(args)
	switch {
	case helped:
		return nil
	case err != nil:
		return fmt.Errorf("%w (see satchel --help)", err)
	}
	return parsed.Run()
}

func newLog(to io.Writer) *slog.Logger { return slog.New(slog.NewTextHandler(to, nil)) }

func isTerminal(stream any) bool {
	file, isFile := stream.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}

func (c console) printf(format string, args ...any) { _, _ = fmt.Fprintf(c.out, format, args...) }

func example(arguments string) string { return "Example:\n\n    satchel " + arguments }
