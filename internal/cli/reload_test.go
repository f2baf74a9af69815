//go:build unix

package cli_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

const swordPrice = `{ prototype(id: "sword") { price } }`

func priced(price int) string { return fmt.Sprintf(`{"prototype":{"price":%d}}`, price) }

func TestFilesComeIntoForceOnlyWhenAServerIsTold(t *testing.T) {
	t.Parallel()
	sh, _ := onSharedMongo(t)
	items := sh.write("items.csv", "id,price\nsword,1500\n")
	told, watching := sh.serve("--catalog", items), sh.serve("--catalog", items, "--watch")
	admin := sh.token("--role", "admin")

	// By the time that one server has seen and recorded the paused save, the other would have too.
	sh.write(items, "id,price\nsword,15")
	watching.awaitAnswer(admin, swordPrice, priced(15))
	sh.write(items, "id,price\nsword,16")
	watching.awaitAnswer(admin, swordPrice, priced(16))
	watching.Stop(syscall.SIGTERM)
	equal(t, told.ask(admin, swordPrice), priced(1500))

	sh.write(items, "id,price\nsword,1600\n")
	told.Signal(syscall.SIGHUP)
	told.awaitAnswer(admin, swordPrice, priced(1600))
	sh.write(items, "id,price\nsword,1700\n")
	const reload = `mutation { reloadCatalog { source revision problem } }`
	equal(t, told.ask(sh.token("--role", "server"), reload), "FORBIDDEN")
	for range 2 {
		equal(t, told.ask(admin, reload), `{"reloadCatalog":{"source":"FILES","revision":5,"problem":null}}`)
	}

	sh.write(items, "id,price\nsword,1800\nsword,1\n")
	match(t, `"revision":5,"problem":"items.csv, row 3`, told.ask(admin, reload))
	equal(t, told.ask(admin, `mutation { reloadCatalog { revision } }`), "INVALID_INPUT")
	equal(t, told.ask(admin, swordPrice), priced(1700))
	equal(t, told.ask(admin, `{ catalogRevisions(first: 1) { number fromFiles } catalogDifference(from: 1) { changed { before after } } }`),
		`{"catalogRevisions":[{"number":5,"fromFiles":true}],"catalogDifference":{"changed":[{"before":1500,"after":1700}]}}`)
	sh.refuses("--watch needs", "--watch")
}

func TestCommandsUseWhatTheServerUses(t *testing.T) {
	t.Parallel()
	sh, _ := onSharedMongo(t)
	sh.run("catalog", "publish", sh.write("published.csv", "id,maxStack\ncap,1\n"))
	running, admin := sh.serve("--catalog", sh.catalog()), sh.token("--role", "admin")
	sh.run("seed", "--players", "1", "--items", "0")
	grant := func(id string) []string {
		return []string{"job", "apply", `[{"grantItem": {"prototypeId": "` + id + `"}}]`, "--reason", "Outage"}
	}
	sh.run(grant("axe")...)
	sh.refuses("cap", grant("cap")...)
	match(t, `"id":"axe"`, sh.run("catalog", "export"))
	sh.refuses("send it SIGHUP", "catalog", "rollback")

	// Neither a publication nor a command's own files take the server from its files.
	match(t, `Warning: the server takes its catalog from files`, sh.run("catalog", "publish", sh.write("later.csv", "id,maxStack\ndart,1\n")))
	sh.run("seed", "--players", "1", "--catalog", sh.write("own.csv", "id,maxStack\nwhip,1\n"))
	sh.run(grant("axe")...)
	equal(t, running.ask(admin, `{ catalogRevisions { number } inventory(playerId: "player0") { quantityOf(prototypeId: "axe") } }`),
		`{"catalogRevisions":[{"number":3},{"number":2},{"number":1}],"inventory":{"quantityOf":2}}`)
	equal(t, running.ask(admin, `mutation { rollbackCatalog(revision: 1) { revision } }`), "INVALID_INPUT")

	// A server without files adopts no record of files, however new, until someone publishes it.
	running.Signal(syscall.SIGHUP)
	running.awaitAnswer(admin, `{ catalogStatus { revision } }`, `{"catalogStatus":{"revision":4}}`)
	other := sh.serve()
	const ids = `{ prototypes { nodes { id } } }`
	equal(t, other.ask(admin, ids), `{"prototypes":{"nodes":[{"id":"dart"}]}}`)
	other.Signal(syscall.SIGHUP)
	sh.run(grant("dart")...)
	sh.run("catalog", "rollback", "4")
	other.awaitAnswer(admin, ids, `{"prototypes":{"nodes":[{"id":"axe"},{"id":"bow"}]}}`)
	match(t, `satchel catalog rollback 4`, other.Stop(syscall.SIGTERM))
}

func TestServersWithFilesShareWhatIsRemembered(t *testing.T) {
	t.Parallel()
	sh, _ := onSharedMongo(t)
	old, admin := sh.serve("--catalog", sh.write("old.csv", "id,maxStack\nsword,1\n")), sh.token("--role", "admin")
	renamed := sh.serve("--catalog", sh.write("new.csv", "id,formerIds\nblade,sword\n"))
	renamed.ask(admin, `mutation { createPlayer(id: "ann") { id } grantItem(playerId: "ann", input: {prototypeId: "blade"}) { version } }`)
	old.awaitAnswer(admin, `{ inventory(playerId: "ann") { items { nodes { prototype { id missing } } } } }`,
		`{"inventory":{"items":{"nodes":[{"prototype":{"id":"sword","missing":false}}]}}}`)
	sh.refuses(`both.csv, row 2, column "id": the id "sword" belongs to "blade"`, "--catalog", sh.write("both.csv", "id,maxStack\nsword,1\nblade,1\n"))
}

func TestFilesThatAreRecordedAlwaysStart(t *testing.T) {
	t.Parallel()
	sh, _ := onSharedMongo(t)
	apart := sh.write("apart.csv", "id,grade\naxe,good\nbow,poor\n")
	for _, files := range []string{apart, sh.write("merged.csv", "id,grade,formerIds\naxe,1,bow\n"), apart} {
		sh.serve("--catalog", files).Stop(syscall.SIGTERM)
	}
	// What is in force can be edited further.
	sh.serve("--catalog", sh.write(apart, "id,grade\naxe,best\nbow,poor\n")).Stop(syscall.SIGTERM)
}

const withBank = "containers: [{id: bag, capacity: 5}, {id: bank, capacity: 5}]"

func TestTheDiffAndTheLogSayWhatFilesRemove(t *testing.T) {
	t.Parallel()
	sh, _ := onSharedMongo(t)
	sh.catalog()
	sh.serve("--catalog", sh.write("catalog.yaml", withBank)).Stop(syscall.SIGTERM)
	match(t, `Removes the container \\"bank\\"`, sh.serve().Stop(syscall.SIGTERM))
	// With nothing published yet, a sheet alone keeps the settings that the files had.
	sh.run("catalog", "publish", "items.csv")
	match(t, `"bank"`, sh.run("catalog", "export"))

	sh.serve("--catalog", "catalog.yaml").Stop(syscall.SIGTERM)
	sh.write("catalog.yaml", "sources: [{file: items.csv, separator: ','}]")
	match(t, `Removes the container "bank"`, sh.run("catalog", "diff", "catalog.yaml"))
	match(t, `Removes the container \\"bank\\"`, sh.serve("--catalog", "catalog.yaml").Stop(syscall.SIGTERM))
}

func TestAStrayServersFilesNeverReachWhatIsPublished(t *testing.T) {
	t.Parallel()
	sh, _ := onSharedMongo(t)
	sh.catalog()
	sh.run("catalog", "publish", sh.write("catalog.yaml", withBank))
	sh.serve("--catalog", "items.csv").Stop(syscall.SIGTERM)
	sh.run("catalog", "publish", sh.write("items.csv", "id,name\naxe,Hatchet\n"))
	match(t, `(?s)"bank".*Hatchet`, sh.run("catalog", "export", "--revision", "3"))
}

func TestSizeNeverStopsAFileCatalog(t *testing.T) {
	t.Parallel()
	sh, _ := onSharedMongo(t)
	// Random bytes do not compress, so the revision is larger than one document can be.
	table, noise, random := []byte("id,icon\n"), make([]byte, 1<<20), rand.NewChaCha8([32]byte{})
	for row := range 17 {
		_, _ = random.Read(noise)
		table = fmt.Appendf(table, "item%d,x%x\n", row, noise)
	}
	succeed(t, os.WriteFile(filepath.Join(sh.dir, "items.csv"), table, 0o600))
	sh.serve("--catalog", "items.csv").Stop(syscall.SIGTERM)
	equal(t, strings.Contains(sh.run("catalog", "export"), fmt.Sprintf("x%x", noise)), true)
}
