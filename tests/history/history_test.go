package history_test

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"satchel/internal/auth"
	"satchel/internal/cli"
	"satchel/internal/fault"
	"satchel/internal/mongotest"
)

// tick returns a time after every change so far, and before any to come.
func (w *world) tick() string {
	var between time.Time
	for range 2 {
		between = time.Now().Truncate(time.Millisecond).Add(time.Millisecond)
		w.eventually("the clock moves", func() bool { return time.Now().After(between) })
	}
	return between.Add(-time.Millisecond).Format(time.RFC3339Nano)
}

type versioned struct{ Version int64 }

func versionsOf(changes []versioned) (versions []int64) {
	for _, change := range changes {
		versions = append(versions, change.Version)
	}
	return versions
}

// history pages through ann's bag.
func (w *world) history(where string, size int) (versions []int64) {
	w.t.Helper()
	for after := "null"; ; {
		page := w.read("ann", `history(where: %s, first: %d, after: %s) { nodes { version } pageInfo { hasNextPage endCursor } }`, where, size, after)
		versions = append(versions, versionsOf(decode[[]versioned](w.t, page, "i.history.nodes"))...)
		if page.At("i.history.pageInfo.hasNextPage") == false {
			return versions
		}
		after = fmt.Sprintf("%q", page.Text("i.history.pageInfo.endCursor"))
	}
}

// descending lists the versions from newest to oldest that are multiples of step.
func descending(newest, oldest, step int64) (versions []int64) {
	for version := newest; version >= oldest; version-- {
		if version%step == 0 {
			versions = append(versions, version)
		}
	}
	return versions
}

// overlapChunks lengthens every third chunk past the next, as a slower server's copy does.
func (w *world) overlapChunks() {
	collection := w.database().Collection("history")
	chunks := w.documents(collection)
	if len(chunks) < 20 {
		w.t.Fatalf("%d chunks are too few to need several reads", len(chunks))
	}
	for i := 0; i+2 < len(chunks); i += 3 {
		entries, err := chunks[i+1].Lookup("h").Array().Values()
		w.must(err)
		last := chunks[i+2].Lookup("h", "0")
		_, err = collection.UpdateByID(w.t.Context(), chunks[i].Lookup("_id"), bson.M{
			"$push": bson.M{"h": bson.M{"$each": append(entries, last)}},
			"$set":  bson.M{"v": last.Document().Lookup("v"), "t": last.Document().Lookup("t")},
		})
		w.must(err)
	}
}

func TestPagesAndFiltersAcrossOverlappingChunks(t *testing.T) {
	w := newWorld(t)
	const newest = 72
	var potions string
	times := map[int]string{}
	for version := 1; version <= newest; version++ {
		operation := `{adjustBalance: {currency: "gold", amount: 1}}`
		if version%4 == 0 {
			operation = `{grantItem: {prototypeId: "potion"}}`
		}
		response := w.mutate("apply", "ann", `operations: [%s], options: {idempotencyKey: "order-%d", reason: %q}`, operation, version, strings.Repeat("x", 600)).OK()
		if version == 4 {
			potions = response.Text("r.items.0.itemId")
		}
		if version == 10 || version == 50 {
			times[version] = w.tick()
		}
	}
	w.overlapChunks()

	for where, want := range map[string][]int64{
		`null`:                                descending(newest, 1, 1),
		`{}`:                                  descending(newest, 1, 1),
		`{prototypeId: "potion"}`:             descending(newest, 1, 4),
		`{prototypeId: "sword"}`:              nil,
		fmt.Sprintf(`{itemId: %q}`, potions):  descending(newest, 1, 4),
		`{itemId: "$gt"}`:                     nil,
		`{idempotencyKey: "order-7"}`:         {7},
		`{idempotencyKey: "order-72"}`:        {72},
		fmt.Sprintf(`{since: %q}`, times[50]): descending(newest, 51, 1),
		fmt.Sprintf(`{until: %q}`, times[10]): descending(10, 1, 1),
		fmt.Sprintf(`{since: %q, until: %q, prototypeId: "potion"}`, times[10], times[50]): descending(50, 11, 4),
	} {
		for _, size := range []int{5, 1000} {
			equal(t, fmt.Sprint(where, " in pages of ", size), w.history(where, size), want)
		}
	}
	for after := int64(0); after <= newest; after++ {
		for _, size := range []int64{4, 1000} {
			want := descending(min(after+size, newest), after+1, 1)
			slices.Reverse(want)
			changes := decode[[]versioned](t, w.read("ann", `changes(afterVersion: %d, first: %d) { version }`, after, size), "i.changes")
			equal(t, fmt.Sprint("changes after ", after), versionsOf(changes), want)
		}
	}
	w.read("ann", `changes(afterVersion: %d) { version }`, newest+1).Refused(fault.ResyncRequired, "at version 72")
}

func TestChangeSaysWhoDidWhatAndWhy(t *testing.T) {
	w := newWorld(t)
	potions := w.grant("ann", "potion", 10)
	w.as(w.server.As(auth.Server, "eu-1")).mutate("sellItem", "ann",
		`input: {shopId: "shop", itemId: %q, quantity: 4}, options: {reason: "quest", idempotencyKey: "k"}`, potions).OK()
	w.archive("ann")
	w.read("ann", `changes(afterVersion: 1, first: 1) { version actor actorRole reason idempotencyKey operations { name subject }
		items { before { quantity } after { quantity } } balances { currency before after } itemCount }`).Is(`{"i": {"changes": [{
		"version": 2, "actor": "eu-1", "actorRole": "server", "reason": "quest", "idempotencyKey": "k",
		"operations": [{"name": "sellItem", "subject": "shop"}], "items": [{"before": {"quantity": 10}, "after": {"quantity": 6}}],
		"balances": [{"currency": "gold", "before": 0, "after": 20}], "itemCount": 1}]}}`)
}

func TestPlayerSeesOnlyTheirOwnReasonsAndKeys(t *testing.T) {
	w := newWorld(t)
	ann, bob := w.as(w.server.As(auth.Player, "ann")), w.as(w.server.As(auth.Player, "bob"))
	w.mutate("adjustBalance", "ann", `input: {currency: "gold", amount: 50}, options: {reason: "suspected cheat", idempotencyKey: "k"}`).OK()
	ann.mutate("transfer", "ann", `input: {toPlayerId: "bob", currencies: [{currency: "gold", amount: 5}]}, options: {reason: "mine", idempotencyKey: "k"}`).OK()
	const hidden, own, notes = `{"reason": null, "idempotencyKey": null}`, `{"reason": "mine", "idempotencyKey": "k"}`, `{ reason idempotencyKey }`
	ann.read("ann", `history { nodes %s } changes(afterVersion: 0) %[1]s`, notes).
		Is(`{"i": {"history": {"nodes": [` + own + `,` + hidden + `]}, "changes": [` + hidden + `,` + own + `]}}`)
	bob.read("bob/mailbox", `history { nodes %s }`, notes).Is(`{"i": {"history": {"nodes": [` + hidden + `]}}}`)
	equal(t, "a player's search", ann.history(`{idempotencyKey: "k"}`, 10), []int64{2})
	equal(t, "an admin's search", w.history(`{idempotencyKey: "k"}`, 10), []int64{2, 1})
	bob.read("ann", `history { nodes { version } }`).Refused(fault.Forbidden, "only that player")
	ann.do(`{ itemTrail(playerId: "ann", itemId: "x") { version } }`).Refused(fault.Forbidden, "itemTrail")
}

func (w *world) trail(inventory, itemID string, size int) (steps []string) {
	w.t.Helper()
	type step struct {
		PlayerID, Container string
		Operations          []struct{ Name string }
	}
	response := w.do(`{ itemTrail(%s, itemId: %q, first: %d) { playerId container operations { name } } }`, address(inventory), itemID, size)
	for _, s := range decode[[]step](w.t, response, "itemTrail") {
		steps = append(steps, s.PlayerID+"/"+s.Container+" "+s.Operations[0].Name)
	}
	return steps
}

func TestTrailFollowsMovesTradesAndUndo(t *testing.T) {
	w := newWorld(t)
	sword := w.grant("ann/bank", "sword", 1)
	w.apply("ann/bank", `{moveItem: {itemId: %q, toContainer: "bag"}}`, sword)
	w.pay("bob", 10)
	w.trade("ann", "bob", sword, 10)
	w.apply("bob", `{updateItem: {itemId: %q, set: {rank: 2}}}`, sword)
	w.revert("bob", w.send("bob", "cy", sword)).OK()
	w.apply("bob", `{removeItem: {itemId: %q}}`, sword)
	want := []string{
		"bob/bag removeItem", "bob/bag revertChange", "cy/bag revertChange", "cy/bag receive", "bob/bag transfer", "bob/bag updateItem",
		"bob/bag acceptTrade", "ann/bag trade", "ann/bag receive", "ann/bank moveItem", "ann/bank grantItem",
	}
	equal(t, "the trail", w.trail("bob", sword, 50), want)
	for _, inventory := range []string{"ann", "ann/bank", "bob", "cy"} {
		w.archive(inventory)
	}
	equal(t, "the archived trail", w.trail("bob", sword, 50), want)
	equal(t, "the start of the trail", w.trail("bob", sword, 4), want[:4])
	w.erase("ann")
	equal(t, "the trail up to an erased player", w.trail("bob", sword, 50), want[:7])
}

// lifetimes returns the seconds after which each index on history has MongoDB delete from it.
func (w *world) lifetimes(db *mongo.Database) (seconds []int32) {
	indexes, err := db.Collection("history").Indexes().ListSpecifications(w.t.Context())
	w.must(err)
	for _, index := range indexes {
		if index.ExpireAfterSeconds != nil {
			seconds = append(seconds, *index.ExpireAfterSeconds)
		}
	}
	return seconds
}

func TestHistoryDaysFlagSetsTheRetention(t *testing.T) {
	w := newWorld(t)
	db := w.database()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	ended := make(chan error, 1)
	go func() {
		ended <- cli.Run(ctx, []string{
			"--history-days", "90", "--listen", "127.0.0.1:0", "--data-dir", t.TempDir(), "--mongo-uri", w.server.URI, "--database", w.server.Database,
		}, io.Discard, io.Discard)
	}()
	w.eventually("the server has started", func() bool { return len(ended) > 0 || w.lifetimes(db) != nil })
	stop()
	// Stopping can interrupt the rest of its start, so its error only explains a failure.
	equal(t, fmt.Sprint("the retention, after ", <-ended), w.lifetimes(db), []int32{90 * 86400})
}

func TestRetentionDeletesOldHistoryButNotKeys(t *testing.T) {
	w := newWorld(t)
	db := w.database()
	mongotest.HastenExpiry(t)
	retention := func(duration time.Duration) []int32 {
		w.must(w.server.Store.SetRetention(t.Context(), duration))
		return w.lifetimes(db)
	}
	const order = `input: {currency: "gold", amount: 5}, options: {idempotencyKey: "order"}`
	w.mutate("adjustBalance", "ann", order).OK()
	w.archive("ann")
	kept := w.pay("ann", 1)

	equal(t, "by default", retention(0), nil)
	equal(t, "for a day", retention(24*time.Hour), []int32{86400})
	equal(t, "for a second", retention(time.Second), []int32{1})
	w.eventually("MongoDB deletes the history", func() bool { return len(w.documents(db.Collection("history"))) == 0 })
	equal(t, "for ever again", retention(0), nil)

	equal(t, "what is kept", w.history("null", 1), []int64{kept, kept - 1})
	w.read("ann", `changes(afterVersion: 0) { version }`).Refused(fault.ResyncRequired, "version 1 is no longer kept")
	w.read("ann", `asOf(version: 1) { version }`).Refused(fault.ResyncRequired, "version 3 is no longer kept")
	equal(t, "the oldest state that is known", w.asOf("ann", "version: 3").lines(), []string{"5 gold"})
	w.revert("ann", 1).Refused(fault.RevertConflict, "no longer kept")
	w.restore("ann", 1).Refused(fault.RevertConflict, "no longer kept")
	equal(t, "replayed", w.mutate("adjustBalance", "ann", order).OK().At("r.replayed"), true)
}
