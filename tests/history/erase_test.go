package history_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"satchel/internal/apitest"
	"satchel/internal/dbproxy"
	"satchel/internal/fault"
	"satchel/store"
)

const erasure = `mutation { erasePlayer(id: %q) }`

func (w *world) erase(player string) {
	w.t.Helper()
	w.do(erasure, player).Is(`{"erasePlayer": true}`)
}

// mentions returns every document with some text in it, by collection and id.
func (w *world) mentions(db *mongo.Database, text string) map[string]bson.Raw {
	names, err := db.ListCollectionNames(w.t.Context(), bson.D{})
	w.must(err)
	found := map[string]bson.Raw{}
	for _, name := range names {
		for _, document := range w.documents(db.Collection(name)) {
			if bytes.Contains(document, []byte(text)) {
				id, _ := document.Lookup("_id").StringValueOK()
				found[name+" "+strings.ReplaceAll(id, "\x1f", "/")] = document
			}
		}
	}
	return found
}

// remains lists the documents that name the victim, other than inventories of nothing but numbers,
// and the reminder that [world.sweepLater] uses up.
func (w *world) remains(db *mongo.Database) (left []string) {
	found := w.mentions(db, victim)
	delete(found, "sweeps "+victim)
	for place, document := range found {
		values, err := document.Values()
		w.must(err)
		if !strings.HasPrefix(place, "inventories "+victim+"/") || slices.ContainsFunc(values[1:], func(value bson.RawValue) bool {
			return !value.IsNumber() && value.Type != bson.TypeBoolean && value.String() != "[]"
		}) {
			left = append(left, place)
		}
	}
	slices.Sort(left)
	return left
}

const starterKit = `input: {prototypeId: "sword", attributes: {name: "Sting"}}, options: {idempotencyKey: "kit", permanent: true}`

// live leaves a player's data in every collection, and returns the id of the first item.
func (w *world) live(player string) string {
	w.t.Helper()
	w.create(player)
	w.do(`mutation { updatePlayer(id: %q, input: {set: {email: "someone@example.com"}}) { id } }`, player).OK()
	sword := w.mutate("grantItem", player, starterKit).Text("r.items.0.itemId")
	w.revert(player, w.pay(player, 5)).OK()
	w.pay(player, 50)
	w.apply(player, `{buyItem: {shopId: "shop", prototypeId: "elixir"}} {offerTrade: {toPlayerId: "bob", give: {items: [{itemId: %q}]}}}`, sword)
	w.archive(player)
	w.grant(player+"/bank", "potion", 3)
	return sword
}

// victim is a name that no other id contains.
const victim = "forget-me"

func TestErasureLeavesOnlyEmptyInventories(t *testing.T) {
	w := newWorld(t)
	db := w.database()
	w.live(victim)
	_, err := w.server.Store.CreateJob(t.Context(), store.Job{ID: "search", Kind: store.HoldersJob}, []string{"ann", victim})
	w.must(err)
	job, err := w.server.Store.ClaimJob(t.Context(), "search", time.Hour)
	w.must(err)
	job.After = victim
	job.Unsaved = &store.JobReport{Changed: []string{victim}, Results: []store.JobResult{{PlayerID: victim, Container: "bag"}}}
	w.must(w.server.Store.CheckpointJob(t.Context(), job))
	collections := map[string]bool{}
	for _, place := range w.remains(db) {
		collections[strings.Fields(place)[0]] = true
	}
	equal(t, "where the player is", collections, map[string]bool{
		"players": true, "inventories": true, "history": true, "idempotency": true, "trades": true, "jobs": true, "jobResults": true,
		"jobChanges": true,
	})

	// The bank has left the catalog, and must be erased all the same.
	w.server.SetCatalog(apitest.Files{"items.csv": catalog["items.csv"]})
	w.erase(victim)
	equal(t, "what is left", w.remains(db), nil)
	w.sweepLater(db)
	equal(t, "the reminder", w.mentions(db, victim)["sweeps "+victim], nil)
	w.read(victim, "version").Is(`{"i": null}`)
	w.try(victim, `{grantItem: {prototypeId: "sword"}}`).Refused(fault.PlayerNotFound, victim)
	w.do(erasure, victim).Is(`{"erasePlayer": false}`)
	w.do(erasure, "never-was").Is(`{"erasePlayer": false}`)
	equal(t, "documents of a player who never was", len(w.mentions(db, "never-was")), 0)
}

func TestPlayerCreatedAgainStartsAfresh(t *testing.T) {
	w := newWorld(t)
	old := w.live(victim)
	last := w.read(victim, "version").Int("i.version")
	w.erase(victim)
	w.create(victim)
	w.read(victim, `version capacity itemCount history { nodes { version } }`).
		Is(fmt.Sprintf(`{"i": {"version": %d, "capacity": 12, "itemCount": 0, "history": {"nodes": []}}}`, last+1))
	w.do(`{ player(id: %q) { attributes trades { nodes { id } } purchasesLeft(shopId: "shop", prototypeId: "elixir") } }`, victim).
		Is(`{"player": {"attributes": {}, "trades": {"nodes": []}, "purchasesLeft": 1}}`)
	w.read(victim, `changes(afterVersion: %d) { version }`, last).Refused(fault.ResyncRequired, "no longer kept")
	w.read(victim, `asOf(version: %d) { version }`, last).Refused(fault.ResyncRequired, "no longer kept")
	w.revert(victim, 1).Refused(fault.RevertConflict, "no longer kept")
	w.restore(victim, last).Refused(fault.RevertConflict, "no longer kept")
	equal(t, "the old item's trail", w.trail(victim, old, 10), nil)

	sword := w.mutate("grantItem", victim, starterKit).Text("r.items.0.itemId")
	equal(t, "the id came round again", sword == old, false)
	w.archive(victim)
	w.holds(victim, sword+` 1 sword {"name":"Sting"}`)
	equal(t, "long ago", w.asOf(victim, `time: "2000-01-01T00:00:00Z"`).lines(), nil)
	w.restore(victim, last+1).OK()
	w.holds(victim)
}

func TestTransferWithAnErasedPlayerCannotBeUndone(t *testing.T) {
	w := newWorld(t)
	sent := w.send("ann", "bob", w.grant("ann", "sword", 1))
	w.erase("bob")
	w.create("bob")
	w.revert("ann", sent).Refused(fault.RevertConflict, `the bag of player "bob", and that history is no longer kept`)
}

func TestErasureLeavesSimilarIDsAlone(t *testing.T) {
	w := newWorld(t)
	db := w.database()
	before := map[string]map[string]bson.Raw{}
	for _, player := range []string{"7:1", "7 bag"} {
		w.live(player)
		before[player] = w.mentions(db, player)
	}
	w.live("7")
	equal(t, "the changes of player 7", len(decode[[]versioned](t, w.read("7", "history { nodes { version } }"), "i.history.nodes")), 8)
	w.erase("7")
	for player, documents := range before {
		after := w.mentions(db, player)
		for place, document := range documents {
			equal(t, place, after[place], document)
		}
	}
}

func TestDelayedWriteDoesNotSurviveErasure(t *testing.T) {
	for _, inventory := range []string{victim + "/bank", victim + "/mailbox"} {
		t.Run(inventory, func(t *testing.T) {
			w := newWorld(t)
			w.live(victim)
			slow, proxy := w.proxied()
			hold := proxy.HoldCommand(writes)
			answer := later(func() *apitest.Response { return slow.mutate("grantItem", inventory, starterKit) })
			hold.Wait()
			w.erase(victim)
			hold.Release()
			answer().Refused(fault.PlayerNotFound, victim)
			equal(t, "what is left", w.remains(w.database()), nil)
		})
	}
}

func TestLateCopyOfHistoryDoesNotSurviveErasure(t *testing.T) {
	for _, collection := range []string{"history", "idempotency"} {
		t.Run(collection, func(t *testing.T) {
			w := newWorld(t)
			w.create(victim)
			w.mutate("grantItem", victim, `input: {prototypeId: "sword", attributes: {notes: %q}}, options: {idempotencyKey: "k"}`, strings.Repeat("x", 2500)).OK()
			slow, proxy := w.proxied()
			hold := proxy.HoldCommand(dbproxy.Command("update", collection))
			answer := later(func() *apitest.Response { return slow.mutate("grantItem", victim, starterKit) })
			hold.Wait()
			w.erase(victim)
			hold.Release()
			hold.WaitAnswered()
			answer().Refused(fault.PlayerNotFound, victim)
			db := w.database()
			w.eventually("the copy is swept", func() bool { return w.remains(db) == nil })
		})
	}
}

func TestErasureCutShortIsFinishedByTheNext(t *testing.T) {
	w := newWorld(t)
	// The player has no inventory, so only the offer names them.
	w.create(victim)
	w.apply("bob", `{offerTrade: {toPlayerId: %q, want: {prototypes: [{prototypeId: "sword"}]}}}`, victim)
	slow, proxy := w.proxied()
	hold := proxy.HoldAnswer(dbproxy.Command("delete", "players"))
	answer := later(func() *apitest.Response { return slow.do(erasure, victim) })
	hold.Cut()
	equal(t, "the first answer", answer().Code(), fault.Unavailable)
	w.do(erasure, victim).OK()
	equal(t, "what is left", w.remains(w.database()), []string{"inventories bob/bag"})
}

func TestDelayedErasureSparesThePlayerCreatedAfterIt(t *testing.T) {
	profile, trades := dbproxy.Command("delete", "players"), dbproxy.Command("delete", "trades")
	for name, c := range map[string]struct {
		delayed dbproxy.Match
		cut     bool
	}{
		"inventory": {writes, true}, "profile": {profile, true}, "trades": {trades, true},
		"inventory, still awaited": {writes, false}, "profile, still awaited": {profile, false},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			const offer = `{offerTrade: {toPlayerId: %q, want: {prototypes: [{prototypeId: "sword"}]}}}`
			w.create(victim)
			w.apply("bob", offer, victim)
			slow, proxy := w.proxied()
			hold := proxy.HoldCommand(c.delayed)
			answer := later(func() *apitest.Response { return slow.do(erasure, victim) })
			if hold.Wait(); c.cut {
				hold.Cut()
			}
			w.do(erasure, victim).OK()

			w.create(victim)
			w.mutate("grantItem", victim+"/mailbox", starterKit).OK()
			w.apply("bob", offer, victim)
			db := w.database()
			before := w.mentions(db, victim)
			hold.Release()
			hold.WaitAnswered()
			if c.cut {
				equal(t, "the first answer", answer().Code(), fault.Unavailable)
			} else {
				answer().Is(`{"erasePlayer": true}`)
			}
			after := w.mentions(db, victim)
			after["sweeps "+victim] = before["sweeps "+victim]
			equal(t, "what the new player has", after, before)
		})
	}
}
