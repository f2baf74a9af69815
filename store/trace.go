package store

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
)

// Trace collects what one request asked of MongoDB. Batched commands show as that request's share.
type Trace struct {
	mu    sync.Mutex
	steps []Step
}

// Step is one read or update.
type Step struct {
	Collection string `json:"collection"`
	// Command is relaxed Extended JSON.
	Command      json.RawMessage `json:"command"`
	BytesFetched int             `json:"bytesFetched"`
}

type traceKey struct{}

// WithTrace returns a context whose reads and changes are traced.
func WithTrace(ctx context.Context) (context.Context, *Trace) {
	trace := &Trace{steps: []Step{}}
	return context.WithValue(ctx, traceKey{}, trace), trace
}

func traceOf(ctx context.Context) *Trace {
	trace, _ := ctx.Value(traceKey{}).(*Trace)
	return trace
}

// Steps returns what has been traced so far.
func (t *Trace) Steps() []Step {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.steps)
}

func (t *Trace) add(collection string, command bson.D, fetched int) {
	encoded, _ := bson.MarshalExtJSON(command, false, false) // It was encoded once already.
	t.mu.Lock()
	defer t.mu.Unlock()
	t.steps = append(t.steps, Step{collection, encoded, fetched})
}

func (t *Trace) read(from *mongo.Collection, shape *shape, wanted lookup, found bson.Raw) {
	if t != nil {
		t.add(from.Name(), describeRead(shape, wanted), len(found))
	}
}

func describeRead(shape *shape, wanted lookup) bson.D {
	command := doc("find", doc("_id", wanted.id), "projection", shape.projection)
	if wanted.arguments != "" {
		command = append(command, bson.E{Key: "arguments", Value: bson.Raw(wanted.arguments)})
	}
	return command
}

func (t *Trace) scan(from *mongo.Collection, filter any, found []bson.Raw) {
	if t == nil {
		return
	}
	fetched := 0
	for _, document := range found {
		fetched += len(document)
	}
	t.add(from.Name(), doc("find", filter), fetched)
}

func (t *Trace) commit(g *group) {
	if t == nil {
		return
	}
	for _, r := range g.records {
		var used sections
		arguments := mustMarshal(r.arguments(&used))
		t.add("inventories", describeRead(used.shape(), lookup{r.ref.Key(), string(arguments)}), r.fetchedBytes)
	}
	for _, r := range g.changed() {
		t.add("inventories", doc("update", r.model.Filter, "modifiers", r.model.Update), 0)
	}
}
