package history_test

import (
	"strings"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"satchel/internal/apitest"
	"satchel/internal/auth"
	"satchel/internal/dbproxy"
	"satchel/internal/fault"
	"satchel/store"
)

const keyedErasure = `mutation { erasePlayer(id: %q, idempotencyKey: "request-7") }`

// sweepLater does what a server does some minutes after an erasure.
func (w *world) sweepLater(db *mongo.Database) {
	w.t.Helper()
	_, err := db.Collection("sweeps").UpdateMany(w.t.Context(), bson.M{}, bson.M{"$set": bson.M{"due": time.Unix(0, 0)}})
	w.must(err)
	w.must(w.server.Store.SweepErased(w.t.Context()))
}

func (w *world) verifies() {
	w.t.Helper()
	result, err := w.server.Store.Verify(w.t.Context(), store.VerifyOptions{Settle: 1})
	w.must(err)
	equal(w.t, "differences", result.Differences, nil)
}

func TestAnErasureWithAKeyHappensOnce(t *testing.T) {
	w := newWorld(t)
	for player, answer := range map[string]string{"ann": "true", "not-yet": "false"} {
		w.do(keyedErasure, player).Is(`{"erasePlayer": ` + answer + `}`)
		w.create(player)
		sword := w.grant(player, "sword", 1)
		w.do(keyedErasure, player).Is(`{"erasePlayer": ` + answer + `}`)
		w.sweepLater(w.database())
		w.holds(player, sword+" 1 sword")
	}
	w.do(`mutation { erasePlayer(id: "bob", idempotencyKey: "") }`).Refused(fault.InvalidInput, "idempotencyKey")
	w.read("bob", "version").Is(`{"i": {"version": 0}}`)
}

func TestANewAccountHasNothingOfAnErasureThatWasCutShort(t *testing.T) {
	for name, cut := range map[string]dbproxy.Match{
		"profile": dbproxy.Command("update", "players"), "inventory": writes, "history": dbproxy.Command("delete", "history"),
		"trades": dbproxy.Command("delete", "trades"),
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.live(victim)
			slow, proxy := w.proxied()
			hold := proxy.HoldAnswer(cut)
			answer := later(func() *apitest.Response { return slow.do(keyedErasure, victim) })
			hold.Cut()
			equal(t, "the first answer", answer().Code(), fault.Unavailable)
			w.do(`{ player(id: %q) { attributes } players(prefix: %[1]q) { nodes { id } } }`, victim).
				Is(`{"player": null, "players": {"nodes": []}}`)

			w.create(victim)
			w.holds(victim + "/bank")
			bought := w.grant(victim+"/bank", "sword", 1)
			w.do(keyedErasure, victim).Is(`{"erasePlayer": true}`)
			w.holds(victim+"/bank", bought+" 1 sword")
			w.do(`{ player(id: %q) { attributes trades { nodes { id } } } }`, victim).
				Is(`{"player": {"attributes": {}, "trades": {"nodes": []}}}`)
			equal(t, "the old sword's name", len(w.mentions(w.database(), "Sting")), 0)
			w.verifies()
		})
	}
}

func TestAnErasureThatWaitedBetweenItsStepsSparesTheNewAccount(t *testing.T) {
	w := newWorld(t)
	w.live(victim)
	slow, proxy := w.proxied()
	hold := proxy.HoldAnswer(dbproxy.Command("delete", "idempotency"))
	answer := later(func() *apitest.Response { return slow.do(erasure, victim) })
	hold.Wait()
	w.do(erasure, victim).OK()
	w.create(victim)
	bought := w.grant(victim+"/bank", "sword", 1)
	hold.Release()
	answer()
	w.holds(victim+"/bank", bought+" 1 sword")
}

func TestALateCopyOfHistoryIsSweptThoughItsServerDied(t *testing.T) {
	w := newWorld(t)
	w.create(victim)
	w.mutate("grantItem", victim, `input: {prototypeId: "sword", attributes: {notes: %q}}`, strings.Repeat("x", 2500)).OK()
	slow, proxy := w.proxied()
	hold := proxy.HoldCommand(dbproxy.Command("update", "history"))
	answer := later(func() *apitest.Response { return slow.mutate("grantItem", victim, starterKit) })
	hold.Wait()
	w.erase(victim)
	// The server learns that the copy failed, and sweeps, before the copy lands.
	swept := proxy.HoldAnswer(dbproxy.Command("delete", "history"))
	hold.Cut()
	answer()
	swept.Wait()
	hold.Release()
	hold.WaitAnswered()
	db := w.database()
	equal(t, "documents left at first", len(w.remains(db)), 1)
	w.sweepLater(db)
	equal(t, "what is left", w.remains(db), nil)
}

func TestAPlayersWordsGoWithThem(t *testing.T) {
	w := newWorld(t)
	const words = `options: {reason: "From Jane Doe", idempotencyKey: "Jane Doe %d"}`
	w.create(victim)
	gift, sold := w.grant(victim, "sword", 1), w.grant(victim, "potion", 1)
	jane := w.as(w.server.As(auth.Player, victim))
	sent := jane.mutate("transfer", victim, `input: {toPlayerId: "bob", items: [{itemId: %q}]}, `+words, gift, 1).Int("r.version")
	jane.mutate("transfer", victim, `input: {toPlayerId: "cy", items: [{itemId: %q}]}, `+words, sold, 2).OK()
	w.revert(victim, sent).OK()
	w.archive("bob/mailbox")
	w.read(victim, `history(where: {idempotencyKey: "Jane Doe 1"}) { nodes { reason } }`).
		Is(`{"i": {"history": {"nodes": [{"reason": "From Jane Doe"}]}}}`)
	w.erase(victim)
	equal(t, "documents with the words", len(w.mentions(w.database(), "Jane Doe")), 0)
	w.verifies()
}
