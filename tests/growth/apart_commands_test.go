//go:build unix

package growth_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"

	"satchel/internal/mongotest"
	"satchel/tests/internal/rig"
)

// layout is where one database keeps its players and its items.
type layout struct {
	t     *testing.T
	site  *rig.Site
	name  string
	flags []string
}

func newLayout(t *testing.T, site *rig.Site, flags ...string) layout {
	name := mongotest.Database(t)
	return layout{t, site, name, append(flags, "--mongo-uri", mongotest.URI(t), "--database", name)}
}

// prints checks that a command succeeds, with a line that starts in some way.
func (l layout) prints(start string, args ...string) {
	l.t.Helper()
	if output, err := l.site.Run(slices.Concat(args, l.flags)...); err != nil || !strings.Contains("\n"+output, "\n"+start) {
		l.t.Fatalf("satchel %v: %v, %q; want a line that starts with %q", args, err, output, start)
	}
}

func TestCommandsWithPlayersOnAnotherServer(t *testing.T) {
	t.Parallel()
	site, playersURI := rig.NewSite(t), mongotest.StartReplicaSet(t, 1, 0).URI()
	items, players := connect(t, mongotest.URI(t)), connect(t, playersURI)
	apart := func() layout { return newLayout(t, site, "--players-mongo-uri", playersURI) }
	homes := func(l layout) [2]int64 {
		return [2]int64{
			count(t, items.Database(l.name).Collection("players"), bson.M{}), count(t, players.Database(l.name).Collection("players"), bson.M{}),
		}
	}
	rows, backup := filepath.Join(t.TempDir(), "rows.csv"), filepath.Join(t.TempDir(), "backup.jsonl")
	rig.Check(t, os.WriteFile(rows, []byte("id,player,prototype,quantity\n1,ann,ore,5\n2,bob,sword,1\n3,cat,ore,7\n"), 0o600))

	from := apart()
	from.prints("Imported 3 rows", "import", rows)
	from.prints("DONE: 3 of 3 players, 3 changed, 0 failed", "job", "apply", `[{"adjustBalance": {"currency": "gold", "amount": 9}}]`, "--reason", "Outage")
	from.prints("DONE: 3 of 3 players, 2 found\nann\tbag\t5\ncat\tbag\t7", "job", "holders", "ore")
	from.prints(`Erased the player "cat".`, "player", "erase", "cat")
	equal(t, "players on each server", homes(from), [2]int64{0, 2})
	from.prints("2 inventories hold 6 items in 2 stacks", "job", "census")
	// The erased player's bag and mailbox remain, empty.
	from.prints("No differences in 4 inventories", "verify")
	from.prints("Exported", "export", backup)

	// Each imports the export of the one before, so the players move in both directions.
	for _, to := range []struct {
		layout
		homes [2]int64
	}{{apart(), [2]int64{0, 2}}, {newLayout(t, site), [2]int64{2, 0}}, {apart(), [2]int64{0, 2}}} {
		to.prints("Imported", "import", backup)
		equal(t, "imported players on each server", homes(to.layout), to.homes)
		to.prints("No differences in 4 inventories", "verify")
		site.Serve(to.flags...).Expect(`{ players { nodes { id inventory { quantityOf(prototypeId: "ore") balance(currency: "gold") } } } }`,
			`{"players": {"nodes": [{"id": "ann", "inventory": {"quantityOf": 5, "balance": 9}}, {"id": "bob", "inventory": {"quantityOf": 0, "balance": 9}}]}}`)
		to.prints("Exported", "export", backup)
	}
}

func TestAnExportDoesNotSayWhereItsPlayersWere(t *testing.T) {
	t.Parallel()
	site, backup := rig.NewSite(t), filepath.Join(t.TempDir(), "backup.jsonl")
	apart := newLayout(t, site, "--players-mongo-uri", mongotest.StartReplicaSet(t, 1, 0).URI())
	site.Serve(apart.flags...)
	apart.prints("Exported", "export", backup)
	together := newLayout(t, site)
	together.prints("Imported", "import", backup)
	together.prints("No differences in 0 inventories", "verify")
}
