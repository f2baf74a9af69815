package store

import (
	"bytes"
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

// shape is a projection. Reads with equal keys can share a command.
type shape struct {
	key        string
	projection bson.Raw
	// stages, if set, give the same documents as the projection. They repay the higher price of an
	// aggregate command from minAggregated documents up.
	stages        []bson.Raw
	minAggregated int
	// mostBytes bounds one document, as the projection leaves it.
	mostBytes int
	// layout is what the projection leaves of a sound document. If it is nil, the collection's serves.
	layout layout
}

func (s *shape) expecting(l layout) *shape {
	s.layout = l
	return s
}

func (s *shape) atMost(bytes int) *shape {
	s.mostBytes = bytes
	return s
}

func (s *shape) trimFirst(paths []string, projection bson.D) {
	s.minAggregated = 4
	s.stages = []bson.Raw{mustMarshal(doc("$project", including(paths...))), mustMarshal(doc("$project", projection))}
}

func newShape(projection bson.D) *shape {
	raw := mustMarshal(projection)
	return &shape{key: string(raw), projection: raw, mostBytes: maxReplyBytes}
}

// lookup is one document to fetch.
type lookup struct {
	id string
	// arguments is the BSON document that the projection sees as $$a, if it uses [withArguments].
	arguments string
}

// fetch reads documents with distinct ids in one command. The result has nil for each that is missing.
func (s *Store) fetch(ctx context.Context, from *mongo.Collection, shape *shape, lookups []lookup) (docs []bson.Raw, err error) {
	err = s.causallyOn(ctx, from, s.timeout, func(ctx context.Context) error {
		docs, err = fetchInSession(ctx, from, shape, lookups)
		return err
	})
	return docs, err
}

func fetchInSession(ctx context.Context, from *mongo.Collection, shape *shape, lookups []lookup) ([]bson.Raw, error) {
	docs := make([]bson.Raw, len(lookups))
	err := fetchEach(ctx, from, shape, lookups, func(i int, stored bson.Raw) { docs[i] = bytes.Clone(stored) })
	return docs, err
}

// fetchEach hands over each document that exists as it arrives, with the index of its lookup. The document is part of
// a larger reply, so it is to be copied.
func fetchEach(ctx context.Context, from *mongo.Collection, shape *shape, lookups []lookup, arrived func(int, bson.Raw)) error {
	ids, places := make([]string, len(lookups)), make(map[string]int, len(lookups))
	var arguments []bson.Raw
	for i, wanted := range lookups {
		ids[i], places[wanted.id] = wanted.id, i
		if wanted.arguments != "" {
			arguments = append(arguments, bson.Raw(wanted.arguments))
		}
	}
	match := doc("_id", ids[0])
	if len(ids) > 1 {
		match = doc("_id", doc("$in", ids))
	}
	var variables any
	if arguments != nil {
		variables = doc("ids", literal(ids), "arguments", literal(arguments))
	}
	// With room for one more, MongoDB sees the end and leaves no cursor open.
	batchSize := int32(len(ids) + 1)
	var cursor *mongo.Cursor
	var err error
	if shape.stages != nil && len(ids) >= shape.minAggregated {
		cursor, err = from.Aggregate(ctx, bson.A{doc("$match", match), shape.stages[0], shape.stages[1]},
			options.Aggregate().SetBatchSize(batchSize).SetLet(variables))
	} else {
		cursor, err = from.Find(ctx, match, options.Find().SetProjection(shape.projection).SetBatchSize(batchSize).SetLet(variables))
	}
	if err != nil {
		return err
	}
	defer cursor.Close(ctx) //nolint:errcheck // the server times out a cursor that is left open
	for cursor.Next(ctx) {
		if err := checkDocument(from, shape.layout, cursor.Current); err != nil {
			return err
		}
		arrived(places[string(text(field(cursor.Current, "_id")))], cursor.Current)
	}
	return cursor.Err()
}
