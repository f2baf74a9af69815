package httpapi

import (
	"context"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/99designs/gqlgen/graphql"
)

// serveSubscription answers with server-sent events, as the graphql-sse protocol's distinct connections
// mode has them. It returns a response only if it refuses to begin. gqlgen's SSE transport ignores
// failed writes, and copies a malformed body into the log.
func (g *graphQL) serveSubscription(request context.Context, w http.ResponseWriter, operation *graphql.OperationContext) (int, *graphql.Response) {
	ctx, cancel := context.WithCancel(request)
	defer cancel()
	events := &eventStream{w: w, timeout: g.StreamTimeout, drop: cancel}
	remove, err := g.streams.add(events.interrupt)
	if err != nil {
		return refuse(err)
	}
	defer remove()
	deliver := g.start(ctx, operation)
	events.open()
	defer events.close()
	delivered := make(chan struct{})
	deliver(events.next, func() { close(delivered) })
	<-delivered
	// A stream that ends without this tells its client to connect again.
	if ctx.Err() == nil {
		events.send(eventComplete)
	}
	return http.StatusOK, nil
}

// serveEvent sends the response to a query or mutation as a stream of one event.
func (g *graphQL) serveEvent(w http.ResponseWriter, response *graphql.Response) {
	events := &eventStream{w: w, timeout: g.StreamTimeout, drop: func() {}}
	events.open()
	defer events.close()
	events.next(response)
	events.send(eventComplete)
}

var (
	eventComment  = []byte(":\n\n")
	eventComplete = []byte("event: complete\ndata:\n\n")
)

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

func (e *eventStream) next(response *graphql.Response) {
	pieces := encode(response)
	e.send([]byte("event: next\ndata: "), pieces[0], pieces[1], pieces[2], []byte("\n\n"))
}

func (e *eventStream) send(pieces ...[]byte) {
	e.writing.Lock()
	defer e.writing.Unlock()
	if !e.setDeadline(time.Now().Add(e.timeout)) {
		return
	}
	if _, err := (*net.Buffers)(&pieces).WriteTo(e.w); err != nil || http.NewResponseController(e.w).Flush() != nil {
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
