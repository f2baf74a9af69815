//go:build unix

package faults_test

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"satchel/internal/dbproxy"
	"satchel/internal/fault"
	"satchel/internal/mongotest"
	"satchel/store"
	"satchel/tests/internal/rig"
)

const (
	payAnn  = `mutation { adjustBalance(playerId: "ann", input: {currency: "gold", amount: 5}, options: {idempotencyKey: "pay"}) { version } }`
	paid    = `{"adjustBalance": {"version": 1}}`
	annGold = `{ inventory(playerId: "ann") { balance(currency: "gold") } }`
	hasFive = `{"inventory": {"balance": 5}}`
)

func behindProxy(t *testing.T) (*rig.Server, *dbproxy.Proxy) {
	proxy := dbproxy.New(t, mongotest.URI(t))
	server := rig.NewSite(t).Serve("--mongo-uri", proxy.URI(), "--database", mongotest.Database(t))
	server.CreatePlayers("ann")
	return server, proxy
}

func TestRequestsFailInTimeWhileMongoDBIsAway(t *testing.T) {
	t.Parallel()
	for name, leave := range map[string]func(*dbproxy.Proxy){
		"refusing": (*dbproxy.Proxy).Down,
		"silent":   func(p *dbproxy.Proxy) { p.Delay(time.Hour) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server, proxy := behindProxy(t)
			leave(proxy)
			rig.Until(t, "/readyz says so", func() bool { return server.Status("/readyz") == http.StatusServiceUnavailable })
			// A request that waited for another's timeout and then its own would outlast this.
			ctx, cancel := context.WithTimeout(t.Context(), 2*store.DefaultTimeout-2*time.Second)
			defer cancel()
			var requests sync.WaitGroup
			for _, query := range []string{
				annGold, annGold, annGold, payAnn, payAnn, `{ players { nodes { id } } }`,
				`mutation { a: createPlayer(id: "bob") { id } b: createPlayer(id: "cat") { id } }`,
				`mutation { erasePlayer(id: "dan") }`,
			} {
				requests.Go(func() {
					if err := server.Call(ctx, query, nil, nil); fault.CodeOf(err) != fault.Unavailable {
						t.Errorf("%s: got %v, want UNAVAILABLE", query, err)
					}
				})
			}
			requests.Wait()
			if status := server.Status("/healthz"); status != http.StatusOK {
				t.Errorf("/healthz is %d, which would get the server restarted", status)
			}

			proxy.Delay(0)
			proxy.Cut()
			rig.Until(t, "the server is ready", func() bool { return server.Status("/readyz") == http.StatusOK })
			server.Expect(payAnn, paid)
			server.Expect(annGold, hasFive)
		})
	}
}

func TestACommitThatIsNeverAnsweredFreesItsInventories(t *testing.T) {
	t.Parallel()
	server, proxy := behindProxy(t)
	server.CreatePlayers("bob")
	server.Expect(payAnn, paid)
	hold := proxy.HoldAnswer(commits)
	server.Expect(`mutation { transfer(playerId: "ann", input: {toPlayerId: "bob", currencies: [{currency: "gold", amount: 2}]},
		options: {idempotencyKey: "gift"}) { replayed inventory { balance(currency: "gold") } } }`,
		`{"transfer": {"replayed": true, "inventory": {"balance": 3}}}`)
	hold.Wait()
}

func TestSIGTERMFinishesWhatWasAccepted(t *testing.T) {
	t.Parallel()
	server, proxy := behindProxy(t)
	hold := proxy.HoldCommand(dbproxy.Command("find", "inventories"))
	answer := make(chan error, 1)
	go func() { answer <- server.Call(t.Context(), payAnn, nil, nil) }()
	hold.Wait()
	wait := server.Terminate()
	rig.Until(t, "new requests are turned away", func() bool { return server.Status("/readyz") != http.StatusOK })
	hold.Release()
	rig.Check(t, <-answer)
	wait()
	server.Start()
	server.Expect(annGold, hasFive)
}

func TestServiceResumesAfterTheManagedMongodDies(t *testing.T) {
	t.Parallel()
	site := rig.NewSite(t)
	server := site.Serve()
	server.CreatePlayers("ann")
	server.Expect(payAnn, paid)
	lock, err := os.ReadFile(filepath.Join(site.DataDir, "mongodb", "mongod.lock"))
	rig.Check(t, err)
	pid, err := strconv.Atoi(strings.TrimSpace(string(lock)))
	rig.Check(t, err)
	rig.Check(t, syscall.Kill(pid, syscall.SIGKILL))
	rig.Until(t, "mongod is gone", func() bool { return syscall.Kill(pid, 0) != nil })

	server.Expect(annGold, hasFive)
	server.Expect(payAnn, paid)
	server.Expect(`mutation { grantItem(playerId: "ann", input: {prototypeId: "sword"}, options: {idempotencyKey: "sword"}) { version } }`,
		`{"grantItem": {"version": 2}}`)
}

func TestARefusedRetryIsFinalWhileTheFirstAttemptIsStalled(t *testing.T) {
	t.Parallel()
	site, database, proxy := rig.NewSite(t), mongotest.Database(t), dbproxy.New(t, mongotest.URI(t))
	stalled := site.Serve("--mongo-uri", proxy.URI(), "--database", database)
	other := site.Serve("--mongo-uri", mongotest.URI(t), "--database", database)
	other.CreatePlayers("ann")
	const charge = `mutation {
		createPlayer(id: "ann") { id }
		adjustBalance(playerId: "ann", input: {currency: "gold", amount: -5}, options: {idempotencyKey: "charge"}) { version }
	}`
	hold := proxy.HoldCommand(dbproxy.Command("find", "players"))
	first := make(chan error, 1)
	go func() { first <- stalled.Call(t.Context(), charge, nil, nil) }()
	hold.Wait()
	time.Sleep(time.Second) // The client's timeout, of which the server hears nothing.
	if err := other.Call(t.Context(), charge, nil, nil); fault.CodeOf(err) != fault.InsufficientFunds {
		t.Fatalf("the retry got %v, want INSUFFICIENT_FUNDS", err)
	}
	other.Expect(payAnn, paid)
	hold.Release()
	if err := <-first; fault.CodeOf(err) != fault.Unavailable {
		t.Errorf("the first attempt got %v, want UNAVAILABLE", err)
	}
	other.Expect(annGold, hasFive)
}
