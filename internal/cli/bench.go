package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"satchel/internal/auth"
	"satchel/internal/bench"
	"satchel/internal/httpapi"
	"satchel/internal/seed"
)

const benchPrefix = "satchel-bench-"

type benchCommand struct {
	Workload string        `arg:"" enum:"churn,last,page20,page100,hot" help:"One of ${enum}."`
	URL      string        `name:"url" help:"A running server, such as http://127.0.0.1:8080. Without it, one runs inside this command."`
	Token    string        `env:"SATCHEL_TOKEN" help:"A server's token (default: one signed with the secret)."`
	Players  int           `default:"1000" help:"How many players to use."`
	Seeded   bool          `help:"Use, and change, the players from 'satchel seed' instead of creating its own."`
	Clients  int           `default:"10" help:"Connections, each with one request at a time."`
	Duration time.Duration `default:"10s" help:"How long to run."`
	Rounds   int           `placeholder:"N" help:"Run this many rounds instead."`
	JSON     bool          `name:"json" help:"Print the result as JSON."`
	Data     databaseFlags `embed:""`
}

func (b *benchCommand) Help() string {
	return `Workloads, each on a player chosen at random:

    churn    read the item count; add an item if it is 100 or less, else remove one
    last     read the item count and the last item
    page20   read 20 items, with an attribute and prototype fields each
    page100  the same for 100 items
    hot      increment an attribute of one item, the same for all clients

It creates players of its own, ` + benchPrefix + `0 and up, and leaves them for the next run.

Examples:

    satchel bench churn --demo
    satchel bench page20 --url http://127.0.0.1:8080 --clients 64 --json`
}

func (b *benchCommand) Run(ctx context.Context, c console) error {
	if b.Duration <= 0 || b.Rounds < 0 || b.Players < 1 {
		return errors.New("--duration, --rounds and --players must be positive")
	}
	if b.URL != "" && b.Token != "" {
		return b.measure(ctx, c)
	}
	authority, err := b.Data.Folder.authority()
	if err != nil {
		return err
	}
	if b.Token, err = authority.Sign(auth.Server, "bench", linkLifetime); err != nil {
		return err
	}
	if b.URL != "" {
		return b.measure(ctx, c)
	}
	return b.Data.with(ctx, c, func(db *backend) error {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
		if err != nil {
			return err
		}
		b.URL = addressOf(listener)
		serving, stop := context.WithCancel(context.WithoutCancel(ctx))
		served := make(chan error, 1)
		go func() {
			served <- serve(serving, listener, httpapi.Config{Store: db.Store, Catalogs: db.catalogs, Authority: authority, Log: c.log})
		}()
		err = b.measure(ctx, c)
		stop()
		return errors.Join(err, <-served)
	})
}

func (b *benchCommand) measure(ctx context.Context, c console) error {
	url := strings.TrimSuffix(strings.TrimSuffix(b.URL, "/"), "/graphql") + "/graphql"
	population := &bench.Population{Server: bench.Server{URL: url, Token: b.Token}, Prefix: benchPrefix, Players: b.Players, Items: bench.StandardItems}
	if err := population.ReadCatalog(); errors.Is(err, bench.ErrRefused) {
		return fmt.Errorf("%w; give --token, or the server's --data-dir or secret", err)
	} else if err != nil {
		return err
	}
	if b.Seeded {
		population.Prefix = seed.Prefix
	} else if err := c.tracking("players ready", b.Players, func(add func(int)) error { return population.Create(ctx, add) }); err != nil {
		return err
	}
	count := func() (totals bench.Totals, err error) {
		if b.Workload == "churn" {
			err = c.tracking("players counted", b.Players, func(add func(int)) (err error) {
				totals, err = population.Count(ctx, add)
				return err
			})
		}
		return totals, err
	}
	before, err := count()
	if err != nil {
		return err
	}
	var result bench.Result
	err = c.tracking("rounds", b.Rounds, func(add func(int)) (err error) {
		load := bench.Load{Clients: b.Clients, Duration: b.Duration, Rounds: b.Rounds, Progress: add}
		result, err = population.Measure(ctx, bench.Workloads[b.Workload], load)
		return err
	})
	if err != nil {
		return err
	}
	if err := b.report(c, result); err != nil {
		return err
	}
	if ctx.Err() != nil {
		return errors.New("stopped early")
	}
	after, err := count()
	if want := population.AfterChurn(before); err == nil && after != want {
		return fmt.Errorf("the counts do not add up: found %+v, expected %+v", after, want)
	}
	if err == nil && b.Workload == "churn" && !b.JSON {
		c.printf("The counts add up: %d items before, %d after, %d changes.\n", before.Items, after.Items, after.Versions-before.Versions)
	}
	return err
}

func (b *benchCommand) report(c console, result bench.Result) error {
	if b.JSON {
		err := json.NewEncoder(c.out).Encode(struct {
			Workload string `json:"workload"`
			Players  int    `json:"players"`
			bench.Result
		}{b.Workload, b.Players, result})
		if err != nil {
			return err
		}
	} else {
		c.printf("%s: %d rounds in %.1f s from %d clients on %d players, %d errors\n",
			b.Workload, result.Rounds, result.Seconds, result.Clients, b.Players, result.Errors)
		c.printf("%.0f a second; latency p50 %.2f ms, p90 %.2f ms, p99 %.2f ms, max %.2f ms\n",
			result.PerSecond, result.P50, result.P90, result.P99, result.Max)
	}
	if result.Errors > 0 {
		return fmt.Errorf("%d rounds failed, the first with %s", result.Errors, result.FirstError)
	}
	return nil
}
