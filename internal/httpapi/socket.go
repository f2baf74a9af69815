package httpapi

import (
	"bufio"
	"context"
	"io"
	"math"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"satchel/internal/budget"
	"satchel/internal/fault"
	"satchel/resolvers/model"
)

const (
	// MaxInitBytes bounds a message from a client who has not signed in.
	MaxInitBytes = 16 << 10

	subprotocol    = "graphql-transport-ws"
	maxReasonBytes = 123
	// bufferBytes holds a usual message. Longer ones bypass the buffer.
	bufferBytes = 1024
	// usualMessageMemory is never refused, since that would close the socket and end all of its subscriptions.
	// An operation that such a message starts can be refused alone.
	usualMessageMemory = 32 << 10
	// messageCost makes a flood of pings count against a player's rate.
	messageCost = budget.RequestCost / 10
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
	// deadline hangs up on a client who has not signed in.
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

// catch has a panic end only this socket. Each goroutine and timer that works on the socket defers it.
func (s *socket) catch() {
	if cause := recover(); cause != nil {
		s.api.Log.ErrorContext(s.lifetime, "a WebSocket failed", "error", fault.Panicked(cause))
		s.hangUp(websocket.StatusInternalError, "something went wrong in Satchel; its log has the cause")
	}
}

// serve takes one message. A new goroutine waits for the next, since this one's stack has grown.
func (s *socket) serve() {
	defer s.catch()
	_, message, err := s.conn.Reader(s.lifetime)
	if err != nil {
		s.drop()
		return
	}
	work := s.take(message)
	go s.serve()
	if work != nil {
		work()
	}
}

// take reads a message into an account of its own, which passes to the work that the message starts, if any.
func (s *socket) take(message io.Reader) (work func()) {
	// Until the client has signed in, a message is small and there is nobody to charge.
	var account *budget.Account
	if caller := s.caller.Load(); caller != nil {
		account = s.api.admission.open(*caller)
	}
	defer func() {
		if work == nil {
			account.Close()
		}
	}()
	if account.Debt() > 0 {
		time.Sleep(refusalPause)
	}
	text, err := io.ReadAll(chargedJSON{Reader: message, account: account, assured: usualMessageMemory})
	switch refusal := account.Refusal(); {
	case refusal != nil:
		// The operation's id is in the part that cannot be decoded, so there is no way to refuse it alone.
		s.hangUp(websocket.StatusTryAgainLater, string(fault.CodeOf(refusal))+": "+refusal.Error())
		return nil
	case err != nil:
		s.drop()
		return nil
	}
	_ = account.Spend(messageCost) // It is far below what a request may spend.
	return s.receive(text, account)
}

// write drops a client who does not take the message in time.
func (s *socket) write(message outgoing) {
	s.inTime(func(ctx context.Context) error { return wsjson.Write(ctx, s.conn, message) })
}

// writeNext is write for a response, whose data is JSON already.
func (s *socket) writeNext(id string, response *graphql.Response) {
	head, pieces := model.AppendString([]byte(`{"type":"next","id":`), id), encode(response)
	text := slices.Concat(head, []byte(`,"payload":`), pieces[0], pieces[1], pieces[2], closingBrace)
	s.inTime(func(ctx context.Context) error { return s.conn.Write(ctx, websocket.MessageText, text) })
}

func (s *socket) ping() {
	defer s.catch()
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
