package auth_test

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"encoding/base64"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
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

// listed returns a key as a key set has it, with more members if any are given.
func listed(name, more string) string {
	public := base64.RawURLEncoding.EncodeToString(keyNamed(name).Public().(ed25519.PublicKey))
	return fmt.Sprintf(`{"kty": "OKP", "crv": "Ed25519", "kid": %q, "x": %q%s}`, name, public, more)
}

func keySet(keys ...string) string { return `{"keys": [` + strings.Join(keys, ",") + `]}` }

// publishing returns a provider whose keys' URL answers with whatever text is stored.
func publishing(t *testing.T, text string) (auth.Provider, *atomic.Value) {
	var published atomic.Value
	published.Store(text)
	keys := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, published.Load())
	}))
	t.Cleanup(keys.Close)
	return auth.Provider{KeysURL: keys.URL, Issuer: "studio", Audiences: []string{"game"}}, &published
}

func trust(t *testing.T, provider auth.Provider) *auth.Authority {
	t.Helper()
	authority, _ := auth.New(secret)
	if err := authority.Trust(t.Context(), provider, slog.New(slog.NewTextHandler(t.Output(), nil))); err != nil {
		t.Fatal(err)
	}
	return authority
}

func expectRole(t *testing.T, name string, authority *auth.Authority, token string, want auth.Role) {
	t.Helper()
	if caller, err := authority.Verify(token); caller.Role != want || (want == "") != (fault.CodeOf(err) == fault.Unauthenticated) {
		t.Errorf("%s: got %+v, %v; want the role %q", name, caller, err, want)
	}
}

func TestProviderTokens(t *testing.T) {
	t.Parallel()
	provider, published := publishing(t, keySet(listed("one", "")))
	plain := trust(t, provider)
	provider.RoleClaim = "groups"
	withRoles := trust(t, provider)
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
		"a reader":         {claims: jwt.MapClaims{"groups": []any{"player", "reader"}}, plain: auth.Player, withRole: auth.Reader},
		"a designer":       {claims: jwt.MapClaims{"groups": []any{"reader", "designer"}}, plain: auth.Player, withRole: auth.Designer},
		"a foreign role":   {claims: jwt.MapClaims{"groups": "guild"}, plain: auth.Player, withRole: auth.Player},
		"another issuer":   {claims: jwt.MapClaims{"iss": "rival"}},
		"another audience": {claims: jwt.MapClaims{"aud": "sequel"}},
		"expired":          {claims: jwt.MapClaims{"exp": 1}},
		"no expiry":        {claims: jwt.MapClaims{"exp": nil}},
		"no subject":       {claims: jwt.MapClaims{"sub": 7.5}},
		"another key":      {key: "forged"},
	} {
		token := signed("one", cmp.Or(row.key, "one"), row.claims)
		expectRole(t, name, plain, token, row.plain)
		expectRole(t, name, withRoles, token, row.withRole)
	}
	public := []byte(keyNamed("one").Public().(ed25519.PublicKey))
	expectRole(t, "the public key as a secret", plain, issue(t, "one", jwt.SigningMethodHS256, public, nil), "")
	expectRole(t, "Satchel's own", plain, issue(t, "", jwt.SigningMethodHS256, []byte(secret), jwt.MapClaims{"role": "server"}), auth.Server)

	inUse := signed("one", "one", nil)
	caller, _ := withRoles.Verify(inUse)
	stream, stop := caller.WhileValid(t.Context())
	defer stop()
	published.Store(keySet(listed("two", "")))
	expectRole(t, "a new key", withRoles, signed("two", "two", nil), auth.Player)
	expectRole(t, "a withdrawn key", withRoles, signed("one", "one", jwt.MapClaims{"sub": "bob"}), "")
	expectRole(t, "a withdrawn key's token that was in use", withRoles, inUse, "")
	if cause := context.Cause(stream); cause == nil || !strings.Contains(cause.Error(), "withdrawn") {
		t.Errorf("a stream with a withdrawn key: got %v, want it ended", cause)
	}
}

func TestBadProvidersAreRefusedWithoutRepeatingTheirURL(t *testing.T) {
	t.Parallel()
	missing := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(missing.Close)
	for cause, provider := range map[string]auth.Provider{
		"not blank":     {KeysURL: missing.URL, Issuer: "studio", Audiences: []string{"game", ""}},
		"or its secret": {Issuer: "studio", Audiences: []string{"game"}},
		"Satchel's own": {Secret: secret, Issuer: "studio", Audiences: []string{"game"}},
		"weak":          {Secret: "hunter2", Issuer: "studio", Audiences: []string{"game"}},
		"an audience":   {KeysURL: missing.URL, Issuer: "studio"},
		"https://":      {KeysURL: "ftp" + strings.TrimPrefix(missing.URL, "http"), Issuer: "studio", Audiences: []string{"game"}},
		"404":           {KeysURL: missing.URL + "?key=hunter2", Issuer: "studio", Audiences: []string{"game"}},
	} {
		authority, _ := auth.New(secret)
		if err := authority.Trust(t.Context(), provider, slog.Default()); err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want it to mention %q", err, cause)
		}
	}
}

func signedBy(t *testing.T, name string, changes jwt.MapClaims) string {
	return issue(t, name, jwt.SigningMethodEdDSA, keyNamed(name), changes)
}

func TestOneBadKeySpoilsNoOther(t *testing.T) {
	t.Parallel()
	provider, _ := publishing(t, keySet(`7`, `{"kty": "RSA", "kid": "one", "n": "!"}`, `{"kty": "oct", "k": "AA"}`,
		strings.Replace(listed("twin", ""), "twin", "one", 1), listed("one", `, "x5c": ["AA=="], "x5t": "wrong"`),
		listed("sealing", `, "use": "enc"`), listed("other", `, "alg": "RS256"`)))
	authority := trust(t, provider)
	expectRole(t, "a key with a bad certificate and a shared id", authority, signedBy(t, "one", nil), auth.Player)
	expectRole(t, "a key for encryption", authority, signedBy(t, "sealing", nil), "")
	expectRole(t, "a key for another algorithm", authority, signedBy(t, "other", nil), "")
}

func TestAnAnswerWithoutKeysGivesNoStartAndWipesNothing(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"", "null", "{}", "<html>", `{"jwks_uri": "/keys"}`, keySet(), keySet(`{"kty": "new"}`)} {
		provider, published := publishing(t, keySet(listed("one", "")))
		running := trust(t, provider)
		published.Store(text)
		expectRole(t, "a token that has the keys fetched again", running, signedBy(t, "two", nil), "")
		expectRole(t, "after the answer "+text, running, signedBy(t, "one", nil), auth.Player)
		if starting, _ := auth.New(secret); starting.Trust(t.Context(), provider, slog.Default()) == nil {
			t.Errorf("it started with the answer %s", text)
		}
	}
}

func TestEveryTokenWithANewKeyWaitsForOneFetch(t *testing.T) {
	t.Parallel()
	provider, published := publishing(t, keySet(listed("one", "")))
	authority := trust(t, provider)
	published.Store(keySet(listed("two", "")))
	var requests sync.WaitGroup
	for i := range 20 {
		token := signedBy(t, "two", jwt.MapClaims{"sub": i})
		requests.Go(func() { expectRole(t, "a new key", authority, token, auth.Player) })
	}
	requests.Wait()
}

func TestProvidersClaims(t *testing.T) {
	t.Parallel()
	type claims = jwt.MapClaims
	platforms := auth.Provider{Audiences: []string{"ios", "game"}}
	cognito := auth.Provider{AudienceClaim: "client_id"}
	steam := auth.Provider{PlayerClaim: "steam.id", RoleClaim: "https://studio.example/roles"}
	auth0 := auth.Provider{PlayerClaim: "https://studio.example/app.player.id"}
	inAuth0s := claims{"https://studio.example/app": claims{"player": claims{"id": "bob"}}}
	for name, row := range map[string]struct {
		auth.Provider
		claims claims
		// want is the caller's id and roles, or part of the refusal.
		want string
	}{
		"one platform":         {platforms, claims{"aud": []string{"web", "ios"}}, "ann [player]"},
		"another platform":     {platforms, claims{"aud": "game"}, "ann [player]"},
		"no platform":          {platforms, claims{"aud": "web"}, "aud is not"},
		"client_id":            {cognito, claims{"aud": nil, "client_id": "game"}, "ann [player]"},
		"another client_id":    {cognito, claims{"client_id": "sequel"}, "client_id is not"},
		"an unasked client_id": {platforms, claims{"aud": nil, "client_id": "game"}, "aud is not"},
		"a long number":        {steam, claims{"steam": claims{"id": 76561198012345679}}, "76561198012345679 [player]"},
		"no player id":         {steam, nil, "as its steam.id"},
		"a path below a URL":   {auth0, inAuth0s, "bob [player]"},
		"staff":                {steam, claims{steam.RoleClaim: "support"}, "ann [support]"},
		"two roles":            {steam, claims{steam.RoleClaim: []string{"designer", "support"}}, "ann [support designer]"},
		"a clock ahead":        {platforms, claims{"nbf": time.Now().Unix() + 2}, "ann [player]"},
		"iat in milliseconds":  {platforms, claims{"iat": time.Now().UnixMilli()}, "counts seconds"},
	} {
		provider, _ := publishing(t, keySet(listed("one", "")))
		row.KeysURL, row.Issuer = provider.KeysURL, provider.Issuer
		if row.Audiences == nil {
			row.Audiences = provider.Audiences
		}
		caller, err := trust(t, row.Provider).Verify(signedBy(t, "one", row.claims))
		if got := fmt.Sprint(caller.ID, " ", caller.Roles(), err); !strings.Contains(got, row.want) {
			t.Errorf("%s: got %s, want %s", name, got, row.want)
		}
	}
}

func TestAProvidersSecretGivesNoRoleOfSatchels(t *testing.T) {
	t.Parallel()
	const theirs = "a secret that the provider signs with: 0123456789"
	authority := trust(t, auth.Provider{
		Secret: theirs, Issuer: "studio", Audiences: []string{"game"}, RoleClaim: "app_metadata.role",
	})
	for name, row := range map[string]struct {
		secret string
		claims jwt.MapClaims
		want   auth.Role
	}{
		"its own role":        {theirs, jwt.MapClaims{"role": "authenticated"}, auth.Player},
		"its own admin":       {theirs, jwt.MapClaims{"role": "admin"}, auth.Player},
		"its public key":      {theirs, jwt.MapClaims{"role": "anon", "sub": nil}, ""},
		"the chosen claim":    {theirs, jwt.MapClaims{"app_metadata": jwt.MapClaims{"role": "reader"}}, auth.Reader},
		"another issuer":      {theirs, jwt.MapClaims{"iss": "rival"}, ""},
		"another audience":    {theirs, jwt.MapClaims{"aud": "sequel"}, ""},
		"Satchel's admin":     {secret, jwt.MapClaims{"role": "admin", "iss": nil}, auth.Admin},
		"Satchel's, mistyped": {secret, jwt.MapClaims{"role": "Support"}, ""},
		"neither secret":      {secret + "!", nil, ""},
	} {
		expectRole(t, name, authority, issue(t, "", jwt.SigningMethodHS256, []byte(row.secret), row.claims), row.want)
	}
	expectRole(t, "a key pair", authority, signedBy(t, "one", nil), "")
}
