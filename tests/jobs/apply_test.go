package jobs_test

import (
	"testing"
	"time"

	"satchel/internal/apitest"
	"satchel/internal/dbproxy"
	"satchel/internal/fault"
	"satchel/inventory"
)

const payAll = `startApplyJob(input: {` + tenGold + `})`

func TestTwoRunnersPayEachPlayerOnce(t *testing.T) {
	w := newWorld(t)
	players := w.crowd(450)
	w.runner(w.URI)
	w.runner(w.URI)
	id := w.start(payAll)
	w.wantPaidOnce(id, players)
	w.Do(`{ r: inventory(playerId: "p0449") { history { nodes { actor actorRole reason idempotencyKey } } } }`, nil).
		Is(`{"r": {"history": {"nodes": [{"actor": "admin", "actorRole": "job", "reason": "Outage", "idempotencyKey": "` + id + `"}]}}}`)
}

func TestARunnerStoppedMidPageIsSucceeded(t *testing.T) {
	w := newWorld(t)
	players := w.crowd(250)
	id := w.start(payAll)
	hold, stop := w.midPage()
	stop()
	hold.Release()
	w.job(id, "status processed").Is(`{"r": {"status": "RUNNING", "processed": 0}}`)
	w.runner(w.URI)
	w.wantPaidOnce(id, players)
}

func TestAnOutageIsNobodysFailure(t *testing.T) {
	w := newWorld(t)
	players := w.crowd(250)
	id := w.start(payAll)
	proxy := dbproxy.New(t, w.URI)
	hold := proxy.HoldAnswer(dbproxy.Command("update", "inventories"))
	impatient := w.Config
	impatient.URI, impatient.Timeout = proxy.URI(), 2*time.Second
	w.runOn(apitest.Start(t, impatient))
	hold.Wait()
	proxy.Delay(time.Hour)
	w.until("the lease is given up or runs out", func() bool {
		job, err := w.Store.ClaimJob(t.Context(), id, 0)
		return job != nil && err == nil
	})
	proxy.Delay(0)
	proxy.Cut()
	w.wantPaidOnce(id, players)
}

func TestFailuresAreReportedAndPaged(t *testing.T) {
	w := newWorld(t)
	w.seed(nil, "ann", "unlisted")
	w.seed([]*inventory.Item{stack("axe", 1), stack("axe", 1), stack("axe", 1)}, "$full")
	w.runner(w.URI)
	id := w.start(`startApplyJob(input: {reason: "Gift", playerIds: ["ghost", "ann", "$full", "ann"],
		operations: [{grantItem: {prototypeId: "sword", attributes: {big: 9007199254740993, deep: [{x: 1.5}]}}}]})`)
	w.finished(id, counts+" description").Is(
		`{"r": {"status": "DONE", "total": 3, "processed": 3, "changed": 1, "failed": 2, "description": "Grant 1 sword in bag: Gift"}}`)
	cursor := w.job(id, "results(first: 1) { pageInfo { endCursor } }").Text("r.results.pageInfo.endCursor")
	w.job(id, `a: results(first: 1) { nodes { playerId container code quantity } pageInfo { hasNextPage } }
		b: results(after: "`+cursor+`") { nodes { playerId code message } pageInfo { hasNextPage } }`).Is(`{"r": {
		"a": {"nodes": [{"playerId": "$full", "container": "bag", "code": "INVENTORY_FULL", "quantity": null}], "pageInfo": {"hasNextPage": true}},
		"b": {"nodes": [{"playerId": "ghost", "code": "PLAYER_NOT_FOUND", "message": "there is no player \"ghost\"; createPlayer makes one"}],
			"pageInfo": {"hasNextPage": false}}}}`)
	w.Do(`{ ann: inventory(playerId: "ann") { items { nodes { ownAttributes } } } unlisted: inventory(playerId: "unlisted") { version } }`, nil).
		Is(`{"ann": {"items": {"nodes": [{"ownAttributes": {"big": 9007199254740993, "deep": [{"x": 1.5}]}}]}}, "unlisted": {"version": 0}}`)
}

func TestWhatDoesNotFitCanBeMailed(t *testing.T) {
	w := newWorld(t)
	w.crowd(2, stack("axe", 1))
	w.runner(w.URI)
	id := w.start(`startApplyJob(input: {reason: "Gift", operations: [{grantItem: {prototypeId: "sword", quantity: 5, mailOverflow: true}}]})`)
	w.finished(id, "changed failed").Is(`{"r": {"changed": 2, "failed": 0}}`)
	w.Do(`{ player(id: "p0001") { inventory { itemCount } mailbox { itemCount } } }`, nil).
		Is(`{"player": {"inventory": {"itemCount": 3}, "mailbox": {"itemCount": 3}}}`)
}

func TestAJobFailsWhenItsPrototypeLeavesTheCatalog(t *testing.T) {
	w := newWorld(t)
	w.crowd(2)
	id := w.start(`startApplyJob(input: {reason: "Gift", operations: [{grantItem: {prototypeId: "sword"}}]})`)
	w.SetCatalog(apitest.Files{"items.csv": "id,name\naxe,Axe\n"})
	w.runner(w.URI)
	w.finished(id, "status processed problem").Is(`{"r": {"status": "FAILED", "processed": 0, "problem": "the catalog has no prototype \"sword\""}}`)
}

func TestMistakesAreRefusedAtTheStart(t *testing.T) {
	w := newWorld(t)
	apply := func(operation string) string {
		return `startApplyJob(input: {reason: "r", operations: [` + operation + `]})`
	}
	for _, row := range []struct {
		call  string
		code  fault.Code
		cause string
	}{
		{apply(``), fault.InvalidInput, "no operations"},
		{apply(`{grantItem: {prototypeId: "swrod"}}`), fault.PrototypeNotFound, "swrod"},
		{apply(`{grantItem: {prototypeId: "sword", quantity: 0}}`), fault.InvalidInput, "quantity"},
		{apply(`{adjustBalance: {currency: "glod", amount: 1}}`), fault.InvalidInput, "glod"},
		{`startApplyJob(input: {` + tenGold + `, container: "attic"})`, fault.InvalidInput, "attic"},
		{`startApplyJob(input: {` + tenGold + `, playerIds: []})`, fault.InvalidInput, "empty"},
		{`startApplyJob(input: {` + tenGold + `, playerIds: [""]})`, fault.InvalidInput, "empty"},
		{`startApplyJob(input: {operations: [{adjustCapacity: {slots: 1}}], reason: " "})`, fault.InvalidInput, "reason"},
		{`startReplaceJob(input: {fromPrototypeId: "axe", toPrototypeId: "swrod"})`, fault.PrototypeNotFound, "swrod"},
		{`startReplaceJob(input: {fromPrototypeId: "penny", toPrototypeId: "coin"})`, fault.InvalidInput, "same prototype"},
		{`startHoldersJob(input: {prototypeId: ""})`, fault.InvalidInput, "empty"},
	} {
		w.Do(`mutation { `+row.call+` { id } }`, nil).Refused(row.code, row.cause)
	}
	w.Do(`{ jobs { nodes { id } } }`, nil).Is(`{"jobs": {"nodes": []}}`)
}

func TestAKeyStartsOneJob(t *testing.T) {
	w := newWorld(t)
	keyed := `startApplyJob(idempotencyKey: "k", input: {` + tenGold + `})`
	first := w.start(keyed)
	w.start(keyed)
	w.Do(`mutation { startApplyJob(idempotencyKey: "k", input: {`+tenGold+`, playerIds: ["ann"]}) { id } }`, nil).Refused(fault.IdempotencyMismatch, first)
	w.start("startCensusJob")
	w.Do(`{ jobs(kind: APPLY) { nodes { id status } } }`, nil).Is(`{"jobs": {"nodes": [{"id": "` + first + `", "status": "WAITING"}]}}`)
	all := w.Do(`{ jobs { nodes { id } } one: jobs(first: 1) { pageInfo { endCursor } } }`, nil)
	w.Do(`query($after: String) { jobs(after: $after) { nodes { id } } }`, apitest.Vars{"after": all.Text("one.pageInfo.endCursor")}).
		Is(`{"jobs": {"nodes": [{"id": "` + all.Text("jobs.nodes.1.id") + `"}]}}`)
}
