package inventory

import (
	"slices"
	"strconv"
	"strings"
)

// A restore that is too long for one change goes in steps. Each is a whole restore to a version on the way, and says
// which in the history. So nothing else records its progress: the next step reads that, and goes on from there.

// restoreStep takes the place of "restore" among the operations of a restore that has further to go.
const restoreStep = "restoreStep"

// Unfinished reports whether the change is a step of a restore that has further to go.
func (c *Change) Unfinished() bool {
	_, isStep := c.SteppedBackTo()
	return isStep
}

// SteppedBackTo returns the version to which a step of a restore took the inventory, if the change is one.
func (c *Change) SteppedBackTo() (version int64, isStep bool) {
	if len(c.Operations) != 1 {
		return 0, false
	}
	subject, isStep := strings.CutPrefix(c.Operations[0], restoreStep+" ")
	version, err := strconv.ParseInt(subject, 10, 64)
	return version, isStep && err == nil && version < c.Version
}

// ChangedNothing reports whether a restore has nothing to take back of the change, as with an offer.
func (c *Change) ChangedNothing() bool {
	differs := func(item ItemChange) bool { return !identical(item.Before, item.After) }
	moved := func(balance BalanceChange) bool { return balance.Before != balance.After }
	return len(c.Links)+len(c.Counters)+len(c.Expired) == 0 && c.CapacityAdded == 0 &&
		!slices.ContainsFunc(c.Items, differs) && !slices.ContainsFunc(c.Balances, moved)
}
