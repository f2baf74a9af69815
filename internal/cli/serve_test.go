//go:build unix

package cli_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"satchel/internal/sample"
)

const (
	playerIDs    = `{ players { nodes { id } } }`
	noPlayers    = `{"players":{"nodes":[]}}`
	everything   = `{ players { nodes { id createdAt attributes inventory { version items { nodes { id quantity } } } } } }`
	strongSecret = "0123456789abcdefghijklmnopqrstuvwxyz"
)

func TestDemoStartsFromNothingAndKeepsItsData(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	first := sh.serve("--demo")
	token := match(t, `#token=(\S+)`, first.Banner)[0]
	equal(t, first.Banner, fmt.Sprintf(`Satchel is serving %[1]s/graphql
  Data:        %[2]s (database satchel_demo)
  Catalog:     33 prototypes
  Dashboard:   %[1]s/#token=%[3]s
  Playground:  %[1]s/playground#token=%[3]s
`, first.URL, filepath.Join(sh.dir, "satchel-data"), token))
	status, _ := send(t, http.MethodGet, first.URL+"/playground", "")
	equal(t, status, http.StatusOK)

	// The line is taken apart as a shell would, since a machine with Go may have no curl.
	curl := match(t, `(?m)^curl (\S+) -H '([^']*)' -H '([^']*)' -d '([^']*)'$`, first.ReadThrough("curl "))
	_, answer := send(t, http.MethodPost, curl[0], curl[3], curl[1], curl[2])
	equal(t, answer, `{"data":{"inventory":{"itemCount":13,"items":{"nodes":[{"quantity":8,"prototype":{"name":"Festival Cake"}},`+
		`{"quantity":24,"prototype":{"name":"Firebloom"}},{"quantity":1,"prototype":{"name":"Iron Helm"}}]}}}}`)

	equal(t, first.ask(token, `mutation {
		removeItem(playerId: "player0", input: {prototypeId: "iron-helm", quantity: 1}) { itemCount }
		updatePlayer(id: "player0", input: {set: {level: 99}}) { id }
	}`), `{"removeItem":{"itemCount":12},"updatePlayer":{"id":"player0"}}`)
	before := first.ask(token, everything)
	equal(t, len(decode[struct{ Players struct{ Nodes []any } }](t, before).Players.Nodes), sample.Players)
	first.Stop(os.Interrupt)

	equal(t, sh.serve("--demo").ask(token, everything), before)
}

func TestWithoutDemoNothingIsSeededAndNoTokenIsLogged(t *testing.T) {
	t.Parallel()
	sh, database := onSharedMongo(t)
	s := sh.serve()
	token := sh.token("--role", "admin")
	equal(t, s.ask(token, playerIDs), noPlayers)
	equal(t, s.ask("", playerIDs), "UNAUTHENTICATED")
	equal(t, s.Stop(syscall.SIGTERM), fmt.Sprintf(`Satchel is serving %[1]s/graphql
  Data:        the database %[2]s at --mongo-uri
  Catalog:     0 prototypes
  Dashboard:   %[1]s/
  Playground:  %[1]s/playground (sign in with: satchel token --role admin)
`, s.URL, database))
}

func TestDemoNeverWritesIntoARealDatabase(t *testing.T) {
	t.Parallel()
	sh, database := onSharedMongo(t)
	token := sh.token("--role", "admin")
	sh.serve("--demo").Stop(syscall.SIGTERM)
	equal(t, sh.serve().ask(token, playerIDs), noPlayers)

	// A real database may happen to have the name that the demo would choose.
	live := sh.serve("--database", database+"_live_demo")
	live.ask(token, `mutation { createPlayer(id: "ada") { id } }`)
	for _, command := range [][]string{{"serve"}, {"seed", "--players", "1"}, {"bench", "churn", "--rounds", "1"}} {
		sh.refuses("has players that the demo did not make", append(command, "--demo", "--database", database+"_live")...)
	}
	equal(t, live.ask(token, playerIDs), `{"players":{"nodes":[{"id":"ada"}]}}`)
}

func TestVariablesStandForFlagsAndFlagsWin(t *testing.T) {
	t.Parallel()
	sh, database := onSharedMongo(t)
	sh.env = append(sh.env, "SATCHEL_DEMO=true", "SATCHEL_CATALOG="+sh.catalog(), "SATCHEL_JWT_SECRET="+strongSecret)
	s := sh.serve()
	equal(t, match(t, `the database (\S+)`, s.Banner)[0], database+"_demo")
	token := newShell(t).token("--role", "admin", "--jwt-secret", strongSecret)
	equal(t, s.ask(token, `{ prototypes { nodes { id } } }`), `{"prototypes":{"nodes":[{"id":"axe"},{"id":"bow"}]}}`)

	s = sh.serve("--demo=false", "--catalog", sh.write("other.csv", "id,maxStack\ncap,1\n"))
	equal(t, s.ask(token, `{ players { nodes { id } } prototypes { nodes { id } } }`), `{"players":{"nodes":[]},"prototypes":{"nodes":[{"id":"cap"}]}}`)

	sh = newShell(t, "SATCHEL_DATA_DIR=elsewhere")
	sh.token("--role", "admin")
	secrets, _ := filepath.Glob(filepath.Join(sh.dir, "*", "jwt-secret"))
	equal(t, strings.Join(secrets, " "), filepath.Join(sh.dir, "elsewhere", "jwt-secret"))
}

func TestServerRefusesToStartAndSaysWhy(t *testing.T) {
	t.Parallel()
	sh, _ := onSharedMongo(t)
	sh.refuses("the JWT secret is weak", "--jwt-secret", "hunter2")
	sh.refuses("the JWT secret is weak", "--demo", "--jwt-secret", strings.Repeat("ab", 32))
	sh.refuses("absent.csv", "--catalog", "absent.csv")
	sh.refuses("is repeated", "--catalog", sh.write("twice.csv", "id\naxe\naxe\n"))
	sh.refuses("unknown flag --dmeo", "--dmeo")
	sh.refuses("choose another address with --listen", "--listen", strings.TrimPrefix(sh.serve().URL, "http://"))
}

func TestHelpShowsThatTheDefaultIsLoopback(t *testing.T) {
	t.Parallel()
	equal(t, match(t, `Where to listen \(default:\s+(\S+)\)`, newShell(t).run("serve", "--help"))[0], "127.0.0.1:8080")
}
