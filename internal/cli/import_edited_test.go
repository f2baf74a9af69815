//go:build unix

package cli_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"satchel/inventory"
)

const editedFix = ". To keep what is in, remove the row. To replace it, take it out of that inventory " +
	"and give the row a new id. If this is another table, give it a name of its own with --table\n"

var annsBag = inventory.Ref{Player: "ann", Container: "bag"}

func imported(fresh, already int) string {
	return fmt.Sprintf("Imported %d rows; %d were there already.\nexit 0", fresh, already)
}

// holdings lists what is in a player's bag, or in the container named after a slash, with the types of attributes.
func (s *site) holdings(where string) string {
	s.t.Helper()
	player, container, named := strings.Cut(where, "/")
	if !named {
		container = "bag"
	}
	state, err := s.api.Store.State(s.t.Context(), inventory.Ref{Player: player, Container: container})
	succeed(s.t, err)
	var held []string
	for _, item := range state.Items {
		words := []string{fmt.Sprint(item.Quantity), item.PrototypeID}
		for key, value := range item.Attributes {
			words = append(words, fmt.Sprintf("%s=%#v", key, value))
		}
		slices.Sort(words[2:])
		if !item.ExpiresAt.IsZero() {
			words = append(words, "until "+item.ExpiresAt.UTC().Format(time.RFC3339Nano))
		}
		if item.Slot != "" {
			words = append(words, "in "+item.Slot)
		}
		held = append(held, strings.Join(words, " "))
	}
	for _, amount := range inventory.SortedAmounts(state.Balances) {
		held = append(held, fmt.Sprint(amount.Amount, " ", amount.Currency))
	}
	return strings.Join(held, ", ")
}

func TestItemsAndWalletsMayShareIDs(t *testing.T) {
	t.Parallel()
	items := "id,player,item\n1,ann,iron-sword\n2,ann,oak-shield\n3,bob,crown\n"
	wallets := "id,player,currency,amount\n1,ann,gold,500\n2,bob,gold,70\n3,bob,gems,9\n"
	for _, files := range [][]string{{items, wallets}, {wallets, items}} {
		s := newSite(t).withSample()
		for _, want := range []string{imported(3, 0), imported(0, 3)} {
			equal(t, s.importing(files[0]), want)
			equal(t, s.importing(files[1]), want)
		}
		equal(t, s.holdings("ann"), "1 iron-sword, 1 oak-shield, 500 gold")
		equal(t, s.holdings("bob"), "1 crown, 9 gems, 70 gold")
	}
}

func TestACutFileIsNoticedAndMended(t *testing.T) {
	t.Parallel()
	s := newSite(t).withSample()
	const header = "id,player,item,qty\n"
	const whole = header + "1,ann,gold,25000\n2,ann,gems,4\n"
	equal(t, s.importing(header+"1,ann,go"), "row 2: the row has only 3 of the header's 4 cells\n"+
		"Imported 0 rows; 0 were there already.\nexit 1")
	equal(t, s.importing(header+"1,ann,gold,25"), imported(1, 0))

	const bad = `row 2: the id "1" was imported as 25 gold into the bag of "ann", ` +
		`and the file says 25000 gold for the bag of "ann"` + editedFix
	for _, flags := range [][]string{{"--dry-run"}, {"--dry-run", "--catalog", s.sampleFiles()}} {
		equal(t, s.importing(whole, flags...), bad+
			`{"player":"ann","container":"bag","rowId":"2","currency":"gems","quantity":4}`+
			"\n1 of 2 rows are good. Nothing was imported.\nexit 1")
	}
	equal(t, s.importing(whole), bad+"Imported 1 rows; 0 were there already.\nexit 1")

	equal(t, s.importing(header+"2,ann,gems,4\n"), imported(0, 1))
	equal(t, s.holdings("ann"), "4 gems, 25 gold")
	s.mutate(`adjustBalance(playerId: "ann", input: {currency: "gold", amount: -25}) { version }`)
	equal(t, s.importing(header+"1b,ann,gold,25000\n2,ann,gems,4\n"), imported(1, 1))
	equal(t, s.holdings("ann"), "4 gems, 25000 gold")
}

func TestAFileCutInAnIDDoublesNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t).withSample()
	match(t, `^row 2: the file ends in this row's id.*add a line end\nImported 0`,
		s.importing("player,item,id\nann,crown,12"))
	equal(t, s.importing("player,item,id\nann,crown,123\n"), imported(1, 0))
	equal(t, s.holdings("ann"), "1 crown")
}

func TestEveryEditOfARowIsReported(t *testing.T) {
	t.Parallel()
	s := newSite(t).withSample()
	const header = "id,player,container,item,qty,note,expires,equipped\n"
	long := strings.Repeat("é", 80)
	equal(t, s.importing(header+"1,ann,bag,iron-sword,1,x,,\n2,ann,bag,crown,1,"+long+"a,,\n"), imported(2, 0))
	edits := map[string]string{
		"1,bob,bag,iron-sword,1,x,,":  `1 iron-sword (note: "x") for the bag of "bob"`,
		"1,ann,bank,iron-sword,1,x,,": `1 iron-sword (note: "x") for the bank of "ann"`,
		"1,ann,bag,oak-shield,1,x,,":  `1 oak-shield (note: "x") for the bag of "ann"`,
		"1,ann,bag,gold,1,,,":         `1 gold for the bag of "ann"`,
		"1,ann,bag,iron-sword,2,x,,":  `2 iron-sword (note: "x") for the bag of "ann"`,
		"1,ann,bag,iron-sword,1,y,,":  `1 iron-sword (note: "y") for the bag of "ann"`,
		"1,ann,bag,iron-sword,1,x,4102444800,": `1 iron-sword (note: "x", expires at 2100-01-01T00:00:00Z) ` +
			`for the bag of "ann"`,
		"1,ann,bag,iron-sword,1,x,,main-hand": `1 iron-sword (note: "x", equipped in main-hand) for the bag of "ann"`,
	}
	const none = "Imported 0 rows; 0 were there already.\nexit 1"
	for row, says := range edits {
		equal(t, s.importing(header+row+"\n"),
			`row 2: the id "1" was imported as 1 iron-sword (note: "x") into the bag of "ann", `+
				`and the file says `+says+editedFix+none)
	}
	match(t, `^row 2: the id "2" was imported as 1 crown`, s.importing(header+"2,ann,bag,crown,1,"+long+"b,,\n"))
	equal(t, s.holdings("ann"), `1 iron-sword note="x", 1 crown note="`+long+`a"`)
	equal(t, s.holdings("bob")+s.holdings("ann/bank"), "")
}

func TestEditsAreSeenOnceMarksHaveLeftTheInventory(t *testing.T) {
	t.Parallel()
	s := newSite(t).withSample()
	rows := "id,player,item,qty\n"
	for i := range 100 {
		rows += fmt.Sprintf("%d,ann,gold,%d\n", i, i+1)
	}
	equal(t, s.importing(rows), imported(100, 0))
	s.grant("ann", `prototypeId: "crown"`)
	deleted, err := s.raw.Collection("history").DeleteMany(t.Context(), bson.M{})
	succeed(t, err)
	equal(t, deleted.DeletedCount, 1)
	match(t, `^row 9: the id "7" was imported as 8 gold into the bag of "ann".*\nImported 0 rows; 99 were`,
		s.importing(strings.Replace(rows, "\n7,ann", "\n7,bob", 1)))
}

func TestAFileSavedDifferentlyIsTheSame(t *testing.T) {
	t.Parallel()
	s := newSite(t).withSample()
	const guid = "0f8fad5b-d9cb-469f-a165-70867728950e"
	equal(t, s.importing("id,player,item,qty,wear,code,bound,expires\n"+
		"007,ann,steel-saber,1,0.5,12,true,2100-01-01T01:00:00+01:00\n"+guid+",ann,gold,1500,,,,\n"), imported(2, 0))
	equal(t, s.importing("Expiry;bound;code;wear;Count;SKU;Owner;Bag;ID;spare\r\n"+
		"4102444800000;TRUE;12;0,50;;steel-sabre;ann;bag;7;NULL\r\n;;;-;1.500;gold;ann;;"+strings.ToUpper(guid)+";\r\n"+
		";maybe;abc;;;crown;bob;;8;\r\n;perhaps;def;;;crown;bob;;9;\r\n"), imported(2, 2))
	equal(t, s.holdings("ann"), "1 steel-sabre bound=true code=12 wear=0.5 until 2100-01-01T00:00:00Z, 1500 gold")
}

func TestANamedTableHasItsOwnIDs(t *testing.T) {
	t.Parallel()
	s := newSite(t).withSample()
	const second = "id,player,item\n1,ann,oak-shield\n2,ann,crown\n"
	equal(t, s.importing("id,player,item\n1,ann,iron-sword\n"), imported(1, 0))
	match(t, `^row 2: .*--table\nImported 1 rows; 0 were there already.\nexit 1`, s.importing(second))
	equal(t, s.importing(second, "--table", "armor"), imported(1, 1))
	equal(t, s.importing(second, "--table", "armor"), imported(0, 2))
	equal(t, s.importing(second), imported(0, 2))
	match(t, `^row 2: the same row was imported with --table "armor"`, s.importing(second, "--table", "armour"))
	match(t, `^row 3: the id "2" was imported as 1 crown, with --table "armor", into`,
		s.importing(strings.Replace(second, "crown", "bread", 1), "--table", "armor"))
	equal(t, s.holdings("ann"), "1 iron-sword, 1 crown, 1 oak-shield")
	equal(t, strings.Join(s.differences(), "\n"), "")
}

func TestRacingImportsCannotBothUseAnID(t *testing.T) {
	t.Parallel()
	s := newSite(t).withSample()
	equal(t, s.importing("id,player,item,qty\n1,ann,gold,25\n"), imported(1, 0))
	late := &inventory.ImportRow{RowID: "1", Currency: "gold", Quantity: 25000, Note: "another"}
	parts := []inventory.Part{{Ref: annsBag, Operations: []inventory.Operation{late}}}
	_, err := s.api.Store.Apply(t.Context(), &inventory.Request{Catalog: s.api.Catalogs.Current(), Parts: parts})
	match(t, `another import has just brought in a different row`, fmt.Sprint(err))
}

// TestNotesKeepTheirSpelling guards stored data: were a note spelled anew, every imported row would look edited.
func TestNotesKeepTheirSpelling(t *testing.T) {
	t.Parallel()
	s := newSite(t).withSample()
	equal(t, s.importing("id,player,item,qty,b.c,a,t,expires,slot\n"+
		"1,ann,iron-sword,1,2.50,TRUE,\"say \"\"hi\"\"\",4102444800,main-hand\n2,ann,gold,5,,,,,\n"), imported(2, 0))
	change, err := s.api.Store.Change(t.Context(), inventory.Link{Ref: annsBag, Version: 1})
	succeed(t, err)
	equal(t, strings.Join(change.MarkNotes, "\n"), "piron-sword\x1f1\x1f"+
		`a: true, b.c: 2.5, t: "say ""hi""", expires at 2100-01-01T00:00:00Z, equipped in main-hand`+"\ncgold\x1f5\x1f")
}
