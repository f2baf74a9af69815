//go:build unix

package cli_test

import (
	"strings"
	"testing"
	"time"

	"satchel/internal/mongotest"
)

func TestRevocationsReachServersAndOutlastErasureAndRestoring(t *testing.T) {
	t.Parallel()
	const subject, viewer = "jane@example.com", `{ viewer { role } }`
	sh, _ := onSharedMongo(t)
	running := sh.serve("--catalog", sh.catalog())
	leaked := sh.token("--role", "player", "--player", subject)
	running.ask(leaked, `mutation { createPlayer(id: "`+subject+`") { id } }`)
	sh.run("player", "erase", subject)
	sh.run("export", "older.jsonl")

	sh.run("revoke", "someone,else", subject)
	fresh := sh.token("--role", "player", "--player", subject)
	for deadline := time.Now().Add(time.Minute); running.ask(leaked, viewer) != "UNAUTHENTICATED"; {
		if time.Now().After(deadline) {
			t.Fatal("the running server still takes the token")
		}
		time.Sleep(20 * time.Millisecond)
	}
	newer := sh.run("export")
	for line := range strings.Lines(newer) {
		if strings.Contains(line, `"revocations"`) && strings.Contains(line, "jane") {
			t.Errorf("a revocation holds the player's id: %s", line)
		}
	}

	fromNewer, fromOlder := "--database="+mongotest.Database(t), "--database="+mongotest.Database(t)
	sh.run("import", sh.write("newer.jsonl", newer), fromNewer)
	sh.run("import", "older.jsonl", fromOlder)
	match(t, "Repeated 2 revocations", sh.run("revoke", "--from", "newer.jsonl", fromOlder))
	for _, restored := range []string{fromNewer, fromOlder} {
		s := sh.serve(restored)
		equal(t, s.ask(leaked, viewer), "UNAUTHENTICATED")
		equal(t, s.ask(fresh, viewer), `{"viewer":{"role":"player"}}`)
	}

	sh.refuses("give the subjects", "revoke")
	sh.refuses("there is no data", "revoke", subject, "--database", mongotest.Database(t))
	sh.refuses("not the header", "revoke", "--from", sh.catalog())
}
