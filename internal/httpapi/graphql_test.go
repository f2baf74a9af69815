package httpapi_test

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"

	"satchel/internal/apitest"
	"satchel/internal/auth"
	"satchel/internal/fault"
	"satchel/internal/httpapi"
	"satchel/internal/mongotest"
)

var oneSword = apitest.Files{"items.json": `[{"id": "sword", "maxStack": 1}]`}

func TestStatuses(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t, apitest.Config{Catalog: oneSword})
	const good, invalid, strict = `{"query": "{ __typename }"}`, `{"query": "{ nonsense }"}`, "application/graphql-response+json"
	get := func(query, variables string) string {
		return "?" + url.Values{"query": {query}, "variables": {variables}}.Encode()
	}
	for name, row := range map[string]struct {
		// A request without a body is a GET.
		url, body, contentType, accept, authorization string
		status                                        int
		code                                          fault.Code
	}{
		"POST":                  {body: good, status: 200},
		"POST with a charset":   {body: good, contentType: "application/json; charset=UTF-8", accept: strict, status: 200},
		"null members":          {body: `{"query": "{ __typename }", "variables": null, "operationName": null}`, status: 200},
		"GET":                   {url: get(`query($id: ID!) { prototype(id: $id) { id } }`, `{"id": "sword"}`), status: 200},
		"mutation over GET":     {url: get(`mutation { createPlayer(id: "ann") { id } }`, ""), status: 405, code: fault.InvalidInput},
		"bad GET variables":     {url: get(`{ __typename }`, "{"), status: 400, code: fault.InvalidInput},
		"another scheme":        {body: good, authorization: "Basic YTpi", status: 401, code: fault.Unauthenticated},
		"bad token":             {body: good, authorization: "Bearer x", status: 401, code: fault.Unauthenticated},
		"a form":                {body: good, contentType: "text/plain", status: 415, code: fault.InvalidInput},
		"another charset":       {body: good, contentType: "application/json; charset=latin1", status: 415, code: fault.InvalidInput},
		"bad JSON":              {body: `{"query": `, status: 400, code: fault.InvalidInput},
		"text after the JSON":   {body: good + "x", status: 400, code: fault.InvalidInput},
		"a list":                {body: "[" + good + "]", status: 400, code: fault.InvalidInput},
		"no query":              {body: `{}`, status: 400, code: fault.InvalidInput},
		"oversized":             {body: strings.Repeat(" ", httpapi.MaxBodyBytes) + good, authorization: "Bearer " + server.As(auth.Server, "").Token, status: 413, code: fault.LimitExceeded},
		"too many tokens":       {body: `{"query": "{` + strings.Repeat(" a", 60_000) + `}"}`, status: 200, code: fault.LimitExceeded},
		"invalid query":         {body: invalid, status: 200, code: fault.InvalidInput},
		"invalid query, strict": {body: invalid, accept: strict, status: 400, code: fault.InvalidInput},
		"unknown operation":     {body: `{"query": "{ __typename }", "operationName": "x"}`, accept: strict, status: 400, code: fault.InvalidInput},
		"a field's error":       {body: `{"query": "{ players(first: -1) { nodes { id } } }"}`, accept: strict, status: 200, code: fault.InvalidInput},
		"@defer":                {body: `{"query": "{ ... @defer { __typename } }"}`, accept: strict, status: 400, code: fault.InvalidInput},
	} {
		method := http.MethodPost
		if row.body == "" {
			method = http.MethodGet
		}
		request, err := http.NewRequestWithContext(t.Context(), method, server.URL+"/graphql"+row.url, strings.NewReader(row.body))
		if err != nil {
			t.Fatal(err)
		}
		accept := cmp.Or(row.accept, "application/json")
		request.Header = http.Header{
			"Accept": {accept}, "Content-Type": {cmp.Or(row.contentType, "application/json")},
			"Authorization": {cmp.Or(row.authorization, "Bearer "+server.Admin().Token)},
		}
		answer, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		var response apitest.Response
		err = cmp.Or(json.NewDecoder(answer.Body).Decode(&response), answer.Body.Close())
		if mediaType := answer.Header.Get("Content-Type"); err != nil || answer.StatusCode != row.status ||
			response.Code() != row.code || mediaType != accept+"; charset=utf-8" {
			t.Errorf("%s: %d %s %+v, %v; want %d and %q", name, answer.StatusCode, mediaType, response.Errors, err, row.status, row.code)
		}
	}
	server.Admin().Do(`{ player(id: "ann") { id } }`, nil).Is(`{"player": null}`)
}

func TestInternalErrorsAreLoggedAndNotSent(t *testing.T) {
	t.Parallel()
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = log.Close() })
	server := apitest.Start(t, apitest.Config{Catalog: oneSword, URI: mongotest.URI(t) + "&appName=broken", Log: log})
	const badValue = 2
	mongotest.FailCommand(t, "broken", "alwaysOn", bson.M{"failCommands": bson.A{"find"}, "errorCode": badValue})

	refusal := server.Admin().Do(`{ player(id: "ann") { id } }`, nil).Refused(fault.Internal, "")
	if got := refusal.Errors[0].Message; got != "something went wrong in Satchel; its log has the cause" {
		t.Errorf("sent %q", got)
	}
	if logged, err := os.ReadFile(log.Name()); err != nil || !strings.Contains(string(logged), "failCommand") {
		t.Errorf("logged %q, %v; want MongoDB's error", logged, err)
	}
	// Any other code would say that the player was not made.
	server.Admin().Do(`mutation { createPlayer(id: "ann") { createdAt } }`, nil).Refused(fault.Unavailable, "the change was made")
}
