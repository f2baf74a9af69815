package cli

import (
	"context"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	headroomBytes = 48 << 20
	// besideBudgetBytes is for the caches, idle connections and garbage.
	besideBudgetBytes = 128 << 20
	paceInterval      = 250 * time.Millisecond
)

// collectorHeadroom returns memory that is never touched, and so never resident. The collector
// counts it, and therefore lets a small heap grow by that much between runs. Raising GOGC would
// do the same, but would also multiply a large heap.
func collectorHeadroom() []byte { return make([]byte, headroomBytes) }

// paceCollector keeps the process's memory near its budget until ctx ends. Left alone, Go lets garbage double it.
//
// A fixed limit would have the collector run without pause beside a large catalog or very many subscribers. So once
// what is in use comes near the limit, the limit rises, and leaves the part above that to double as usual.
func paceCollector(ctx context.Context, budgetBytes int) {
	defer runtime.KeepAlive(collectorHeadroom())
	if os.Getenv("GOMEMLIMIT") != "" {
		<-ctx.Done()
		return
	}
	defer debug.SetMemoryLimit(math.MaxInt64)
	usual := int64(budgetBytes + besideBudgetBytes + headroomBytes)
	inUse := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	for ticks := time.Tick(paceInterval); ; {
		metrics.Read(inUse)
		bytes := int64(inUse[0].Value.Uint64() + inUse[1].Value.Uint64())
		debug.SetMemoryLimit(usual + 2*max(bytes-usual*3/4, 0))
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
	}
}
