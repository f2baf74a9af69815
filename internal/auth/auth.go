// Package auth signs and checks the tokens that say who is calling. What each role may do is
// decided in resolvers/access.go.
package auth

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/maypok86/otter/v2"

	"satchel/internal/fault"
	"satchel/inventory"
)

type claims struct {
	jwt.RegisteredClaims
	Role Role `json:"role,omitempty"`
}

const (
	// cachedTokenBytes bounds the tokens whose signatures need not be checked again.
	cachedTokenBytes = 16 << 20
	cacheEntryBytes  = 384
	// recheckAfter lets a key that a provider has withdrawn stop working.
	recheckAfter = 5 * time.Minute
)

// Authority signs and checks HS256 tokens, and checks those of a [Provider].
type Authority struct {
	secret   []byte
	accepted jwt.VerificationKeySet
	parser   *jwt.Parser
	provider *trusted
	known    *otter.Cache[string, verified]
}

type verified struct {
	Caller
	until time.Time
}

// New refuses a secret that could be guessed.
func New(secret string) (*Authority, error) {
	a := &Authority{
		secret: []byte(secret),
		parser: jwt.NewParser(jwt.WithValidMethods([]string{"HS256"}), jwt.WithExpirationRequired()),
		known: otter.Must(&otter.Options[string, verified]{
			MaximumWeight: cachedTokenBytes,
			Weigher:       func(token string, _ verified) uint32 { return uint32(cacheEntryBytes + len(token)) },
		}),
	}
	if err := a.Accept(secret); err != nil {
		return nil, err
	}
	return a, nil
}

// Accept adds a secret whose tokens are valid, for changing secrets without downtime.
// It must not be called once the authority is in use.
func (a *Authority) Accept(secret string) error {
	if err := checkSecret(secret); err != nil {
		return err
	}
	a.accepted.Keys = append(a.accepted.Keys, []byte(secret))
	return nil
}

// Sign returns a token for a role. The subject is the player's id, or else a name for the history.
func (a *Authority) Sign(role Role, subject string, lifetime time.Duration) (string, error) {
	signed := &claims{jwt.RegisteredClaims{Subject: subject, ExpiresAt: jwt.NewNumericDate(time.Now().Add(lifetime))}, role}
	if _, err := signed.caller(); err != nil {
		return "", err
	}
	return jwt.NewWithClaims(jwt.SigningMethodHS256, signed).SignedString(a.secret)
}

// Verify returns the caller that a token names, or an UNAUTHENTICATED error.
func (a *Authority) Verify(token string) (Caller, error) {
	if known, found := a.known.GetIfPresent(token); found && time.Now().Before(known.until) {
		return known.Caller, nil
	}
	caller, err := a.parse(token)
	if err != nil {
		return Caller{}, fault.New(fault.Unauthenticated, "%v", err)
	}
	until := time.Now().Add(recheckAfter)
	if caller.Expires.Before(until) {
		until = caller.Expires
	}
	// The copy lets go of whatever the token was cut from.
	a.known.Set(strings.Clone(token), verified{caller, until})
	return caller, nil
}

func (a *Authority) parse(token string) (Caller, error) {
	if a.provider != nil && signedWithKeyPair(token) {
		return a.provider.parse(token)
	}
	var parsed claims
	_, err := a.parser.ParseWithClaims(token, &parsed, func(*jwt.Token) (any, error) { return a.accepted, nil })
	if errors.Is(err, jwt.ErrSignatureInvalid) {
		return Caller{}, errors.New("its signature is not by this server's secret; `satchel token` needs the server's --data-dir or secret")
	} else if err != nil {
		return Caller{}, err
	}
	return parsed.caller()
}

func (c *claims) caller() (Caller, error) {
	role := cmp.Or(c.Role, Player)
	switch {
	case !slices.Contains(roles, role):
		return Caller{}, fmt.Errorf("the role %.40q is not one of %s", role, roles)
	case role == Player && c.Subject == "":
		return Caller{}, errors.New("a player's token needs the player's id as its subject")
	}
	caller := Caller{ID: cmp.Or(c.Subject, string(role)), Role: role, Expires: c.ExpiresAt.Time}
	return caller, inventory.CheckID("the token's subject", caller.ID)
}
