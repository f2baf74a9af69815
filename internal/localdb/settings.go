package localdb

import (
	"fmt"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

const (
	// The cache takes a share of memory, within bounds. mongod needs a few hundred
	// megabytes beside it, and the system's file cache puts the rest to use.
	cacheShare = 0.25
	minCacheGB = 0.25 // the least that mongod accepts
	maxCacheGB = 1.5
)

// tuningFlags returns the flags that affect mongod's speed and size, for a
// machine with that many bytes of memory.
func tuningFlags(memory uint64) []string {
	cacheGB := min(max(float64(memory)/(1<<30)*cacheShare, minCacheGB), maxCacheGB)
	return []string{
		"--quiet",
		"--wiredTigerCacheSizeGB", fmt.Sprintf("%.2f", cacheGB),
		"--oplogSize", "512", // megabytes; read only when the database is created
		// The default keeps five minutes of old document versions, which slows every write.
		"--setParameter", "minSnapshotHistoryWindowInSeconds=1",
		"--setParameter", "diagnosticDataCollectionEnabled=false",
		// A killed Satchel's transaction holds its inventories this long. A live one needs 10 seconds at most.
		"--setParameter", "transactionLifetimeLimitSeconds=12",
		// There is no other member for clients to move to before a shutdown.
		"--setParameter", "shutdownTimeoutMillisForSignaledShutdown=0",
	}
}

// availableMemory is the machine's memory or its container's limit, and zero if unknown.
func availableMemory() uint64 {
	memory, _ := memlimit.FromSystem()
	if limit, err := memlimit.FromCgroup(); err == nil {
		return min(memory, limit)
	}
	return memory
}
