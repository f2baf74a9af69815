package store

import (
	"context"
	"time"

	"go.mongodb.org/mongo-driver/v2/event"
	"go.opentelemetry.io/otel/trace"
)

// Observer is told of a store's work, from many goroutines.
type Observer interface {
	Sent(bytes int)
	// Answered has the outcome "ok" or "failed".
	Answered(command, outcome string, took time.Duration, bytes int)
	// Batched has the kind "read" or "write".
	Batched(kind string, size int)
}

func monitorFor(observer Observer) *event.CommandMonitor {
	return &event.CommandMonitor{
		Started: func(_ context.Context, e *event.CommandStartedEvent) { observer.Sent(len(e.Command)) },
		Succeeded: func(_ context.Context, e *event.CommandSucceededEvent) {
			observer.Answered(e.CommandName, "ok", e.Duration, len(e.Reply))
		},
		Failed: func(_ context.Context, e *event.CommandFailedEvent) {
			observer.Answered(e.CommandName, "failed", e.Duration, 0)
		},
	}
}

func (s *Store) batched(kind string, size int) {
	if s.observer != nil {
		s.observer.Batched(kind, size)
	}
}

// startSpan times a request's wait for MongoDB, if the request is being traced, and returns the span's end.
// The commands themselves serve many requests, and so belong to no one trace.
func startSpan(ctx context.Context, verb, collection string) (end func(...trace.SpanEndOption)) {
	parent := trace.SpanFromContext(ctx)
	if !parent.IsRecording() {
		return func(...trace.SpanEndOption) {}
	}
	_, span := parent.TracerProvider().Tracer("satchel").Start(ctx, verb+" "+collection, trace.WithSpanKind(trace.SpanKindClient))
	return span.End
}
