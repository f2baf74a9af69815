package store

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"satchel/internal/fault"
	"satchel/inventory"
)

const (
	rewatchPause = 500 * time.Millisecond
	// streamLifetime bounds how long a stream stays with one member. A primary that was deposed
	// and cut off from the rest would otherwise report, for ever, that nothing has changed.
	streamLifetime = 10 * time.Second
)

// watchers shares one change stream among all who wait for inventories to change.
// The stream costs MongoDB something for every write, so it runs only while someone waits.
type watchers struct {
	sync.Mutex
	byKey map[string]map[*func()]bool
	stop  context.CancelFunc
}

// Watch calls wake whenever an inventory may have changed, through any server, until ctx ends.
// Wake must not block: it has someone else read what happened from the history.
func (s *Store) Watch(ctx context.Context, ref inventory.Ref, wake func()) error {
	if !s.replicated {
		return errNeedsReplicaSet("a subscription")
	}
	w, key := &s.watchers, ref.Key()
	w.Lock()
	defer w.Unlock()
	if len(w.byKey) == 0 {
		var streaming context.Context
		streaming, w.stop = context.WithCancel(s.lifetime)
		w.byKey = map[string]map[*func()]bool{}
		s.running.Go(func() { s.keepStreaming(streaming) })
	}
	if w.byKey[key] == nil {
		w.byKey[key] = map[*func()]bool{}
	}
	w.byKey[key][&wake] = true
	context.AfterFunc(ctx, func() {
		w.Lock()
		defer w.Unlock()
		if delete(w.byKey[key], &wake); len(w.byKey[key]) == 0 {
			delete(w.byKey, key)
		}
		if len(w.byKey) == 0 {
			w.stop()
		}
	})
	return nil
}

func (s *Store) keepStreaming(ctx context.Context) {
	for place := bson.Raw(nil); ctx.Err() == nil; {
		var err error
		if place, err = s.stream(ctx, place); err != nil && ctx.Err() == nil {
			s.log.Warn("the change stream ended, and will be opened again", "error", err)
			s.pause(rewatchPause)
		}
	}
}

// stream follows changes for streamLifetime, and returns the place from which to go on, or nil after an error.
func (s *Store) stream(ctx context.Context, place bson.Raw) (_ bson.Raw, err error) {
	defer fault.Catch(&err)
	ctx, cancel := context.WithTimeout(ctx, streamLifetime+s.timeout)
	defer cancel()
	from := options.ChangeStream()
	if place != nil {
		from.SetResumeAfter(place)
	} else {
		// The stream starts at a time that a read has just shown committed, and everyone then reads
		// again, so no change falls in between.
		if _, err := s.fetch(ctx, s.inventories, existence, []lookup{{}}); err != nil {
			return nil, err
		}
		from.SetStartAtOperationTime(s.newestTime())
	}
	until := time.Now().Add(streamLifetime)
	events, err := s.inventories.Watch(ctx, mongo.Pipeline{doc("$project", including("documentKey", "clusterTime"))}, from)
	if err != nil {
		return nil, err
	}
	defer func() {
		parting, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		_ = events.Close(parting) // The server times out a cursor that is left open.
	}()
	if place == nil {
		s.watchers.wakeAll()
	}
	for time.Now().Before(until) {
		if events.TryNext(ctx) {
			if seconds, step, has := field(events.Current, "clusterTime").TimestampOK(); has {
				s.observe(&bson.Timestamp{T: seconds, I: step})
			}
			s.watchers.wake(text(field(field(events.Current, "documentKey").Data, "_id")))
		} else if events.Err() != nil || events.ID() == 0 {
			return nil, cmp.Or(events.Err(), errors.New("MongoDB closed it"))
		}
	}
	return slices.Clone(events.ResumeToken()), nil
}

func (w *watchers) wake(key []byte) {
	w.Lock()
	defer w.Unlock()
	for wake := range w.byKey[string(key)] {
		(*wake)()
	}
}

func (w *watchers) wakeAll() {
	w.Lock()
	defer w.Unlock()
	for _, waiting := range w.byKey {
		for wake := range waiting {
			(*wake)()
		}
	}
}
