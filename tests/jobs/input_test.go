package jobs_test

import (
	"strings"
	"testing"

	"satchel/internal/cli"
	"satchel/inventory"
)

func TestTheCommandTakesOperationsAsTheAPIDoes(t *testing.T) {
	w := newWorld(t)
	w.seed([]*inventory.Item{stack("axe", 1)}, "ann", "bob")
	for operation, want := range map[string]string{
		`{"offerTrade": {"toPlayerId": "bob", "want": {"prototypes": [{"prototypeId": "axe"}]}}}`: "1 changed, 0 failed",

		`{"setBalance": {"currency": "gold"}}`:                          "operations[0].setBalance.amount: must be defined",
		`{"setBalance": {"currency": "gold", "amount": null}}`:          "operations[0].setBalance.amount: cannot be null",
		`{"grantItem": {"prototypeId": "axe", "quantity": null}}`:       "operations[0].grantItem.quantity: cannot be null",
		`{"grantItem": {"prototypeId": "axe", "quantity": 1.5}}`:        "operations[0].grantItem.quantity",
		`{"grantItem": {"prototypeId": "axe", "Quantity": 2}}`:          "operations[0].grantItem.Quantity: unknown field",
		`{"grantItem": {"prototypeId": "aex"}}`:                         `operations[0]: the catalog has no prototype "aex"`,
		`{"removeItems": {"where": {}}}`:                                "add all: true",
		`{"removeItems": {"where": {"prototype": {"category": null}}}}`: "category",
		`{"claimMail": {}, "claimMail": {}}`:                            "duplicate",
		`{}`:                                                            "exactly one",
		`{"claimMail": `:                                                "operations are a JSON list",
	} {
		got := w.command("job", "apply", "["+operation+"]", "--reason", "Test", "--player", "ann")
		if !strings.Contains(got, want) {
			t.Errorf("%s:\n got %s\nwant %s", operation, got, want)
		}
	}
}

func TestTheEraseCommandCanBeRepeatedWithItsKey(t *testing.T) {
	w := newWorld(t)
	w.seed(nil, "ann")
	var advice strings.Builder
	w.must(nil, cli.Run(t.Context(), w.arguments(w.URI, "player", "erase", "ann"), t.Output(), &advice))
	_, key, _ := strings.Cut(strings.TrimSpace(advice.String()), "--key ")
	w.Do(`mutation { createPlayer(id: "ann") { id } }`, nil).OK()
	if got := w.command("player", "erase", "ann", "--key", key); got != "Erased the player \"ann\".\n" {
		t.Errorf("the repeat printed %q", got)
	}
	w.Do(`{ player(id: "ann") { id } playerCount }`, nil).Is(`{"player": {"id": "ann"}, "playerCount": 1}`)
}
