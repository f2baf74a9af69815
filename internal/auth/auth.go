// Package auth signs and checks the tokens that say who is calling. What each role may do is
// decided in resolvers/access.go.
package auth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/maypok86/otter/v2"

	"satchel/internal/fault"
	"satchel/inventory"
)

// Role is a token's role claim.
type Role string

// The roles.
const (
	Player  Role = inventory.PlayerRole
	Support Role = "support"
	Server  Role = "server"
	Admin   Role = "admin"
)

// Valid reports whether this is one of the roles.
func (r Role) Valid() bool { return r == Player || r == Support || r == Server || r == Admin }

// Caller is who a request comes from.
type Caller struct {
	// ID is the token's subject, or the role's name if a token that is not a player's has none.
	ID      string
	Role    Role
	Expires time.Time
}

type callerKey struct{}

// WithCaller returns a context that carries the caller.
func WithCaller(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// CallerOf returns the context's caller, or one with no role.
func CallerOf(ctx context.Context) Caller {
	caller, _ := ctx.Value(callerKey{}).(Caller)
	return caller
}

type claims struct {
	jwt.RegisteredClaims
	Role Role `json:"role,omitempty"`
}

// cachedTokenBytes bounds the tokens whose signatures need not be checked again.
const cachedTokenBytes = 8 << 20

// Authority signs and checks HS256 tokens.
type Authority struct {
	secret []byte
	parser *jwt.Parser
	known  *otter.Cache[string, Caller]
}

// New refuses a secret that could be guessed.
func New(secret string) (*Authority, error) {
	if err := checkSecret(secret); err != nil {
		return nil, err
	}
	return &Authority{
		secret: []byte(secret),
		parser: jwt.NewParser(jwt.WithValidMethods([]string{"HS256"}), jwt.WithExpirationRequired()),
		known: otter.Must(&otter.Options[string, Caller]{
			MaximumWeight: cachedTokenBytes,
			Weigher:       func(token string, _ Caller) uint32 { return uint32(len(token)) },
		}),
	}, nil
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
	if caller, found := a.known.GetIfPresent(token); found && time.Now().Before(caller.Expires) {
		return caller, nil
	}
	caller, err := a.parse(token)
	if err != nil {
		return Caller{}, fault.New(fault.Unauthenticated, "%v", err)
	}
	a.known.Set(token, caller)
	return caller, nil
}

func (a *Authority) parse(token string) (Caller, error) {
	var parsed claims
	if _, err := a.parser.ParseWithClaims(token, &parsed, func(*jwt.Token) (any, error) { return a.secret, nil }); err != nil {
		return Caller{}, err
	}
	return parsed.caller()
}

func (c *claims) caller() (Caller, error) {
	role := cmp.Or(c.Role, Player)
	switch {
	case !role.Valid():
		return Caller{}, fmt.Errorf("the role %.40q is not player, support, server or admin", role)
	case role == Player && c.Subject == "":
		return Caller{}, errors.New("a player's token needs the player's id as its subject")
	}
	caller := Caller{ID: cmp.Or(c.Subject, string(role)), Role: role, Expires: c.ExpiresAt.Time}
	return caller, inventory.CheckID("the token's subject", caller.ID)
}
