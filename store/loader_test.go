package store_test

import (
	"context"
	"testing"

	"golang.org/x/sync/errgroup"

	"satchel/store"
)

var versionOnly = store.Compile(store.Selection{Version: true})

func (w *world) startLoad(ctx context.Context, s *server) <-chan int64 {
	version := make(chan int64, 1)
	go func() {
		defer close(version)
		if view, err := s.Inventory(ctx, ann, versionOnly); err == nil {
			version <- view.Version()
		}
	}()
	return version
}

func TestLoadsShareCommandsButNeverJoinASentOne(t *testing.T) {
	w := newWorld(t)
	a, b := w.server(), w.server()
	w.apply(b, sword())
	hold := a.proxy.HoldAnswer(reads)
	ctx, cancel := context.WithCancel(t.Context())
	first := w.startLoad(ctx, a)
	hold.Wait()
	w.apply(b, sword())
	cancelled := w.startLoad(ctx, a)
	w.until(func() bool { return a.Gathered() == 1 })
	var crowd []<-chan int64
	for range 200 {
		crowd = append(crowd, w.startLoad(t.Context(), a))
	}
	w.until(func() bool { return a.Gathered() == 201 })
	cancel()
	hold.Release()
	<-first
	<-cancelled
	for _, version := range crowd {
		w.equal("version", <-version, int64(2))
	}
	w.equal("commands", len(a.sent(reads)), 2)
}

func TestLoadsInQuickSuccessionAllReturn(t *testing.T) {
	w := newWorld(t)
	s := w.server()
	var readers errgroup.Group
	for range 16 {
		readers.Go(func() (err error) {
			for i := 0; i < 200 && err == nil; i++ {
				_, err = s.Inventory(t.Context(), ann, versionOnly)
			}
			return err
		})
	}
	w.ok(readers.Wait())
}
