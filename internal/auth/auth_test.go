package auth_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"satchel/internal/auth"
	"satchel/internal/fault"
)

const secret = "a secret that only tests use: 0123456789"

func TestVerify(t *testing.T) {
	t.Parallel()
	authority, err := auth.New(secret)
	if err != nil {
		t.Fatal(err)
	}
	signed := func(method jwt.SigningMethod, key any, claims jwt.MapClaims) string {
		token, err := jwt.NewWithClaims(method, claims).SignedString(key)
		if err != nil {
			t.Fatal(err)
		}
		return token
	}
	token := func(claims jwt.MapClaims) string { return signed(jwt.SigningMethodHS256, []byte(secret), claims) }
	later := time.Now().Add(time.Hour).Unix()
	soon := time.Now().Unix() + 2
	admin := jwt.MapClaims{"role": "admin", "exp": later}

	for token, want := range map[string]auth.Caller{
		token(admin): {ID: "admin", Role: auth.Admin, Expires: time.Unix(later, 0)},
		// Its issuer's clock is two seconds ahead.
		token(jwt.MapClaims{"sub": "bob", "exp": later, "nbf": soon, "iat": soon}): {ID: "bob", Role: auth.Player, Expires: time.Unix(later, 0)},
		token(jwt.MapClaims{"sub": "ann", "exp": later}):                           {ID: "ann", Role: auth.Player, Expires: time.Unix(later, 0)},
	} {
		for range 2 { // The second answer is remembered.
			got, err := authority.Verify(token)
			if got.ID != want.ID || got.Role != want.Role || !got.Expires.Equal(want.Expires) || err != nil {
				t.Errorf("got %+v, %v; want %+v", got, err, want)
			}
		}
	}
	for name, token := range map[string]string{
		"expired":              token(jwt.MapClaims{"role": "admin", "exp": 1}),
		"just expired":         token(jwt.MapClaims{"role": "admin", "exp": time.Now().Unix() - 1}),
		"issued in the future": token(jwt.MapClaims{"role": "admin", "exp": later, "iat": later - 1}),
		"no exp":               token(jwt.MapClaims{"role": "admin"}),
		"not yet valid":        token(jwt.MapClaims{"role": "admin", "exp": later, "nbf": later - 1}),
		"unknown role":         token(jwt.MapClaims{"role": "root", "exp": later}),
		"no player":            token(jwt.MapClaims{"exp": later}),
		"malformed player":     token(jwt.MapClaims{"sub": "a\x1fb", "exp": later}),
		"alg none":             signed(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, admin),
		"another algorithm":    signed(jwt.SigningMethodHS512, []byte(secret), admin),
		"wrong secret":         signed(jwt.SigningMethodHS256, []byte(secret+"!"), admin),
		"empty":                "",
	} {
		if got, err := authority.Verify(token); got != (auth.Caller{}) || fault.CodeOf(err) != fault.Unauthenticated {
			t.Errorf("%s: got %+v, %v; want UNAUTHENTICATED", name, got, err)
		}
	}
}

func TestWeakSecretsAreRefused(t *testing.T) {
	t.Parallel()
	for _, weak := range []string{"", "changeme", secret[:31], strings.Repeat("secret", 10)} {
		if _, err := auth.New(weak); err == nil {
			t.Errorf("%q was accepted", weak)
		}
	}
}

func TestCommandsStartedTogetherShareOneStoredSecret(t *testing.T) {
	t.Parallel()
	folder, secrets := filepath.Join(t.TempDir(), "data"), make([]string, 8)
	var commands sync.WaitGroup
	for i := range secrets {
		commands.Go(func() {
			var err error
			if secrets[i], err = auth.StoredSecret(folder); err != nil {
				t.Error(err)
			}
		})
	}
	commands.Wait()
	for _, stored := range secrets {
		if _, err := auth.New(stored); err != nil || stored != secrets[0] {
			t.Errorf("got %q, %v; want %q", stored, err, secrets[0])
		}
	}
	if files, err := os.ReadDir(folder); err != nil || len(files) != 1 {
		t.Errorf("the folder holds %v, %v; want one file", files, err)
	}
}
