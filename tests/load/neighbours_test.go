//go:build linux && !race

package load_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"satchel/internal/auth"
	"satchel/internal/bench"
	"satchel/internal/httpapi"
)

const (
	neighbours = 50
	// A neighbour's round starts at a fixed pace, whether or not the last has ended, so that a stall counts in full.
	roundInterval = 5 * time.Millisecond
	// measuredFor takes in the greedy player's burst, and their first wait for the rate.
	measuredFor = 15 * time.Second
	// greedyConnections fills a player's turns and their line.
	greedyConnections = 200
)

// BenchmarkNeighbours measures other players' reads and writes while one player sends a request as fast as they can.
// Each case has a new server with default settings, and is compared with a quiet spell just before it.
func BenchmarkNeighbours(b *testing.B) {
	w := newWorld(b)
	w.populate(append([]hoard{{swords: 10_000, engraved: 100, offers: 1000, changes: 2000}}, times(neighbours, hoard{swords: 100})...)...)
	cases := map[string][]request{"generated": generated(w.serve("--player-rate", "0"))}
	names := []string{"generated"}
	for _, one := range devised() {
		cases[one.name], names = []request{one}, append(names, one.name)
	}
	for _, name := range names {
		b.Run(name, func(b *testing.B) {
			s := (&world{b, w.variables, w.authority}).serve()
			s.measureNeighbours(time.Second)
			quiet := s.measureNeighbours(measuredFor / 2)
			// The requests are made ready once, since this process shares the processors with the server.
			greedy, requests := s.as(auth.Player, playerID(0)), slices.Clone(cases[name])
			for i := range requests {
				requests[i].body = bytes.ReplaceAll(requests[i].body, []byte(me), []byte(greedy.id))
			}
			ctx, stop := context.WithCancel(b.Context())
			var greed sync.WaitGroup
			for connection := range greedyConnections {
				greed.Go(func() { greedy.sendUntil(ctx, requests, uint64(connection)) })
			}
			beside := s.measureNeighbours(measuredFor)
			stop()
			greed.Wait()
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(quiet, "quiet-p99-ms")
			b.ReportMetric(beside, "p99-ms")
			b.ReportMetric(beside/quiet, "times")
			b.ReportMetric(s.peakMemory()/1e6, "MB")
		})
	}
}

// sendUntil ignores Retry-After.
func (c *client) sendUntil(ctx context.Context, requests []request, seed uint64) {
	for dice := rand.New(rand.NewPCG(seed, 0)); ctx.Err() == nil; {
		if answer, err := c.post(ctx, requests[dice.IntN(len(requests))].body); err == nil {
			_, _ = io.Copy(io.Discard, answer.Body)
			_ = answer.Body.Close()
		}
	}
}

// measureNeighbours returns the p99 in milliseconds. Each round is a page of items or a purchase, in turn.
func (s *server) measureNeighbours(duration time.Duration) float64 {
	queries := []string{
		`{ inventory(playerId: "@me") { items(first: 20) { nodes { id quantity attributes prototype { name } } } } }`,
		`mutation { buyItem(playerId: "@me", input: {shopId: "shop", prototypeId: "ore"}) { version } }`,
	}
	players := make([]*client, neighbours)
	for i := range players {
		players[i] = s.as(auth.Player, playerID(i+1))
	}
	took, started := make([]time.Duration, duration/roundInterval), time.Now()
	var rounds sync.WaitGroup
	for i := range took {
		due := started.Add(time.Duration(i) * roundInterval)
		time.Sleep(time.Until(due))
		rounds.Go(func() {
			if err := players[i/2%neighbours].do(queries[i%2], nil, nil); err != nil {
				s.t.Error(fmt.Errorf("a neighbour was not served: %w", err))
			}
			took[i] = time.Since(due)
		})
	}
	rounds.Wait()
	slices.Sort(took)
	return bench.Percentile(took, 99)
}

// BenchmarkCrowd measures the server's memory when 100 players each send one request eight times, and read nothing.
func BenchmarkCrowd(b *testing.B) {
	const crowd = 100
	w := newWorld(b)
	w.populate(times(crowd, hoard{swords: 10_000, engraved: 100, offers: 20})...)
	for _, one := range devised() {
		b.Run(one.name, func(b *testing.B) {
			s := (&world{b, w.variables, w.authority}).serve()
			s.sendAtOnce(crowd, httpapi.MaxRequestsPerPlayer, func(int) request { return one })
			b.ReportMetric(s.peakMemory()/1e6, "MB")
		})
	}
}
