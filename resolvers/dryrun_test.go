package resolvers_test

import (
	"fmt"
	"strings"
	"testing"

	"satchel/internal/fault"
)

func TestADryRunsFailingFieldGivesItsOwnError(t *testing.T) {
	t.Parallel()
	g := newGame(t)
	const failing = "inventory { changes(afterVersion: 99) { version } }"
	g.change("grantItem", aSword+", options: {dryRun: true}", failing).Refused(fault.ResyncRequired, "before 99")
	// The first attempt did make a change, so its repeat must not read as a refusal either.
	for range 2 {
		g.change("grantItem", aSword+`, options: {idempotencyKey: "k"}`, failing).
			Refused(fault.Unavailable, "the change was made")
	}

	var copies strings.Builder
	for i := range 30 {
		fmt.Fprintf(&copies, "a%d: ownAttributes ", i)
	}
	bulky := fmt.Sprintf(`input: {prototypeId: "sword", quantity: 80, attributes: {a: %q}}`, strings.Repeat("x", 30_000))
	g.change("grantItem", bulky+", options: {dryRun: true}", "items { after { "+copies.String()+"} }").
		Refused(fault.LimitExceeded, "a response takes at most")
}
