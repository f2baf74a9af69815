//go:build unix

package cli_test

import (
	"fmt"
	"strings"
	"testing"
)

// importing returns the output, without the columns and the data's place, and the exit code.
func (sh *shell) importing(text string, flags ...string) string {
	sh.t.Helper()
	command := sh.command(append([]string{"import", sh.write("rows.csv", text)}, flags...)...)
	command.Stderr = sh.t.Output()
	output, _ := command.Output()
	var kept []string
	for line := range strings.Lines(string(output)) {
		if line, _, _ = strings.Cut(strings.TrimRight(line, "\n"), " Data: "); line != "Columns:" && !strings.HasPrefix(line, "  ") {
			kept = append(kept, line)
		}
	}
	return strings.Join(append(kept, fmt.Sprint("exit ", command.ProcessState.ExitCode())), "\n")
}

func TestRowsAreImportedOnce(t *testing.T) {
	t.Parallel()
	s := newSite(t).withSample()
	rows := "ID,User ID,Container,item_id,Currency,Qty,stats.attack,code,bound\n" +
		"1,player0,,iron-sword,,,21.5,007,true\n" +
		"2,player1,bank,potion,,25,NULL,,\n" +
		"3,player0,,,gold,\"1,500\",,,\n" +
		"4,player0,bag,gems,,3,,,\n" +
		"5,player0,,wooden-sword,,1,3,12,false\n"
	equal(t, s.importing(rows, "--dry-run")[:len(`{"player":"player0"`)], `{"player":"player0"`)
	equal(t, s.importing(rows), "Imported 5 rows; 0 were there already.\nexit 0")
	equal(t, s.importing(rows+"6,player0,,,gold,1,,,\n"), "Imported 1 rows; 5 were there already.\nexit 0")
	s.api.Admin().Do(`{ bag: inventory(playerId: "player0") { ...all } bank: inventory(playerId: "player1", container: "bank") { ...all } }
		fragment all on Inventory { balances { currency amount } items { nodes { prototypeId quantity ownAttributes } } }`, nil).Is(`{
		"bag": {"balances": [{"currency": "gold", "amount": 1501}, {"currency": "gems", "amount": 3}], "items": {"nodes": [
			{"prototypeId": "iron-sword", "quantity": 1, "ownAttributes": {"stats": {"attack": 21.5}, "code": "007", "bound": true}},
			{"prototypeId": "wooden-sword", "quantity": 1, "ownAttributes": {"stats": {"attack": 3}, "code": "12", "bound": false}}]}},
		"bank": {"balances": [{"currency": "gold", "amount": 0}, {"currency": "gems", "amount": 0}], "items": {"nodes": [
			{"prototypeId": "potion", "quantity": 20, "ownAttributes": {}}, {"prototypeId": "potion", "quantity": 5, "ownAttributes": {}}]}}}`)
}

func TestInterleavedRowsPassCapacity(t *testing.T) {
	t.Parallel()
	s := newSite(t).withSample()
	rows := func(count int) string {
		var text strings.Builder
		text.WriteString("id,player,prototype\n")
		for i := range count {
			fmt.Fprintf(&text, "%d,player%d,iron-sword\n", i, i%3)
		}
		return text.String()
	}
	equal(t, s.importing(rows(1500)), "Imported 1500 rows; 0 were there already.\nexit 0")
	equal(t, s.importing(rows(2100)), "Imported 600 rows; 1500 were there already.\nexit 0")
	s.api.Admin().Do(`{ players { nodes { inventory { itemCount } } } }`, nil).
		Is(`{"players": {"nodes": [{"inventory": {"itemCount": 700}}, {"inventory": {"itemCount": 700}}, {"inventory": {"itemCount": 700}}]}}`)
	equal(t, strings.Join(s.differences(), "\n"), "")
}

func TestBadRowsAreReportedAndPassedOver(t *testing.T) {
	t.Parallel()
	s := newSite(t).withSample()
	equal(t, s.importing(`id,player,container,item,qty,level
1,player0,,potion,1,1
1,player1,,potion,1,2
2,player1,,nothing,1,3
3,player1,attic,potion,1,4
4,player1,,potion,0,5
5,player1,,potion,2.5,6
6,player1,,potion,many,6
7,,,potion,1,
1.2E+17,player1,,potion,1,
8,player1,,gold,,
9,player1,,potion,1,,extra
10,player0,,gold,9007199254740991,
11,player0,,gold,1,
13,12.0,,potion,1,
12,player1,,potion`), `row 3: the id "1" is already on row 2
row 4: the catalog has no prototype "nothing"
row 5: the catalog declares no container "attic"
row 6: quantity must be at least 1, not 0
row 7: column "qty": "2.5" is not a whole number
row 8: column "qty": "many" is not a number
row 9: the player id is empty
row 10: column "id": a spreadsheet has rounded this id to 1.2E+17
row 11: a row of currency needs a quantity
row 12: the row has 7 cells and the header 6; put quotes around a cell that holds the separator
row 15: column "player": 12.0 is a whole number saved as a fraction, and would be another id; save the column as text
row 16: the row has only 4 of the header's 6 cells
row 14: the balance of gold would pass 9007199254740991
Imported 2 rows; 0 were there already.
exit 1`)
	s.api.Admin().Do(`{ players { nodes { id } } }`, nil).Is(`{"players": {"nodes": [{"id": "player0"}]}}`)
}

func TestDryRunReadsFilesAsSaved(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	check := []string{"--dry-run", "--catalog", sh.catalog()}
	const want = `{"player":"Zoë","container":"bag","rowId":"1","prototypeId":"axe","quantity":2,"attributes":{"wear":0.5}}
1 of 1 rows are good. Nothing was imported.
exit 0`
	for text, flags := range map[string]string{
		"\ufeffItems\r\n\r\nid;owner;sku;count;wear\r\n# remark\r\n1;Zoë;axe;2;0,5\r\n": "",
		"item_id\tplayer\tprototype\tqty\twear\n1\tZo\xeb\taxe\t2\t0.5":                 "--encoding windows-1252",
		"guid,who,id,qty,wear\n1,Zoë,axe,2,\"0,5\"\n":                                   "--column player=who --column prototype=id --decimal ,",
	} {
		equal(t, sh.importing(text, append(strings.Fields(flags), check...)...), want)
	}
	for text, cause := range map[string]string{
		"":                                  "the file is empty",
		"player,item\nplayer0,axe\n":        "--column id=HEADING",
		"id,player,item\n1,Zo\xeb,axe\n":    "--encoding",
		"id,player,item,a,a\n":              `two columns have the heading "a"`,
		"id,player,item\n1,\"player0,axe\n": "row 2",
	} {
		sh.refuses(cause, append([]string{"import", sh.write("bad.csv", text)}, check...)...)
	}
}
