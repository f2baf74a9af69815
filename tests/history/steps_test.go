package history_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"satchel/internal/apitest"
	"satchel/internal/auth"
	"satchel/internal/fault"
	"satchel/inventory"
)

// step sends one step of a restore, and reports whether there is further to go.
func (w *world) step(inventory, target, options string) (unfinished bool) {
	w.t.Helper()
	response := w.do(`mutation { r: restore(%s, %s, inSteps: true, options: {reason: "Stolen", %s}) { unfinished } }`,
		address(inventory), target, options)
	return response.OK().At("r.unfinished") == true
}

func (w *world) restoreInSteps(inventory, target string) (steps int) {
	w.t.Helper()
	steps = 1
	for w.step(inventory, target, "") {
		steps++
	}
	return steps
}

// repeat makes a change many times over, with enough at once that they share updates.
func (w *world) repeat(times int, address inventory.Ref, operations func() []inventory.Operation) {
	var senders sync.WaitGroup
	for range times {
		senders.Go(func() {
			_, err := w.server.Store.Apply(w.t.Context(), &inventory.Request{
				Catalog: w.server.Current(), Parts: []inventory.Part{{Ref: address, Operations: operations()}},
			})
			if err != nil {
				w.t.Error(err)
			}
		})
	}
	senders.Wait()
}

var annsBag = inventory.Ref{Player: "ann", Container: "bag"}

// bankGold makes changes that each move one gold to the bank.
func (w *world) bankGold(times int) {
	w.repeat(times, annsBag, func() []inventory.Operation {
		gold := []inventory.Amount{{Currency: "gold", Amount: 1}}
		return []inventory.Operation{&inventory.Transfer{ToPlayerID: "ann", ToContainer: "bank", Currencies: gold}}
	})
}

func TestWhatChangedNothingDoesNotBlockARestore(t *testing.T) {
	w := newWorld(t)
	sword := w.grant("ann", "sword", 1)
	w.apply("ann", `{removeItem: {itemId: %q}}`, sword)
	w.repeat(inventory.MaxUndone+1, annsBag, func() []inventory.Operation {
		return []inventory.Operation{&inventory.RemoveItems{Where: &inventory.Filter{}, All: true}}
	})
	w.restore("ann", 2).OK()
	w.restore("ann", 1).OK()
	w.holds("ann", sword+" 1 sword")
}

func TestLongRestoreGoesInSteps(t *testing.T) {
	w := newWorld(t)
	sword := w.grant("ann", "sword", 1)
	w.pay("ann", 5000)
	w.apply("ann", `{removeItem: {itemId: %q}}`, sword)
	w.bankGold(inventory.MaxUndone + 10)
	support := w.as(w.server.As(auth.Support, "sam"))
	w.restore("ann", 2).Refused(fault.LimitExceeded, "restore with inSteps")

	equal(t, "a dry run has further to go", support.step("ann", "version: 2", "dryRun: true"), true)
	w.holds("ann", "2990 gold")
	for range 2 {
		equal(t, "the first step has further to go", support.step("ann", "version: 2", `idempotencyKey: "one"`), true)
		w.holds("ann", "4990 gold")
		w.holds("ann/bank", "10 gold")
	}
	w.bankGold(3)
	support.restoreInSteps("ann", "version: 2")
	w.holds("ann", sword+" 1 sword", "5000 gold")
	w.holds("ann/bank")

	// The steps are changes like any other, which a later restore can go back into or past.
	w.restoreInSteps("ann", "version: 1503")
	w.holds("ann", "3500 gold")
	w.holds("ann/bank", "1500 gold")
	w.restoreInSteps("ann", `time: "2000-01-01T00:00:00Z"`)
	w.holds("ann")
	w.holds("ann/bank")
}

func TestRestoreInStepsTakesBackGiftsToManyPlayers(t *testing.T) {
	w := newWorld(t)
	w.pay("ann", 100)
	for i := range inventory.MaxInventories {
		friend := fmt.Sprint("friend", i)
		w.create(friend)
		w.apply("ann", `{transfer: {toPlayerId: %q, currencies: [{currency: "gold", amount: 1}]}}`, friend)
	}
	w.restore("ann", 1).Refused(fault.LimitExceeded, "restore with inSteps")
	w.restoreInSteps("ann", "version: 1")
	w.holds("ann", "100 gold")
	w.holds("friend0")
	w.holds("friend63")
}

// Each bulky grant is too large to share a step with another.
var bulkyGrant = fmt.Sprintf(`{grantItem: {prototypeId: "sword", quantity: 30, attributes: {lore: %q}}}`,
	strings.Repeat("x", 30_000))

func TestRestoreInStepsKeepsTrackOfWhatExpired(t *testing.T) {
	w := newWorld(t)
	sword := w.grant("ann/bank", "sword", 1)
	w.expire("ann/bank", sword, "")
	w.expire("ann/bank", w.grant("ann/bank", "potion", 5), "")
	w.apply("ann/bank", "%s", bulkyGrant)
	w.apply("ann/bank", `{removeItems: {where: {}, all: true}}`)
	w.apply("ann/bank", "%s", bulkyGrant)
	if steps := w.restoreInSteps("ann/bank", "version: 1"); steps < 3 {
		t.Fatalf("the restore took %d steps", steps)
	}
	w.holds("ann/bank", sword+" 1 sword")

	// Here a step ends between the change that cleared the item away and the one that made it expire.
	w.expire("ann/bank", sword, bulkyGrant)
	w.apply("ann/bank", "%s", bulkyGrant)
	w.restoreInSteps("ann/bank", "version: 1")
	w.holds("ann/bank", sword+" 1 sword")
}

func TestPlayerWhoKeepsWritingCannotHoldOffARestore(t *testing.T) {
	w := newWorld(t)
	sword := w.grant("ann", "sword", 1)
	w.apply("ann", `{removeItem: {itemId: %q}}`, sword)
	w.pay("ann", 500)
	w.bankGold(300)

	stop := make(chan struct{})
	var players sync.WaitGroup
	for _, server := range []*apitest.Server{w.server, apitest.Start(t, w.server.Config)} {
		ann := w.as(server.Admin())
		for range 4 {
			players.Go(func() {
				for {
					select {
					case <-stop:
						return
					default:
						ann.try("ann", `{removeItems: {where: {equipped: true}}}`)
					}
				}
			})
		}
	}
	restored := w.restore("ann", 1)
	close(stop)
	players.Wait()
	restored.OK()
	w.holds("ann", sword+" 1 sword")
	w.holds("ann/bank")
}

func TestPlayerCannotStoreAKeyForEver(t *testing.T) {
	w := newWorld(t)
	potions := w.grant("ann", "potion", 10)
	// The released Satchel stored such keys.
	_, err := w.server.Store.Apply(t.Context(), &inventory.Request{
		Actor: inventory.Actor{ID: "ann", Role: inventory.PlayerRole}, Catalog: w.server.Current(),
		Parts:   []inventory.Part{{Ref: annsBag, Operations: []inventory.Operation{&inventory.SplitStack{ItemID: potions, Quantity: 1}}}},
		Options: inventory.Options{IdempotencyKey: new("old"), Permanent: true},
	})
	w.must(err)
	ann := w.as(w.server.As(auth.Player, "ann"))
	const split = `input: {itemId: %q, quantity: 1}, options: {%s}`
	ann.mutate("splitStack", "ann", split, potions, `idempotencyKey: "new", permanent: true`).
		Refused(fault.Forbidden, "may not set permanent")
	replay := ann.mutate("splitStack", "ann", split, potions, `idempotencyKey: "old", permanent: false`)
	equal(t, "replayed", replay.OK().At("r.replayed"), any(true))
}
