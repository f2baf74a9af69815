package httpapi_test

import (
	"context"
	"io"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"

	"satchel/internal/apitest"
	"satchel/internal/dbproxy"
	"satchel/internal/fault"
	"satchel/internal/httpapi"
	"satchel/internal/mongotest"
	"satchel/store"
)

const grantSword = `mutation { grantItem(playerId: "ann", input: {prototypeId: "sword"}) { version } }`

func TestExcessIsShedWhileTheAcceptedRequestWaits(t *testing.T) {
	t.Parallel()
	proxy := dbproxy.New(t, mongotest.URI(t))
	server := withAnn(t, apitest.Config{URI: proxy.URI(), Timeout: time.Hour, Adjust: func(c *httpapi.Config) { c.MaxInFlight = 1 }})
	hold := proxy.HoldCommand(dbproxy.Command("update", "inventories"))
	var accepted sync.WaitGroup
	accepted.Go(func() { server.Admin().Do(grantSword, nil).Is(`{"grantItem": {"version": 2}}`) })
	hold.Wait()
	server.Admin().Do(grantSword, nil).Refused(fault.Unavailable, "1 requests in flight")
	overSocket(t, server, server.Admin().Token, grantSword).endsWith(t, fault.Unavailable, "1 requests in flight")
	hold.Release()
	accepted.Wait()
	server.Admin().Do(grantSword, nil).Is(`{"grantItem": {"version": 3}}`)
}

func TestStoppingAnswersAMutationOnASocket(t *testing.T) {
	t.Parallel()
	proxy := dbproxy.New(t, mongotest.URI(t))
	server := withAnn(t, apitest.Config{URI: proxy.URI()})
	idle := overSocket(t, server, server.Admin().Token, versionsAfter(0))
	idle.data(t)
	hold := proxy.HoldCommand(dbproxy.Command("update", "inventories"))
	busy := overSocket(t, server, server.Admin().Token, grantSword)
	hold.Wait()
	go server.API.EndStreams()
	_, err := idle()
	same(t, websocket.CloseStatus(err), websocket.StatusGoingAway)
	hold.Release()
	same(t, busy.data(t), `{"grantItem":{"version":2}}`)
	_, err = busy()
	same(t, err, io.EOF)
}

func TestSubscriptionOutlastsAnOutage(t *testing.T) {
	t.Parallel()
	writer := withAnn(t, apitest.Config{})
	proxy, config := dbproxy.New(t, writer.URI), writer.Config
	config.URI = proxy.URI()
	reader := apitest.Start(t, config)
	changes := overSocket(t, reader, reader.Admin().Token, versionsAfter(0))
	same(t, changes.data(t), atVersion(1))
	proxy.Down()
	grant(writer, "")
	grant(writer, "")
	proxy.Up()
	same(t, changes.data(t), atVersion(2))
	same(t, changes.data(t), atVersion(3))
}

func TestALateReadEndsWithItsRequestsDeadline(t *testing.T) {
	t.Parallel()
	direct := withAnn(t, apitest.Config{})
	proxy, config := dbproxy.New(t, direct.URI), direct.Config
	config.URI, config.Timeout = proxy.URI(), time.Hour
	server := apitest.Start(t, config)
	defer proxy.HoldCommand(dbproxy.Command("find", "players")).Release()
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	_, err := server.Store.Player(ctx, "ann", store.PlayerFields{})
	same(t, fault.CodeOf(err), fault.Unavailable)
}

func TestFieldsOnAStreamShareOneDeadline(t *testing.T) {
	overBothTransports(t, func(t *testing.T, open opener) {
		direct := withAnn(t, apitest.Config{})
		proxy, config := dbproxy.New(t, direct.URI), direct.Config
		config.URI, config.Timeout = proxy.URI(), 3*time.Second
		server := apitest.Start(t, config)
		for range 10 { // The store sends an unanswered update again.
			defer proxy.HoldCommand(dbproxy.Command("update", "inventories")).Release()
		}
		open(t, server, server.Admin().Token, `mutation {
			grantItem(playerId: "ann", input: {prototypeId: "sword"}) { version }
			createPlayer(id: "late") { id } }`).endsWith(t, fault.Unavailable, "")
		direct.Admin().Do(`{ player(id: "late") { id } }`, nil).Is(`{"player": null}`)
	})
}
