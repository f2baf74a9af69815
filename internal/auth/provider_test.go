package auth_test

import (
	"cmp"
	"crypto/ed25519"
	"encoding/base64"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"satchel/internal/auth"
	"satchel/internal/fault"
)

func keyNamed(name string) ed25519.PrivateKey {
	return ed25519.NewKeyFromSeed(fmt.Appendf(nil, "%32s", name))
}

func issue(t *testing.T, id string, method jwt.SigningMethod, key any, changes jwt.MapClaims) string {
	claims := jwt.MapClaims{"iss": "studio", "aud": "game", "sub": "ann", "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(claims, changes)
	token := jwt.NewWithClaims(method, claims)
	token.Header["kid"] = id
	signed, err := token.SignedString(key)
	if err != nil {
		t.Fatal(err)
	}
	return signed
}

// trusting returns an authority whose provider publishes the key with whatever name is stored.
func trusting(t *testing.T, roleClaim string) (*auth.Authority, *atomic.Value) {
	var published atomic.Value
	published.Store("one")
	keys := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		name := published.Load().(string)
		_, _ = fmt.Fprintf(w, `{"keys": [{"kty": "OKP", "crv": "Ed25519", "kid": %q, "x": %q}]}`,
			name, base64.RawURLEncoding.EncodeToString(keyNamed(name).Public().(ed25519.PublicKey)))
	}))
	t.Cleanup(keys.Close)
	authority, _ := auth.New(secret)
	if err := authority.Trust(t.Context(), auth.Provider{KeysURL: keys.URL, Issuer: "studio", Audience: "game", RoleClaim: roleClaim}, slog.Default()); err != nil {
		t.Fatal(err)
	}
	return authority, &published
}

func expectRole(t *testing.T, name string, authority *auth.Authority, token string, want auth.Role) {
	t.Helper()
	if caller, err := authority.Verify(token); caller.Role != want || (want == "") != (fault.CodeOf(err) == fault.Unauthenticated) {
		t.Errorf("%s: got %+v, %v; want the role %q", name, caller, err, want)
	}
}

func TestProviderTokens(t *testing.T) {
	t.Parallel()
	plain, _ := trusting(t, "")
	withRoles, published := trusting(t, "groups")
	signed := func(id, key string, changes jwt.MapClaims) string {
		return issue(t, id, jwt.SigningMethodEdDSA, keyNamed(key), changes)
	}
	for name, row := range map[string]struct {
		claims          jwt.MapClaims
		key             string
		plain, withRole auth.Role
	}{
		"a player":         {plain: auth.Player, withRole: auth.Player},
		"another claim":    {claims: jwt.MapClaims{"role": "admin", "": "admin"}, plain: auth.Player, withRole: auth.Player},
		"a role":           {claims: jwt.MapClaims{"groups": "support"}, plain: auth.Player, withRole: auth.Support},
		"a list of roles":  {claims: jwt.MapClaims{"groups": []any{jwt.MapClaims{}, "support", "admin"}}, plain: auth.Player, withRole: auth.Admin},
		"a foreign role":   {claims: jwt.MapClaims{"groups": "guild"}, plain: auth.Player, withRole: auth.Player},
		"another issuer":   {claims: jwt.MapClaims{"iss": "rival"}},
		"another audience": {claims: jwt.MapClaims{"aud": "sequel"}},
		"expired":          {claims: jwt.MapClaims{"exp": 1}},
		"no expiry":        {claims: jwt.MapClaims{"exp": nil}},
		"no subject":       {claims: jwt.MapClaims{"sub": 7}},
		"another key":      {key: "forged"},
	} {
		token := signed("one", cmp.Or(row.key, "one"), row.claims)
		expectRole(t, name, plain, token, row.plain)
		expectRole(t, name, withRoles, token, row.withRole)
	}
	public := []byte(keyNamed("one").Public().(ed25519.PublicKey))
	expectRole(t, "the public key as a secret", plain, issue(t, "one", jwt.SigningMethodHS256, public, nil), "")
	expectRole(t, "Satchel's own", plain, issue(t, "", jwt.SigningMethodHS256, []byte(secret), jwt.MapClaims{"role": "server"}), auth.Server)

	published.Store("two")
	expectRole(t, "a new key", withRoles, signed("two", "two", nil), auth.Player)
	expectRole(t, "a withdrawn key", withRoles, signed("one", "one", jwt.MapClaims{"sub": "bob"}), "")
}

func TestBadProvidersAreRefusedWithoutRepeatingTheirURL(t *testing.T) {
	t.Parallel()
	missing := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(missing.Close)
	for cause, provider := range map[string]auth.Provider{
		"an audience": {KeysURL: missing.URL, Issuer: "studio"},
		"https://":    {KeysURL: "ftp" + strings.TrimPrefix(missing.URL, "http"), Issuer: "studio", Audience: "game"},
		"404":         {KeysURL: missing.URL + "?key=hunter2", Issuer: "studio", Audience: "game"},
	} {
		authority, _ := auth.New(secret)
		if err := authority.Trust(t.Context(), provider, slog.Default()); err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want it to mention %q", err, cause)
		}
	}
}
