package httpapi_test

import (
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"satchel/internal/apitest"
	"satchel/internal/auth"
	"satchel/internal/fault"
	"satchel/internal/httpapi"
	"satchel/internal/mongotest"
)

// withAnn starts a server where the player ann has one change behind her.
func withAnn(t *testing.T, config apitest.Config) *apitest.Server {
	config.Catalog = oneSword
	server := apitest.Start(t, config)
	server.Admin().Do(`mutation { createPlayer(id: "ann") { id } }`, nil).OK()
	grant(server, "")
	return server
}

func grant(server *apitest.Server, note string) {
	server.Admin().Do(`mutation($a: JSON) { grantItem(playerId: "ann", input: {prototypeId: "sword", attributes: $a}, options: {reason: "gift"}) { version } }`,
		apitest.Vars{"a": object{"note": note}}).OK()
}

func versionsAfter(version int) string {
	return fmt.Sprintf(`subscription { inventoryChanged(playerId: "ann", afterVersion: %d) { version } }`, version)
}

func atVersion(version int) string {
	return fmt.Sprintf(`{"inventoryChanged":{"version":%d}}`, version)
}

func TestChangesArriveFromAnotherServerWithoutWhatAPlayerMayNotRead(t *testing.T) {
	overBothTransports(t, func(t *testing.T, open opener) {
		writer := withAnn(t, apitest.Config{})
		reader := apitest.Start(t, writer.Config)
		changes := open(t, reader, reader.As(auth.Player, "ann").Token,
			`subscription { inventoryChanged(playerId: "ann", afterVersion: 0) { version reason items { prototype { id } } } }`)
		for version := 1; version <= 3; version++ {
			same(t, changes.data(t), fmt.Sprintf(`{"inventoryChanged":{"items":[{"prototype":{"id":"sword"}}],"reason":null,"version":%d}}`, version))
			grant(writer, "")
		}
	})
}

func TestWithoutAfterVersionOnlyNewChangesArrive(t *testing.T) {
	t.Parallel()
	server := withAnn(t, apitest.Config{})
	// An event stream's headers come once the subscription is set up.
	changes := overEvents(t, server, server.Admin().Token, `subscription { inventoryChanged(playerId: "ann") { version } }`)
	grant(server, "")
	same(t, changes.data(t), atVersion(2))
}

func TestAfterVersionMissesAndRepeatsNothing(t *testing.T) {
	overBothTransports(t, func(t *testing.T, open opener) {
		server := withAnn(t, apitest.Config{})
		const archived, last = 120, 150
		// Long reasons soon push older changes out of the inventory's document.
		change := `mutation { grantItem(playerId: "ann", input: {prototypeId: "sword"}, options: {reason: "` + strings.Repeat("r", 500) + `"}) { version } }`
		write := func(count int) {
			for range count {
				same(t, server.Admin().Do(change, nil).Code(), "")
			}
		}
		server.SetCatalog(apitest.Files{"items.json": `[{"id": "sword", "maxStack": 1000}]`})
		write(archived - 1)
		var writing sync.WaitGroup
		defer writing.Wait()
		writing.Go(func() { write(last - archived) })
		seen := 0
		for _, reconnectAt := range []int{3, 125, last} {
			changes := open(t, server, server.Admin().Token, versionsAfter(seen))
			for ; seen < reconnectAt; seen++ {
				same(t, changes.data(t), atVersion(seen+1))
			}
		}
	})
}

func TestStreamsRefuseWhatPostRefuses(t *testing.T) {
	overBothTransports(t, func(t *testing.T, open opener) {
		server := withAnn(t, apitest.Config{})
		admin, bob := server.Admin().Token, server.As(auth.Player, "bob").Token
		open(t, server, bob, versionsAfter(0)).endsWith(t, fault.Forbidden, "only that player")
		open(t, server, bob, `mutation { erasePlayer(id: "ann") }`).endsWith(t, fault.Forbidden, "erasePlayer")
		open(t, server, admin, versionsAfter(2)).endsWith(t, fault.ResyncRequired, "at version 1")
		open(t, server, admin, `subscription { inventoryChanged(playerId: "zed") { version } }`).endsWith(t, fault.PlayerNotFound, "zed")
		open(t, server, admin, `subscription { nonsense }`).endsWith(t, fault.InvalidInput, "nonsense")
		same(t, open(t, server, bob, `{ viewer { id } }`).data(t), `{"viewer":{"id":"bob"}}`)
		server.Admin().Do(versionsAfter(0), nil).Refused(fault.InvalidInput, "needs a WebSocket")
	})
}

func TestSubscriptionEndsWithItsToken(t *testing.T) {
	overBothTransports(t, func(t *testing.T, open opener) {
		server := withAnn(t, apitest.Config{})
		token := must(server.Authority.Sign(auth.Player, "ann", 8*time.Second))
		open(t, server, token, versionsAfter(1)).endsWith(t, fault.Unauthenticated, "expired")
	})
}

func TestSubscriptionNeedsAReplicaSet(t *testing.T) {
	t.Parallel()
	server := withAnn(t, apitest.Config{URI: mongotest.Standalone(t)})
	response := must(overSocket(t, server, server.Admin().Token, versionsAfter(0))())
	same(t, strings.Contains(response.Errors[0].Message, "replica set"), true)
}

func TestStoppingCutsStreamsWithoutCompletingThem(t *testing.T) {
	overBothTransports(t, func(t *testing.T, open opener) {
		server := withAnn(t, apitest.Config{})
		changes := open(t, server, server.Admin().Token, versionsAfter(0))
		same(t, changes.data(t), atVersion(1))
		server.API.EndStreams()
		if _, err := changes(); !errors.Is(err, io.ErrUnexpectedEOF) {
			same(t, websocket.CloseStatus(err), websocket.StatusGoingAway)
		}
	})
}

// The player's last free subscription is given back only when the server drops the reader.
func TestSlowReaderIsDroppedAndAPlayersSubscriptionsAreLimited(t *testing.T) {
	overBothTransports(t, func(t *testing.T, open opener) {
		server := withAnn(t, apitest.Config{Adjust: func(c *httpapi.Config) { c.StreamTimeout = 5 * time.Second }})
		token := server.As(auth.Player, "ann").Token
		for range httpapi.MaxSubscriptionsPerPlayer - 1 {
			same(t, overEvents(t, server, token, versionsAfter(0)).data(t), atVersion(1))
		}
		var copies strings.Builder
		for i := range 30 {
			fmt.Fprintf(&copies, "a%d: items { after { ownAttributes } } ", i)
		}
		slow := open(t, server, token, `subscription { inventoryChanged(playerId: "ann", afterVersion: 0) {`+copies.String()+`} }`)
		slow.data(t)
		open(t, server, token, versionsAfter(0)).endsWith(t, fault.LimitExceeded, "at most 32 subscriptions")
		for range 20 {
			grant(server, strings.Repeat("x", 30_000))
		}
		for retry := time.Tick(100 * time.Millisecond); must(overEvents(t, server, token, versionsAfter(0))()).Code() != ""; {
			<-retry
		}
		var err error
		for err == nil {
			_, err = slow()
		}
		same(t, err == io.EOF, false) //nolint:errorlint // only the bare error means complete
	})
}

func TestSocketsAreClosedWithAReason(t *testing.T) {
	t.Parallel()
	server := withAnn(t, apitest.Config{})
	dial(t, server, "nonsense").closesWith(4403)
	dial(t, server, strings.Repeat("x", httpapi.MaxInitBytes)).closesWith(websocket.StatusMessageTooBig)
	s := must(tryDial(t, server, nil))
	s.send("subscribe", "1", object{"query": versionsAfter(0)})
	s.closesWith(4401)
	s = dial(t, server, server.Admin().Token)
	s.send("connection_init", "", object{})
	s.closesWith(4429)
	s = dial(t, server, server.Admin().Token)
	s.send("subscribe", "1", object{"query": versionsAfter(1)})
	s.send("subscribe", "1", object{"query": versionsAfter(1)})
	s.closesWith(4409)
	s = dial(t, server, server.Admin().Token)
	s.send("subscribe", "", object{"query": versionsAfter(1)})
	s.closesWith(4400)
	s = dial(t, server, server.Admin().Token)
	s.send("nonsense", "", nil)
	s.closesWith(4400)

	hasty := apitest.Start(t, apitest.Config{Catalog: oneSword, Adjust: func(c *httpapi.Config) { c.StreamTimeout = time.Millisecond }})
	must(tryDial(t, hasty, nil)).closesWith(4408)
}

func TestOneSocketHasLimitedSubscriptions(t *testing.T) {
	t.Parallel()
	server := withAnn(t, apitest.Config{})
	s := dial(t, server, server.Admin().Token)
	for id := range httpapi.MaxOperationsPerSocket + 1 {
		s.send("subscribe", strconv.Itoa(id), object{"query": versionsAfter(1)})
	}
	stream(s.next).endsWith(t, fault.LimitExceeded, "at most 100 subscriptions")
	grant(server, "")
	for range httpapi.MaxOperationsPerSocket {
		same(t, stream(s.next).data(t), atVersion(2))
	}
}

func TestCompleteEndsASubscriptionAndFreesItsID(t *testing.T) {
	t.Parallel()
	server := withAnn(t, apitest.Config{})
	s := dial(t, server, server.Admin().Token)
	s.send("subscribe", "1", object{"query": versionsAfter(0)})
	same(t, stream(s.next).data(t), atVersion(1))
	s.send("complete", "1", nil)
	s.send("subscribe", "1", object{"query": `subscription { inventoryChanged(playerId: "ann", afterVersion: 0) { reason } }`})
	for range 3 {
		same(t, stream(s.next).data(t), `{"inventoryChanged":{"reason":"gift"}}`)
		grant(server, "")
	}
}

func TestAnInvalidOperationGetsAnErrorMessageAndNoMore(t *testing.T) {
	t.Parallel()
	server := withAnn(t, apitest.Config{})
	s := dial(t, server, server.Admin().Token)
	s.send("subscribe", "1", object{"query": `{ nonsense }`})
	s.send("ping", "", nil)
	for _, want := range []string{"connection_ack", "error", "pong"} {
		var message struct{ Type string }
		same(t, wsjson.Read(t.Context(), s.Conn, &message), nil)
		same(t, message.Type, want)
	}
}

func TestAClientWhoStallsTheCloseHandshakeIsCut(t *testing.T) {
	t.Parallel()
	server := withAnn(t, apitest.Config{})
	conn := must(new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(server.URL, "http://")))
	defer conn.Close() //nolint:errcheck // the server has closed it
	const upgrade = "GET /graphql HTTP/1.1\r\nHost: satchel\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n" +
		"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"
	const headerOf100Bytes = "\x81\xe4mask"
	must(io.WriteString(conn, upgrade+headerOf100Bytes))
	same(t, conn.SetReadDeadline(time.Now().Add(time.Minute)), nil)
	received, err := io.ReadAll(conn)
	same(t, err, nil)
	const closedWith4406 = "\x11\x36use the subprotocol graphql-transport-ws"
	same(t, strings.HasSuffix(string(received), closedWith4406), true)
}

func TestASocketEndsWithItsToken(t *testing.T) {
	t.Parallel()
	server := withAnn(t, apitest.Config{})
	dial(t, server, must(server.Authority.Sign(auth.Player, "ann", 2*time.Second))).closesWith(4403)
}

func TestAPlayersSocketsAreLimited(t *testing.T) {
	t.Parallel()
	server := withAnn(t, apitest.Config{})
	token := server.As(auth.Player, "ann").Token
	for range httpapi.MaxSocketsPerPlayer {
		same(t, overSocket(t, server, token, `{ viewer { id } }`).data(t), `{"viewer":{"id":"ann"}}`)
	}
	dial(t, server, token).closesWith(4403)
}

func TestSubscriptionsThatAreGivenUpWhileCatchingUpAllEnd(t *testing.T) {
	t.Parallel()
	server := withAnn(t, apitest.Config{})
	server.SetCatalog(apitest.Files{"items.json": `[{"id": "sword", "maxStack": 1000}]`})
	for range 100 {
		grant(server, "")
	}
	for range 200 {
		body := post(t, server, server.Admin().Token, "text/event-stream", object{"query": versionsAfter(0)}).Body
		same(t, body.Close(), nil)
	}
	server.API.EndStreams() // It waits for each.
}
