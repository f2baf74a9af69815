//go:build unix

package cli_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"satchel/inventory"
)

var (
	firstBag  = inventory.Ref{Player: "player0", Container: "bag"}
	firstBank = inventory.Ref{Player: "player0", Container: "bank"}
	secondBag = inventory.Ref{Player: "player1", Container: "bag"}
)

func editing(ref inventory.Ref, update string) func(*site) {
	return func(s *site) {
		var parsed bson.D
		succeed(s.t, bson.UnmarshalExtJSON([]byte(update), false, &parsed))
		_, err := s.raw.Collection("inventories").UpdateByID(s.t.Context(), ref.Key(), parsed)
		succeed(s.t, err)
	}
}

func deleting(collection, id string) func(*site) {
	return func(s *site) {
		succeed(s.t, s.raw.Collection(collection).FindOneAndDelete(s.t.Context(), bson.M{"_id": id}).Err())
	}
}

var deleteOldestHistory = deleting("history", firstBag.Key()+inventory.Separator+"00000000000001")

func TestVerifyReportsEachKindOfDamage(t *testing.T) {
	t.Parallel()
	origin := firstBag.Origin()
	for name, c := range map[string]struct {
		damage func(*site)
		want   string
	}{
		"count":          {editing(firstBank, `{"$inc": {"n": 1}}`), `"player0", bank: it records 2 items, and holds 1`},
		"bytes":          {editing(firstBank, `{"$set": {"w": 1}}`), `it records 1 bytes of items, and holds 111`},
		"gifts":          {editing(firstBank, `{"$set": {"g": 1}}`), `it records 1 gifts, and holds 0`},
		"history bytes":  {editing(firstBank, `{"$set": {"z": 1}}`), `it records 1 bytes of recent history`},
		"order":          {editing(firstBag, `{"$push": {"i": {"$each": [], "$sort": {"s": -1}}}}`), `is out of order: number 1 follows 2`},
		"last number":    {editing(firstBank, `{"$set": {"s": 0}}`), `the last one given was 0`},
		"expiry":         {editing(firstBag, `{"$unset": {"x": 1}}`), `expires before the next expiry`},
		"slot":           {editing(firstBag, `{"$set": {"i.0.e": "main-hand"}}`), `in the slot "main-hand" with another`},
		"quantity":       {editing(firstBag, `{"$set": {"i.0.q": 19}}`), `version 1: history has the item ` + origin.ID(1)},
		"lost item":      {editing(firstBank, `{"$set": {"i": [], "n": 0, "w": 0}}`), `history counts 1 items, and there were 0`},
		"balance":        {editing(secondBag, `{"$inc": {"b.gold": 1}}`), `history has 40 gold, and there were 41`},
		"new balance":    {editing(firstBank, `{"$set": {"b.gold": 9}}`), `no change accounts for 9 gold`},
		"capacity":       {editing(firstBag, `{"$inc": {"c": 1}}`), `no change accounts for 1 slots`},
		"counter":        {editing(firstBag, `{"$unset": {"k": 1}}`), `history has the counter`},
		"version":        {editing(firstBank, `{"$inc": {"v": 1}}`), `it is at version 2, and its history ends at 1`},
		"wrong type":     {editing(firstBank, `{"$set": {"h.0.a": 5}}`), `it cannot be read`},
		"one-way link":   {editing(firstBank, `{"$unset": {"h.0.l": 1}}`), `version 1 of the bank of player "player0", does not link back`},
		"lost side":      {deleting("inventories", firstBank.Key()), `version 1 of the bank of player "player0", is missing`},
		"lost history":   {deleteOldestHistory, `history lacks versions 1 to `},
		"lost inventory": {deleting("inventories", firstBag.Key()), `"player0", bag: it has history, and the inventory itself is missing`},
		"lost player":    {deleting("players", "player1"), `"player1", mailbox: there is no such player`},
		"doubled at home": {
			editing(firstBag, `{"$push": {"i": {"s": 3, "p": "oak-shield"}}}`), origin.ID(3) + ` is also in the bag of player "player0"`,
		},
		"doubled abroad": {
			editing(secondBag, `{"$set": {"i.0.i": "`+origin.ID(3)+`"}}`), origin.ID(3) + ` is also in the bank of player "player0"`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := restoredSite(t)
			c.damage(s)
			found := s.differences()
			if !slices.ContainsFunc(found, func(line string) bool { return strings.Contains(line, c.want) }) {
				t.Errorf("want %q among:\n%s", c.want, strings.Join(found, "\n"))
			}
		})
	}
}

func TestVerifyCommand(t *testing.T) {
	t.Parallel()
	s := restoredSite(t)
	deleteOldestHistory(s)
	s.refuses("1 differences in the 7 inventories", "verify", "--settle", "1ms")
	match(t, `^No differences in 3 inventories`, s.run("verify", "--player", "player2"))
	s.refuses(`no inventory of a player "player"`, "verify", "--player", "player")
}

func TestRetentionExplainsOnlyOldGaps(t *testing.T) {
	t.Parallel()
	const longest = 60 * 365 * 24 * time.Hour
	s := restoredSite(t)
	succeed(t, s.raw.Collection("history").FindOneAndUpdate(t.Context(), bson.M{"h.v": 3}, bson.M{"$pull": bson.M{"h": bson.M{"v": 3}}}).Err())
	succeed(t, s.api.Store.SetRetention(t.Context(), longest))
	equal(t, strings.Join(s.differences(), "\n"), `player "player0", bag: history lacks versions 3 to 3`)
	deleteOldestHistory(s)
	equal(t, strings.Join(s.differences(), "\n"), "")
}
