//go:build unix

package cli_test

import (
	"bufio"
	"io"
	"strings"
	"testing"

	"satchel/internal/dbproxy"
	"satchel/internal/mongotest"
)

func TestTwoImportsAtOnceDoNotDoubleARow(t *testing.T) {
	t.Parallel()
	sh, _ := onSharedMongo(t)
	sh.run("catalog", "publish", sh.catalog())
	proxy := dbproxy.New(t, mongotest.URI(t))
	hold := proxy.HoldCommand(dbproxy.Command("update", "inventories"))
	first := sh.command("import", sh.write("first.csv", "id,player,item\n1,ann,axe\n"), "--mongo-uri", proxy.URI())
	succeed(t, first.Start())
	hold.Wait()

	second := sh.command("import", sh.write("edited.csv", "id,player,item\n1,bob,axe\n"))
	complaints, err := second.StderrPipe()
	succeed(t, err)
	succeed(t, second.Start())
	for lines := bufio.NewScanner(complaints); lines.Scan() && !strings.Contains(lines.Text(), "waiting for another import"); {
		t.Log(lines.Text())
	}
	hold.Release()
	succeed(t, first.Wait())
	rest, _ := io.ReadAll(complaints)
	equal(t, second.Wait() != nil, true)
	match(t, "1 bad rows", string(rest))
}
