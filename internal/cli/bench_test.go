//go:build unix

package cli_test

import (
	"strings"
	"testing"

	"satchel/internal/bench"
)

func benchArgs(workload string, flags ...string) []string {
	return append([]string{"bench", workload, "--players", "2", "--clients", "2", "--rounds", "20"}, flags...)
}

func TestBenchChurnRunsAServerOfItsOwn(t *testing.T) {
	t.Parallel()
	sh, _ := onSharedMongo(t)
	match(t, `^churn: 20 rounds in \S+ s from 2 clients on 2 players, 0 errors
\d+ a second; latency p50 \S+ ms, p90 \S+ ms, p99 \S+ ms, max \S+ ms
The counts add up: 201 items before, 20[0-2] after, 20 changes\.
$`, sh.run(benchArgs("churn", "--demo")...))
}

func TestBenchMeasuresARunningServerAsJSON(t *testing.T) {
	t.Parallel()
	sh, _ := onSharedMongo(t)
	s := sh.serve("--demo")
	type report struct {
		Workload string
		Players  int
		bench.Result
	}
	for workload := range bench.Workloads {
		got := decode[report](t, sh.run(benchArgs(workload, "--url", s.URL, "--json")...))
		if got.Seconds <= 0 || got.PerSecond <= 0 || got.P50 <= 0 || got.P50 > got.P90 || got.P90 > got.P99 || got.P99 > got.Max {
			t.Errorf("the figures contradict each other: %+v", got)
		}
		got.Result = bench.Result{Clients: got.Clients, Rounds: got.Rounds, Errors: got.Errors}
		equal(t, got, report{workload, 2, bench.Result{Clients: 2, Rounds: 20}})
	}
	sh.refuses("refused the token", benchArgs("churn", "--url", s.URL, "--token", "wrong")...)
	sh.refuses("number of clients", benchArgs("churn", "--url", s.URL, "--clients", "3")...)
	sh.refuses("FORBIDDEN", benchArgs("churn", "--url", s.URL, "--token", sh.token("--role", "player", "--player", "ada"))...)
}

func TestBenchUsesSeededPlayersOnlyIfTheyExist(t *testing.T) {
	t.Parallel()
	sh, _ := onSharedMongo(t)
	args := benchArgs("churn", "--seeded", "--demo")
	sh.refuses("there is no player", args...)
	sh.run("seed", "--players", "2", "--demo")
	equal(t, strings.Join(match(t, `(\d+) items before, \d+ after, (\d+) changes`, sh.run(args...)), " "), "201 20")
}
