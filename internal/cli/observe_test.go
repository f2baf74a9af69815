//go:build unix

package cli_test

import (
	"compress/gzip"
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/protobuf/proto"
)

const aGrant = `{"query": "mutation Gift { grantItem(playerId: \"player0\", input: {prototypeId: \"potion\"}) { version } }"}`

func TestMetricsCountRequestsAndAreNotForPlayers(t *testing.T) {
	t.Parallel()
	sh, _ := onSharedMongo(t)
	s, admin := sh.serve("--demo"), sh.token("--role", "admin")
	s.ask(admin, `{ ...on Query { anyAlias: inventory(playerId: "player0") { itemCount } } }`)
	s.ask(admin, `mutation { removeItem(playerId: "player0", input: {itemId: "none"}) { version } }`)
	s.ask(admin, `{ noSuchField }`)

	status, _ := send(t, http.MethodGet, s.URL+"/metrics", "", "Authorization: Bearer "+sh.token("--role", "player", "--player", "player0"))
	equal(t, status, http.StatusForbidden)
	_, metrics := send(t, http.MethodGet, s.URL+"/metrics", "", "Authorization: Bearer "+sh.token("--role", "support"))
	counts := slices.DeleteFunc(strings.Split(metrics, "\n"), func(line string) bool {
		return strings.HasSuffix(line, " 0") ||
			!strings.HasPrefix(line, "satchel_request_seconds_count") && !strings.HasPrefix(line, "satchel_refusals_total")
	})
	equal(t, strings.Join(counts, "\n"), strings.Join([]string{
		`satchel_refusals_total{code="INVALID_INPUT"} 1`, `satchel_refusals_total{code="ITEM_NOT_FOUND"} 1`,
		`satchel_request_seconds_count{field="inventory"} 1`, `satchel_request_seconds_count{field="none"} 1`,
		`satchel_request_seconds_count{field="removeItem"} 1`,
	}, "\n"))
	for _, series := range []string{
		`batch_size_count{kind="read"}`, `batch_size_count{kind="write"}`, `mongodb_command_seconds_count{command="update",outcome="ok"}`,
		`mongodb_bytes_total{direction="sent"}`, `mongodb_bytes_total{direction="received"}`,
	} {
		match(t, `(?m)^satchel_`+series+` ([1-9])`, metrics)
	}
}

func TestARequestIsLoggedAndTracedUnderItsIDs(t *testing.T) {
	t.Parallel()
	const traceID = "4bf92f3577b34da6a3ce929d0e0e4736"
	var mu sync.Mutex
	var spans []string
	traces := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var export collector.ExportTraceServiceRequest
		body, _ := io.ReadAll(r.Body)
		if err := proto.Unmarshal(body, &export); err != nil {
			t.Error(err)
			return
		}
		mu.Lock()
		defer mu.Unlock()
		if service := export.GetResourceSpans()[0].GetResource().String(); !strings.Contains(service, `"region"`) {
			t.Errorf("the attribute before a trailing comma is missing from %s", service)
		}
		for _, span := range export.GetResourceSpans()[0].GetScopeSpans()[0].GetSpans() {
			spans = append(spans, hex.EncodeToString(span.GetTraceId())+" "+span.GetName())
		}
	}))
	defer traces.Close()
	sh, _ := onSharedMongo(t)
	sh.env = append(sh.env, "OTEL_EXPORTER_OTLP_ENDPOINT="+traces.URL, "OTEL_RESOURCE_ATTRIBUTES=region=eu,")
	s := sh.serve("--demo", "--log-level", "debug", "--log-format", "json")
	send(t, http.MethodPost, s.URL+"/graphql", aGrant, "Authorization: Bearer "+sh.token("--role", "server"), "Content-Type: application/json",
		"X-Request-Id: order-8841", "Traceparent: 00-"+traceID+"-00f067aa0ba902b7-01")

	type record struct {
		Field, Role string
		RequestID   string `json:"request_id"`
		TraceID     string `json:"trace_id"`
	}
	line := match(t, `(\{.*"msg":"request".*\})`, s.Stop(syscall.SIGTERM))[0]
	equal(t, decode[record](t, line), record{"grantItem", "server", "order-8841", traceID})
	mu.Lock()
	defer mu.Unlock()
	equal(t, strings.Join(spans, ", "), traceID+" update inventories, "+traceID+" mutation grantItem")
}

func TestLargeResponsesAreCompressedOnRequest(t *testing.T) {
	t.Parallel()
	sh, _ := onSharedMongo(t)
	s, token := sh.serve("--demo"), sh.token("--role", "admin")
	post := func(query, encoding string) string {
		_, body := send(t, http.MethodPost, s.URL+"/graphql", `{"query": "`+query+`"}`,
			"Authorization: Bearer "+token, "Content-Type: application/json", "Accept-Encoding: "+encoding)
		return body
	}
	equal(t, post("{ __typename }", "gzip"), `{"data":{"__typename":"Query"}}`)
	const large = "{ prototypes { nodes { id name attributes } } }"
	reader, err := gzip.NewReader(strings.NewReader(post(large, "gzip")))
	if err != nil {
		t.Fatal(err)
	}
	unzipped, _ := io.ReadAll(reader)
	equal(t, string(unzipped), post(large, "identity"))
}

func TestVersionSchemaAndHelp(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	equal(t, match(t, `^satchel \S+, stored format (\d+), go`, sh.run("version"))[0], "2")
	schema, err := os.ReadFile("../../schema.graphqls")
	if err != nil {
		t.Fatal(err)
	}
	equal(t, sh.run("schema"), string(schema))
	listed := regexp.MustCompile(`(?m)^  ([a-z]+(?: [a-z]+)?)\b.*\n    \S`).FindAllStringSubmatch(sh.run("--help"), -1)
	if len(listed) < 20 {
		t.Fatalf("the help lists only %d commands", len(listed))
	}
	for _, command := range listed {
		match(t, `(?s)Examples?:.*(    satchel )`, sh.run(append(strings.Fields(command[1]), "--help")...))
	}
}
