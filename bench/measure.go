package main

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"satchel/internal/bench"
)

// measurement runs a workload once, under a load.
type measurement = func(context.Context, bench.Load) (bench.Result, error)

// trial is one figure: a workload on one contender.
type trial struct {
	row, column string
	clients     int
	run         measurement
	results     []bench.Result
}

// over is the run of a workload through HTTP.
func over(p *bench.Population, workload bench.Workload) measurement {
	return func(ctx context.Context, load bench.Load) (bench.Result, error) {
		return p.Measure(ctx, workload, load)
	}
}

func (l *lab) wants(row, column string) bool {
	matches, _ := regexp.MatchString(l.Only, row+"/"+column)
	return matches
}

// measure runs every trial once a round, so that a slow minute of the machine's falls on all alike.
// Within a row, a different contender goes first each round.
func (l *lab) measure(ctx context.Context, trials []*trial) error {
	trials = slices.DeleteFunc(slices.Clone(trials), func(t *trial) bool { return !l.wants(t.row, t.column) })
	for round := range l.Rounds {
		for start, end := 0, 0; start < len(trials); start = end {
			for end < len(trials) && trials[end].row == trials[start].row {
				end++
			}
			for i := range end - start {
				if err := l.measureOnce(ctx, trials[start+(i+round)%(end-start)]); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (l *lab) measureOnce(ctx context.Context, t *trial) error {
	var result bench.Result
	// The first time is also for Node's compiler.
	warmUp := l.Duration / 5
	if t.results == nil {
		warmUp = l.Duration * 3 / 5
	}
	for _, load := range []bench.Load{{Clients: t.clients, Duration: warmUp}, {Clients: t.clients, Duration: l.Duration}} {
		var err error
		if result, err = t.run(ctx, load); err != nil || ctx.Err() != nil {
			return cmp.Or(ctx.Err(), err)
		}
		if result.Errors > 0 {
			return fmt.Errorf("%s on %s: %d errors, the first: %s", t.row, t.column, result.Errors, result.FirstError)
		}
	}
	note("%-36s %-16s %7.0f a second, p99 %6.1f ms", t.row, t.column, result.PerSecond, result.P99)
	t.results = append(t.results, result)
	return nil
}

func (t *trial) median(of func(bench.Result) float64) float64 {
	if len(t.results) == 0 {
		return 0
	}
	var values []float64
	for _, result := range t.results {
		values = append(values, of(result))
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

func (t *trial) perSecond() float64 {
	return t.median(func(r bench.Result) float64 { return r.PerSecond })
}
func (t *trial) p99() float64 { return t.median(func(r bench.Result) float64 { return r.P99 }) }

// rate is the throughput, with thousands separated.
func (t *trial) rate() string {
	if t.results == nil {
		return ""
	}
	return message.NewPrinter(language.English).Sprintf("%.0f", t.perSecond())
}

// printTable prints Markdown.
func printTable(header []string, rows [][]string) {
	fmt.Printf("\n| %s |\n|---|%s\n", strings.Join(header, " | "), strings.Repeat("--:|", len(header)-1))
	for _, row := range rows {
		fmt.Printf("| %s |\n", strings.Join(row, " | "))
	}
}
