package httpapi_test

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"satchel/internal/apitest"
	"satchel/internal/auth"
	"satchel/internal/budget"
	"satchel/internal/fault"
	"satchel/internal/httpapi"
)

// withEngravings starts a server with the smallest budget, where a player's share is 16 MiB.
// Ann has ten swords with 30 KB of attributes each, and may remove them.
func withEngravings(t *testing.T, rate int) (*apitest.Server, *apitest.Client) {
	server := withAnn(t, apitest.Config{Adjust: func(c *httpapi.Config) { c.MemoryBudget, c.PlayerRate = budget.MinBytes, rate }})
	server.SetCatalog(apitest.Files{"items.json": oneSword["items.json"], "catalog.yaml": "playerMay: [remove]"})
	for range 10 {
		grant(server, strings.Repeat("x", 30_000))
	}
	return server, server.As(auth.Player, "ann")
}

// copies selects 300 KB of ann's inventory so many times.
func copies(count int) string {
	return "items { nodes {" + numbered(count, "a%[1]d: ownAttributes") + "} }"
}

func ownInventory(selection string) string {
	return `{ inventory(playerId: "ann") {` + selection + "} }"
}

// awaitHeld waits until the server's metrics say that requests hold a number of bytes that passes a test.
func awaitHeld(t *testing.T, server *apitest.Server, wanted func(bytes float64) bool) {
	t.Helper()
	var held float64
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		request := must(http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL+"/metrics", nil))
		request.Header.Set("Authorization", "Bearer "+server.Admin().Token)
		answer := must(http.DefaultClient.Do(request)) //nolint:bodyclose // it is, once read
		_, value, _ := strings.Cut(string(must(io.ReadAll(answer.Body))), "\nsatchel_budget_held_bytes ")
		_ = answer.Body.Close()
		if must(fmt.Sscan(value, &held)); wanted(held) {
			return
		}
	}
	t.Fatalf("requests still hold %.0f bytes", held)
}

func isZero(bytes float64) bool { return bytes == 0 }

// leaveUnread sends a query, and returns the body of its response.
func leaveUnread(t *testing.T, server *apitest.Server, client *apitest.Client, query string) io.Closer {
	body := strings.NewReader(fmt.Sprintf(`{"query": %q}`, query))
	request := must(http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL+"/graphql", body))
	request.Header = http.Header{
		"Content-Type": {"application/json"}, "Accept-Encoding": {"identity"}, "Authorization": {"Bearer " + client.Token},
	}
	return must(http.DefaultClient.Do(request)).Body //nolint:bodyclose // the caller does
}

func TestAPlayersShareIsTheSameOnEveryTransportAndComesBack(t *testing.T) {
	t.Parallel()
	server, ann := withEngravings(t, 0)
	fits, tooLarge := ownInventory(copies(10)), ownInventory(copies(40))
	ann.Do(fits, nil).OK()
	ann.Do(tooLarge, nil).Refused(fault.LimitExceeded, "at most 16 MiB")
	server.Admin().Do(tooLarge, nil).OK()
	for _, open := range []opener{overSocket, overEvents} {
		same(t, len(open(t, server, ann.Token, fits).data(t)) > 3_000_000, true)
		open(t, server, ann.Token, tooLarge).endsWith(t, fault.LimitExceeded, "at most 16 MiB")
	}
	awaitHeld(t, server, isZero)
}

func TestVariablesAreChargedForBeforeTheyAreDecoded(t *testing.T) {
	t.Parallel()
	server, ann := withEngravings(t, 0)
	ann.Do(`{ __typename }`, apitest.Vars{"text": strings.Repeat("x", 300_000)}).OK()
	ann.Do(`{ __typename }`, apitest.Vars{"objects": slices.Repeat([]any{object{}}, 100_000)}).Refused(fault.LimitExceeded, "at most 16 MiB")
	awaitHeld(t, server, isZero)
}

func TestAResponseIsHeldUntilItIsRead(t *testing.T) {
	t.Parallel()
	server := withAnn(t, apitest.Config{})
	for range 10 {
		grant(server, strings.Repeat("x", 30_000))
	}
	// 24 MB is more than the system's buffers take, and two of them are more than a share.
	ann, large := server.As(auth.Player, "ann"), ownInventory(copies(80))
	unread := leaveUnread(t, server, ann, large)
	awaitHeld(t, server, func(bytes float64) bool { return bytes > 24e6 })
	ann.Do(large, nil).Refused(fault.RateLimited, "the player's other requests")
	ann.Do(ownInventory("itemCount"), nil).OK()
	_ = unread.Close()
	awaitHeld(t, server, isZero)
	ann.Do(large, nil).OK()
}

func TestAReceiptPastTheShareSaysThatTheChangeWasMade(t *testing.T) {
	t.Parallel()
	_, ann := withEngravings(t, 0)
	remove := func(selection string) *apitest.Response {
		return ann.Do(`mutation { removeItem(playerId: "ann", input: {prototypeId: "sword", quantity: 1}, options: {idempotencyKey: "k"}) {`+selection+"} }", nil)
	}
	remove("inventory {"+copies(60)+"}").Refused(fault.Unavailable, "the change was made")
	remove("replayed inventory { itemCount }").Is(`{"removeItem": {"replayed": true, "inventory": {"itemCount": 10}}}`)
}

func TestAChangeThatTheBudgetStopsDoesNotDenyAnEarlierAttempt(t *testing.T) {
	t.Parallel()
	_, ann := withEngravings(t, 0)
	const removal = `removeItem(playerId: "ann", input: {prototypeId: "sword", quantity: 1}, options: {idempotencyKey: "k"}) { replayed }`
	ann.Do("mutation {"+removal+"}", nil).OK()
	// The dry runs use up the request's share before the repeat is reached.
	const costly = `a%[1]d: removeItems(playerId: "ann", input: {where: {}, all: true}, options: {dryRun: true}) { version }`
	response := ann.Do("mutation {"+numbered(200, costly)+removal+"}", nil)
	last := response.Errors[len(response.Errors)-1]
	same(t, fmt.Sprint(last.Path, last.Extensions.Code), "[removeItem]UNAVAILABLE")
	same(t, response.Code(), fault.LimitExceeded)
}

func TestTheRateCountsCost(t *testing.T) {
	const emptyChange = `a%[1]d: removeItems(playerId: "ann", input: {where: {prototype: {ids: ["none"]}}}) { version }`
	for name, costly := range map[string]string{
		"mutations": "mutation {" + numbered(100, emptyChange) + "}",
		"bytes":     ownInventory(copies(20)),
		"reads":     "{" + numbered(500, `a%[1]d: player(id: "ann") { createdAt }`) + "}",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server, ann := withEngravings(t, 1)
			// The one request is answered, and leaves a debt of over a minute.
			ann.Do(costly, nil).OK()
			refused := post(t, server, ann.Token, "application/json", object{"query": "{ __typename }"}) //nolint:bodyclose // post does
			var seconds int
			must(fmt.Sscan(refused.Header.Get("Retry-After"), &seconds))
			if refused.StatusCode != http.StatusTooManyRequests || seconds < 30 {
				t.Errorf("got %s, to be retried after %d s", refused.Status, seconds)
			}
		})
	}
}

func TestAListRepeatsAnErrorOnlySoOften(t *testing.T) {
	t.Parallel()
	admin := withAnn(t, apitest.Config{}).Admin()
	failed := admin.Do(`{ player(id: "ann") {`+numbered(300, `a%[1]d: purchasesLeft(shopId: "none", prototypeId: "sword")`)+"} }", nil)
	same(t, len(failed.Errors), 100)
	// Each root field says why it is null, since that may be whether a change was made.
	failed = admin.Do("mutation {"+numbered(300, `a%[1]d: grantItem(playerId: "ann", input: {prototypeId: "none"}) { version }`)+"}", nil)
	same(t, len(failed.Errors), 300)
}

func TestAnEventPastTheShareEndsItsSubscription(t *testing.T) {
	overBothTransports(t, func(t *testing.T, open opener) {
		server, ann := withEngravings(t, 0)
		changes := open(t, server, ann.Token, `subscription { inventoryChanged(playerId: "ann", afterVersion: 11) {
			items { before {`+numbered(32, "a%[1]d: ownAttributes")+"} } } }")
		ann.Do(`mutation { removeItems(playerId: "ann", input: {where: {}, all: true}) { version } }`, nil).OK()
		changes.endsWith(t, fault.LimitExceeded, "at most 16 MiB")
		awaitHeld(t, server, isZero)
	})
}

func TestAPlayerInDebtMissesNoEvent(t *testing.T) {
	overBothTransports(t, func(t *testing.T, open opener) {
		// Together the events cost more than the burst.
		server, ann := withEngravings(t, 20)
		changes := open(t, server, ann.Token, `subscription { inventoryChanged(playerId: "ann", afterVersion: 0) {
			version items { after {`+numbered(16, "a%[1]d: ownAttributes")+"} } } }")
		for version := range int64(11) {
			same(t, must(changes()).At("inventoryChanged.version"), any(float64(version+1)))
		}
	})
}

func TestAnEventThatRunsItsPlayerIntoDebtIsNotTriedForEver(t *testing.T) {
	t.Parallel()
	// Each attempt at the event costs a little more than the burst.
	server, ann := withEngravings(t, 40)
	changes := overSocket(t, server, ann.Token, `subscription { inventoryChanged(playerId: "ann", afterVersion: 11) {
		items { before {`+numbered(32, "a%[1]d: ownAttributes")+"} } } }")
	server.Admin().Do(`mutation { removeItems(playerId: "ann", input: {where: {}, all: true}) { version } }`, nil).OK()
	changes.endsWith(t, fault.LimitExceeded, "at most 16 MiB")
}

func TestABusySubscriptionKeepsUpAndLeavesItsPlayerRoom(t *testing.T) {
	t.Parallel()
	// The rate pays for about five reads of this inventory a second, and it changes far more often.
	server, ann := withEngravings(t, 10)
	changes := overSocket(t, server, ann.Token, versionsAfter(11))
	const count = 150
	for made := range count {
		grant(server, "")
		time.Sleep(10 * time.Millisecond)
		if made%50 == 49 {
			ann.Do("{ __typename }", nil).OK()
		}
	}
	began := time.Now()
	for version := 12; version < 12+count; version++ {
		same(t, changes.data(t), atVersion(version))
	}
	if late := time.Since(began); late > 10*time.Second {
		t.Errorf("the last event came %s late", late)
	}
}

func TestAWebSocketOutlastsAFullShare(t *testing.T) {
	t.Parallel()
	server := withAnn(t, apitest.Config{})
	for range 10 {
		grant(server, strings.Repeat("x", 30_000))
	}
	ann := server.As(auth.Player, "ann")
	s := dial(t, server, ann.Token)
	s.send("subscribe", "changes", object{"query": versionsAfter(10)})
	same(t, stream(s.next).data(t), atVersion(11))

	// Ann's response fits at first, and the staff's then shrink her share to less than that.
	var unread []io.Closer
	for _, client := range []*apitest.Client{ann, server.Admin(), server.Admin(), server.Admin(), server.Admin()} {
		unread = append(unread, leaveUnread(t, server, client, ownInventory(copies(80))))
	}
	s.send("ping", "", nil)
	s.send("subscribe", "query", object{"query": "{ __typename }"})
	stream(s.next).endsWith(t, fault.RateLimited, "the player's other requests")
	for _, body := range unread {
		_ = body.Close()
	}
	grant(server, "")
	same(t, stream(s.next).data(t), atVersion(12))
}
