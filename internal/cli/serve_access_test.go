//go:build unix

package cli_test

import (
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"testing"
)

const viewerRole = `{ viewer { role } }`

func TestSecretsRotateAndNoneIsLogged(t *testing.T) {
	t.Parallel()
	const newSecret, admin = "the next secret: 0123456789abcdefghij", `{"viewer":{"role":"admin"}}`
	sh, _ := onSharedMongo(t)
	oldToken, newToken := sh.token("--role", "admin", "--jwt-secret", strongSecret), sh.token("--role", "admin", "--jwt-secret", newSecret)
	during := sh.serve("--jwt-secret", newSecret, "--jwt-also-accept", strongSecret)
	equal(t, during.ask(oldToken, viewerRole), admin)
	equal(t, during.ask(newToken, viewerRole), admin)
	after := sh.serve("--jwt-secret", newSecret)
	equal(t, after.ask(oldToken, viewerRole), "UNAUTHENTICATED")
	send(t, http.MethodPost, after.URL+"/graphql", `{"token": "`+newToken, "Authorization: Bearer "+newToken, "Content-Type: application/json", "Accept: text/event-stream")

	written := during.Stop(syscall.SIGTERM) + after.Stop(syscall.SIGTERM)
	for _, secret := range []string{strongSecret, newSecret, oldToken, newToken} {
		equal(t, strings.Contains(written, secret), false)
	}
}

func TestRefusalsDoNotRepeatASecret(t *testing.T) {
	t.Parallel()
	sh, _ := onSharedMongo(t)
	host := match(t, `SATCHEL_MONGO_URI=mongodb://([^/]+)`, strings.Join(sh.env, "\n"))[0]
	attempts := [][]string{{"--jwt-secret", "hunter2"}, {"--jwt-also-accept", "hunter2"}, {"--tls-cert", "absent", "--tls-key", "hunter2"}}
	for _, password := range []string{"hunter2", "hunter2%zz", "hunter2/x", "hunter2:x", "x@hunter2"} {
		attempts = append(attempts, []string{"--mongo-uri", fmt.Sprintf("mongodb://ann:%s@%s/?directConnection=true", password, host)})
	}
	for _, flags := range attempts {
		if written, err := sh.command(flags...).CombinedOutput(); err == nil || len(written) == 0 || strings.Contains(string(written), "hunter2") {
			t.Errorf("%v: %v, %s", flags, err, written)
		}
	}
}

func TestAccessAndLoadVariables(t *testing.T) {
	t.Parallel()
	sh, _ := onSharedMongo(t)
	sh.refuses("--player-operations: no .graphql file", "--player-operations", ".")
	sh.refuses("--allow-origin takes", "--allow-origin", "https://game.example/")
	sh.refuses("an issuer and an audience", "--jwks-issuer", "studio")
	sh.write("role.graphql", viewerRole)
	sh.env = append(sh.env, "SATCHEL_PLAYER_OPERATIONS=.", "SATCHEL_PLAYER_RATE=1")
	s, token := sh.serve(), sh.token("--role", "player", "--player", "ann")
	equal(t, s.ask(token, viewerRole), `{"viewer":{"role":"player"}}`)
	answer := s.ask(token, `{ __typename }`)
	equal(t, answer, "FORBIDDEN")
	for sent := 0; answer == "FORBIDDEN" && sent < 1000; sent++ {
		answer = s.ask(token, `{ __typename }`)
	}
	equal(t, answer, "RATE_LIMITED")
}
