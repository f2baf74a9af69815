// Package bench measures workloads against a GraphQL server.
package bench

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Load says how hard and how long to run. It stops at Duration or after Rounds, whichever is set.
type Load struct {
	Clients  int
	Duration time.Duration
	Rounds   int
	// Progress, if set, is told of rounds as they end, from several goroutines.
	Progress func(rounds int)
}

// Result is one run. Latencies are of whole rounds, in milliseconds.
type Result struct {
	Clients    int     `json:"clients"`
	Rounds     int     `json:"rounds"`
	Errors     int     `json:"errors"`
	FirstError string  `json:"firstError,omitempty"`
	Seconds    float64 `json:"seconds"`
	PerSecond  float64 `json:"perSecond"`
	P50        float64 `json:"p50Ms"`
	P90        float64 `json:"p90Ms"`
	P99        float64 `json:"p99Ms"`
	Max        float64 `json:"maxMs"`
}

// maxErrors ends a run against a server that is down or refuses everything.
const maxErrors = 1000

// Run has each client repeat its round, one after another, and times the rounds that succeed.
func Run(ctx context.Context, load Load, newClient func(number int) (round func() error)) Result {
	result := Result{Clients: load.Clients}
	var (
		mu            sync.Mutex
		latencies     []time.Duration
		begun, failed atomic.Int64
		clients       sync.WaitGroup
	)
	start := time.Now()
	more := func(now time.Time) bool {
		if ctx.Err() != nil || failed.Load() >= maxErrors {
			return false
		}
		if load.Rounds > 0 {
			return begun.Add(1) <= int64(load.Rounds)
		}
		return now.Sub(start) < load.Duration
	}
	for number := range load.Clients {
		clients.Go(func() {
			var own []time.Duration
			for round, before := newClient(number), time.Now(); more(before); {
				err, after := round(), time.Now()
				if err == nil {
					own = append(own, after.Sub(before))
				} else if failed.Add(1) == 1 {
					result.FirstError = err.Error()
				}
				if before = after; load.Progress != nil {
					load.Progress(1)
				}
			}
			mu.Lock()
			defer mu.Unlock()
			latencies = append(latencies, own...)
		})
	}
	clients.Wait()
	result.Seconds, result.Rounds, result.Errors = time.Since(start).Seconds(), len(latencies), int(failed.Load())
	if len(latencies) > 0 {
		slices.Sort(latencies)
		at := func(percent int) float64 { return Percentile(latencies, percent) }
		result.PerSecond = float64(result.Rounds) / result.Seconds
		result.P50, result.P90, result.P99, result.Max = at(50), at(90), at(99), at(100)
	}
	return result
}

// Percentile returns one of some sorted times, in milliseconds.
func Percentile(sorted []time.Duration, percent int) float64 {
	return sorted[(len(sorted)-1)*percent/100].Seconds() * 1000
}
