package httpapi

import (
	"context"
	"testing"
)

func TestAPlayerWaitsOnlyBehindTheirOwnRequests(t *testing.T) {
	t.Parallel()
	all, ann := &turns{players: map[string]*line{}}, "ann"
	var held []func()
	take := func(player string) {
		giveBack, err := all.take(t.Context(), player)
		if err != nil {
			t.Fatal(err)
		}
		held = append(held, giveBack)
	}
	for range MaxRequestsPerPlayer {
		take(ann)
	}
	take("bob")

	impatient, giveUp := context.WithCancel(t.Context())
	giveUp()
	if _, err := all.take(impatient, ann); err == nil {
		t.Fatal("a request past the limit did not wait")
	}
	go held[0]()
	take(ann)
	for _, giveBack := range held[1:] {
		giveBack()
	}
	if len(all.players) > 1 {
		t.Errorf("%d players are remembered", len(all.players))
	}
}
