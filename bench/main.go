// Command bench measures Satchel beside its peers and at full scale. docs/performance.md has the method.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"time"

	"github.com/alecthomas/kong"
)

type options struct {
	Dir      string        `help:"Keeps the generated data here, so that the next run starts sooner (default: a temporary folder)."`
	Duration time.Duration `default:"5s" help:"The length of one measurement, which follows a warm-up."`
	Rounds   int           `default:"3" help:"Measurements of each figure; the median is reported."`
	Players  int           `default:"100000" help:"Players in the standard database."`
	Only     string        `help:"A regular expression: measures only the matching 'workload/contender' pairs."`

	Peers         peersCommand         `cmd:"" default:"withargs" help:"Satchel beside a Node server, the Go driver and MariaDB."`
	Shapes        shapesCommand        `cmd:"" help:"One page of items through differently shaped queries."`
	Operations    operationsCommand    `cmd:"" help:"Each operation of the economy, against grantItem."`
	Subscriptions subscriptionsCommand `cmd:"" help:"Memory and delivery time with many subscriptions."`
	Jobs          jobsCommand          `cmd:"" help:"A census, and what jobs leave of live throughput."`
	Overload      overloadCommand      `cmd:"" help:"Far more clients than the server can carry."`
	Growth        growthCommand        `cmd:"" help:"How cost grows with players, items and prototypes."`
	Scale         scaleCommand         `cmd:"" help:"A million players, and a million rounds of churn."`
	Everything    everythingCommand    `cmd:"" help:"Every query, mutation and command, on small data and on ten times as much."`
}

func main() {
	var chosen options
	if err := run(kong.Parse(&chosen), &chosen); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(command *kong.Context, chosen *options) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	l := &lab{options: chosen}
	err := l.open(ctx)
	if err == nil {
		command.BindTo(ctx, (*context.Context)(nil))
		err = command.Run(l)
	}
	return errors.Join(err, l.close())
}

func note(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }
