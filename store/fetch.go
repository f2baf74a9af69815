package store

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

// shape is a projection. Reads with equal keys can share a command.
type shape struct {
	key        string
	projection bson.Raw
}

func newShape(projection bson.D) *shape {
	raw := mustMarshal(projection)
	return &shape{key: string(raw), projection: raw}
}

// lookup is one document to fetch.
type lookup struct {
	id string
	// arguments is the BSON document that the projection sees as $$a, if it uses [withArguments].
	arguments string
}

// fetch reads documents with distinct ids in one command. The result has nil for each that is missing.
func (s *Store) fetch(ctx context.Context, from *mongo.Collection, shape *shape, lookups []lookup) (docs []bson.Raw, err error) {
	err = s.causally(ctx, s.timeout, func(ctx context.Context) error {
		docs, err = fetchInSession(ctx, from, shape, lookups)
		return err
	})
	return docs, err
}

func fetchInSession(ctx context.Context, from *mongo.Collection, shape *shape, lookups []lookup) ([]bson.Raw, error) {
	ids, places := make([]string, len(lookups)), make(map[string]int, len(lookups))
	var arguments []bson.Raw
	for i, wanted := range lookups {
		ids[i], places[wanted.id] = wanted.id, i
		if wanted.arguments != "" {
			arguments = append(arguments, bson.Raw(wanted.arguments))
		}
	}
	find, match := options.Find().SetProjection(shape.projection), doc("_id", ids[0])
	if len(ids) > 1 {
		match = doc("_id", doc("$in", ids))
		// With room for one more, MongoDB sees the end and leaves no cursor open.
		find.SetBatchSize(int32(len(ids) + 1))
	}
	if arguments != nil {
		find.SetLet(doc("ids", literal(ids), "arguments", literal(arguments)))
	}
	cursor, err := from.Find(ctx, match, find)
	if err != nil {
		return nil, err
	}
	found, err := drain(ctx, cursor)
	docs := make([]bson.Raw, len(lookups))
	for _, stored := range found {
		docs[places[string(text(field(stored, "_id")))]] = stored
	}
	return docs, err
}
