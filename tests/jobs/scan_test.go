package jobs_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"satchel/internal/attr"
	"satchel/internal/dbproxy"
	"satchel/inventory"
)

// scatter leaves coins under a former id, expired, in the mailbox, in an undeclared container and with an erased player.
func (w world) scatter() {
	expired := &inventory.Item{PrototypeID: "coin", Quantity: 1000, ExpiresAt: time.Now().Add(-time.Hour)}
	w.seed([]*inventory.Item{stack("penny", 5), stack("coin", 2), expired}, "a")
	w.seed([]*inventory.Item{stack("sword", 1), expired}, "a b")
	w.seed([]*inventory.Item{stack("coin", 500)}, "gone")
	w.Do(`mutation { erasePlayer(id: "gone") createPlayer(id: "idle") { id }
		a: grantItem(playerId: "a", container: "bank", input: {prototypeId: "coin", quantity: 30}) { version }
		b: grantItem(playerId: "a b", container: "mailbox", input: {prototypeId: "coin", quantity: 400}) { version }
		c: adjustBalance(playerId: "a", container: "bank", input: {currency: "gold", amount: 9007199254740991}) { version }
		d: adjustBalance(playerId: "a b", container: "mailbox", input: {currency: "gold", amount: 2}) { version } }`, nil).OK()
	w.SetCatalog(catalogOf(""))
}

const holdings = "changed results { nodes { playerId container quantity } }"

func TestHolders(t *testing.T) {
	w := newWorld(t)
	w.scatter()
	w.runner(w.URI)
	w.finished(w.start(`startHoldersJob(input: {prototypeId: "penny"})`), "processed "+holdings).Is(`{"r": {"processed": 3, "changed": 2, "results": {"nodes": [
		{"playerId": "a", "container": "bag", "quantity": "7"}, {"playerId": "a", "container": "bank", "quantity": "30"},
		{"playerId": "a b", "container": "mailbox", "quantity": "400"}]}}}`)
	w.finished(w.start(`startHoldersJob(input: {prototypeId: "coin", playerIds: ["gone", "a b", "ghost"]})`), holdings).
		Is(`{"r": {"changed": 1, "results": {"nodes": [{"playerId": "a b", "container": "mailbox", "quantity": "400"}]}}}`)
}

func TestReplaceReachesEveryContainer(t *testing.T) {
	w := newWorld(t)
	w.scatter()
	id := w.start(`startReplaceJob(input: {fromPrototypeId: "coin", toPrototypeId: "axe"})`)
	hold, stop := w.midPage()
	stop()
	hold.Release()
	w.runner(w.URI)
	w.finished(id, counts).Is(`{"r": {"status": "DONE", "total": 3, "processed": 3, "changed": 2, "failed": 0}}`)
	w.finished(w.start("startCensusJob"), "census { prototypes { prototype { id } quantity } }").Is(
		`{"r": {"census": {"prototypes": [{"prototype": {"id": "axe"}, "quantity": "437"}, {"prototype": {"id": "sword"}, "quantity": "1"}]}}}`)
}

func TestCensusOfKnownTotals(t *testing.T) {
	w := newWorld(t)
	w.scatter()
	w.seed(slices.Repeat([]*inventory.Item{stack("lost", attr.MaxSafeInt)}, 3000), "rich")
	id := w.start("startCensusJob")
	w.job(id, "census { players }").Is(`{"r": {"census": null}}`)
	w.runner(w.URI)
	w.finished(id, `census { players inventories itemCount quantity prototypeCount currencies { currency amount }
		prototypes { prototype { id } quantity stacks holders } }`).Is(`{"r": {"census": {
		"players": 4, "inventories": 5, "itemCount": 3005, "quantity": "27021597764222973438", "prototypeCount": 3,
		"currencies": [{"currency": "gems", "amount": "0"}, {"currency": "gold", "amount": "9007199254740993"}],
		"prototypes": [
			{"prototype": {"id": "lost"}, "quantity": "27021597764222973000", "stacks": 3000, "holders": 1},
			{"prototype": {"id": "coin"}, "quantity": "437", "stacks": 4, "holders": 2},
			{"prototype": {"id": "sword"}, "quantity": "1", "stacks": 1, "holders": 1}]}}}`)
}

func TestCensusResumesWithMoreTotalsThanADocumentHolds(t *testing.T) {
	w := newWorld(t)
	const prototypes, perPlayer = 110_000, 10_000
	name := func(n int) string { return fmt.Sprintf("%s%06d", strings.Repeat("x", inventory.MaxIDBytes-6), n) }
	for first := 0; first < prototypes; first += perPlayer {
		var items []*inventory.Item
		for n := first; n < first+perPlayer; n++ {
			items = append(items, stack(name(n), int64(n+1)))
		}
		w.seed(items, fmt.Sprint("collector", first))
	}
	w.crowd(1100, stack(name(0), 1000))
	id := w.start("startCensusJob")
	proxy := dbproxy.New(t, w.URI)
	hold := proxy.HoldCommand(dbproxy.Command("delete", "censusSheets"))
	stop := w.runner(proxy.URI())
	hold.Wait()
	stop()
	hold.Release()
	w.job(id, "status processed").Is(`{"r": {"status": "RUNNING", "processed": 1000}}`)
	w.runner(w.URI)
	w.finished(id, `census { players inventories itemCount quantity prototypeCount top: prototypes(first: 1) { quantity holders }
		across: prototypes(first: 2, offset: 3999) { quantity } last: prototypes(offset: 109999) { quantity } none: prototypes(offset: 110000) { quantity } }`).
		Is(`{"r": {"census": {"players": 1111, "inventories": 1111, "itemCount": 111100, "quantity": "6051155000", "prototypeCount": 110000,
		"top": [{"quantity": "1100001", "holders": 1101}], "across": [{"quantity": "106002"}, {"quantity": "106001"}], "last": [{"quantity": "2"}], "none": []}}}`)
}

func TestAnErasureThatOvertakesResultsLeavesNone(t *testing.T) {
	w := newWorld(t)
	w.seed([]*inventory.Item{stack("axe", 1)}, "ann", "bob")
	id := w.start(`startHoldersJob(input: {prototypeId: "axe"})`)
	proxy := dbproxy.New(t, w.URI)
	hold := proxy.HoldCommand(dbproxy.Command("insert", "jobResults"))
	w.runner(proxy.URI())
	hold.Wait()
	w.Do(`mutation { erasePlayer(id: "ann") }`, nil).OK()
	hold.Release()
	w.finished(id, "results { nodes { playerId } }").Is(`{"r": {"results": {"nodes": [{"playerId": "bob"}]}}}`)
}

func TestErasingAPlayerRemovesThemFromJobs(t *testing.T) {
	w := newWorld(t)
	w.seed([]*inventory.Item{stack("axe", 1)}, "ann", "bob")
	stop := w.runner(w.URI)
	done := w.start(`startHoldersJob(input: {prototypeId: "axe"})`)
	w.finished(done, "id").OK()
	stop()
	waiting := w.start(`startApplyJob(input: {` + tenGold + `, playerIds: ["ann", "bob"]})`)
	w.Do(`mutation { erasePlayer(id: "ann") }`, nil).OK()
	w.job(done, "results { nodes { playerId } }").Is(`{"r": {"results": {"nodes": [{"playerId": "bob"}]}}}`)
	w.runner(w.URI)
	w.wantPaidOnce(waiting, []string{"bob"})
}
