//go:build unix

package cli_test

import (
	"strings"
	"syscall"
	"testing"
)

func TestJobsPointOutAnUnknownPrototype(t *testing.T) {
	t.Parallel()
	sh, _ := onSharedMongo(t)
	sh.serve()
	for prototype, want := range map[string]string{
		"axe": "",
		"aex": "The catalog has no prototype \"aex\": if nobody holds it, check its spelling.\n",
	} {
		var complaint strings.Builder
		command := sh.command("job", "holders", prototype, "--detach", "--catalog", sh.catalog())
		command.Stderr = &complaint
		succeed(t, command.Run())
		equal(t, complaint.String(), want)
	}
}

func TestAJobCanBeFoundAndCancelledWhileTheCatalogIsBroken(t *testing.T) {
	t.Parallel()
	sh, _ := onSharedMongo(t)
	sh.serve().Stop(syscall.SIGTERM)
	sh.env = append(sh.env, "SATCHEL_CATALOG="+sh.catalog())
	id := strings.TrimSpace(sh.run("job", "census", "--detach"))
	sh.write("items.csv", "id\naxe\naxe\n")
	match(t, id+` .* WAITING`, sh.run("job", "list"))
	cancelled := "Job " + id + ": \"Count items and currency\"\nCANCELLED: 0 of 0 players\n"
	equal(t, sh.run("job", "cancel", id), cancelled)
	equal(t, sh.run("job", "show", id), cancelled)
}
