//go:build unix

package cli_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"
)

// format1Rows and archivedRows are what the release of format 1 imported to make testdata/format1.rows.jsonl.
const format1Rows = `id,player,item,qty,attack
1,ann,iron-sword,1,21
2,ann,iron-sword,1,21
3,ann,potion,25,
4,ann,gems,7,
5,bob,oak-shield,1,
6,bob,steel-sabre,1,40.5
7,cy,gold,25,
8,ann,gems,3,
`

func archivedRows() string {
	const id = "a-long-id-so-that-the-history-of-these-rows-outgrows-the-document-of-their-inventory-" +
		"and-is-archived-at-the-next-change-"
	rows := "id,player,item,qty\n"
	for quantity := 10; quantity <= 21; quantity++ {
		rows += fmt.Sprintf("%s%d,dee,bread,%[2]d\n", id, quantity)
	}
	return rows
}

func siteWithFormat1Rows(t *testing.T) *site {
	t.Helper()
	dump, err := os.ReadFile("testdata/format1.rows.jsonl")
	succeed(t, err)
	return releasedSite(t, string(dump)).withSample()
}

func TestRowsOfFormat1AreComparedWithHistory(t *testing.T) {
	t.Parallel()
	s := siteWithFormat1Rows(t)
	before := s.holdings("ann") + s.holdings("bob") + s.holdings("cy")
	equal(t, s.importing(format1Rows), imported(0, 8))
	equal(t, s.importing(archivedRows()), imported(0, 12))
	equal(t, s.importing("id,player,item,qty,attack\n6,bob,steel-saber,,40.50\n3,ann,potion,25,\n"), imported(0, 2))
	for _, c := range []struct{ old, edited, want string }{
		{"gold,25", "gold,25000", `^row 8: the id "7" was imported as 25 gold .* says 25000 gold`},
		{"7,cy", "7,ann", `^row 8: the id "7" was imported as 25 gold into the bag of "cy"`},
		{"40.5", "4", `^row 7: the id "6" was imported as 1 steel-sabre \(attack: 40.5\) into`},
		{"potion,25", "potion,20", `^row 4: the id "3" was imported as part of 25 potion .*Too little is kept`},
		{"gems,7", "gems,700", `^row 5: the id "4" was imported as all or part of 10 gems or `},
		{"5,bob,oak-shield,1,", "5,bob,steel-sabre,1,40.5", `^row 6: the id "5" was imported as 1 oak-shield into`},
	} {
		got := s.importing(strings.Replace(format1Rows, c.old, c.edited, 1))
		match(t, c.want, got)
		match(t, `\nImported 0 rows; [67] were there already.\nexit 1$`, got)
	}
	equal(t, s.holdings("ann")+s.holdings("bob")+s.holdings("cy"), before)
}

func TestWhatFormat1PassedOverComesIn(t *testing.T) {
	t.Parallel()
	s := siteWithFormat1Rows(t)
	const wallets = "id,player,currency,amount\n5,bob,gold,500\n7,cy,gold,25\n"
	equal(t, s.importing(wallets), imported(1, 1))
	const second = "id,player,item,qty\n6,bob,crown,1\n7,cy,gold,25\n"
	match(t, `^row 2: .*--table\nImported 0 rows; 1 were`, s.importing(second))
	equal(t, s.importing(second, "--table", "second"), imported(1, 1))
	equal(t, s.holdings("bob"), "1 oak-shield, 1 steel-sabre attack=40.5, 1 crown, 500 gold")
	equal(t, s.holdings("cy"), "25 gold")
}

func TestRowsOfFormat1WithoutHistoryAreReportedAndNeverDoubled(t *testing.T) {
	t.Parallel()
	s := siteWithFormat1Rows(t)
	_, err := s.raw.Collection("history").DeleteMany(t.Context(), bson.M{})
	succeed(t, err)
	before := s.holdings("dee")
	for _, flags := range [][]string{nil, {"--table", "other"}} {
		got := s.importing(archivedRows(), flags...)
		equal(t, strings.Count(got, "If it is in, remove the row; if not, give it a new id\n"), 12)
		match(t, `\nImported 0 rows; 0 were there already.\nexit 1$`, got)
	}
	equal(t, s.importing("id,player,item,qty\nnew,dee,bread,22\n"), imported(1, 0))
	equal(t, s.holdings("dee"), before+", 22 bread")
}
