// Package telemetry is how a running server is watched: request ids in logs, metrics and traces.
package telemetry

import (
	"net/http"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/vektah/gqlparser/v2/ast"

	"satchel/internal/fault"
)

// NoField names a request that was refused before it could run.
const NoField = "none"

// otherCommand stands for every command that is not one of namedCommands, so that all series are known in advance.
const otherCommand = "other"

var namedCommands = []string{
	"find", "getMore", "aggregate", "insert", "update", "findAndModify", "delete",
	"commitTransaction", "abortTransaction", "ping", otherCommand,
}

// Metrics are one server's. Every label takes its values from a fixed set, never from a client's text.
//
// Every series is there, at zero, from the start. Prometheus sees no increase in a series that first appears as 1,
// so an alert would miss the first error.
type Metrics struct {
	http.Handler
	add                         promauto.Factory
	requests, commands, batches *prometheus.HistogramVec
	refusals                    *prometheus.CounterVec
	sent, received              prometheus.Counter
}

// NewMetrics returns metrics that serve themselves in Prometheus's format.
func NewMetrics() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	m := &Metrics{Handler: promhttp.HandlerFor(registry, promhttp.HandlerOpts{}), add: promauto.With(registry)}
	seconds := prometheus.ExponentialBuckets(0.0005, 2, 16)

	m.requests = m.histogram("satchel_request_seconds", "Queries and mutations over HTTP, by their first root field.",
		seconds, "field")

	m.refusals = m.counter("satchel_refusals_total", "Errors in responses over HTTP.", "code")
	for _, code := range fault.Codes {
		m.refusals.WithLabelValues(string(code))
	}

	m.commands = m.histogram("satchel_mongodb_command_seconds", "Commands sent to MongoDB.", seconds, "command", "outcome")
	for _, command := range namedCommands {
		m.commands.WithLabelValues(command, "ok")
		m.commands.WithLabelValues(command, "failed")
	}

	m.batches = m.histogram("satchel_batch_size", "Reads in one command, and changes in one round of the committer.",
		prometheus.ExponentialBuckets(1, 2, 9), "kind")
	m.batches.WithLabelValues("read")
	m.batches.WithLabelValues("write")

	bytes := m.counter("satchel_mongodb_bytes_total", "Bytes of MongoDB's commands and replies.", "direction")
	m.sent = bytes.WithLabelValues("sent")
	m.received = bytes.WithLabelValues("received")
	return m
}

func (m *Metrics) counter(name, help string, labels ...string) *prometheus.CounterVec {
	return m.add.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
}

func (m *Metrics) histogram(name, help string, buckets []float64, labels ...string) *prometheus.HistogramVec {
	return m.add.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, labels)
}

// ExpectRequests starts a series for each field that a request can be counted under.
func (m *Metrics) ExpectRequests(schema *ast.Schema) {
	m.requests.WithLabelValues(NoField)
	m.requests.WithLabelValues("__typename")
	for _, field := range slices.Concat(schema.Query.Fields, schema.Mutation.Fields, schema.Subscription.Fields) {
		m.requests.WithLabelValues(field.Name)
	}
}

// ReportBudget has each scrape ask how many bytes the requests in progress hold. It may be called only once.
func (m *Metrics) ReportBudget(held func() int) {
	m.add.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "satchel_budget_held_bytes", Help: "Bytes of the server's budget that requests in progress hold.",
	}, func() float64 { return float64(held()) })
}

// Request counts one that has been answered. The field is one of the schema's, or [NoField].
func (m *Metrics) Request(field string, took time.Duration) {
	m.requests.WithLabelValues(field).Observe(took.Seconds())
}

// Refusal counts one error.
func (m *Metrics) Refusal(code string) { m.refusals.WithLabelValues(code).Inc() }

// Sent implements store.Observer.
func (m *Metrics) Sent(bytes int) { m.sent.Add(float64(bytes)) }

// Answered implements store.Observer.
func (m *Metrics) Answered(command, outcome string, took time.Duration, bytes int) {
	if !slices.Contains(namedCommands, command) {
		command = otherCommand
	}
	m.commands.WithLabelValues(command, outcome).Observe(took.Seconds())
	m.received.Add(float64(bytes))
}

// Batched implements store.Observer.
func (m *Metrics) Batched(kind string, size int) {
	m.batches.WithLabelValues(kind).Observe(float64(size))
}
