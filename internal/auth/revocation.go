package auth

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"satchel/inventory"
	"satchel/store"
)

// revocationInterval is how often a server looks for new revocations.
const revocationInterval = time.Second

// revocations are the database's, kept in memory so that no request has to read them.
type revocations struct {
	mu sync.RWMutex
	// before has each subject's latest. They are never dropped, since a token may last any time.
	before map[store.SubjectHash]int64
	// read is the number of the last entry that was read from the database. Only one goroutine reads at a time.
	read int64
	// adding keeps this server's requests from racing each other for the next entry's number.
	adding sync.Mutex
}

// cover reports whether any of them ends a token.
func (r *revocations) cover(token *credential) bool {
	r.mu.RLock()
	defer r.mu.RUnlock()
	for _, subject := range token.subjects {
		if token.issued < r.before[subject] {
			return true
		}
	}
	return false
}

func (a *Authority) applyRevocations(added ...store.Revocation) {
	a.revoked.mu.Lock()
	for _, revocation := range added {
		a.revoked.before[revocation.Subject] = max(a.revoked.before[revocation.Subject], revocation.Before)
	}
	a.revoked.mu.Unlock()
	a.streams.recheck()
}

// ReadRevocations catches up with the database. A server does so before it takes any request.
func (a *Authority) ReadRevocations(ctx context.Context, db *store.Store) (err error) {
	a.revoked.read, err = db.RevocationsAfter(ctx, a.revoked.read, a.applyRevocations)
	if err != nil {
		return fmt.Errorf("read which tokens are revoked: %w", err)
	}
	return nil
}

// FollowRevocations keeps up with the database until ctx ends.
func (a *Authority) FollowRevocations(ctx context.Context, db *store.Store, log *slog.Logger) {
	every(ctx, revocationInterval, func() {
		if err := a.ReadRevocations(ctx, db); err != nil && ctx.Err() == nil {
			log.WarnContext(ctx, "new revocations cannot be read; the known ones stay in force", "error", err)
		}
	})
}

// Revoke ends the tokens that were issued to a subject up to now.
//
// A token's iat counts whole seconds, so it cannot say on which side of a moment within its second it was issued.
// Revoke therefore ends all tokens from before the next whole second, and waits for that time, which it returns.
func Revoke(ctx context.Context, db *store.Store, subject string, now time.Time) (time.Time, error) {
	if err := inventory.CheckID("the subject", subject); err != nil {
		return time.Time{}, err
	}
	revocation := store.Revocation{Subject: store.HashSubject(subject), Before: now.Unix() + 1}
	var err error
	if token := CallerOf(ctx).token; token != nil {
		err = token.authority.addRevocation(ctx, db, revocation)
	} else {
		err = db.AddRevocations(ctx, revocation)
	}
	if err != nil {
		return time.Time{}, err
	}
	before := time.Unix(revocation.Before, 0).UTC()
	time.Sleep(time.Until(before))
	return before, nil
}

// addRevocation stores a revocation, and puts it in force on this server without waiting for the next read.
func (a *Authority) addRevocation(ctx context.Context, db *store.Store, revocation store.Revocation) error {
	a.revoked.adding.Lock()
	defer a.revoked.adding.Unlock()
	if err := db.AddRevocations(ctx, revocation); err != nil {
		return err
	}
	a.applyRevocations(revocation)
	return nil
}

func every(ctx context.Context, interval time.Duration, work func()) {
	for ticks := time.Tick(interval); ; {
		select {
		case <-ticks:
			work()
		case <-ctx.Done():
			return
		}
	}
}
