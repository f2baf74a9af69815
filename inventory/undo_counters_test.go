package inventory_test

import (
	"testing"
	"time"

	"satchel/inventory"
)

func TestAPurchaseIsGivenBackOnlyInItsOwnPeriod(t *testing.T) {
	t.Parallel()
	const name, yesterday, today = "bought", 86400, 2 * 86400
	purchase := &inventory.Change{Ref: bag, Version: 1, Counters: []inventory.CounterChange{{
		Name:   name,
		Before: inventory.Counter{Count: 5},
		After:  inventory.Counter{Period: yesterday, Count: 2},
	}}}
	for current, want := range map[inventory.Counter]int64{
		{Period: yesterday, Count: 3}: 1,
		{Period: today, Count: 3}:     3,
	} {
		past := inventory.Past{Requests: [][]*inventory.Change{{purchase}}}
		states := inventory.States{bag: {Version: 2, Counters: map[string]inventory.Counter{name: current}}}
		revert := newRequest(t, &inventory.Undo{Only: new(int64(1)), Past: past})
		if _, err := states.Apply(revert, time.Now()); err != nil {
			t.Fatal(err)
		}
		if got := states[bag].Counters[name]; got != (inventory.Counter{Period: current.Period, Count: want}) {
			t.Errorf("%+v became %+v, want a count of %d", current, got, want)
		}
	}
}
