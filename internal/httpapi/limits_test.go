package httpapi_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/99designs/gqlgen/graphql/introspection"

	"satchel/internal/apitest"
	"satchel/internal/auth"
	"satchel/internal/fault"
	"satchel/internal/httpapi"
	"satchel/resolvers"
)

// numbered repeats a format that may use its number as %[1]d and the next as %[2]d.
func numbered(count int, format string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format+" ", i, i+1)
	}
	return text.String()
}

func TestDocumentsPastALimitAreRefusedByName(t *testing.T) {
	t.Parallel()
	admin := withAnn(t, apitest.Config{}).Admin()
	const steps = "steps to validate"
	for name, row := range map[string]struct{ query, cause string }{
		"deep":             {`{ __type(name: "Item") {` + strings.Repeat("ofType {", 19) + "name" + strings.Repeat("}", 21), "20 fields deep"},
		"a cycle":          {`{ __type(name: "Item") { ...T } } fragment T on __Type { ofType { ...T } }`, "20 fields deep"},
		"aliases":          {"{" + numbered(1001, "a%[1]d: __typename") + "}", "1000 aliases"},
		"spread aliases":   {"{" + numbered(40, "v%[1]d: viewer { ...V }") + "} fragment V on Viewer {" + numbered(40, "a%[1]d: id") + "}", "1000 aliases"},
		"a long alias":     {"{" + strings.Repeat("a", 129) + ": __typename }", "128 bytes"},
		"one field often":  {"{" + strings.Repeat("__typename ", 40_000) + "}", steps},
		"conflicts":        {"{" + numbered(900, `player(id: "%[1]d") { id }`) + "}", steps},
		"doubling spreads": {"{ ...F0 }" + numbered(60, "fragment F%[1]d on Query { ...F%[2]d ...F%[2]d }") + "fragment F60 on Query { __typename }", steps},
		"unused spreads":   {"{ __typename }" + numbered(4000, "fragment F%[1]d on Query { ...F%[2]d }"), steps},
		"inline fragments": {"{" + strings.Repeat("... {", 900) + numbered(900, "f%[1]d") + strings.Repeat("}", 901), steps},
		"deep values":      {`mutation { createPlayer(id: "x", attributes: ` + strings.Repeat("[", 900) + strings.Repeat("1 ", 40_000) + strings.Repeat("]", 900) + ") { id } }", steps},
		"pages":            {`{ players(first: 1000) { nodes { inventory { items(last: 1000) { nodes { ...I } } } } } } fragment I on Item { id quantity prototype { id name } }`, "cost"},
		"replays":          {`{ players(first: 1000) { nodes { inventory { asOf(version: 1) { version } } } } }`, "cost"},
		"introspection":    {"{" + numbered(200, "a%[1]d: __schema { types { fields { args { name } } } }") + "}", "cost"},
	} {
		if got := admin.Do(row.query, nil); got.Code() != fault.LimitExceeded || !strings.Contains(got.Errors[0].Message, row.cause) {
			t.Errorf("%s: got %.300v, want the limit on %q", name, fmt.Sprint(got.Errors), row.cause)
		}
	}
	same(t, len(admin.Do("{"+numbered(20_000, "unknown%[1]d")+"}", nil).Errors), 20)
}

func TestRealUseIsWithinTheLimits(t *testing.T) {
	t.Parallel()
	admin := withAnn(t, apitest.Config{}).Admin()
	admin.Do(introspection.Query, nil).OK()
	admin.Do(`{ players(first: 1000) { nodes { id inventory { items(first: 100) {
		totalCount nodes { id quantity attributes slot expiresAt prototype { id name category price tags } } } } } } }`, nil).OK()
	admin.Do(`{ shops(first: 1000) { offers(first: 1000) { price prototype { id name } } } }`, nil).OK()
	admin.Do("{"+numbered(1000, `a%[1]d: player(id: "ann") { id }`)+"}", nil).OK()
	admin.Do(`mutation { apply(playerId: "ann", operations: [`+strings.Repeat(`{adjustCapacity: {slots: 1}}`, 1000)+`]) { version } }`, nil).Is(`{"apply": {"version": 2}}`)
}

func TestCostFollowsVariablesAndContainers(t *testing.T) {
	t.Parallel()
	server := withAnn(t, apitest.Config{})
	const query = `query($players: Int, $items: Int = 1000) { players(first: $players) { nodes { inventories { items(first: $items) { nodes { id quantity } } } } } }`
	server.Admin().Do(query, apitest.Vars{"players": 500}).OK()
	server.SetCatalog(apitest.Files{"items.json": oneSword["items.json"], "catalog.yaml": "containers: [{id: bag, capacity: 9}, " + numbered(9, "{id: c%[1]d, capacity: 9},") + "]"})
	server.Admin().Do(query, apitest.Vars{"players": 500}).Refused(fault.LimitExceeded, "cost")
	server.Admin().Do(query, apitest.Vars{"players": 500, "items": 10}).OK()
	server.Admin().Do(query, nil).OK()
}

func TestResponseSize(t *testing.T) {
	t.Parallel()
	server := withAnn(t, apitest.Config{})
	for range 3 {
		grant(server, strings.Repeat("x", 30_000))
	}
	large := numbered(30, "i%[1]d: items { nodes { ...Copies } }") + "} } } fragment Copies on Item {" + numbered(30, "a%[1]d: ownAttributes") + "}"
	server.Admin().Do(`{ player(id: "ann") { inventory {`+large, nil).Refused(fault.LimitExceeded, "a response takes at most")
	server.Admin().Do(`mutation { grantItem(playerId: "ann", input: {prototypeId: "sword"}) { inventory {`+large, nil).Refused(fault.Unavailable, "the change was made")
}

func TestEachPlayerHasARate(t *testing.T) {
	t.Parallel()
	server := withAnn(t, apitest.Config{Adjust: func(c *httpapi.Config) { c.PlayerRate = 1 }})
	const query = `{ __typename }`
	ann := server.As(auth.Player, "ann")
	response := ann.Do(query, nil).OK()
	for sent := 0; response.Code() == "" && sent < 1000; sent++ {
		response = ann.Do(query, nil)
	}
	response.Refused(fault.RateLimited, "1 requests a second")
	server.As(auth.Player, "bob").Do(query, nil).OK()
	for range 10 {
		server.As(auth.Server, "ann").Do(query, nil).OK()
	}
}

func TestPersistedQueries(t *testing.T) {
	t.Parallel()
	server := withAnn(t, apitest.Config{})
	const query = `{ viewer { role } }`
	ask := func(text string) (answer string) {
		hash := object{"persistedQuery": object{"version": 1, "sha256Hash": fmt.Sprintf("%x", sha256.Sum256([]byte(query)))}}
		var body json.RawMessage
		same(t, json.NewDecoder(post(t, server, server.Admin().Token, "application/json", object{"query": text, "extensions": hash}).Body).Decode(&body), nil) //nolint:bodyclose // post does
		return string(body)
	}
	same(t, ask(`{ __typename }`), `{"errors":[{"message":"provided APQ hash does not match query","extensions":{"code":"INVALID_INPUT"}}]}`)
	same(t, ask(""), `{"errors":[{"message":"PersistedQueryNotFound","extensions":{"code":"PERSISTED_QUERY_NOT_FOUND"}}]}`)
	same(t, ask(query), `{"data":{"viewer":{"role":"admin"}}}`)
	same(t, ask(""), `{"data":{"viewer":{"role":"admin"}}}`)
}

func TestPlayersRunOnlyListedOperations(t *testing.T) {
	t.Parallel()
	list := must(resolvers.LoadAllowList(fstest.MapFS{"ui/me.graphql": {Data: []byte(`
		# Shown in the menu.
		query Me { viewer { ...Who } }
		query Kind { __typename }
		fragment Who on Viewer { id }`)}}))
	server := withAnn(t, apitest.Config{Adjust: func(c *httpapi.Config) { c.PlayerOperations = list }})
	ann := server.As(auth.Player, "ann")
	ann.Do(`fragment Who on Viewer{id} query Me{viewer{...Who}}`, nil).Is(`{"viewer": {"id": "ann"}}`)
	const altered = `query Me { viewer { ...Who } } fragment Who on Viewer { id role }`
	server.Admin().Do(altered, nil).OK()
	ann.Do(altered, nil).Refused(fault.Forbidden, "list")
	overSocket(t, server, ann.Token, versionsAfter(0)).endsWith(t, fault.Forbidden, "list")
}

func TestOrigins(t *testing.T) {
	t.Parallel()
	closed := apitest.Start(t, apitest.Config{Catalog: oneSword})
	open := apitest.Start(t, apitest.Config{Catalog: oneSword, Adjust: func(c *httpapi.Config) { c.Origins = []string{"https://*.game.example"} }})
	allows := func(server *apitest.Server, origin string) [2]bool {
		request := must(http.NewRequestWithContext(t.Context(), http.MethodOptions, server.URL+"/graphql", nil))
		request.Header = http.Header{"Origin": {origin}, "Access-Control-Request-Method": {"POST"}, "Access-Control-Request-Headers": {"authorization,content-type"}}
		answer, err := http.DefaultClient.Do(request)
		same(t, err, nil)
		same(t, answer.Body.Close(), nil)
		_, err = tryDial(t, server, http.Header{"Origin": {origin}})
		return [2]bool{answer.Header.Get("Access-Control-Allow-Origin") == origin, err == nil}
	}
	same(t, allows(open, "https://eu.game.example"), [2]bool{true, true})
	same(t, allows(open, "http://eu.game.example"), [2]bool{})
	same(t, allows(open, "https://eu.game.example.other.example"), [2]bool{})
	same(t, allows(closed, "https://eu.game.example"), [2]bool{})
	same(t, allows(closed, closed.URL), [2]bool{false, true})
}

func TestALargeVariableCannotBeRepeatedWithoutBound(t *testing.T) {
	t.Parallel()
	server := withAnn(t, apitest.Config{})
	// As JSON this is 103,001 bytes, so 40 repeats fit in 4 MiB and 41 do not.
	ids := apitest.Vars{"ids": slices.Repeat([]string{strings.Repeat("x", 100)}, 1000)}
	const page = `items(where: {prototype: {ids: $ids}}) { totalCount }`
	for _, form := range []struct{ selection, fragment string }{
		{page, ""},
		{"... { " + page + " }", ""},
		{"...Page", "fragment Page on Inventory { " + page + " }"},
	} {
		query := func(uses int) string {
			return "query($ids: [ID!]) {" + numbered(uses, `a%[1]d: inventory(playerId: "ann") { `+form.selection+" }") + "}" + form.fragment
		}
		same(t, len(server.Admin().Do(query(41), ids).Errors), 0)
		server.Admin().Do(query(42), ids).Refused(fault.LimitExceeded, "repeated uses of variables")
	}
}
