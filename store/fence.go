package store

import (
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"satchel/internal/fault"
	"satchel/inventory"
)

// A caller who gets no answer sends the request again, and takes that answer as final. If it is a
// refusal, the first attempt must not commit afterwards. So a refusal of a request with a key moves
// the inventory's fence to the time when the request arrived, in a guarded update like any other.
// An update that is already on its way then no longer matches, and an attempt that is still to be
// decided finds that it arrived before the fence.

// fenceSlack allows for servers' clocks, and for unrelated requests that pass each other.
const fenceSlack = 500 * time.Millisecond

var errOvertaken = fault.New(fault.Unavailable,
	"the request was held up, and a later one has been refused meanwhile; retry, with the same idempotencyKey")

// fence is in microseconds since 1970.
type fence struct{ before, after int64 }

func (f fence) moved() bool { return f.after != f.before }

// move always changes the fence, whatever the clocks say.
func (f *fence) move(arrived time.Time) { f.after = max(f.after, f.before+1, arrived.UnixMicro()) }

// stops spares a request that has only just arrived, so that a wrong clock cannot lock an inventory.
func (f fence) stops(arrived time.Time) bool {
	return arrived.Add(fenceSlack).UnixMicro() < f.after && time.Since(arrived) > fenceSlack
}

// usesFence reports whether a request may be an attempt that its caller will make again.
func usesFence(request *inventory.Request) bool { return request.Keyed() && !request.Options.DryRun }

// touching returns modifiers that leave the contents alone, and start an empty document if there is none.
func touching(modifier string, fields bson.D) bson.D {
	return doc(modifier, fields, "$setOnInsert", doc(fieldVersion, int64(0), fieldItems, bson.A{}, fieldEntries, bson.A{}, fieldVacant, true))
}
