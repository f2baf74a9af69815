package auth

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/golang-jwt/jwt/v5"
)

// keyPairMethods leave out HMAC, with which anyone could sign using a public key.
var keyPairMethods = []string{"RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"}

// Provider is a game's own identity provider. A claim's name may be a path, such as app_metadata.role.
type Provider struct {
	// KeysURL serves its public keys as a JSON Web Key Set. Secret is for its HS256 tokens. It needs one, or both.
	KeysURL, Secret string
	Issuer          string
	// A token must have one of the Audiences in its AudienceClaim, which defaults to aud.
	Audiences     []string
	AudienceClaim string
	// PlayerClaim holds a player's id, and defaults to sub.
	PlayerClaim string
	// RoleClaim holds a role, or a list of them. Without it, every token is a player's.
	RoleClaim string
}

type trusted struct {
	Provider
	// keys is nil without a KeysURL.
	keys                        *keySet
	keyPairParser, secretParser *jwt.Parser
}

// Trust accepts a provider's tokens, and keeps its keys current until ctx ends.
// It must be called after [Authority.Accept], and not once the authority is in use.
func (a *Authority) Trust(ctx context.Context, provider Provider, log *slog.Logger) (err error) {
	if err := a.checkProvider(provider); err != nil {
		return err
	}
	provider.AudienceClaim = cmp.Or(provider.AudienceClaim, "aud")
	provider.PlayerClaim = cmp.Or(provider.PlayerClaim, "sub")
	issuer := jwt.WithIssuer(provider.Issuer)
	t := &trusted{
		Provider:      provider,
		keyPairParser: newParser(keyPairMethods, issuer),
		secretParser:  newParser(secretMethods, issuer),
	}
	if provider.KeysURL != "" {
		if t.keys, err = followKeys(ctx, provider.KeysURL, a.streams.recheck, log); err != nil {
			return err
		}
	}
	a.provider = t
	return nil
}

func (a *Authority) checkProvider(provider Provider) error {
	isProviders := func(own jwt.VerificationKey) bool {
		secret, _ := own.([]byte)
		return string(secret) == provider.Secret
	}
	switch {
	case provider.Issuer == "" || len(provider.Audiences) == 0 || slices.Contains(provider.Audiences, ""):
		return errors.New("a provider needs an issuer and an audience that is not blank, " +
			"or its tokens for other games would work here")
	case provider.KeysURL == "" && provider.Secret == "":
		return errors.New("a provider needs the URL of its keys, or its secret")
	case provider.Secret == "":
		return nil
	case slices.ContainsFunc(a.accepted.Keys, isProviders):
		return errors.New("the provider's secret must not be Satchel's own too, or its roles would count as Satchel's")
	}
	return checkSecret(provider.Secret)
}

// parseWithKeys checks a token that is signed with a key pair. header is the same token, not yet verified.
func (t *trusted) parseWithKeys(token string, header *jwt.Token) (*claims, error) {
	if t.keys == nil {
		return nil, errors.New("the token is signed with a key pair, and this server has no --jwks-url")
	}
	err := errors.New("the token's key is not one of the identity provider's")
	for _, candidate := range t.keys.candidates(header) {
		var parsed *claims
		if parsed, err = t.parse(t.keyPairParser, token, candidate.key); err == nil {
			parsed.key = candidate
		}
		if !errors.Is(err, jwt.ErrTokenSignatureInvalid) {
			return parsed, err
		}
	}
	return nil, err
}

// parse checks a token, and turns the provider's claims into Satchel's.
func (t *trusted) parse(parser *jwt.Parser, token string, key any) (*claims, error) {
	sent := jwt.MapClaims{}
	if _, err := parser.ParseWithClaims(token, sent, func(*jwt.Token) (any, error) { return key, nil }); err != nil {
		return nil, err
	}
	audiences := valuesOf(claimAt(sent, t.AudienceClaim))
	if !slices.ContainsFunc(t.Audiences, func(own string) bool { return slices.Contains(audiences, any(own)) }) {
		return nil, fmt.Errorf("the token's %s is not an audience of this server", t.AudienceClaim)
	}
	parsed := &claims{}
	// The parser has checked both times.
	parsed.ExpiresAt, _ = sent.GetExpirationTime()
	parsed.IssuedAt, _ = sent.GetIssuedAt()
	parsed.Role, parsed.alsoDesigner = t.rolesIn(sent)
	parsed.Subject = idOf(sent["sub"])
	if parsed.Role == Player {
		// There is no falling back on sub, which could be another player's id.
		if parsed.playerID = idOf(claimAt(sent, t.PlayerClaim)); parsed.playerID == "" {
			return nil, fmt.Errorf("a player's token needs the player's id as its %s", t.PlayerClaim)
		}
	}
	return parsed, nil
}

// rolesIn returns the highest role that a token claims. A provider's other roles mean nothing here.
func (t *trusted) rolesIn(sent jwt.MapClaims) (highest Role, alsoDesigner bool) {
	if t.RoleClaim == "" {
		return Player, false
	}
	claimed := valuesOf(claimAt(sent, t.RoleClaim))
	isClaimed := func(role Role) bool { return slices.Contains(claimed, any(string(role))) }
	for _, role := range roles {
		if isClaimed(role) {
			return role, (role == Server || role == Support) && isClaimed(Designer)
		}
	}
	return Player, false
}

// claimAt follows a dotted path. The longest name comes first, since Auth0's claims are named by URLs, which have
// dots of their own.
func claimAt(claims map[string]any, path string) any {
	if value, found := claims[path]; found {
		return value
	}
	for dot := strings.LastIndex(path, "."); dot >= 0; dot = strings.LastIndex(path[:dot], ".") {
		if inner, isObject := claims[path[:dot]].(map[string]any); isObject {
			return claimAt(inner, path[dot+1:])
		}
	}
	return nil
}

// valuesOf returns the values of a claim that may be a list.
func valuesOf(claim any) []any {
	if list, isList := claim.([]any); isList {
		return list
	}
	return []any{claim}
}

// idOf returns a claim that is text, or the exact digits of a whole number, and otherwise "".
func idOf(claim any) string {
	if number, is := claim.(json.Number); is && !strings.ContainsAny(string(number), ".eE") {
		return string(number)
	}
	id, _ := claim.(string)
	return id
}
