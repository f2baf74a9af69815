package jobs_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"satchel/internal/apitest"
	"satchel/internal/dbproxy"
	"satchel/internal/fault"
	"satchel/inventory"
)

func (w world) cancel(id string) *apitest.Response {
	w.t.Helper()
	return w.Do(fmt.Sprintf(`mutation { r: cancelJob(id: %q) { %s } }`, id, counts), nil)
}

func (w world) resume(id string) *apitest.Response {
	w.t.Helper()
	return w.Do(fmt.Sprintf(`mutation { r: resumeJob(id: %q) { status problem finishedAt } }`, id), nil)
}

// changed reads a job's list, in several pages.
func (w world) changed(id string) (players []string) {
	w.t.Helper()
	for after := any(nil); ; {
		page := w.Do(`query($id: ID!, $after: String) { r: job(id: $id) {
			list: changedPlayers(first: 150, after: $after) { nodes pageInfo { hasNextPage endCursor } } } }`,
			apitest.Vars{"id": id, "after": after}).OK()
		for _, player := range page.At("r.list.nodes").([]any) {
			players = append(players, player.(string))
		}
		if page.At("r.list.pageInfo.hasNextPage") == false {
			return players
		}
		after = page.At("r.list.pageInfo.endCursor")
	}
}

// wantExact checks a stopped job's counts and list against who has the gold, and returns those.
func (w world) wantExact(id, status string, players []string) (paid []string) {
	w.t.Helper()
	for _, player := range players {
		if w.gold([]string{player})[[2]int64{1, 10}] == 1 {
			paid = append(paid, player)
		}
	}
	w.job(id, "status processed changed failed").
		Is(fmt.Sprintf(`{"r": {"status": %q, "processed": %d, "changed": %[2]d, "failed": 0}}`, status, len(paid)))
	if listed := w.changed(id); !slices.Equal(listed, paid) {
		w.t.Errorf("the job lists %v, and paid %v", listed, paid)
	}
	return paid
}

// diedMidPage starts to pay everyone, with a runner that changes some of the first page and is never heard of again.
func (w world) diedMidPage() string {
	id := w.start(payAll)
	hold, stop := w.midPage()
	stop()
	hold.Release()
	return id
}

// expireKeys leaves a job's keys in history alone, as 30 days do.
func (w world) expireKeys(players []string) {
	for _, player := range players {
		w.Do(`mutation($id: ID!, $long: String) {
			a: adjustCapacity(playerId: $id, input: {slots: 1}, options: {reason: $long}) { version }
			b: adjustCapacity(playerId: $id, input: {slots: 1}, options: {reason: $long}) { version }
			c: adjustCapacity(playerId: $id, input: {slots: 1}) { version } }`,
			apitest.Vars{"id": player, "long": strings.Repeat("x", 1000)}).OK()
	}
	w.must(w.collection("idempotency").DeleteMany(w.t.Context(), bson.M{}))
}

func (w world) wantTenGold(players []string) {
	w.t.Helper()
	for state, count := range w.gold(players) {
		if state[1] != 10 {
			w.t.Errorf("%d players have %d gold", count, state[1])
		}
	}
}

func TestCancelCountsThePageOfARunnerThatDied(t *testing.T) {
	w := newWorld(t)
	players := w.crowd(250)
	id := w.diedMidPage()
	w.cancel(id).OK()
	paid := w.wantExact(id, "CANCELLED", players)
	if len(paid) == 0 {
		t.Fatal("nobody was paid")
	}
	w.expireKeys(paid)
	w.backdate(id, "progressed", 40*24*time.Hour)
	w.resume(id).Is(`{"r": {"status": "WAITING", "problem": null, "finishedAt": null}}`)
	w.runner(w.URI)
	w.finished(id, counts).Is(`{"r": {"status": "DONE", "total": 250, "processed": 250, "changed": 250, "failed": 0}}`)
	w.wantTenGold(players)
	if !slices.Equal(w.changed(id), players) {
		t.Errorf("the job lists %v", w.changed(id))
	}
	w.cancel(id).Is(`{"r": {"status": "DONE", "total": 250, "processed": 250, "changed": 250, "failed": 0}}`)
	w.resume(id).OK()
	w.job(id, "status").Is(`{"r": {"status": "DONE"}}`)
}

func TestCancelStopsChangesThatAreOnTheirWay(t *testing.T) {
	w := newWorld(t)
	players := w.crowd(450)
	id := w.start(payAll)
	proxy := dbproxy.New(t, w.URI)
	hold := proxy.HoldCommand(dbproxy.Command("update", "inventories"))
	w.runner(proxy.URI())
	hold.Wait()
	w.cancel(id).OK()
	hold.Release()
	hold.WaitAnswered()
	// The only runner has left the first job once it has done another.
	w.finished(w.start("startCensusJob"), "id").OK()
	if paid := w.wantExact(id, "CANCELLED", players); len(paid) >= 200 {
		t.Errorf("%d were paid", len(paid))
	}
	w.resume(id).OK()
	w.wantPaidOnce(id, players)
}

func TestAFailedJobCountsItsPageAndResumes(t *testing.T) {
	w := newWorld(t)
	players := w.crowd(250)
	id := w.diedMidPage()
	w.SetCatalog(apitest.Files{"items.csv": "id,name\naxe,Axe\n", "catalog.yaml": "currencies: [{id: gems}]"})
	w.runner(w.URI)
	w.finished(id, "id").OK()
	w.wantExact(id, "FAILED", players)
	w.SetCatalog(catalogOf(""))
	w.resume(id).OK()
	w.wantPaidOnce(id, players)
}

func TestAJobThatOutlivesItsKeysGoesByHistory(t *testing.T) {
	w := newWorld(t)
	players := w.crowd(2)
	id := w.start(payAll)
	proxy := dbproxy.New(t, w.URI)
	hold := proxy.HoldAnswer(dbproxy.Command("update", "inventories"))
	stop := w.runner(proxy.URI())
	hold.Wait()
	w.until("both are paid", func() bool { return w.gold(players)[[2]int64{1, 10}] == 2 })
	stop()
	hold.Release()
	w.expireKeys(players)
	w.must(w.collection("history").DeleteMany(t.Context(), bson.M{"_id": bson.M{"$gt": "p0001"}}))
	w.backdate(id, "progressed", 31*24*time.Hour)
	w.runner(w.URI)
	w.finished(id, counts+" results { nodes { playerId code } }").Is(`{"r": {"status": "DONE", "total": 2, "processed": 2,
		"changed": 1, "failed": 1, "results": {"nodes": [{"playerId": "p0001", "code": "RESYNC_REQUIRED"}]}}}`)
	w.wantTenGold(players)
}

func TestARunnerDelayedPastItsLeaseWritesNoResults(t *testing.T) {
	w := newWorld(t)
	w.seed([]*inventory.Item{stack("axe", 1), stack("axe", 1), stack("axe", 1)}, "ann")
	id := w.start(`startApplyJob(input: {reason: "Gift", operations: [{grantItem: {prototypeId: "sword"}}]})`)
	// The first runner is refused, and then held up along with its lease.
	proxy := dbproxy.New(t, w.URI)
	refused := proxy.HoldAnswer(dbproxy.Command("update", "inventories"))
	stop := w.runner(proxy.URI())
	refused.Wait()
	var delayed []*dbproxy.Hold
	for range 2 {
		delayed = append(delayed, proxy.HoldCommand(dbproxy.Command("update", "jobs")))
	}
	refused.Release()
	delayed[1].Wait()
	w.Do(`mutation { removeItem(playerId: "ann", input: {prototypeId: "axe", quantity: 1}) { version } }`, nil).OK()
	w.runner(w.URI)
	w.finished(id, "id").OK()
	for _, hold := range delayed {
		hold.Release()
		hold.WaitAnswered()
	}
	stop()
	w.job(id, "changed failed results { nodes { code } } changedPlayers { nodes }").
		Is(`{"r": {"changed": 1, "failed": 0, "results": {"nodes": []}, "changedPlayers": {"nodes": ["ann"]}}}`)
}

func TestAResumedJobLeavesTheRefusedAndForgetsTheErased(t *testing.T) {
	w := newWorld(t)
	players := w.crowd(250, stack("axe", 1))
	w.seed([]*inventory.Item{stack("axe", 1), stack("axe", 1), stack("axe", 1)}, "full")
	id := w.start(`startApplyJob(input: {reason: "Gift", operations: [{grantItem: {prototypeId: "sword"}}]})`)
	proxy := dbproxy.New(t, w.URI)
	hold := proxy.HoldCommand(dbproxy.Command("insert", "jobChanges"))
	stop := w.runner(proxy.URI())
	hold.Wait()
	stop()
	w.cancel(id).Is(`{"r": {"status": "CANCELLED", "total": 251, "processed": 200, "changed": 199, "failed": 1}}`)
	w.Do(`mutation { erasePlayer(id: "p0198") adjustCapacity(playerId: "full", input: {slots: 5}) { version } }`, nil).OK()
	if left := w.collection("jobs").FindOne(t.Context(), bson.M{"after": "p0198"}); left.Err() == nil {
		t.Error("the checkpoint names the erased player")
	}
	if got := w.command("job", "resume", id); !strings.Contains(got, "DONE: 251 of 251 players, 250 changed, 1 failed") {
		t.Errorf("the command printed %q", got)
	}
	want := strings.Join(slices.Delete(players, 198, 199), "\n") + "\n"
	if got := w.command("job", "show", id, "--changed"); got != want {
		t.Errorf("the command lists %q", got)
	}
}

func TestErasureReachesAJobThatNamesThePlayer(t *testing.T) {
	w := newWorld(t)
	w.seed([]*inventory.Item{stack("axe", 1), stack("axe", 1), stack("axe", 1)}, "ann", "jane")
	origin := inventory.Ref{Player: "ann", Container: "bag"}.Origin()
	send := fmt.Sprintf(`startApplyJob(input: {reason: "Tax", playerIds: ["ann"],
		operations: [{transfer: {toPlayerId: "jane", items: [{itemId: %q}]}}]})`, origin.ID(1))
	stop := w.runner(w.URI)
	w.finished(w.start(send), "results { nodes { code } }").Is(`{"r": {"results": {"nodes": [{"code": "INVENTORY_FULL"}]}}}`)
	stop()
	cancelled, waiting := w.start(send), w.start(send)
	w.cancel(cancelled).OK()
	w.Do(`mutation { erasePlayer(id: "jane") }`, nil).OK()
	w.runner(w.URI)
	w.finished(waiting, "status problem").
		Is(`{"r": {"status": "FAILED", "problem": "a player that its operations name has been erased"}}`)
	w.resume(cancelled).Refused(fault.InvalidInput, "erased")
	for _, name := range []string{"jobs", "jobResults"} {
		cursor, err := w.collection(name).Find(t.Context(), bson.M{})
		w.must(cursor, err)
		for cursor.Next(t.Context()) {
			if strings.Contains(string(cursor.Current), "jane") {
				t.Errorf("%s still has %s", name, cursor.Current)
			}
		}
	}
}
