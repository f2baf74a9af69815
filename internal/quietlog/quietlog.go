// Package quietlog keeps a failure that every request meets, such as an outage, from flooding a log.
package quietlog

import (
	"context"
	"log/slog"
	"sync"
	"time"
)

const (
	// In each period, this many warnings or errors of one kind are written, and the rest counted.
	period        = 10 * time.Second
	linesInPeriod = 5
	// A message's start gives its kind, since some end in an address.
	kindBytes = 24
	maxKinds  = 1000
)

type handler struct {
	slog.Handler
	*counts
}

type counts struct {
	mu    sync.Mutex
	kinds map[string]*count
}

type count struct {
	since            time.Time
	written, skipped int
}

// New returns a handler that leaves out repeats. The next line of their kind says how many.
func New(next slog.Handler) slog.Handler { return handler{next, &counts{kinds: map[string]*count{}}} }

func (h handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return handler{h.Handler.WithAttrs(attrs), h.counts}
}

func (h handler) WithGroup(name string) slog.Handler {
	return handler{h.Handler.WithGroup(name), h.counts}
}

func (h handler) Handle(ctx context.Context, record slog.Record) error {
	if record.Level >= slog.LevelWarn {
		skipped, write := h.admit(record.Message[:min(len(record.Message), kindBytes)], record.Time)
		if !write {
			return nil
		}
		if skipped > 0 {
			record = record.Clone()
			record.AddAttrs(slog.Int("skipped", skipped))
		}
	}
	return h.Handler.Handle(ctx, record)
}

func (c *counts) admit(kind string, now time.Time) (skipped int, write bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	seen := c.kinds[kind]
	if seen == nil {
		if len(c.kinds) >= maxKinds {
			clear(c.kinds)
		}
		seen = &count{}
		c.kinds[kind] = seen
	}
	if now.Sub(seen.since) >= period {
		skipped, *seen = seen.skipped, count{since: now}
	}
	if seen.written == linesInPeriod {
		seen.skipped++
		return 0, false
	}
	seen.written++
	return skipped, true
}
