//go:build unix

package cli_test

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// providerKey is one of an identity provider's signing keys.
type providerKey struct {
	t  *testing.T
	id string
	*rsa.PrivateKey
}

func newProviderKey(t *testing.T, id string) *providerKey {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	succeed(t, err)
	return &providerKey{t, id, key}
}

func (k *providerKey) issue(changes jwt.MapClaims) string {
	claims := jwt.MapClaims{"iss": "studio", "aud": "game", "sub": "ann", "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(claims, changes)
	token := jwt.NewWithClaims(jwt.SigningMethodRS256, claims)
	token.Header["kid"] = k.id
	signed, err := token.SignedString(k.PrivateKey)
	succeed(k.t, err)
	return signed
}

func TestTokensFromAnIdentityProvider(t *testing.T) {
	t.Parallel()
	const (
		viewer    = `{ viewer { id role } }`
		ann       = `{"viewer":{"id":"ann","role":"player"}}`
		createAnn = `mutation { createPlayer(id: "ann") { id } }`
		grant     = `mutation { grantItem(playerId: "ann", input: {prototypeId: "axe"}) { itemCount } }`
	)
	old, next := newProviderKey(t, "old"), newProviderKey(t, "next")
	var published atomic.Pointer[providerKey]
	published.Store(old)
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		key := published.Load()
		_, _ = fmt.Fprintf(w, `{"keys": [{"kty": "RSA", "use": "sig", "alg": "RS256", "kid": %q, "e": "AQAB", "n": %q}]}`,
			key.id, base64.RawURLEncoding.EncodeToString(key.N.Bytes()))
	}))
	t.Cleanup(provider.Close)
	sh, _ := onSharedMongo(t)
	flags := []string{"--catalog", sh.catalog(), "--jwks-url", provider.URL, "--jwks-issuer", "studio", "--jwks-audience", "game"}
	plain, withRoles := sh.serve(flags...), sh.serve(append(flags, "--jwks-role-claim", "groups")...)

	equal(t, plain.ask(sh.token("--role", "server"), createAnn), `{"createPlayer":{"id":"ann"}}`)
	staff := old.issue(jwt.MapClaims{"role": "admin", "groups": []string{"guild", "server"}})
	equal(t, plain.ask(staff, viewer), ann)
	equal(t, plain.ask(staff, grant), "FORBIDDEN")
	equal(t, withRoles.ask(staff, viewer), `{"viewer":{"id":"ann","role":"server"}}`)
	equal(t, withRoles.ask(staff, grant), `{"grantItem":{"itemCount":1}}`)
	for _, s := range []*server{plain, withRoles} {
		player := old.issue(jwt.MapClaims{"role": "admin"})
		equal(t, s.ask(player, `{ inventory(playerId: "ann") { itemCount } }`), `{"inventory":{"itemCount":1}}`)
		equal(t, s.ask(player, `{ inventory(playerId: "bob") { itemCount } }`), "FORBIDDEN")
		equal(t, s.ask(old.issue(jwt.MapClaims{"iss": "rival"}), viewer), "UNAUTHENTICATED")
		equal(t, s.ask(old.issue(jwt.MapClaims{"aud": "sequel"}), viewer), "UNAUTHENTICATED")
	}

	published.Store(next)
	equal(t, plain.ask(next.issue(nil), viewer), ann)
	equal(t, plain.ask(old.issue(jwt.MapClaims{"sub": "bob"}), viewer), "UNAUTHENTICATED")

	provider.Close()
	equal(t, plain.ask(next.issue(jwt.MapClaims{"sub": "cat"}), viewer), `{"viewer":{"id":"cat","role":"player"}}`)
	sh.refuses("fetch the identity provider's keys", flags...)
}
