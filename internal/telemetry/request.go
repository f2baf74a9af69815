package telemetry

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"regexp"
	"strconv"

	"go.opentelemetry.io/otel/trace"
)

// RequestIDHeader carries a request's id, in the request if the client chooses it, and in the response.
const RequestIDHeader = "X-Request-Id"

var plainID = regexp.MustCompile(`^[\w.:=-]{1,128}$`)

type requestIDKey struct{}

// Identify gives a request an id, and returns the context whose log records bear it.
func Identify(w http.ResponseWriter, r *http.Request) context.Context {
	id := r.Header[RequestIDHeader]
	if len(id) != 1 || !plainID.MatchString(id[0]) {
		id = []string{strconv.FormatUint(rand.Uint64(), 36)} //nolint:gosec // distinct is enough
	}
	w.Header()[RequestIDHeader] = id
	return context.WithValue(r.Context(), requestIDKey{}, &id[0])
}

// WithIDs returns a handler that adds the context's request id and trace id to each record.
func WithIDs(next slog.Handler) slog.Handler { return identifying{next} }

type identifying struct{ slog.Handler }

func (h identifying) Handle(ctx context.Context, record slog.Record) error {
	record = record.Clone()
	if id, has := ctx.Value(requestIDKey{}).(*string); has {
		record.AddAttrs(slog.String("request_id", *id))
	}
	if span := trace.SpanContextFromContext(ctx); span.IsValid() {
		record.AddAttrs(slog.String("trace_id", span.TraceID().String()))
	}
	return h.Handler.Handle(ctx, record)
}

func (h identifying) WithAttrs(attrs []slog.Attr) slog.Handler {
	return identifying{h.Handler.WithAttrs(attrs)}
}

func (h identifying) WithGroup(name string) slog.Handler {
	return identifying{h.Handler.WithGroup(name)}
}
