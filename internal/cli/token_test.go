//go:build unix

package cli_test

import (
	"strings"
	"testing"
	"time"

	"satchel/internal/auth"
)

func TestTokenCarriesItsRoleSubjectAndLifetime(t *testing.T) {
	t.Parallel()
	sh := newShell(t, "SATCHEL_JWT_SECRET="+strongSecret)
	authority, err := auth.New(strongSecret)
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		flags    string
		want     auth.Caller
		lifetime time.Duration
	}{
		{"--role admin", auth.Caller{ID: "admin", Role: auth.Admin}, 24 * time.Hour},
		{"--role player --player ada", auth.Caller{ID: "ada", Role: auth.Player}, 24 * time.Hour},
		{"--role reader --name prometheus", auth.Caller{ID: "prometheus", Role: auth.Reader}, 24 * time.Hour},
		{"--role designer", auth.Caller{ID: "designer", Role: auth.Designer}, 24 * time.Hour},
		{"--role server --name matchmaker --lifetime 720h", auth.Caller{ID: "matchmaker", Role: auth.Server}, 720 * time.Hour},
	} {
		earliest := time.Now().Truncate(time.Second)
		got, err := authority.Verify(sh.token(strings.Fields(test.flags)...))
		if issued := got.Expires.Add(-test.lifetime); err != nil || issued.Before(earliest) || issued.After(time.Now()) {
			t.Errorf("%s: expires %v, %v; want %v from now", test.flags, got.Expires, err, test.lifetime)
		}
		equal(t, auth.Caller{ID: got.ID, Role: got.Role}, test.want)
	}
}

func TestTokenWorksOnlyWithItsDataFolder(t *testing.T) {
	t.Parallel()
	sh, _ := onSharedMongo(t)
	s := sh.serve()
	equal(t, s.ask(sh.token("--role", "support"), playerIDs), noPlayers)
	equal(t, s.ask(sh.token("--role", "support", "--data-dir", "other"), playerIDs), "UNAUTHENTICATED")
}

func TestTokenRefusals(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	for flags, cause := range map[string]string{
		"":                                      "--role",
		"--role king":                           `but got "king"`,
		"--role player":                         "needs --player",
		"--role player --player ada --name bob": "can't be used together",
		"--role admin --lifetime 0s":            "must be positive",
		"--role admin --jwt-secret short":       "the JWT secret is weak",
	} {
		sh.refuses(cause, strings.Fields("token "+flags)...)
	}
}
