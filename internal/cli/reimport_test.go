//go:build unix

package cli_test

import (
	"fmt"
	"strings"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"
)

const twoRows = "id,player,item,qty\n1,player0,iron-sword,1\n2,player0,gold,100\n"

// givenAway imports twoRows, and passes the sword on to player1.
func givenAway(t *testing.T) *site {
	t.Helper()
	s := newSite(t).withSample()
	equal(t, s.importing(twoRows), "Imported 2 rows; 0 were there already.\nexit 0")
	sword := s.api.Admin().Do(`{ inventory(playerId: "player0") { items { nodes { id } } } }`, nil).Text("inventory.items.nodes.0.id")
	s.mutate(`createPlayer(id: "player1") { id }`)
	s.mutate(`transfer(playerId: "player0", input: {toPlayerId: "player1", items: [{itemId: %q}]}) { version }`, sword)
	return s
}

func (s *site) holdsItems(counts map[string]int) {
	s.t.Helper()
	var nodes []string
	for _, id := range []string{"player0", "player1"} {
		if count, exists := counts[id]; exists {
			nodes = append(nodes, fmt.Sprintf(`{"id": %q, "inventory": {"itemCount": %d}}`, id, count))
		}
	}
	s.api.Admin().Do(`{ players { nodes { id inventory { itemCount } } } }`, nil).Is(`{"players": {"nodes": [` + strings.Join(nodes, ",") + `]}}`)
}

func TestRowsStayImportedWhenKeysAndHistoryExpire(t *testing.T) {
	t.Parallel()
	s := givenAway(t)
	// Enough changes to push the import's own out of the inventory's document.
	for i := range 50 {
		s.mutate(`adjustBalance(playerId: "player0", input: {currency: "gold", amount: -2}, options: {idempotencyKey: "spend-%d"}) { version }`, i)
	}
	for collection, expiring := range map[string]bson.M{"history": {}, "idempotency": {"x": bson.M{"$exists": true}}} {
		deleted, err := s.raw.Collection(collection).DeleteMany(t.Context(), expiring)
		succeed(t, err)
		equal(t, deleted.DeletedCount > 0, true)
	}
	equal(t, s.importing(twoRows), "Imported 0 rows; 2 were there already.\nexit 0")
	s.holdsItems(map[string]int{"player0": 0, "player1": 1})
}

func TestAnImportDoesNotUndoAnErasure(t *testing.T) {
	t.Parallel()
	s := givenAway(t)
	s.mutate(`erasePlayer(id: "player0")`)
	const erased = `the player "player0" was erased, and with that the record of which rows are in; remove the row, or give --include-erased`
	const refused = "row 2: " + erased + "\nrow 3: " + erased + "\nImported 0 rows; 0 were there already.\nexit 1"
	equal(t, s.importing(twoRows), refused)
	s.holdsItems(map[string]int{"player1": 1})

	s.mutate(`createPlayer(id: "player0") { id }`)
	s.grant("player0", `prototypeId: "bread"`)
	equal(t, s.importing(twoRows), refused)
	equal(t, s.importing(twoRows, "--include-erased"), "Imported 2 rows; 0 were there already.\nexit 0")
	equal(t, s.importing(twoRows, "--include-erased"), "Imported 0 rows; 2 were there already.\nexit 0")
	s.holdsItems(map[string]int{"player0": 2, "player1": 1})
}

func TestAnAttributeThatStartsLikeARemarkLosesNoRow(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	equal(t, sh.importing("title,id,player,item\n# a remark, in two cells\n# 1 fan,7,ann,axe\n", "--dry-run", "--catalog", sh.catalog()),
		`{"player":"ann","container":"bag","rowId":"7","prototypeId":"axe","quantity":1,"attributes":{"title":"# 1 fan"}}
1 of 1 rows are good. Nothing was imported.
exit 0`)
}
