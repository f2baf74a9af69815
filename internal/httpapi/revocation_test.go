package httpapi_test

import (
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"satchel/internal/apitest"
	"satchel/internal/auth"
	"satchel/internal/fault"
	"satchel/internal/mongotest"
)

const whoAmI = `{ viewer { id } }`

func revoke(server *apitest.Server, subject string) *apitest.Response {
	return server.Admin().Do(`mutation($s: ID!) { revokeTokens(subject: $s) }`, apitest.Vars{"s": subject})
}

// withClaims returns a client whose token a game's own backend has signed.
func withClaims(server *apitest.Server, claims jwt.MapClaims) *apitest.Client {
	claims["exp"] = time.Now().Add(time.Hour).Unix()
	client := server.Admin()
	client.Token = must(jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(apitest.Secret)))
	return client
}

func TestRevokingEndsEarlierTokensAndNoLaterOne(t *testing.T) {
	t.Parallel()
	server := withAnn(t, apitest.Config{})
	earlier := []*apitest.Client{
		server.As(auth.Player, "ann"),
		server.As(auth.Support, "ann"),
		withClaims(server, jwt.MapClaims{"sub": "ann"}),
		withClaims(server, jwt.MapClaims{"sub": "ann", "iat": time.Now().Unix() + 50}),
	}
	for _, client := range earlier {
		client.Do(whoAmI, nil).OK()
	}
	bob, justBefore := server.As(auth.Player, "bob"), server.As(auth.Server, "ann")
	moment := must(time.Parse(time.RFC3339, revoke(server, "ann").Text("revokeTokens")))
	justAfter := server.As(auth.Player, "ann")

	same(t, moment.After(time.Now()), false)
	commands := server.Record(func() {
		for _, client := range append(earlier, justBefore) {
			client.Do(whoAmI, nil).Refused(fault.Unauthenticated, "revoked")
		}
		withClaims(server, jwt.MapClaims{"sub": "ann", "jti": "new"}).Do(whoAmI, nil).Refused(fault.Unauthenticated, "no iat")
		justAfter.Do(whoAmI, nil).OK()
		bob.Do(whoAmI, nil).OK()
	})
	same(t, len(commands), 0)
	revoke(server, "").Refused(fault.InvalidInput, "subject")
}

func TestRevokingEndsStreamsOnAnotherServer(t *testing.T) {
	overBothTransports(t, func(t *testing.T, open opener) {
		first := withAnn(t, apitest.Config{})
		second := apitest.Start(t, first.Config)
		var following sync.WaitGroup
		following.Go(func() { second.Authority.FollowRevocations(t.Context(), second.Store, slog.Default()) })
		t.Cleanup(following.Wait)
		anns := open(t, second, second.As(auth.Player, "ann").Token, versionsAfter(0))
		admins := open(t, second, second.Admin().Token, versionsAfter(1))
		same(t, anns.data(t), atVersion(1))

		revoke(first, "ann").OK()
		anns.endsWith(t, fault.Unauthenticated, "revoked")
		grant(first, "")
		same(t, admins.data(t), atVersion(2))
	})
}

func TestAnAdminWhoRevokesThemselvesIsAnsweredAndThenCutOff(t *testing.T) {
	t.Parallel()
	server := withAnn(t, apitest.Config{})
	// A token with no subject goes by its role.
	token := server.Admin().Token
	idle, busy := dial(t, server, token), dial(t, server, token)
	busy.send("subscribe", "1", object{"query": `mutation { revokeTokens(subject: "admin") }`})
	same(t, strings.HasPrefix(stream(busy.next).data(t), `{"revokeTokens":"2`), true)
	idle.closesWith(4403)
	dial(t, server, token).closesWith(4403)
	server.Admin().Do(whoAmI, nil).OK()
}

func TestRevocationsFromManyServersAtOnceReachALaterOne(t *testing.T) {
	t.Parallel()
	for _, uri := range []string{mongotest.URI(t), mongotest.Standalone(t)} {
		first := apitest.Start(t, apitest.Config{URI: uri, Catalog: oneSword})
		servers := []*apitest.Server{first, apitest.Start(t, first.Config)}
		tokens := make([]string, 40)
		var revoking sync.WaitGroup
		for i := range tokens {
			subject := fmt.Sprint("player", i)
			tokens[i] = first.As(auth.Player, subject).Token
			revoking.Go(func() { same(t, revoke(servers[i%2], subject).Code(), "") })
		}
		revoking.Wait()
		later := apitest.Start(t, first.Config)
		same(t, later.Authority.ReadRevocations(t.Context(), later.Store), nil)
		for _, token := range tokens {
			_, err := later.Authority.Verify(token)
			same(t, fault.CodeOf(err), fault.Unauthenticated)
		}
	}
}
