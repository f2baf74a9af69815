package resolvers_test

import (
	"testing"

	"satchel/internal/fault"
)

func TestAResultThatCannotBeShownIsRefusedBeforeTheChange(t *testing.T) {
	t.Parallel()
	g := newGame(t)
	for selection, cause := range map[string]string{
		`canCraft(recipeId: "nope")`:                `no recipe "nope"`,
		`asOf(version: 999) { version }`:            "belongs in a query",
		`changes(afterVersion: -1) { version }`:     "negative",
		`history(after: "x") { nodes { version } }`: "not a cursor",
		`balance(currency: "nope")`:                 `no currency "nope"`,
	} {
		g.change("grantItem", aSword, "inventory { "+selection+" }").Refused(fault.InvalidInput, cause)
	}
	g.bag("ann", "version").Is(`{"r": {"version": 0}}`)
}

func TestADryRunShowsTheOtherSide(t *testing.T) {
	t.Parallel()
	g := newGame(t)
	g.change("grantItem", aSword, "version").OK()
	g.change("moveItem", `input: {`+firstItem+`, toContainer: "pouch"}, options: {dryRun: true}`,
		"linkedChanges { container items { before { quantity } after { quantity } } }").
		Is(`{"r": {"linkedChanges": [{"container": "pouch", "items": [{"before": null, "after": {"quantity": 1}}]}]}}`)
}
