package auth

import (
	"context"
	"sync"
	"time"

	"satchel/internal/fault"
	"satchel/store"
)

var (
	errExpired = fault.New(fault.Unauthenticated, "the token has expired; get a new one")
	errRevoked = fault.New(fault.Unauthenticated, "the token has been revoked; get a new one")
	errUndated = fault.New(fault.Unauthenticated,
		"the token counts as revoked, as it has no iat to show that it is newer than its subject's revocation")
	errKeyWithdrawn = fault.New(fault.Unauthenticated, "the identity provider has withdrawn the token's key")
)

// credential is what decides whether a token that has been verified still works.
type credential struct {
	authority *Authority
	// subjects are the caller's ID, and the token's sub if that differs. Revoking either ends the token.
	subjects []store.SubjectHash
	// issued is in seconds since 1970, and 0 for a token with no iat.
	issued int64
	// key is the provider's key that signed the token, or nil if a secret did.
	key *publicKey
}

// Check returns an UNAUTHENTICATED error once the caller's token has expired, been revoked or lost its key.
// It reads only memory.
func (c Caller) Check() error {
	if !time.Now().Before(c.Expires) {
		return errExpired
	}
	if c.token == nil {
		return nil
	}
	return c.token.check()
}

func (c *credential) check() error {
	switch revoked := c.authority.revoked.cover(c); {
	case revoked && c.issued == 0:
		return errUndated
	case revoked:
		return errRevoked
	case c.key != nil && !c.authority.provider.keys.has(c.key):
		return errKeyWithdrawn
	}
	return nil
}

// WhileValid returns a context for work that outlasts a request. It ends as soon as [Caller.Check] would fail, with
// that error as its cause, and has no goroutine meanwhile.
func (c Caller) WhileValid(ctx context.Context) (context.Context, context.CancelFunc) {
	if c.token == nil {
		return context.WithDeadlineCause(ctx, c.Expires, errExpired)
	}
	ctx, end := context.WithCancelCause(ctx)
	expiry := time.AfterFunc(time.Until(c.Expires), func() { end(errExpired) })
	own, open := &stream{c.token, end}, &c.token.authority.streams
	open.add(own)
	context.AfterFunc(ctx, func() {
		expiry.Stop()
		open.remove(own)
	})
	return ctx, func() { end(nil) }
}

// stream is one context of [Caller.WhileValid].
type stream struct {
	token *credential
	end   context.CancelCauseFunc
}

func (s *stream) recheck() {
	if err := s.token.check(); err != nil {
		s.end(err)
	}
}

// streams are checked again whenever the revocations or the provider's keys change.
type streams struct {
	mu   sync.Mutex
	open map[*stream]bool
}

func (s *streams) add(added *stream) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open[added] = true
	// A change may have come since the token was verified.
	added.recheck()
}

func (s *streams) remove(ended *stream) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.open, ended)
}

func (s *streams) recheck() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for each := range s.open {
		each.recheck()
	}
}
