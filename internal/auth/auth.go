// Package auth signs, checks and revokes the tokens that say who is calling. What each role may do is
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
	"satchel/store"
)

const (
	// cachedTokenBytes bounds the tokens whose signatures need not be checked again.
	cachedTokenBytes = 16 << 20
	cacheEntryBytes  = 384
	// maxClockLead is how far ahead of this server's clock a token's nbf and iat may be. A later iat is refused
	// because it would put the token beyond a revocation's reach.
	maxClockLead = time.Minute
)

var secretMethods = []string{"HS256"}

type claims struct {
	jwt.RegisteredClaims
	Role Role `json:"role,omitempty"`

	// Only a provider's token has these.
	playerID     string
	alsoDesigner bool
	key          *publicKey
}

// Authority signs and checks HS256 tokens, and checks those of a [Provider].
type Authority struct {
	secret   []byte
	accepted jwt.VerificationKeySet
	parser   *jwt.Parser
	provider *trusted
	known    *otter.Cache[string, Caller]
	revoked  revocations
	streams  streams
}

// New refuses a secret that could be guessed.
func New(secret string) (*Authority, error) {
	a := &Authority{
		secret: []byte(secret),
		parser: newParser(secretMethods),
		known: otter.Must(&otter.Options[string, Caller]{
			MaximumWeight: cachedTokenBytes,
			Weigher:       func(token string, _ Caller) uint32 { return uint32(cacheEntryBytes + len(token)) },
		}),
		revoked: revocations{before: map[store.SubjectHash]int64{}},
		streams: streams{open: map[*stream]bool{}},
	}
	if err := a.Accept(secret); err != nil {
		return nil, err
	}
	return a, nil
}

// newParser's leeway covers exp too, but [Caller.Check] then holds a token to that exactly.
func newParser(methods []string, more ...jwt.ParserOption) *jwt.Parser {
	return jwt.NewParser(append(more, jwt.WithValidMethods(methods), jwt.WithJSONNumber(),
		jwt.WithExpirationRequired(), jwt.WithIssuedAt(), jwt.WithLeeway(maxClockLead))...)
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
	now := time.Now()
	signed := &claims{Role: role, RegisteredClaims: jwt.RegisteredClaims{
		Subject: subject, IssuedAt: jwt.NewNumericDate(now), ExpiresAt: jwt.NewNumericDate(now.Add(lifetime)),
	}}
	if _, err := a.callerFrom(signed); err != nil {
		return "", err
	}
	return jwt.NewWithClaims(jwt.SigningMethodHS256, signed).SignedString(a.secret)
}

// Verify returns the caller that a token names, or an UNAUTHENTICATED error.
func (a *Authority) Verify(token string) (Caller, error) {
	caller, found := a.known.GetIfPresent(token)
	if !found {
		parsed, err := a.parse(token)
		if err == nil {
			caller, err = a.callerFrom(parsed)
		}
		if errors.Is(err, jwt.ErrTokenUsedBeforeIssued) {
			err = errors.New("the token's iat is in the future; it counts seconds, and its issuer's clock must be right")
		}
		if err != nil {
			return Caller{}, fault.New(fault.Unauthenticated, "%v", err)
		}
		// The copy lets go of whatever the token was cut from.
		a.known.Set(strings.Clone(token), caller)
	}
	if err := caller.Check(); err != nil {
		return Caller{}, err
	}
	return caller, nil
}

func (a *Authority) parse(token string) (*claims, error) {
	if a.provider != nil {
		header, _, err := a.parser.ParseUnverified(token, jwt.MapClaims{})
		if err == nil && slices.Contains(keyPairMethods, header.Method.Alg()) {
			return a.provider.parseWithKeys(token, header)
		}
		if a.provider.Secret != "" {
			parsed, err := a.provider.parse(a.provider.secretParser, token, []byte(a.provider.Secret))
			if !errors.Is(err, jwt.ErrSignatureInvalid) {
				return parsed, err
			}
		}
	}
	parsed := &claims{}
	_, err := a.parser.ParseWithClaims(token, parsed, func(*jwt.Token) (any, error) { return a.accepted, nil })
	if errors.Is(err, jwt.ErrSignatureInvalid) {
		return nil, errors.New("its signature is not by this server's secret; " +
			"`satchel token` needs the server's --data-dir or secret")
	}
	return parsed, err
}

func (a *Authority) callerFrom(c *claims) (Caller, error) {
	role, id := cmp.Or(c.Role, Player), cmp.Or(c.playerID, c.Subject)
	switch {
	case !slices.Contains(roles, role):
		return Caller{}, fmt.Errorf("the role %.40q is not one of %s; "+
			"an identity provider that has roles of its own needs --jwks-url or --jwks-secret", role, roles)
	case role == Player && id == "":
		return Caller{}, errors.New("a player's token needs the player's id as its subject")
	}
	id = cmp.Or(id, string(role))
	token := &credential{authority: a, subjects: []store.SubjectHash{store.HashSubject(id)}, key: c.key}
	if c.Subject != "" && c.Subject != id {
		token.subjects = append(token.subjects, store.HashSubject(c.Subject))
	}
	if c.IssuedAt != nil {
		// Whatever its issuer's clock says, a token that is here was issued by now.
		token.issued = min(max(c.IssuedAt.Unix(), 0), time.Now().Unix())
	}
	caller := Caller{ID: id, Role: role, AlsoDesigner: c.alsoDesigner, Expires: c.ExpiresAt.Time, token: token}
	return caller, inventory.CheckID("the token's subject", id)
}
