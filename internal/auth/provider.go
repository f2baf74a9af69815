package auth

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/MicahParks/keyfunc/v3"
	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/time/rate"
)

const (
	keysRefreshInterval = 15 * time.Minute
	// A token with an unknown key has the keys fetched again, but no more often than this.
	unknownKeyInterval = 30 * time.Second
	// unknownKeyWait is the longest that such a token waits.
	unknownKeyWait   = 5 * time.Second
	keysFetchTimeout = 30 * time.Second
)

// keyPairMethods leave out HMAC, with which anyone could sign using a public key.
var keyPairMethods = []string{"RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"}

// Provider is a game's own identity provider.
type Provider struct {
	// KeysURL serves its public keys as a JSON Web Key Set.
	KeysURL          string
	Issuer, Audience string
	// RoleClaim names the claim that holds a role, or a list with one. Without it, every token is a player's.
	RoleClaim string
}

type trusted struct {
	keys      jwt.Keyfunc
	parser    *jwt.Parser
	roleClaim string
}

// Trust fetches a provider's keys, keeps them current until ctx ends, and accepts its tokens.
// It must not be called once the authority is in use.
func (a *Authority) Trust(ctx context.Context, provider Provider, log *slog.Logger) error {
	if provider.Issuer == "" || provider.Audience == "" {
		return errors.New("a provider needs an issuer and an audience, or its tokens for other games would work here")
	}
	if address, err := url.Parse(provider.KeysURL); err != nil || !isPrivateChannel(address) {
		return errors.New("the keys' URL must start with https://, or be on this machine")
	}
	keys, err := keyfunc.NewDefaultOverrideCtx(ctx, []string{provider.KeysURL}, keyfunc.Override{
		HTTPTimeout: keysFetchTimeout, NoErrorReturnFirstHTTPReq: new(false), RefreshInterval: keysRefreshInterval,
		RefreshUnknownKID: rate.NewLimiter(rate.Every(unknownKeyInterval), 1), RateLimitWaitMax: unknownKeyWait,
		RefreshErrorHandlerFunc: func(string) func(context.Context, error) {
			return func(ctx context.Context, err error) {
				log.WarnContext(ctx, "the identity provider's keys cannot be fetched; the last ones stay in use", "error", withoutURL(err, provider.KeysURL))
			}
		},
	})
	if err != nil {
		return fmt.Errorf("fetch the identity provider's keys: %s", withoutURL(err, provider.KeysURL))
	}
	a.provider = &trusted{keys.Keyfunc, jwt.NewParser(jwt.WithValidMethods(keyPairMethods), jwt.WithExpirationRequired(),
		jwt.WithIssuer(provider.Issuer), jwt.WithAudience(provider.Audience)), provider.RoleClaim}
	return nil
}

func isPrivateChannel(address *url.URL) bool {
	host := address.Hostname()
	return address.Scheme == "https" || address.Scheme == "http" && (host == "localhost" || net.ParseIP(host).IsLoopback())
}

// withoutURL describes an error without the address, which may hold a password or key.
func withoutURL(err error, address string) string {
	if request, is := errors.AsType[*url.Error](err); is {
		err = request.Err
	}
	return strings.ReplaceAll(err.Error(), address, "the keys' URL")
}

func signedWithKeyPair(token string) bool {
	parsed, _, err := jwt.NewParser().ParseUnverified(token, jwt.MapClaims{})
	return err == nil && slices.Contains(keyPairMethods, parsed.Method.Alg())
}

func (t *trusted) parse(token string) (Caller, error) {
	parsed := jwt.MapClaims{}
	if _, err := t.parser.ParseWithClaims(token, parsed, t.keys); errors.Is(err, jwt.ErrTokenUnverifiable) {
		return Caller{}, errors.New("the token's key is not one of the identity provider's")
	} else if err != nil {
		return Caller{}, err
	}
	subject, _ := parsed.GetSubject()        // One that is not text counts as none.
	expires, _ := parsed.GetExpirationTime() // The parser required it.
	return (&claims{jwt.RegisteredClaims{Subject: subject, ExpiresAt: expires}, t.roleIn(parsed)}).caller()
}

// roleIn returns the highest role that a token claims. A provider's other roles mean nothing here.
func (t *trusted) roleIn(parsed jwt.MapClaims) Role {
	if t.roleClaim == "" {
		return Player
	}
	claimed, isList := parsed[t.roleClaim].([]any)
	if !isList {
		claimed = []any{parsed[t.roleClaim]}
	}
	for _, role := range []Role{Admin, Server, Support} {
		if slices.Contains(claimed, any(string(role))) {
			return role
		}
	}
	return Player
}
