// Package telemetry is how a running server is watched: request ids in logs, metrics and traces.
package telemetry

import (
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// Metrics are one server's. Every label takes its values from a fixed set, never from a client's text.
type Metrics struct {
	http.Handler
	requests, commands, batches *prometheus.HistogramVec
	refusals                    *prometheus.CounterVec
	sent, received              prometheus.Counter
}

// NewMetrics returns metrics that start at zero, and serve themselves in Prometheus's format.
func NewMetrics() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add, seconds := promauto.With(registry), prometheus.ExponentialBuckets(0.0005, 2, 16)
	histogram := func(name, help string, buckets []float64, labels ...string) *prometheus.HistogramVec {
		return add.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, labels)
	}
	bytes := add.NewCounterVec(prometheus.CounterOpts{Name: "satchel_mongodb_bytes_total", Help: "Bytes of MongoDB's commands and replies."}, []string{"direction"})
	return &Metrics{
		Handler:  promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
		requests: histogram("satchel_request_seconds", "Queries and mutations over HTTP, by their first root field.", seconds, "field"),
		commands: histogram("satchel_mongodb_command_seconds", "Commands sent to MongoDB.", seconds, "command", "outcome"),
		batches:  histogram("satchel_batch_size", "Reads in one command, and changes in one round of the committer.", prometheus.ExponentialBuckets(1, 2, 9), "kind"),
		refusals: add.NewCounterVec(prometheus.CounterOpts{Name: "satchel_refusals_total", Help: "Errors in responses over HTTP."}, []string{"code"}),
		sent:     bytes.WithLabelValues("sent"), received: bytes.WithLabelValues("received"),
	}
}

// Request counts one that has been answered. The field is one of the schema's, or "none".
func (m *Metrics) Request(field string, took time.Duration) {
	m.requests.WithLabelValues(field).Observe(took.Seconds())
}

// Refusal counts one error.
func (m *Metrics) Refusal(code string) { m.refusals.WithLabelValues(code).Inc() }

// Sent implements store.Observer.
func (m *Metrics) Sent(bytes int) { m.sent.Add(float64(bytes)) }

// Answered implements store.Observer.
func (m *Metrics) Answered(command, outcome string, took time.Duration, bytes int) {
	m.commands.WithLabelValues(command, outcome).Observe(took.Seconds())
	m.received.Add(float64(bytes))
}

// Batched implements store.Observer.
func (m *Metrics) Batched(kind string, size int) {
	m.batches.WithLabelValues(kind).Observe(float64(size))
}
