package cli

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

const progressInterval = 2 * time.Second

// tracking runs work and reports the count that it adds to, a line at a time, so that it reads as
// well in a log as in a terminal. A total of 0 is unknown.
func (c console) tracking(unit string, total int, work func(add func(count int)) error) error {
	var done atomic.Int64
	var reporter sync.WaitGroup
	finished, ticker := make(chan struct{}), time.NewTicker(progressInterval)
	defer reporter.Wait()
	defer close(finished)
	defer ticker.Stop()
	outOf := ""
	if total > 0 {
		outOf = fmt.Sprintf(" of %d", total)
	}
	reporter.Go(func() {
		for previous := int64(0); ; {
			select {
			case <-finished:
				return
			case <-ticker.C:
			}
			now := done.Load()
			_, _ = fmt.Fprintf(c.err, "%d%s %s, %.0f a second\n", now, outOf, unit, float64(now-previous)/progressInterval.Seconds())
			previous = now
		}
	})
	return work(func(count int) { done.Add(int64(count)) })
}
