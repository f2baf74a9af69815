package jobs_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"satchel/internal/cli"
	"satchel/internal/clitest"
	"satchel/internal/dbproxy"
	"satchel/internal/fault"
	"satchel/inventory"
	"satchel/resolvers"
)

const tenGoldJSON = `[{"adjustBalance": {"currency": "gold", "amount": 10}}]`

// arguments adds the flags that lead a command to the world.
func (w world) arguments(uri string, words ...string) []string {
	folder := w.t.TempDir()
	for name, text := range w.Catalog {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			w.t.Fatal(err)
		}
	}
	return append(words, "--mongo-uri", uri, "--database", w.Database, "--catalog", folder)
}

var (
	jobIDs = regexp.MustCompile(`\b[0-9a-f]{20}\b`)
	times  = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+Z`)
)

// command returns what a command prints and its error, with ID and TIME for what differs between runs.
func (w world) command(words ...string) string {
	var out strings.Builder
	if err := cli.Run(w.t.Context(), w.arguments(w.URI, words...), &out, w.t.Output()); err != nil {
		fmt.Fprint(&out, "error: ", err)
	}
	return times.ReplaceAllString(jobIDs.ReplaceAllString(out.String(), "ID"), "TIME")
}

func TestAJobSurvivesKill9(t *testing.T) {
	w := newWorld(t)
	players := w.crowd(450)
	proxy := dbproxy.New(t, w.URI)
	hold := proxy.HoldAnswer(dbproxy.Command("update", "inventories"))
	process := clitest.Command(t.Context(), t, nil, w.arguments(proxy.URI(), "job", "apply", tenGoldJSON, "--reason", "Outage")...)
	if err := process.Start(); err != nil {
		t.Fatal(err)
	}
	hold.Wait()
	if err := process.Process.Kill(); err != nil || process.Wait() == nil {
		t.Fatalf("the process was not killed: %v", err)
	}
	hold.Release()
	id := w.Do(`{ jobs { nodes { id } } }`, nil).Text("jobs.nodes.0.id")
	w.job(id, "status processed").Is(`{"r": {"status": "RUNNING", "processed": 0}}`)
	w.backdate(id, "leased", time.Second)
	w.runner(w.URI)
	w.runner(w.URI)
	w.wantPaidOnce(id, players)
}

func TestCommandsWithNoServer(t *testing.T) {
	w := newWorld(t)
	w.seed([]*inventory.Item{stack("axe", 1)}, "ann", "b,ob")
	empty := filepath.Join(t.TempDir(), "players.txt")
	if err := os.WriteFile(empty, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	utf16 := filepath.Join(t.TempDir(), "powershell.txt")
	if err := os.WriteFile(utf16, []byte("\xff\xfea\x00n\x00n\x00\r\x00\n\x00"), 0o600); err != nil {
		t.Fatal(err)
	}
	grant := []string{"job", "apply", `[{"grantItem": {"prototypeId": "coin"}}]`, "--reason", "Gift"}
	const granted = "Job ID: \"Grant 1 coin in bag: Gift\"\nDONE: 2 of 2 players, "
	waiting := w.start(payAll)
	for _, row := range []struct {
		words []string
		want  string
	}{
		{append(grant, "--key", "k"), granted + "2 changed, 0 failed\n"},
		{append(grant, "--key", "k"), granted + "2 changed, 0 failed\n"},
		{append(grant, "--player", "b,ob", "--player", "ghost"), granted + "1 changed, 1 failed\n" +
			"ghost\tbag\tPLAYER_NOT_FOUND\tthere is no player \"ghost\"; createPlayer makes one\nerror: 1 of the players could not be served"},
		{append(grant, "--players-file", empty), "error: the list of players is empty; leave it out to reach all players"},
		{[]string{"job", "apply", `[{"grant": {}}]`, "--reason", "r"}, `error: operations[0].grant: unknown field`},
		{[]string{"job", "replace", "axe", "sword"}, "Job ID: \"Replace axe with sword\"\nDONE: 2 of 2 players, 2 changed, 0 failed\n"},
		{[]string{"job", "holders", "coin"}, "Job ID: \"Find who holds coin\"\nDONE: 2 of 2 players, 2 found\nann\tbag\t1\nb,ob\tbag\t2\n"},
		{[]string{"job", "holders", "coin", "--players-file", utf16}, "Job ID: \"Find who holds coin\"\nDONE: 1 of 1 players, 1 found\nann\tbag\t1\n"},
		{[]string{"job", "census"}, "Job ID: \"Count items and currency\"\nDONE: 2 of 2 players\n2 inventories hold 5 items in 4 stacks\n\n" +
			"currency\tamount\ngems\t0\ngold\t0\n\nprototype\tquantity\tstacks\tholders\ncoin\t3\t2\t2\nsword\t2\t2\t2\n"},
		{[]string{"job", "list", "--limit", "1"}, "ID                    STARTED               STATUS  PLAYERS  FAILED  DESCRIPTION\n" +
			"ID  TIME  DONE    2 of 2   0       \"Count items and currency\"\n"},
		{[]string{"job", "census", "--detach"}, "ID\n"},
		{[]string{"job", "show", waiting}, "Job ID: \"Add 10 gold in bag: Outage\"\nWAITING: 0 of 2 players, 0 changed, 0 failed\n"},
		{[]string{"job", "cancel", waiting}, "Job ID: \"Add 10 gold in bag: Outage\"\nCANCELLED: 0 of 2 players, 0 changed, 0 failed\n"},
		{[]string{"job", "show", "none"}, `error: there is no job "none"`},
		{[]string{"player", "erase", "ann"}, "Erased the player \"ann\".\n"},
		{[]string{"player", "export", "ann"}, `error: there is no player "ann"; createPlayer makes one`},
	} {
		if got := w.command(row.words...); got != row.want {
			t.Errorf("%q:\n got %q\nwant %q", row.words, got, row.want)
		}
	}
}

// decoded reads an export, with TIME for every time and ITEM for the id of ann's first item.
func decoded(t *testing.T, text string) (value any) {
	t.Helper()
	origin := inventory.Ref{Player: "ann", Container: "bank"}.Origin()
	if err := json.Unmarshal([]byte(times.ReplaceAllString(strings.ReplaceAll(text, origin.ID(1), "ITEM"), "TIME")), &value); err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return value
}

func TestExportHasEverything(t *testing.T) {
	w := newWorld(t)
	trade := w.Do(`mutation { a: createPlayer(id: "ann", attributes: {level: 3}) { id } b: createPlayer(id: "bob") { id }
		c: grantItem(playerId: "ann", container: "bank", input: {prototypeId: "axe", attributes: {name: "<b>"}}, options: {reason: "Gift", idempotencyKey: "k"}) { version }
		d: adjustBalance(playerId: "ann", container: "mailbox", input: {currency: "gold", amount: 4}) { version }
		e: offerTrade(playerId: "bob", input: {toPlayerId: "ann", want: {prototypes: [{prototypeId: "axe"}]}, message: "Please"}) { trades { id } } }`, nil).Text("e.trades.0.id")
	w.SetCatalog(catalogOf(""))
	const axe, by = `{"id": "ITEM", "prototypeId": "axe", "quantity": 1, "attributes": {"name": "<b>"}}`, `"version": 1, "at": "TIME", "actor": "admin", "actorRole": "admin"`
	want := decoded(t, `{"id": "ann", "createdAt": "TIME", "exportedAt": "TIME", "attributes": {"level": 3}, "inventories": [
		{"container": "bank", "version": 1, "extraCapacity": 0, "balances": {}, "counters": {}, "items": [`+axe+`], "history": [
			{`+by+`, "reason": "Gift", "idempotencyKey": "k", "operations": ["grantItem"], "items": [{"before": null, "after": `+axe+`}]}]},
		{"container": "mailbox", "version": 1, "extraCapacity": 0, "balances": {"gold": 4}, "counters": {}, "items": [], "history": [
			{`+by+`, "operations": ["adjustBalance"], "balances": [{"currency": "gold", "before": 0, "after": 4}]}]}],
		"trades": [{"id": "`+trade+`", "status": "OPEN", "from": {"player": "bob", "container": "bag"}, "to": {"player": "ann", "container": "bag"},
			"give": {"items": [], "prototypes": [], "currencies": []}, "want": {"items": [], "prototypes": [{"prototypeId": "axe", "quantity": 1}], "currencies": []},
			"message": "Please", "createdAt": "TIME", "expiresAt": "TIME"}]}`)
	served, _ := json.Marshal(w.Do(`{ exportPlayer(id: "ann") }`, nil).OK().At("exportPlayer"))
	for _, text := range []string{string(served), w.command("player", "export", "ann")} {
		if !reflect.DeepEqual(decoded(t, text), want) {
			t.Errorf("\n got %s\nwant %v", text, want)
		}
	}
	w.Do(`{ exportPlayer(id: "ghost") }`, nil).Is(`{"exportPlayer": null}`)
}

func TestOnlyTheAPILimitsAnExport(t *testing.T) {
	w := newWorld(t)
	// Each of these characters takes six bytes as JSON.
	heavy := &inventory.Item{PrototypeID: "axe", Quantity: 1, Attributes: map[string]any{"note": strings.Repeat("\x01", 3000)}}
	w.seed(slices.Repeat([]*inventory.Item{heavy}, 1000), "ann")
	w.Do(`{ exportPlayer(id: "ann") }`, nil).Refused(fault.LimitExceeded, "satchel player export")
	var out bytes.Buffer
	err := cli.Run(t.Context(), w.arguments(w.URI, "player", "export", "ann"), &out, t.Output())
	if err != nil || out.Len() <= resolvers.MaxExportBytes || !json.Valid(out.Bytes()) {
		t.Errorf("exported %d bytes: %v", out.Len(), err)
	}
}
