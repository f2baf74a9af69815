package httpapi

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"satchel/resolvers"
)

// serveEvents answers with server-sent events, as the graphql-sse protocol's distinct connections
// mode has them. It returns a response only if it refuses to begin. gqlgen's SSE transport ignores
// failed writes, and copies a malformed body into the log.
func (g *graphQL) serveEvents(request context.Context, w http.ResponseWriter, params *graphql.RawParams) (int, *graphql.Response) {
	ctx, cancel := context.WithCancel(request)
	defer cancel()
	events := &eventStream{w: w, timeout: g.StreamTimeout, drop: cancel}
	operation, refusal := g.prepare(ctx, params)
	deliver := resolvers.Only(refusal)
	if refusal == nil {
		if isSubscription(operation) {
			remove, err := g.streams.add(events.interrupt)
			if err != nil {
				return refuse(err)
			}
			defer remove()
		}
		deliver = g.start(ctx, operation)
	}
	events.open()
	defer events.close()
	delivered := make(chan struct{})
	deliver(func(response *graphql.Response) {
		encoded, _ := json.Marshal(response) // Its data is JSON already.
		events.send("event: next\ndata: " + string(encoded) + "\n\n")
	}, func() { close(delivered) })
	<-delivered
	// A stream that ends without this tells its client to connect again.
	if ctx.Err() == nil {
		events.send("event: complete\ndata:\n\n")
	}
	return http.StatusOK, nil
}

const eventComment = ":\n\n"

// eventStream writes events, and drops a client who does not take one in time.
type eventStream struct {
	w       http.ResponseWriter
	timeout time.Duration
	drop    func()

	writing sync.Mutex
	// mu guards keepAlive, which is set only while the writer may be used.
	mu        sync.Mutex
	keepAlive *time.Timer
}

func (e *eventStream) open() {
	header := e.w.Header()
	header.Set("Content-Type", eventsType)
	header.Set("Cache-Control", "no-store")
	header.Set("X-Accel-Buffering", "no") // nginx would hold events back.
	e.mu.Lock()
	e.keepAlive = time.AfterFunc(keepAliveInterval, func() { e.send(eventComment) })
	e.mu.Unlock()
	e.send(eventComment)
}

func (e *eventStream) send(text string) {
	e.writing.Lock()
	defer e.writing.Unlock()
	if !e.setDeadline(time.Now().Add(e.timeout)) {
		return
	}
	if _, err := io.WriteString(e.w, text); err != nil || http.NewResponseController(e.w).Flush() != nil {
		e.drop()
		return
	}
	// HTTP/2 ends a stream at its deadline, even if nothing is being written.
	e.setDeadline(time.Time{})
	e.keepAlive.Reset(keepAliveInterval)
}

// setDeadline reports whether the stream is open.
func (e *eventStream) setDeadline(deadline time.Time) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.keepAlive != nil && http.NewResponseController(e.w).SetWriteDeadline(deadline) == nil
}

// interrupt ends the stream even if it is waiting for a slow client.
func (e *eventStream) interrupt() {
	e.drop()
	e.setDeadline(time.Now().Add(farewellTimeout))
}

func (e *eventStream) close() {
	e.writing.Lock()
	defer e.writing.Unlock()
	e.setDeadline(time.Now().Add(farewellTimeout))
	e.mu.Lock()
	defer e.mu.Unlock()
	e.keepAlive.Stop()
	e.keepAlive = nil
}
