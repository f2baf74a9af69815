package httpapi

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"math"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/handler/transport"
	"github.com/coder/websocket"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"satchel/internal/auth"
	"satchel/internal/fault"
)

const (
	// MaxOperationsPerSocket bounds the subscriptions and other operations under way on one WebSocket.
	MaxOperationsPerSocket = 100
	// MaxInitBytes bounds a message from a client who has not signed in.
	MaxInitBytes = 16 << 10

	subprotocol    = "graphql-transport-ws"
	maxReasonBytes = 123
)

// The close codes of graphql-transport-ws.
const (
	closeBadRequest     = 4400
	closeForbidden      = 4403
	closeBadSubprotocol = 4406
	closeInitTimeout    = 4408
)

// socket is one WebSocket. gqlgen speaks the protocol, with this as both its connection, which
// adds deadlines, and its executor, which adds the limits of POST.
type socket struct {
	api  *graphQL
	conn *websocket.Conn
	// lifetime ends when drop is called, which cuts the connection.
	lifetime context.Context //nolint:containedctx // gqlgen reads and writes without one
	drop     func()
	// deadline hangs up on a client who has not signed in, and later on one whose token has expired.
	deadline   *time.Timer
	keepAlive  *time.Timer
	operations atomic.Int32
	// answering is held for reading by each query and mutation.
	answering sync.RWMutex
}

func (g *graphQL) serveSocket(w http.ResponseWriter, r *http.Request) {
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{subprotocol}, OriginPatterns: g.Origins})
	if err != nil {
		return // Accept has answered.
	}
	s := &socket{api: g, conn: conn}
	s.lifetime, s.drop = context.WithCancel(r.Context())
	defer s.drop()
	remove, err := g.streams.add(s.stop)
	if err != nil {
		s.hangUp(websocket.StatusTryAgainLater, err.Error())
		return
	}
	defer remove()
	if conn.Subprotocol() != subprotocol {
		s.hangUp(closeBadSubprotocol, "use the subprotocol "+subprotocol)
		return
	}
	conn.SetReadLimit(MaxInitBytes)
	s.deadline = time.AfterFunc(g.StreamTimeout, func() { s.hangUp(closeInitTimeout, "connection_init did not come in time") })
	defer func() { s.deadline.Stop() }()
	s.keepAlive = time.AfterFunc(math.MaxInt64, s.ping)
	s.keepAlive.Reset(keepAliveInterval) // Only now can ping see the timer.
	defer s.keepAlive.Stop()
	transport.Websocket{Implementation: s, InitFunc: s.signIn}.Do(w, r, s)
	_ = s.Close()
}

func (s *socket) signIn(ctx context.Context, payload transport.InitPayload) (context.Context, *transport.InitPayload, error) {
	caller, err := authenticate(s.api.Authority, payload.Authorization())
	var release func()
	if err == nil {
		release, err = s.api.admission.sockets.take(caller)
	}
	if err != nil {
		s.hangUp(closeForbidden, string(fault.CodeOf(err))+": "+err.Error())
		return ctx, nil, err
	}
	context.AfterFunc(s.lifetime, release)
	s.conn.SetReadLimit(MaxBodyBytes)
	s.deadline.Stop()
	// Each subscription first has time to say why it ends.
	s.deadline = time.AfterFunc(time.Until(caller.Expires.Add(s.api.StreamTimeout)), func() { s.hangUp(closeForbidden, errExpired.Error()) })
	return auth.WithCaller(ctx, caller), nil, nil
}

// ping runs from a timer, where gqlgen would keep a goroutine for each connection.
func (s *socket) ping() {
	ctx, cancel := context.WithTimeout(s.lifetime, s.api.StreamTimeout)
	defer cancel()
	if s.conn.Ping(ctx) != nil {
		s.drop()
		return
	}
	s.keepAlive.Reset(keepAliveInterval)
}

func (s *socket) stop() {
	s.answering.Lock()
	defer s.answering.Unlock()
	s.hangUp(websocket.StatusGoingAway, errStopping.Error())
}

func (s *socket) hangUp(code websocket.StatusCode, reason string) {
	cut := time.AfterFunc(farewellTimeout, s.drop)
	defer cut.Stop()
	_ = s.conn.Close(code, strings.ToValidUTF8(reason[:min(len(reason), maxReasonBytes)], ""))
}

func (s *socket) Accept(http.ResponseWriter, *http.Request, transport.WebsocketAcceptOptions) (transport.WebsocketConn, error) {
	return s, nil
}

func (s *socket) Subprotocol() string { return subprotocol }

func (s *socket) NextReader() (int, io.Reader, error) {
	kind, message, err := s.conn.Read(s.lifetime)
	return int(kind), bytes.NewReader(message), err
}

// WriteJSON closes the connection if the client does not take the message in time.
func (s *socket) WriteJSON(message any) error {
	encoded, err := json.Marshal(message)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(s.lifetime, s.api.StreamTimeout)
	defer cancel()
	return s.conn.Write(ctx, websocket.MessageText, encoded)
}

// WriteClose is called on a connection that is still open only after a message that gqlgen cannot use.
func (s *socket) WriteClose(int, string) error { return s.Close() }

func (s *socket) Close() error {
	s.hangUp(closeBadRequest, "the message does not follow "+subprotocol)
	return nil
}

var errExpired = fault.New(fault.Unauthenticated, "the token has expired; connect again with a new one")

func (s *socket) CreateOperationContext(ctx context.Context, params *graphql.RawParams) (*graphql.OperationContext, gqlerror.List) {
	if err := s.consider(auth.CallerOf(ctx)); err != nil {
		_, refusal := refuse(err)
		return &graphql.OperationContext{}, refusal.Errors
	}
	operation, refusal := s.api.prepare(ctx, params)
	if refusal != nil {
		return operation, refusal.Errors
	}
	s.operations.Add(1)
	return operation, nil
}

func (s *socket) consider(caller auth.Caller) error {
	switch {
	case !time.Now().Before(caller.Expires):
		return errExpired
	case s.operations.Load() >= MaxOperationsPerSocket:
		return fault.Limit("a WebSocket has at most %d subscriptions and other operations at once", MaxOperationsPerSocket)
	}
	return s.api.admission.consider(caller)
}

// DispatchOperation relies on gqlgen to end the context once the operation is complete.
func (s *socket) DispatchOperation(ctx context.Context, operation *graphql.OperationContext) (graphql.ResponseHandler, context.Context) {
	context.AfterFunc(ctx, func() { s.operations.Add(-1) })
	if !isSubscription(operation) {
		if !s.answering.TryRLock() {
			return refusing(errStopping), ctx
		}
		context.AfterFunc(ctx, s.answering.RUnlock)
	}
	return s.api.start(ctx, operation)
}

// DispatchError is given errors that are ready to send.
func (s *socket) DispatchError(_ context.Context, errors gqlerror.List) *graphql.Response {
	return &graphql.Response{Errors: errors}
}
