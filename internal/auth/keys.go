package auth

import (
	"context"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"slices"
	"sync/atomic"
	"time"

	"github.com/MicahParks/jwkset"
	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"
)

const (
	keysRefreshInterval = 5 * time.Minute
	// A token with an unknown key has the keys fetched again, but no more often than this.
	unknownKeyInterval = 30 * time.Second
	// unknownKeyWait is the longest that such a token waits.
	unknownKeyWait   = 5 * time.Second
	keysFetchTimeout = 30 * time.Second
	maxKeySetBytes   = 4 << 20
	maxRedirects     = 10
)

// publicKey is a key that a provider signs with.
type publicKey struct {
	id, algorithm string
	key           any
	// digest identifies the key itself, since a provider may give its id to another.
	digest [sha256.Size]byte
}

// keySet follows a provider's JSON Web Key Set. jwkset's own HTTP client refuses a whole set for one bad key, and
// takes an empty set in place of a good one.
type keySet struct {
	current atomic.Pointer[[]*publicKey]
	// refresh fetches the keys again, and keeps the last ones if that fails.
	refresh func()
	// Fetches share one flight, so that a slow answer cannot replace a newer one.
	flight  singleflight.Group
	unknown *rate.Limiter
}

// followKeys fetches a key set, and keeps it current until ctx ends. It calls refreshed after each later fetch.
func followKeys(ctx context.Context, address string, refreshed func(), log *slog.Logger) (*keySet, error) {
	if parsed, err := url.Parse(address); err != nil || !isPrivateChannel(parsed) {
		return nil, errors.New("the keys' URL must start with https://, or be on this machine")
	}
	keys, err := fetchKeys(ctx, address, log)
	if err != nil {
		return nil, fmt.Errorf("fetch the identity provider's keys: %w", err)
	}
	set := &keySet{unknown: rate.NewLimiter(rate.Every(unknownKeyInterval), 1)}
	set.current.Store(&keys)
	set.refresh = func() {
		keys, err := fetchKeys(ctx, address, log)
		if err != nil {
			log.WarnContext(ctx, "the identity provider's keys cannot be fetched; the last ones stay in use",
				"error", err)
			return
		}
		set.current.Store(&keys)
		refreshed()
	}
	go every(ctx, keysRefreshInterval, func() { <-set.refreshIf(func() bool { return true }) })
	return set, nil
}

// refreshIf joins the fetch that is under way, or starts one if that is allowed.
func (s *keySet) refreshIf(allowed func() bool) <-chan singleflight.Result {
	return s.flight.DoChan("", func() (_ any, _ error) {
		if allowed() {
			s.refresh()
		}
		return
	})
}

func (s *keySet) has(key *publicKey) bool {
	return slices.ContainsFunc(*s.current.Load(), func(held *publicKey) bool { return held.digest == key.digest })
}

// candidates returns the keys that may have signed a token. If there are none, it looks for new keys first.
func (s *keySet) candidates(token *jwt.Token) []*publicKey {
	if known := s.matching(token); len(known) > 0 {
		return known
	}
	select {
	case <-s.refreshIf(s.unknown.Allow):
	case <-time.After(unknownKeyWait):
	}
	return s.matching(token)
}

func (s *keySet) matching(token *jwt.Token) (keys []*publicKey) {
	id, named := token.Header["kid"]
	for _, key := range *s.current.Load() {
		if (!named || id == key.id) && (key.algorithm == "" || key.algorithm == token.Method.Alg()) {
			keys = append(keys, key)
		}
	}
	return keys
}

func isPrivateChannel(address *url.URL) bool {
	host := address.Hostname()
	isLocal := host == "localhost" || net.ParseIP(host).IsLoopback()
	return address.Scheme == "https" || address.Scheme == "http" && isLocal
}

var keysClient = &http.Client{
	Timeout: keysFetchTimeout,
	CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		if !isPrivateChannel(next.URL) || len(earlier) >= maxRedirects {
			return errors.New("the keys' URL redirects to an address without https://, or too often")
		}
		return nil
	},
}

// fetchKeys returns at least one key. Its errors leave out the address, which may hold a password.
func fetchKeys(ctx context.Context, address string, log *slog.Logger) ([]*publicKey, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	response, err := keysClient.Do(request)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer response.Body.Close() //nolint:errcheck // only read
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the answer has the status %d", response.StatusCode)
	}
	var set struct{ Keys []json.RawMessage }
	if err := json.NewDecoder(io.LimitReader(response.Body, maxKeySetBytes)).Decode(&set); err != nil {
		return nil, fmt.Errorf("the answer is not a JSON Web Key Set: %w", err)
	}
	var keys []*publicKey
	for i, text := range set.Keys {
		switch key, err := parseKey(text); {
		case err != nil:
			log.WarnContext(ctx, "one of the identity provider's keys is left out", "index", i, "error", err)
		case key != nil:
			keys = append(keys, key)
		}
	}
	if len(keys) == 0 {
		return nil, errors.New("the answer has no RSA, ECDSA or Ed25519 signing key; " +
			"the URL should be the jwks_uri in the provider's /.well-known/openid-configuration")
	}
	return keys, nil
}

// parseKey returns nil for a key that is not for signing.
func parseKey(text []byte) (*publicKey, error) {
	var listed jwkset.JWKMarshal
	if err := json.Unmarshal(text, &listed); err != nil || listed.USE == jwkset.UseEnc {
		return nil, err
	}
	// Only the key's own numbers are read. Its certificates and their thumbprints play no part in checking a
	// signature, and some providers get them wrong.
	bare := jwkset.JWKMarshal{KTY: listed.KTY, CRV: listed.CRV, X: listed.X, Y: listed.Y, N: listed.N, E: listed.E}
	parsed, err := jwkset.NewJWKFromMarshal(bare, jwkset.JWKReadOptions{})
	if err != nil {
		return nil, err
	}
	switch key := parsed.Key().(type) {
	case *rsa.PublicKey, *ecdsa.PublicKey, ed25519.PublicKey:
		encoded, err := x509.MarshalPKIXPublicKey(key)
		return &publicKey{listed.KID, string(listed.ALG), key, sha256.Sum256(encoded)}, err
	default:
		return nil, fmt.Errorf("a key on the curve %s cannot sign", listed.CRV)
	}
}
