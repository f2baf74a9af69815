//go:build linux && !race

package load_test

import (
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"satchel/internal/auth"
	"satchel/internal/fault"
	"satchel/internal/httpapi"
)

var (
	large    = hoard{swords: 10_000, engraved: 100, offers: 100, changes: 200}
	middling = hoard{swords: 2000, engraved: 30, offers: 1}
)

func TestPlayersCannotExhaustTheServer(t *testing.T) {
	const crowd = 100
	w := newWorld(t)
	w.populate(append(append([]hoard{large}, times(crowd-1, middling)...), hoard{swords: 100})...)
	unrated := w.serve("--player-rate", "0")
	requests := devised()
	known := len(requests)
	requests = append(requests, generated(unrated)...)

	// With no rate, nothing but the bounds on one request stands between it and the server.
	hoarder, outcomes := unrated.as(auth.Player, playerID(0)), map[fault.Code]int{}
	for _, one := range requests {
		problems, err := hoarder.send(one.body, nil)
		if err != nil {
			t.Fatalf("%s: %v", one.name, err)
		}
		outcomes[append(problems, problem{})[0].Extensions.Code]++
		for _, refusal := range problems {
			// A request that runs into the wait for MongoDB has done work that nothing charged it for.
			timedOut := strings.Contains(refusal.Message, "did not answer in time")
			if code := refusal.Extensions.Code; code == "" || code == fault.Internal || timedOut {
				t.Fatalf("%s: %+v", one.name, refusal)
			}
		}
		unrated.checkMemory(one.name)
	}
	t.Logf("%d requests ended as %v, in %.0f MB", len(requests), outcomes, unrated.peakMemory()/1e6)
	if outcomes[""] < 50 || outcomes[fault.LimitExceeded] < 50 {
		t.Errorf("the walk should have many requests on each side of the limits, and they ended as %v", outcomes)
	}
	unrated.Kill()

	// Now all at once, with default settings, and nobody reads what they asked for.
	s, dice := w.serve(), rand.New(rand.NewPCG(1, 2))
	started := s.sendAtOnce(crowd, httpapi.MaxRequestsPerPlayer, func(turn int) request {
		if turn%2 == 0 {
			return requests[dice.IntN(known)]
		}
		return requests[dice.IntN(len(requests))]
	})
	t.Logf("%d of the crowd's requests were started, and took %.0f MB", started, s.peakMemory()/1e6)
	if started < crowd {
		t.Error("nearly all were refused before they ran, so the server's memory shows nothing")
	}
	s.checkMemory("the crowd")
	check(t, s.as(auth.Player, playerID(crowd)).do(`mutation { buyItem(playerId: "@me", input: {shopId: "shop", prototypeId: "ore"}) {
		inventory { items { nodes { id attributes prototype { name } } } } } }`, nil, nil))
}

// sendAtOnce has each of the first players send some requests, and returns once every response has begun.
// It counts the requests that were run. The responses stay unread until the test ends.
func (s *server) sendAtOnce(players, each int, choose func(turn int) request) int64 {
	var answered sync.WaitGroup
	var started atomic.Int64
	for number := range players {
		player := s.as(auth.Player, playerID(number))
		for turn := range each {
			body := choose(turn).body
			answered.Go(func() {
				// A refusal may close the connection while the body is still being sent, so an error here is no fault.
				answer, err := player.post(s.t.Context(), body) //nolint:bodyclose // the context's end does
				if err == nil && answer.StatusCode == http.StatusOK {
					started.Add(1)
				}
			})
		}
	}
	answered.Wait()
	return started.Load()
}
