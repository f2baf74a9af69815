package budget

import "time"

// A rate bounds a player's work over seconds. Within that, one heavy request could fill every processor for long
// enough that other players notice. So its work is spread out, to take about half of one.
const (
	timePerCost = 200 * time.Nanosecond
	// lead is how far a player's work may run ahead of that pace.
	lead = 20 * time.Millisecond
	// lightCost is what a request can spend without ever waiting, even beside a heavy one of the same player.
	lightCost = 4 * RequestCost
)

// schedule gives some work its place after the player's earlier work, and returns how long it must wait for that.
func (a *Account) schedule(cost int) time.Duration {
	rate := a.holder.rate
	if rate == nil || cost == 0 {
		return 0
	}
	now := time.Now()
	ahead := max(rate.busyUntil.Sub(now), 0)
	// A studio that raises the rate past this pace has asked for more.
	rate.busyUntil = now.Add(ahead + min(time.Duration(cost)*timePerCost, a.budget.timeFor(cost)))
	if a.cost <= lightCost || ahead <= lead || a.Refusal() != nil {
		return 0
	}
	if a.refused == nil {
		a.refused = make(chan struct{})
	}
	return ahead - lead
}

// wait ends early if another part of the request is refused, since the work would then be for nothing.
func (a *Account) wait(duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-a.refused:
		return a.Refusal()
	}
}
