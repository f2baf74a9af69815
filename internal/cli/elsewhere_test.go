//go:build unix

package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestCommandsRefuseADatabaseThatNobodyHasUsed(t *testing.T) {
	t.Parallel()
	managed := newShell(t)
	shared, _ := onSharedMongo(t)
	rows := filepath.Join(t.TempDir(), "rows.csv")
	succeed(t, os.WriteFile(rows, []byte("id,player,prototype\n1,ann,axe\n"), 0o600))
	for _, command := range []string{
		"export backup.jsonl", "verify", "job census", "job list", "player export ann", "player erase ann",
		"verify --demo", "catalog export", "catalog revisions", "catalog rollback 1", "import " + rows,
		"catalog diff " + filepath.Join(shared.dir, shared.catalog()),
	} {
		managed.refuses("there is no data in", strings.Fields(command)...)
		shared.refuses("there is no data in", strings.Fields(command)...)
	}
	managed.refuses("not a sharded cluster", "shard")
	if left, err := os.ReadDir(managed.dir); err != nil || len(left) > 0 {
		t.Errorf("the commands left %v, %v", left, err)
	}
}

func TestJobsAndRowsNeedTheGamesCatalog(t *testing.T) {
	t.Parallel()
	sh, _ := onSharedMongo(t)
	sh.run("seed", "--players", "1", "--catalog", sh.catalog())
	sh.refuses("give the server's --catalog", "job", "apply", `[{"adjustBalance": {"currency": "gold", "amount": 5}}]`, "--reason", "Outage")
	sh.refuses("give the server's --catalog", "player", "erase", "player0")
	sh.refuses("give the server's --catalog", "import", sh.write("rows.csv", "id,player,currency,quantity\n1,player0,gold,5\n"))
}
