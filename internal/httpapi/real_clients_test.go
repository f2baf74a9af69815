package httpapi_test

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/coder/websocket"

	"satchel/internal/apitest"
	"satchel/internal/auth"
	"satchel/internal/fault"
	"satchel/internal/httpapi"
)

// queryAccepts are the Accept headers that real clients send with a query.
var queryAccepts = map[string]string{
	"Apollo Client": "application/graphql-response+json,application/json;q=0.9",
	"Apollo iOS":    "multipart/mixed;deferSpec=20220824,application/graphql-response+json,application/json",
	"Apollo Kotlin": "multipart/mixed;deferSpec=20220824, application/graphql-response+json, application/json",
	"urql": "application/graphql-response+json, application/graphql+json, application/json, " +
		"text/event-stream, multipart/mixed",
	"an engine": "*/*",
}

// answer is an HTTP response that has been read whole.
type answer struct {
	status            int
	contentType, body string
}

// exchange sends an admin's request: a POST if it has a body, and otherwise a GET.
func exchange(t *testing.T, server *apitest.Server, header http.Header, parameters, body string) answer {
	method := http.MethodPost
	if body == "" {
		method = http.MethodGet
	}
	// Each byte is a chunk of its own, since nothing may depend on how a body arrives.
	request := must(http.NewRequestWithContext(
		t.Context(), method, server.URL+"/graphql?"+parameters, iotest.OneByteReader(strings.NewReader(body))))
	request.Header = http.Header{"Content-Type": {"application/json"}}
	request.Header.Set("Authorization", "Bearer "+server.Admin().Token)
	maps.Copy(request.Header, header)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close() //nolint:errcheck // only read
	return answer{response.StatusCode, response.Header.Get("Content-Type"), string(must(io.ReadAll(response.Body)))}
}

func TestRealClientsGetJSONForAQuery(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t, apitest.Config{Catalog: oneSword})
	for client, accept := range queryAccepts {
		header := http.Header{"Accept": {accept}}
		good := exchange(t, server, header, "", `{"query": "{ __typename }"}`)
		if good.body != `{"data":{"__typename":"Query"}}` || !strings.Contains(good.contentType, "json") {
			t.Errorf("%s got %+v", client, good)
		}
		bad := exchange(t, server, header, "", `{"query": "{ nonsense }"}`)
		if !strings.HasPrefix(bad.body, `{"errors":`) || strings.Contains(bad.body, `"data"`) {
			t.Errorf("for an invalid query, %s got %+v", client, bad)
		}
	}
}

// Apollo iOS sends the text again only after a 200. It, Apollo Kotlin and urql know a miss by its message alone.
func TestRealClientsCanTellAPersistedQueryWasMissed(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t, apitest.Config{Catalog: oneSword})
	const miss = `{"errors":[{"message":"PersistedQueryNotFound","extensions":{"code":"PERSISTED_QUERY_NOT_FOUND"}}]}`
	const hit = `{"data":{"__typename":"Query"}}`
	for client, accept := range queryAccepts {
		query := "{ __typename } # " + client
		hash := sha256.Sum256([]byte(query))
		// Godot writes the version as a float.
		extensions := fmt.Sprintf(`{"persistedQuery": {"version": 1.0, "sha256Hash": "%x"}}`, hash)
		inURL := url.Values{"extensions": {extensions}}.Encode()
		for _, step := range []struct{ parameters, body, want string }{
			{inURL, "", miss},
			{"", `{"extensions": ` + extensions + `}`, miss},
			{"", fmt.Sprintf(`{"query": %q, "extensions": %s}`, query, extensions), hit},
			{inURL, "", hit},
		} {
			got := exchange(t, server, http.Header{"Accept": {accept}}, step.parameters, step.body)
			if got.status != http.StatusOK || got.body != step.want {
				t.Errorf("%s got %+v at the step %+v", client, got, step)
			}
		}
	}
}

func TestRequestsAsEnginesWriteThem(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t, apitest.Config{Catalog: oneSword})
	const query = `query($id: ID = "sword") { prototype(id: $id) { id } }`
	const found, notFound = `{"prototype":{"id":"sword"}}`, `{"prototype":null}`
	with := func(members string) string { return fmt.Sprintf(`{"query": %q, %s}`, query, members) }
	plain, inURL := with(`"variables": {}`), url.Values{"query": {query}}.Encode()
	gzipped := http.Header{"Content-Encoding": {"gzip"}}
	typed := func(contentType string) http.Header { return http.Header{"Content-Type": {contentType}} }
	for name, row := range map[string]struct {
		header                 http.Header
		parameters, body, want string
		status                 int
	}{
		"Lua's empty tables":    {body: with(`"variables": [], "extensions": [ ]`), want: found},
		"empty tables in a URL": {parameters: inURL + "&variables=[]&extensions=[]", want: found},
		"Unity's unset strings": {body: with(`"variables": "", "operationName": "", "extensions": ""`), want: found},
		"variables in a string": {body: with(`"variables": "{\"id\": 1.0}"`), want: notFound},
		"a byte-order mark":     {body: "\uFEFF" + plain, want: found},
		"a charset as utf8":     {header: typed("Application/JSON;charset=UTF8"), body: plain, want: found},

		"a list of variables":    {body: with(`"variables": [1]`), status: 400, want: "and [1] is not"},
		"a string in a string":   {body: with(`"variables": "\"{}\""`), status: 400, want: "are JSON objects"},
		"a string with no JSON":  {body: with(`"variables": "id=1"`), status: 400, want: "the string in variables"},
		"half a byte-order mark": {body: "\xEF\xBB", status: 400, want: "not valid JSON"},
		"an unescaped URL":       {parameters: inURL + `&variables={"id":"5%"}`, status: 400, want: "percent-encoded"},
		"Unity's default type":   {header: typed("application/octet-stream"), body: plain, status: 415, want: "octet"},
		"Roblox's compression":   {header: gzipped, body: plain, status: 415, want: "uncompressed"},
	} {
		got := exchange(t, server, row.header, row.parameters, row.body)
		if got.status != cmp.Or(row.status, http.StatusOK) || !strings.Contains(got.body, row.want) {
			t.Errorf("%s: got %+v; want %s", name, got, row.want)
		}
	}
}

func TestABodyCanPassItsLimitInsideItsVariables(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t, apitest.Config{Catalog: oneSword})
	body := object{"query": "{ __typename }", "variables": object{"a": strings.Repeat("x", httpapi.MaxBodyBytes)}}
	response := post(t, server, server.As(auth.Server, "").Token, "*/*", body) //nolint:bodyclose // post does
	same(t, response.StatusCode, http.StatusRequestEntityTooLarge)
}

func TestEveryTransportCoercesVariables(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t, apitest.Config{Catalog: oneSword})
	server.Admin().Do(`mutation { createPlayer(id: "42") { id } }`, nil).OK()
	const query = `query($id: ID = 42, $n: Int, $where: ItemFilter) {
		player(id: $id) { id inventory { items(first: $n, where: $where) { totalCount } } }
	}`
	const found = `{"player":{"id":"42",`
	for variables, want := range map[string]string{
		`{"id": 42.0, "n": 2.0, "where": []}`: found,
		`[]`:                                  found,
		`{"n": "2"}`:                          string(fault.InvalidInput),
	} {
		body := string(must(json.Marshal(object{"query": query, "variables": json.RawMessage(variables)})))
		inURL := url.Values{"query": {query}, "variables": {variables}}.Encode()
		socket := dial(t, server, server.Admin().Token)
		message := `{"type": "subscribe", "id": "1", "payload": ` + body + `}`
		same(t, socket.Write(t.Context(), websocket.MessageText, []byte(message)), nil)
		for transport, got := range map[string]string{
			"POST":      exchange(t, server, nil, "", body).body,
			"GET":       exchange(t, server, nil, inURL, "").body,
			"events":    exchange(t, server, http.Header{"Accept": {"text/event-stream"}}, "", body).body,
			"WebSocket": string(must(json.Marshal(must(socket.next())))),
		} {
			if !strings.Contains(got, want) {
				t.Errorf("%s over %s: got %s; want %s", variables, transport, got, want)
			}
		}
	}
}
