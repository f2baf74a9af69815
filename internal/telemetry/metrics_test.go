package telemetry_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"satchel/internal/telemetry"
)

func expectLines(t *testing.T, m *telemetry.Metrics, lines ...string) {
	t.Helper()
	scraped := httptest.NewRecorder()
	m.ServeHTTP(scraped, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/metrics", nil))
	for _, line := range lines {
		if !strings.Contains(scraped.Body.String(), "\nsatchel_"+line+"\n") {
			t.Errorf("there is no line %s", line)
		}
	}
}

func TestSeriesStartAtZero(t *testing.T) {
	m := telemetry.NewMetrics()
	m.ExpectRequests(gqlparser.MustLoadSchema(&ast.Source{
		Input: "type Query { look: Int } type Mutation { change: Int } type Subscription { follow: Int }",
	}))
	expectLines(t, m,
		`refusals_total{code="UNAUTHENTICATED"} 0`, `refusals_total{code="INTERNAL"} 0`,
		`refusals_total{code="PERSISTED_QUERY_NOT_FOUND"} 0`,
		`request_seconds_count{field="look"} 0`, `request_seconds_count{field="change"} 0`,
		`request_seconds_count{field="none"} 0`, `request_seconds_count{field="__schema"} 0`,
		`batch_size_count{kind="read"} 0`, `batch_size_count{kind="write"} 0`,
		`mongodb_command_seconds_count{command="commitTransaction",outcome="failed"} 0`,
		`mongodb_command_seconds_count{command="other",outcome="failed"} 0`)

	m.Answered("aCommandOfTheFuture", "failed", time.Second, 0)
	expectLines(t, m, `mongodb_command_seconds_count{command="other",outcome="failed"} 1`)
}

func TestTheBudgetIsReadAtEachScrape(t *testing.T) {
	m, held := telemetry.NewMetrics(), 0
	m.ReportBudget(func() int { return held })
	expectLines(t, m, "budget_held_bytes 0")
	held = 4096
	expectLines(t, m, "budget_held_bytes 4096")
}
