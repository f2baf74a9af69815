package httpapi

import (
	"bufio"
	"context"
	"math"
	"net"
	"net/http"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

const (
	// MaxInitBytes bounds a message from a client who has not signed in.
	MaxInitBytes = 16 << 10

	subprotocol    = "graphql-transport-ws"
	maxReasonBytes = 123
	// bufferBytes holds a usual message. Longer ones bypass the buffer.
	bufferBytes = 1024
)

// The close codes of graphql-transport-ws.
const (
	closeBadRequest     = 4400
	closeUnauthorized   = 4401
	closeForbidden      = 4403
	closeBadSubprotocol = 4406
	closeInitTimeout    = 4408
	closeRepeatedID     = 4409
	closeRepeatedInit   = 4429
)

// socket is one WebSocket; protocol.go has what is said on it. While idle it has one small
// goroutine. gqlgen's transport keeps three deep ones, which doubles a subscriber's memory.
type socket struct {
	api  *graphQL
	conn *websocket.Conn
	// lifetime ends when drop is called, which cuts the connection.
	lifetime context.Context //nolint:containedctx // the socket outlives its request
	drop     func()
	// deadline hangs up on a client who has not signed in, and later on one whose token has expired.
	deadline  *time.Timer
	keepAlive *time.Timer
	// answering is held for reading by each query and mutation.
	answering sync.RWMutex
	session
}

// serveSocket returns at once, so that net/http lets go of the request.
func (g *graphQL) serveSocket(w http.ResponseWriter, r *http.Request) {
	upgrade := &hijacker{ResponseWriter: w}
	conn, err := websocket.Accept(upgrade, r, &websocket.AcceptOptions{Subprotocols: []string{subprotocol}, OriginPatterns: g.Origins})
	if err != nil {
		return // Accept has answered.
	}
	raw := upgrade.taken // Holding upgrade would hold the request.
	s := &socket{api: g, conn: conn, session: session{operations: map[string]*running{}}}
	s.lifetime, s.drop = context.WithCancel(context.WithoutCancel(r.Context()))
	context.AfterFunc(s.lifetime, func() {
		// Once a close handshake has begun, the library may wait without end for the rest of a frame.
		_ = raw.Close()
		_ = conn.CloseNow()
	})
	if conn.Subprotocol() != subprotocol {
		s.hangUp(closeBadSubprotocol, "use the subprotocol "+subprotocol)
		return
	}
	remove, err := g.streams.add(s.stop)
	if err != nil {
		s.hangUp(websocket.StatusTryAgainLater, err.Error())
		return
	}
	conn.SetReadLimit(MaxInitBytes)
	s.deadline = time.AfterFunc(g.StreamTimeout, s.timeOut)
	s.keepAlive = time.AfterFunc(math.MaxInt64, s.ping)
	s.keepAlive.Reset(keepAliveInterval) // Only now can ping see the timer.
	context.AfterFunc(s.lifetime, func() {
		s.deadline.Stop()
		s.keepAlive.Stop()
		remove()
	})
	go s.serve()
}

// hijacker keeps hold of the connection that it hands over, and gives it smaller buffers than net/http's.
type hijacker struct {
	http.ResponseWriter
	taken net.Conn
}

func (h *hijacker) Hijack() (_ net.Conn, buffers *bufio.ReadWriter, err error) {
	h.taken, buffers, err = http.NewResponseController(h.ResponseWriter).Hijack()
	if err == nil && buffers.Reader.Buffered() == 0 {
		buffers = bufio.NewReadWriter(bufio.NewReaderSize(h.taken, bufferBytes/2), bufio.NewWriterSize(h.taken, bufferBytes))
	}
	return h.taken, buffers, err
}

// serve takes one message. A new goroutine waits for the next, since this one's stack has grown.
func (s *socket) serve() {
	defer func() {
		if cause := recover(); cause != nil {
			s.api.Log.ErrorContext(s.lifetime, "a WebSocket failed", "panic", cause, "stack", string(debug.Stack()))
			s.hangUp(websocket.StatusInternalError, "something went wrong in Satchel; its log has the cause")
		}
	}()
	_, message, err := s.conn.Read(s.lifetime)
	if err != nil {
		s.drop()
		return
	}
	work := s.receive(message)
	go s.serve()
	if work != nil {
		work()
	}
}

// write drops a client who does not take the message in time.
func (s *socket) write(message outgoing) {
	s.inTime(func(ctx context.Context) error { return wsjson.Write(ctx, s.conn, message) })
}

func (s *socket) ping() {
	if s.inTime(s.conn.Ping); s.lifetime.Err() == nil {
		s.keepAlive.Reset(keepAliveInterval)
	}
}

func (s *socket) inTime(exchange func(context.Context) error) {
	ctx, cancel := context.WithTimeout(s.lifetime, s.api.StreamTimeout)
	defer cancel()
	if exchange(ctx) != nil {
		s.drop()
	}
}

func (s *socket) stop() {
	s.answering.Lock()
	defer s.answering.Unlock()
	s.hangUp(websocket.StatusGoingAway, errStopping.Error())
}

func (s *socket) hangUp(code websocket.StatusCode, reason string) {
	defer s.drop()
	cut := time.AfterFunc(farewellTimeout, s.drop)
	defer cut.Stop()
	_ = s.conn.Close(code, strings.ToValidUTF8(reason[:min(len(reason), maxReasonBytes)], ""))
}
