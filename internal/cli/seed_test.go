//go:build unix

package cli_test

import (
	"strings"
	"testing"
)

func TestSeedResumesWithAndWithoutAServer(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	sh.env = append(sh.env, "SATCHEL_CATALOG="+sh.catalog())
	seed := func(players, items string) string {
		t.Helper()
		output := sh.run("seed", "--players", players, "--items", items)
		return strings.Join(match(t, `^Created (\d+) players in \S+ s; (\d+) were there already`, output), " new, ") + " old"
	}
	equal(t, seed("2", "3-4"), "2 new, 0 old")

	s, token := sh.serve(), sh.token("--role", "admin")
	equal(t, s.ask(token, `mutation { grantItem(playerId: "player1", input: {prototypeId: "axe"}) { itemCount } }`), `{"grantItem":{"itemCount":5}}`)
	equal(t, seed("3", "7"), "1 new, 2 old")
	equal(t, s.ask(token, `{ players { nodes { id inventory { itemCount } } } }`), `{"players":{"nodes":[`+
		`{"id":"player0","inventory":{"itemCount":3}},{"id":"player1","inventory":{"itemCount":5}},{"id":"player2","inventory":{"itemCount":7}}]}}`)
}

func TestSeedRefusals(t *testing.T) {
	t.Parallel()
	sh, _ := onSharedMongo(t)
	sh.refuses("give --catalog or --demo", "seed", "--players", "1")
	for flags, cause := range map[string]string{
		"--players 0":                   "at least 1",
		"--players 1 --items 5-2":       "is not a number such as",
		"--players 1 --container attic": "attic",
	} {
		sh.refuses(cause, strings.Fields("seed --catalog "+sh.catalog()+" "+flags)...)
	}
	equal(t, sh.serve().ask(sh.token("--role", "admin"), playerIDs), noPlayers)
}
