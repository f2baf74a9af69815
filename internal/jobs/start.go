package jobs

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"satchel/internal/fault"
	"satchel/inventory"
	"satchel/prototypes"
	"satchel/store"
)

// Limits that keep a job within one document. Passing one is LIMIT_EXCEEDED.
const (
	MaxListedPlayers   = 50_000
	MaxOperationsBytes = 1 << 20
)

// Order asks for a job. [Apply], [Replace], [Holders] and [Census] make one.
type Order struct {
	Actor string
	// PlayerIDs is nil for all players.
	PlayerIDs []string
	// IdempotencyKey, if set, makes a repeat return the first job.
	IdempotencyKey *string

	job        store.Job
	operations []inventory.Operation
}

// Apply orders operations on one container of each player.
func Apply(operations []inventory.Operation, container, reason string) Order {
	return Order{operations: operations, job: store.Job{
		Kind: store.ApplyJob, Container: container, Reason: reason,
		Description: describeAll(operations) + " in " + container,
	}}
}

// Replace orders that every item of one prototype become another.
func Replace(from, to, reason string) Order {
	return Order{operations: []inventory.Operation{&inventory.ReplacePrototype{FromPrototypeID: from, ToPrototypeID: to}}, job: store.Job{
		Kind: store.ReplaceJob, Container: prototypes.Mailbox, PrototypeID: from, Reason: reason,
		Description: fmt.Sprintf("Replace %s with %s", from, to),
	}}
}

// Holders orders a list of the inventories that hold a prototype.
func Holders(prototypeID string) Order {
	return Order{job: store.Job{Kind: store.HoldersJob, PrototypeID: prototypeID, Description: "Find who holds " + prototypeID}}
}

// Census orders a count of the items and currency in circulation.
func Census() Order {
	return Order{job: store.Job{Kind: store.CensusJob, Description: "Count items and currency"}}
}

// Start checks an order and stores its job for a [Runner] to take up.
func Start(ctx context.Context, db *store.Store, catalog *prototypes.Catalog, order Order) (*store.Job, error) {
	job, players := order.job, slices.Compact(slices.Sorted(slices.Values(order.PlayerIDs)))
	operations, err := encodeOperations(order.operations)
	if err != nil {
		return nil, err
	}
	job.Actor, job.Operations = order.Actor, operations
	if job.Reason != "" {
		job.Description += ": " + job.Reason
	}
	job.Fingerprint = digest(job.Kind, job.Container, job.PrototypeID, operations, players)
	job.ID = digest(rand.Text())
	if key := order.IdempotencyKey; key != nil {
		if err := store.CheckKey(*key); err != nil {
			return nil, err
		}
		job.ID = digest(*key)
	}
	// A repeat is answered before any check, since the catalog may have changed.
	started, err := db.Job(ctx, job.ID)
	if started == nil && err == nil {
		if err := cmp.Or(checkPlayers(order.PlayerIDs), checkJob(&job, catalog)); err != nil {
			return nil, err
		}
		started, err = db.CreateJob(ctx, job, players)
	}
	if err == nil && started.Fingerprint != job.Fingerprint {
		return nil, fault.New(fault.IdempotencyMismatch, "the idempotencyKey was used for another job, %s", job.ID)
	}
	return started, err
}

func digest(values ...any) string {
	encoded, _ := json.Marshal(values) // They are all text.
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:10])
}

func checkPlayers(ids []string) error {
	switch {
	case ids != nil && len(ids) == 0:
		return fault.Invalid("the list of players is empty; leave it out to reach all players")
	case len(ids) > MaxListedPlayers:
		return fault.Limit("a job lists at most %d players, not %d", MaxListedPlayers, len(ids))
	}
	for _, id := range ids {
		if err := inventory.CheckID("a player id", id); err != nil {
			return err
		}
	}
	return nil
}

func checkJob(job *store.Job, catalog *prototypes.Catalog) error {
	switch {
	case job.Kind == store.CensusJob:
		return nil
	case job.Kind == store.HoldersJob:
		return inventory.CheckID("prototypeId", job.PrototypeID)
	case job.Kind == store.ApplyJob && strings.TrimSpace(job.Reason) == "":
		return fault.Invalid("a job that applies operations needs a reason")
	case len(job.Operations) > MaxOperationsBytes:
		return fault.Limit("a job's operations take at most %d bytes as JSON", MaxOperationsBytes)
	}
	operations, err := decodeOperations(job.Operations)
	if err != nil {
		return err
	}
	return rehearse(job, operations, catalog)
}
