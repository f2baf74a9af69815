package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"

	"satchel/internal/bench"
)

// peerRows are the standard workloads.
var peerRows = []struct {
	label, workload string
	clients         int
}{
	{"Item count and last item", "last", 64},
	{"20 items with prototypes", "page20", 64},
	{"100 items with prototypes", "page100", 64},
	{"20 items with prototypes", "page20", 1},
	{"Churn", "churn", 10},
	{"Churn", "churn", 128},
	{"All increment one item", "hot", 64},
}

// contender runs the standard workloads by name.
type contender func(workload string) measurement

var peerColumns = []struct {
	name  string
	start func(*lab, context.Context) (contender, error)
}{
	{"Satchel", (*lab).startSatchel},
	{"Node peer", (*lab).startNode},
	{"Driver alone", (*lab).startDriver},
	{"Whole document", (*lab).startWholeDocument},
	{"MariaDB", (*lab).startMariaDB},
}

type peersCommand struct {
	Chart string `placeholder:"FILE" help:"Also draws the result as SVG."`
}

func (p *peersCommand) Run(ctx context.Context, l *lab) error {
	// Two sets of players share this MongoDB, so each gets the cache that one would have alone.
	err := l.mongo.Database("admin").RunCommand(ctx, bson.D{
		{Key: "setParameter", Value: 1}, {Key: "wiredTigerEngineRuntimeConfig", Value: "cache_size=3G"},
	}).Err()
	if err != nil {
		return err
	}
	grid := make([][]*trial, len(peerRows))
	for _, column := range peerColumns {
		var started contender
		for r, row := range peerRows {
			t := &trial{row: fmt.Sprintf("%s, %d", row.workload, row.clients), column: column.name, clients: row.clients}
			if grid[r] = append(grid[r], t); !l.wants(t.row, t.column) {
				continue
			}
			if started == nil {
				if started, err = column.start(l, ctx); err != nil {
					return fmt.Errorf("start %s: %w", column.name, err)
				}
			}
			t.run = started(row.workload)
		}
	}
	if err := l.settle(ctx); err != nil {
		return err
	}
	if err := l.measure(ctx, slices.Concat(grid...)); err != nil {
		return err
	}
	printPeers(grid)
	if p.Chart == "" {
		return nil
	}
	return os.WriteFile(p.Chart, drawChart(grid), 0o600)
}

func printPeers(grid [][]*trial) {
	header := []string{"Workload", "Clients"}
	for _, column := range peerColumns {
		header = append(header, column.name)
	}
	var rates, latencies [][]string
	for r, trials := range grid {
		if !slices.ContainsFunc(trials, func(t *trial) bool { return t.results != nil }) {
			continue
		}
		rate := []string{peerRows[r].label, strconv.Itoa(peerRows[r].clients)}
		latency := slices.Clone(rate)
		for _, t := range trials {
			rate, latency = append(rate, t.rate()), append(latency, fmt.Sprintf("%.1f", t.p99()))
		}
		for _, other := range trials[1:3] {
			rate = append(rate, fmt.Sprintf("%.2f×", trials[0].perSecond()/other.perSecond()))
		}
		rates, latencies = append(rates, rate), append(latencies, latency)
	}
	fmt.Println("Rounds a second:")
	printTable(append(slices.Clone(header), "Against Node", "Against the driver"), rates)
	fmt.Println("\np99 latency of a round, in milliseconds:")
	printTable(header, latencies)
}

func throughHTTP(p *bench.Population) contender {
	return func(workload string) measurement {
		return over(p, bench.Workloads[workload])
	}
}

func (l *lab) startSatchel(ctx context.Context) (contender, error) {
	d, err := l.satchel(ctx, l.standardWorld())
	if err != nil {
		return nil, err
	}
	return throughHTTP(d.Population), nil
}

func (l *lab) startNode(ctx context.Context) (contender, error) {
	if _, err := l.peerCollection(ctx); err != nil {
		return nil, err
	}
	root, err := command(ctx, "go", "list", "-m", "-f", "{{.Dir}}").Output()
	if err != nil {
		return nil, err
	}
	folder := filepath.Join(strings.TrimSpace(string(root)), "bench", "peer")
	if _, err := os.Stat(filepath.Join(folder, "node_modules")); err != nil {
		if err := command(ctx, "npm", "ci", "--prefix", folder).Run(); err != nil {
			return nil, err
		}
	}
	address, _, err := l.serve(ctx, func(port string) *exec.Cmd {
		node := command(ctx, "node", filepath.Join(folder, "server.mjs"), port, strconv.Itoa(standardPrototypes))
		node.Env = append(node.Env, "NODE_ENV=production", "MONGO_URI="+l.database.URI())
		return node
	})
	return throughHTTP(population("http://"+address+"/graphql", "none", l.standardWorld())), err
}

// direct is a contender with no HTTP, whose workloads are functions of a player's number.
func (l *lab) direct(workloads map[string]func(ctx context.Context, player int) error) contender {
	return func(workload string) measurement {
		return func(ctx context.Context, load bench.Load) (bench.Result, error) {
			uncancelled := context.WithoutCancel(ctx) // Watching for cancellation would slow the drivers.
			return bench.Run(ctx, load, func(number int) func() error {
				pick := bench.Picker(l.Players, load.Clients, number)
				return func() error { return workloads[workload](uncancelled, pick()) }
			}), nil
		}
	}
}
