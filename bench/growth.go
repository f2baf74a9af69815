package main

import (
	"context"
	"strconv"
	"syscall"

	"satchel/internal/bench"
)

// worlds vary one size at a time. Large inventories have fewer players, so that all fit in the cache.
// The first is small enough for its history to be archived as often as it is in the long run.
var worlds = []world{
	{1000, 100, 1000}, {10_000, 100, 1000}, {100_000, 100, 1000}, {1_000_000, 100, 1000},
	{100_000, 10, 1000}, {10_000, 1000, 1000}, {1000, 10_000, 1000},
	{100_000, 100, 100}, {100_000, 100, 100_000},
}

type growthCommand struct{}

func (growthCommand) Run(ctx context.Context, l *lab) error {
	var rows [][]string
	for _, w := range worlds {
		if !l.wants(w.name(), "") {
			continue
		}
		d, err := l.satchel(ctx, w)
		if err != nil {
			return err
		}
		var trials []*trial
		for _, workload := range []string{"last", "page20", "churn"} {
			trials = append(trials, &trial{row: w.name(), column: workload, clients: 64, run: over(d.Population, bench.Workloads[workload])})
		}
		// Worlds take turns at the cache, so each is measured to its end before the next.
		if err := l.settle(ctx); err != nil {
			return err
		}
		if err := l.measure(ctx, trials); err != nil {
			return err
		}
		row := []string{strconv.Itoa(w.players), strconv.Itoa(w.items), strconv.Itoa(w.prototypes)}
		for _, t := range trials {
			row = append(row, t.rate())
		}
		rows = append(rows, append(row, megabytes(peakMemory(d.process.Pid))))
		if err := d.process.Signal(syscall.SIGTERM); err != nil {
			return err
		}
	}
	printTable([]string{"Players", "Items each", "Prototypes", "Count and last item", "20 items", "Churn", "Satchel's memory"}, rows)
	return nil
}
