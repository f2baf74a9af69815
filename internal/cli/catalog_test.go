//go:build unix

package cli_test

import (
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"
)

// awaitAnswer asks until the answer is the one wanted.
func (s *server) awaitAnswer(token, query, want string) {
	s.t.Helper()
	poll := time.NewTicker(20 * time.Millisecond)
	defer poll.Stop()
	for deadline := time.Now().Add(time.Minute); ; <-poll.C {
		got := s.ask(token, query)
		if got == want {
			return
		}
		if time.Now().After(deadline) {
			s.t.Fatalf("the answer stayed %s, want %s", got, want)
		}
	}
}

func TestAServerThatWatchesFollowsItsCatalogFile(t *testing.T) {
	t.Parallel()
	sh, _ := onSharedMongo(t)
	running, admin := sh.serve("--catalog", sh.catalog(), "--watch"), sh.token("--role", "admin")
	const query, serving = `{ prototypes { nodes { id } } catalogStatus { source problem } }`, `{"prototypes":{"nodes":[{"id":"cap"}]},`
	sh.write("items.csv", "id,maxStack\ncap,1\n")
	running.awaitAnswer(admin, query, serving+`"catalogStatus":{"source":"FILES","problem":null}}`)
	sh.write("items.csv", "")
	running.awaitAnswer(admin, query, serving+`"catalogStatus":{"source":"FILES","problem":"items.csv: the file is empty"}}`)
	match(t, `last good one is still serving.*items.csv: the file is empty`, running.Stop(syscall.SIGTERM))
}

func TestCatalogCommands(t *testing.T) {
	t.Parallel()
	sh, _ := onSharedMongo(t)
	running, admin := sh.serve(), sh.token("--role", "admin")
	varying := regexp.MustCompile(`\b[0-9a-f]{16}\b|\d{4}-\d\d-\d\dT\S+`)
	catalog := func(args ...string) string {
		return varying.ReplaceAllString(sh.run(append([]string{"catalog"}, args...)...), "*")
	}
	sh.refuses("no catalog has been published", "catalog", "export")
	sh.catalog()
	sh.write("catalog.yaml", "playerMay: [buy]\n")
	match(t, `(?s)^items.csv: 2 prototypes\n.*\n\+ axe\n\+ bow\n.*Published revision 1, version \*\.\n$`, catalog("publish", "catalog.yaml", "--note", "First"))
	sh.refuses("no earlier revision", "catalog", "rollback")
	first := sh.run("catalog", "export")
	match(t, `^export.json: 2 prototypes\n(?s).*\nNo changes.\n$`, catalog("publish", sh.write("export.json", first)))

	// A table alone keeps the settings.
	next := sh.write("next.csv", "id,name,formerIds\nhatchet,Hatchet,axe\ncap,Cap,\n")
	const reading = "next.csv: 2 prototypes\n"
	const difference = "The files hold no settings, so the settings in force stay.\n" +
		"+ cap\n- bow\n> axe is now hatchet\n~ hatchet\n    formerIds: null -> [\"axe\"]\n    name: \"Axe\" -> \"Hatchet\"\n" +
		"Removes the prototype \"bow\". Players keep such items, as placeholders that cannot be sold, traded or used.\n" +
		"Prototypes: 1 added, 1 removed, 1 renamed, 1 changed. Settings: 0 changed.\n"
	previewed := func(text string) string { return "^" + reading + "(?s).*\n" + regexp.QuoteMeta(text) + "$" }
	match(t, previewed(difference), catalog("diff", next))
	sh.refuses("is repeated", "catalog", "publish", sh.write("twice.csv", "id,maxStack\naxe,1\naxe,1\n"))
	match(t, previewed(difference+"Published revision 2, version *.\n"), catalog("publish", next))
	const query = `{ prototype(id: "axe") { id } catalog { playerMay } }`
	running.awaitAnswer(admin, query, `{"prototype":{"id":"hatchet"},"catalog":{"playerMay":["buy"]}}`)
	match(t, previewed(difference), catalog("diff", next, "--revision", "1"))
	equal(t, sh.run("catalog", "export", "--revision", "1"), first)

	sh.refuses("no revision 7", "catalog", "rollback", "7")
	match(t, `Published revision 3,`, catalog("rollback"))
	running.awaitAnswer(admin, query, `{"prototype":{"id":"axe"},"catalog":{"playerMay":["buy"]}}`)
	equal(t, sh.run("catalog", "export"), strings.Replace(first, `"Axe","maxStack":1`, `"Axe","maxStack":1,"formerIds":["hatchet"]`, 1))
	equal(t, catalog("revisions"), "3\t*\t*\t2 prototypes\tcommand line\t\"Back to revision 1\"\n"+
		"2\t*\t*\t2 prototypes\tcommand line\t\"\"\n1\t*\t*\t2 prototypes\tcommand line\t\"First\"\n")
}
