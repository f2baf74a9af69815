package store

import (
	"context"
	"sync"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"satchel/inventory"
)

const rewatchPause = 500 * time.Millisecond

// watchers shares one change stream among all who wait for inventories to change.
// The stream costs MongoDB something for every write, so it runs only while someone waits.
type watchers struct {
	sync.Mutex
	byKey map[string]map[chan struct{}]bool
	stop  context.CancelFunc
}

// Watch returns a channel that is signalled whenever an inventory may have changed, through any
// server, until ctx ends. Signals do not pile up: the receiver reads what happened from the history.
func (s *Store) Watch(ctx context.Context, ref inventory.Ref) (<-chan struct{}, error) {
	if !s.replicated {
		return nil, errNeedsReplicaSet("a subscription")
	}
	w, key, signal := &s.watchers, ref.Key(), make(chan struct{}, 1)
	w.Lock()
	defer w.Unlock()
	if len(w.byKey) == 0 {
		var streaming context.Context
		streaming, w.stop = context.WithCancel(s.lifetime)
		w.byKey = map[string]map[chan struct{}]bool{}
		s.running.Go(func() { s.keepStreaming(streaming) })
	}
	if w.byKey[key] == nil {
		w.byKey[key] = map[chan struct{}]bool{}
	}
	w.byKey[key][signal] = true
	context.AfterFunc(ctx, func() {
		w.Lock()
		defer w.Unlock()
		if delete(w.byKey[key], signal); len(w.byKey[key]) == 0 {
			delete(w.byKey, key)
		}
		if len(w.byKey) == 0 {
			w.stop()
		}
	})
	return signal, nil
}

func (s *Store) keepStreaming(ctx context.Context) {
	for {
		err := s.stream(ctx)
		if ctx.Err() != nil {
			return
		}
		s.log.Warn("the change stream ended, and will be opened again", "error", err)
		s.pause(rewatchPause)
	}
}

func (s *Store) stream(ctx context.Context) error {
	// The stream starts at a time that a read has just shown committed, and everyone then reads
	// again, so no change falls in between.
	if _, err := s.fetch(ctx, s.inventories, existence, []lookup{{}}); err != nil {
		return err
	}
	events, err := s.inventories.Watch(ctx, mongo.Pipeline{doc("$project", including("documentKey", "clusterTime"))},
		options.ChangeStream().SetStartAtOperationTime(s.newestTime()))
	if err != nil {
		return err
	}
	defer events.Close(context.WithoutCancel(ctx)) //nolint:errcheck // the server times out a cursor that is left open
	s.watchers.signalAll()
	for events.Next(ctx) {
		if seconds, step, has := field(events.Current, "clusterTime").TimestampOK(); has {
			s.observe(&bson.Timestamp{T: seconds, I: step})
		}
		s.watchers.signal(text(field(field(events.Current, "documentKey").Data, "_id")))
	}
	return events.Err()
}

func (w *watchers) signal(key []byte) {
	w.Lock()
	defer w.Unlock()
	signalEach(w.byKey[string(key)])
}

func (w *watchers) signalAll() {
	w.Lock()
	defer w.Unlock()
	for _, signals := range w.byKey {
		signalEach(signals)
	}
}

func signalEach(signals map[chan struct{}]bool) {
	for signal := range signals {
		select {
		case signal <- struct{}{}:
		default:
		}
	}
}
