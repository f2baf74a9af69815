package httpapi

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/coder/websocket"

	"satchel/internal/auth"
	"satchel/internal/budget"
	"satchel/internal/fault"
)

const (
	// MaxOperationsPerSocket bounds the subscriptions and other operations under way on one WebSocket.
	MaxOperationsPerSocket = 100

	maxOperationIDBytes = 256
)

// session is the state of graphql-transport-ws on one socket.
type session struct {
	// caller is nil until the client has signed in.
	caller atomic.Pointer[auth.Caller]

	mu sync.Mutex
	// operations are those under way, by the client's id.
	operations map[string]*running
	// working also counts those that the client has given up, until they have stopped.
	working atomic.Int32
}

type running struct{ cancel func() }

type incoming struct {
	Type    string         `json:"type"`
	ID      string         `json:"id"`
	Payload jsontext.Value `json:"payload"`
}

type outgoing struct {
	Type    string `json:"type"`
	ID      string `json:"id,omitempty"`
	Payload any    `json:"payload,omitempty"`
}

// receive deals with a message, and returns what is left to do while later ones are read.
func (s *socket) receive(text []byte, account *budget.Account) (work func()) {
	var message incoming
	if err := badJSON("a message", json.Unmarshal(text, &message)); err != nil {
		s.hangUp(closeBadRequest, err.Error())
		return nil
	}
	switch message.Type {
	case "connection_init":
		s.signIn(message.Payload)
	case "subscribe":
		return s.subscribe(message, account)
	case "complete":
		if given := s.forget(message.ID, nil); given != nil {
			given.cancel()
		}
	case "ping":
		s.write(outgoing{Type: "pong"})
	case "pong":
	default:
		s.hangUp(closeBadRequest, "the message does not follow "+subprotocol)
	}
	return nil
}

func (s *socket) signIn(payload jsontext.Value) {
	if s.caller.Load() != nil {
		s.hangUp(closeRepeatedInit, "connection_init comes once")
		return
	}
	var sent struct {
		Authorization string `json:"authorization,case:ignore"`
	}
	_ = json.Unmarshal(payload, &sent) // Without a token, the refusal says what to send.
	caller, err := authenticate(s.api.Authority, sent.Authorization)
	var release func()
	if err == nil {
		release, _, err = s.api.admission.sockets.take(caller)
	}
	if err != nil {
		s.hangUp(closeForbidden, string(fault.CodeOf(err))+": "+err.Error())
		return
	}
	context.AfterFunc(s.lifetime, release)
	s.caller.Store(&caller)
	s.conn.SetReadLimit(MaxBodyBytes)
	valid, _ := caller.WhileValid(s.lifetime)
	context.AfterFunc(valid, func() { s.signOut(context.Cause(valid)) })
	s.write(outgoing{Type: "connection_ack"})
}

func (s *socket) timeOut() {
	if s.caller.Load() == nil {
		s.hangUp(closeInitTimeout, "connection_init did not come in time")
	}
}

// signOut hangs up on a client whose token has stopped working. Each subscription first has time to say why it
// ends, and each query and mutation under way is answered.
func (s *socket) signOut(cause error) {
	select {
	case <-s.lifetime.Done():
	case <-time.After(farewellTimeout):
		s.answering.Lock()
		defer s.answering.Unlock()
		s.hangUp(closeForbidden, cause.Error())
	}
}

func (s *socket) subscribe(message incoming, account *budget.Account) (work func()) {
	caller, id := s.caller.Load(), message.ID
	var sent params
	refuseWith := func(code websocket.StatusCode, reason string) func() {
		s.hangUp(code, reason)
		return nil
	}
	switch err := badJSON("a payload", json.Unmarshal(message.Payload, &sent, exactNumbers)); {
	case caller == nil:
		return refuseWith(closeUnauthorized, "send connection_init first")
	case id == "" || len(id) > maxOperationIDBytes:
		return refuseWith(closeBadRequest, fmt.Sprintf("subscribe needs an id of at most %d bytes", maxOperationIDBytes))
	case err != nil:
		return refuseWith(closeBadRequest, err.Error())
	}
	ctx := budget.With(auth.WithCaller(s.lifetime, *caller), account)
	ctx, cancel := context.WithCancel(graphql.StartOperationTrace(ctx))
	own := &running{cancel}
	if !s.remember(id, own) {
		cancel()
		return refuseWith(closeRepeatedID, "an operation with this id is under way")
	}
	send := func(response *graphql.Response) {
		if ctx.Err() == nil {
			s.writeNext(id, response)
		}
	}
	done := func() {
		defer cancel()
		account.Close()
		s.working.Add(-1)
		if s.forget(id, own) != nil && ctx.Err() == nil {
			s.write(outgoing{Type: "complete", ID: id})
		}
	}
	operation, refusal := s.admit(ctx, *caller, sent.raw())
	if refusal != nil {
		// Answered before the next message is read, so that refusals cannot pile up.
		s.forget(id, own)
		s.write(outgoing{"error", id, refusal.Errors})
		done()
		return nil
	}
	return func() {
		if !isSubscription(operation) {
			if !s.answering.TryRLock() {
				refusing(errStopping)(send, done)
				return
			}
			defer s.answering.RUnlock()
		}
		s.api.start(ctx, operation)(send, done)
	}
}

// admit counts an operation, and applies the limits and checks of POST.
func (s *socket) admit(ctx context.Context, caller auth.Caller, params *graphql.RawParams) (*graphql.OperationContext, *graphql.Response) {
	err := caller.Check()
	switch {
	case s.working.Add(1) > MaxOperationsPerSocket:
		err = fault.Limit("a WebSocket has at most %d subscriptions and other operations at once", MaxOperationsPerSocket)
	case err == nil:
		account := budget.Of(ctx)
		err = cmp.Or(s.api.admission.consider(account, requestBytes), account.Admit(1))
	}
	if err != nil {
		_, refusal := refuse(err)
		return nil, refusal
	}
	return s.api.prepare(ctx, params)
}

// remember reports false if the id is taken.
func (s *session) remember(id string, operation *running) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.operations[id] != nil {
		return false
	}
	s.operations[id] = operation
	return true
}

// forget frees an id and returns its operation. Given one, it leaves alone a later operation with the same id.
func (s *session) forget(id string, only *running) *running {
	s.mu.Lock()
	defer s.mu.Unlock()
	operation := s.operations[id]
	if only != nil && operation != only {
		return nil
	}
	delete(s.operations, id)
	return operation
}
