package store

import (
	"encoding/binary"
	"hash/crc32"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/x/bsonx/bsoncore"

	"satchel/internal/fault"
)

// A caller who gets no answer sends the request again, and takes that answer as final. If it is a
// refusal, the first attempt must not commit afterwards. So the refusal of a request with a key is
// added to the inventory's fence, in a guarded update like any other. An update that is already on
// its way then no longer matches, and an attempt that is still to be decided finds the refusal.

const (
	// fenceSlack allows for servers' clocks.
	fenceSlack = 500 * time.Millisecond
	// Past these, the oldest refusals become one that stands for every key.
	maxRefusals   = 64
	maxRefusalAge = time.Minute
	anyKey        = 0
)

var errOvertaken = fault.New(fault.Unavailable,
	"the request was held up, and a later one has been refused meanwhile; retry, with the same idempotencyKey")

// refusal has the hash of a request's key, and when it arrived in microseconds since 1970.
type refusal struct {
	Key     uint32
	Arrived int64
}

// refusalOf returns what refusing a job would record, or false if its caller cannot make it again.
func refusalOf(j *job) (refusal, bool) {
	name := j.request.Key().Name
	if name == "" || j.request.Options.DryRun {
		return refusal{}, false
	}
	return refusal{crc32.ChecksumIEEE([]byte(name)) | 1, j.arrived.UnixMicro()}, true
}

// fence is an inventory's latest refusals, oldest first.
type fence []refusal

// with returns a fence that the inventory has never had, whatever the clocks say.
func (f fence) with(next refusal) fence {
	if f != nil {
		next.Arrived = max(next.Arrived, f[len(f)-1].Arrived+1)
	}
	f = append(slices.Clone(f), next)
	for len(f) > maxRefusals || len(f) > 1 && f[1].Arrived < next.Arrived-maxRefusalAge.Microseconds() {
		f = f[1:]
		f[0].Key = anyKey
	}
	return f
}

// stops spares an attempt that has only just arrived, so that a wrong clock cannot lock an inventory.
func (f fence) stops(attempt refusal) bool {
	late := attempt.Arrived + fenceSlack.Microseconds()
	return f != nil && late < time.Now().UnixMicro() && slices.ContainsFunc(f, func(r refusal) bool {
		return late < r.Arrived && (r.Key == attempt.Key || r.Key == anyKey)
	})
}

// encode returns nil for a fence that is stored by its absence.
func (f fence) encode() any {
	if f == nil {
		return nil
	}
	stored, _ := binary.Append(nil, binary.BigEndian, f) // A refusal's size is fixed.
	return stored
}

func decodeFence(value bsoncore.Value) fence {
	_, stored, _ := value.BinaryOK()
	if len(stored) < binary.Size(refusal{}) {
		return nil
	}
	f := make(fence, len(stored)/binary.Size(refusal{}))
	_, _ = binary.Decode(stored, binary.BigEndian, f) // It was sized to fit.
	return f
}
