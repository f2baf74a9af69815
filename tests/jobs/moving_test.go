package jobs_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"

	"satchel/internal/dbproxy"
	"satchel/internal/fault"
	"satchel/inventory"
)

// betweenPages runs a job over "a", a crowd and "z", and has an item change hands after its first page.
func (w world) betweenPages(mutation, from, to string) string {
	w.crowd(1000)
	w.seed([]*inventory.Item{stack("axe", 1)}, from)
	w.seed(nil, to)
	id := w.start(mutation)
	proxy := dbproxy.New(w.t, w.URI)
	hold := proxy.HoldCommand(func(command bson.Raw) bool {
		after, _ := command.Lookup("filter", "_id", "$gt").StringValueOK()
		return dbproxy.Command("find", "players")(command) && after != ""
	})
	w.runner(proxy.URI())
	hold.Wait()
	origin := inventory.Ref{Player: from, Container: "bag"}.Origin()
	w.Do(fmt.Sprintf(`mutation { transfer(playerId: %q, input: {toPlayerId: %q, items: [{itemId: %q}]}) { version } }`,
		from, to, origin.ID(1)), nil).OK()
	hold.Release()
	return id
}

func TestAnItemThatMovesIsCountedOnce(t *testing.T) {
	for from, to := range map[string]string{"a": "z", "z": "a"} {
		t.Run("census, from "+from, func(t *testing.T) {
			w := newWorld(t)
			w.finished(w.betweenPages("startCensusJob", from, to), "census { quantity }").Is(`{"r": {"census": {"quantity": "1"}}}`)
		})
		t.Run("holders, from "+from, func(t *testing.T) {
			w := newWorld(t)
			w.finished(w.betweenPages(`startHoldersJob(input: {prototypeId: "axe"})`, from, to), holdings).Is(
				`{"r": {"changed": 1, "results": {"nodes": [{"playerId": "` + from + `", "container": "bag", "quantity": "1"}]}}}`)
		})
	}
}

const axesToSwords = `startReplaceJob(input: {fromPrototypeId: "axe", toPrototypeId: "sword"})`

func TestReplaceGoesRoundAgainForAnItemThatMoved(t *testing.T) {
	w := newWorld(t)
	w.finished(w.betweenPages(axesToSwords, "z", "a"), counts+" changedPlayers { nodes }").Is(`{"r": {"status": "DONE",
		"total": 1002, "processed": 1002, "changed": 1, "failed": 0, "changedPlayers": {"nodes": ["a"]}}}`)
	w.Do(`{ inventory(playerId: "a") { items { nodes { prototypeId } } } }`, nil).
		Is(`{"inventory": {"items": {"nodes": [{"prototypeId": "sword"}]}}}`)
}

func TestReplaceFinishesLargeInventories(t *testing.T) {
	w := newWorld(t)
	heavy := &inventory.Item{PrototypeID: "axe", Quantity: 1, Attributes: map[string]any{"note": strings.Repeat("x", 3000)}}
	w.seed(slices.Repeat([]*inventory.Item{stack("axe", 1)}, 20_000), "many")
	w.seed(slices.Repeat([]*inventory.Item{heavy}, 1000), "heavy")
	const replace = `mutation { replacePrototype(playerId: "many", input: {fromPrototypeId: "axe", toPrototypeId: "sword"%s}) {
		inventory { quantity: quantityOf(prototypeId: "sword") } } }`
	w.Do(fmt.Sprintf(replace, ""), nil).Refused(fault.LimitExceeded, "give replacePrototype a limit")
	w.Do(fmt.Sprintf(replace, ", limit: 0"), nil).Refused(fault.InvalidInput, "limit")
	w.Do(fmt.Sprintf(replace, ", limit: 7"), nil).Is(`{"replacePrototype": {"inventory": {"quantity": 7}}}`)
	w.runner(w.URI)
	w.finished(w.start(axesToSwords), counts).Is(`{"r": {"status": "DONE", "total": 2, "processed": 2, "changed": 2, "failed": 0}}`)
	w.Do(`{ a: inventory(playerId: "many") { quantity: quantityOf(prototypeId: "sword") }
		b: inventory(playerId: "heavy") { quantity: quantityOf(prototypeId: "sword") } }`, nil).
		Is(`{"a": {"quantity": 20000}, "b": {"quantity": 1000}}`)
}
