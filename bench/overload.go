package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"satchel/internal/bench"
	"satchel/internal/httpapi"
)

const (
	overloadFactor = 10
	// spareSockets are files and ports left for everything but the clients.
	spareSockets = 2000
)

type overloadCommand struct {
	Clients int           `help:"Concurrent clients (default: ten times the bound on requests in flight, if files and ports allow)."`
	Pause   time.Duration `default:"1s" help:"How long a client waits after a failure. The default is the server's Retry-After."`
}

func (o *overloadCommand) Run(ctx context.Context, l *lab) error {
	sockets, err := availableSockets()
	if err != nil {
		return err
	}
	d, err := l.satchel(ctx, l.standardWorld())
	if err != nil {
		return err
	}
	before, err := d.storedTotals(ctx)
	if err != nil {
		return err
	}
	clients := cmp.Or(o.Clients, min(overloadFactor*httpapi.DefaultMaxInFlight, sockets, d.Players))
	note("connecting %d clients", clients)
	var ended endings
	result, err := d.Measure(ctx, ended.churn(o.Pause), bench.Load{Clients: clients, Duration: l.Duration})
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	printTable([]string{"Rounds", "Count", "A second", "p50 ms", "p99 ms", "Slowest ms"}, [][]string{
		latencyRow("Served", ended.served, result.Seconds),
		latencyRow("Shed", ended.shed, result.Seconds),
		latencyRow("Failed otherwise", ended.failed, result.Seconds),
	})
	fmt.Printf("\n%d clients for %.1f s. Satchel's peak memory: %s.\n", clients, result.Seconds, megabytes(peakMemory(d.process.Pid)))
	if ended.firstFailure != nil {
		note("the first other failure: %v", ended.firstFailure)
	}
	after, err := d.storedTotals(ctx)
	if err != nil {
		return err
	}
	return reconcile(after, d.AfterChurn(before), int64(len(ended.failed)))
}

// availableSockets is how many connections to one address the limits on files and ports allow.
func availableSockets() (int, error) {
	var files syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files); err != nil {
		return 0, err
	}
	// Only Linux has the file. Elsewhere, IANA's range is usual.
	var low, high uint64 = 49152, 65535
	ports, _ := os.ReadFile("/proc/sys/net/ipv4/ip_local_port_range")
	_, _ = fmt.Sscan(string(ports), &low, &high)
	return int(min(files.Cur, high-low)) - spareSockets, nil
}

// endings are the times of rounds, by how they ended. A shed round's includes its read, if that was served.
type endings struct {
	mu                   sync.Mutex
	served, shed, failed []time.Duration
	firstFailure         error
}

// churn is the standard workload, with clients who connect beforehand and carry on after a failure.
func (e *endings) churn(pause time.Duration) bench.Workload {
	return func(p *bench.Population, c *bench.Client, pick func() int) (func() error, error) {
		if _, err := c.Send("{ __typename }", ""); err != nil {
			return nil, err
		}
		round, err := bench.Workloads["churn"](p, c, pick)
		return func() error {
			started := time.Now()
			failure := round()
			e.add(time.Since(started), failure)
			if failure != nil {
				time.Sleep(pause)
			}
			return nil
		}, err
	}
}

func (e *endings) add(took time.Duration, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	switch {
	case err == nil:
		e.served = append(e.served, took)
	case strings.HasPrefix(err.Error(), "HTTP 503:"):
		e.shed = append(e.shed, took)
	default:
		e.failed, e.firstFailure = append(e.failed, took), cmp.Or(e.firstFailure, err)
	}
}

func latencyRow(name string, times []time.Duration, seconds float64) []string {
	row := []string{name, strconv.Itoa(len(times)), fmt.Sprintf("%.0f", float64(len(times))/seconds), "", "", ""}
	if len(times) > 0 {
		slices.Sort(times)
		for i, percent := range []int{50, 99, 100} {
			row[3+i] = fmt.Sprintf("%.1f", bench.Percentile(times, percent))
		}
	}
	return row
}

// reconcile allows one change without a receipt for each round whose outcome is open. A shed round makes none.
func reconcile(stored, receipted bench.Totals, open int64) error {
	changes, items := stored.Versions-receipted.Versions, stored.Items-receipted.Items
	if changes < 0 || changes > open || max(items, -items) > changes || (changes-items)%2 != 0 {
		return fmt.Errorf("the documents hold %+v, but the receipts add up to %+v, with %d outcomes open", stored, receipted, open)
	}
	fmt.Printf("The counts add up against the receipts, with %d changes made by the %d rounds whose outcome was open.\n", changes, open)
	return nil
}
