package store

import (
	"bytes"
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"satchel/internal/budget"
)

// listCommand is a command that opens a cursor.
type listCommand struct {
	from *mongo.Collection
	// filter is for the request's trace.
	filter any
	open   func(context.Context) (*mongo.Cursor, error)
	// costOf is MongoDB's work for one document of the reply.
	costOf func(bson.Raw) int
}

// findAll returns the documents that match, and charges the request for them.
func (s *Store) findAll(ctx context.Context, from *mongo.Collection, filter any, find *options.FindOptionsBuilder) ([]bson.Raw, error) {
	return s.readAll(ctx, listCommand{
		from: from, filter: filter,
		open:   func(ctx context.Context) (*mongo.Cursor, error) { return from.Find(ctx, filter, find) },
		costOf: func(stored bson.Raw) int { return len(stored) / storedBytesPerCost },
	})
}

// readAll is findAll for any such command.
func (s *Store) readAll(ctx context.Context, command listCommand) (docs []bson.Raw, err error) {
	defer startSpan(ctx, "find", command.from.Name())()
	err = s.causallyOn(ctx, command.from, s.timeout, func(ctx context.Context) error {
		docs, err = command.readBatches(ctx)
		return err
	})
	traceOf(ctx).scan(command.from, command.filter, docs)
	return docs, err
}

// readBatches pays for each batch before it asks for the next. That may wait, so it holds no room for a reply meanwhile.
func (c listCommand) readBatches(ctx context.Context) (docs []bson.Raw, err error) {
	account := budget.Of(ctx)
	if err := account.BeginRead(ctx); err != nil {
		return nil, err
	}
	defer account.EndRead()
	var cursor *mongo.Cursor
	defer func() {
		if cursor != nil {
			_ = cursor.Close(ctx) // The server times out a cursor that is left open.
		}
	}()
	for cursor == nil || cursor.ID() != 0 {
		var batch []bson.Raw
		err := account.WithRoomForReply(ctx, maxReplyBytes, func() (err error) {
			if cursor == nil {
				cursor, err = c.open(ctx)
			}
			if err == nil {
				batch, err = nextBatch(ctx, cursor)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		cost := 0
		for _, stored := range batch {
			cost += c.costOf(stored)
		}
		if err := account.Spend(cost); err != nil {
			return nil, err
		}
		docs = append(docs, batch...)
	}
	return docs, nil
}

// nextBatch copies the documents of one reply.
func nextBatch(ctx context.Context, cursor *mongo.Cursor) (batch []bson.Raw, err error) {
	for cursor.Next(ctx) {
		if err := budget.Of(ctx).Reserve(len(cursor.Current)); err != nil {
			return nil, err
		}
		batch = append(batch, bytes.Clone(cursor.Current))
		if cursor.RemainingBatchLength() == 0 {
			break
		}
	}
	return batch, cursor.Err()
}

// findDecoded is findAll for documents that have a struct, and a caller who wants a client's error.
func findDecoded[T any](ctx context.Context, s *Store, from *mongo.Collection, match bson.D, find *options.FindOptionsBuilder) ([]T, error) {
	docs, err := s.findAll(ctx, from, match, find)
	if err != nil {
		return nil, unavailableIfPassing(err)
	}
	decoded := make([]T, len(docs))
	for i, stored := range docs {
		if err := budget.Of(ctx).Take(memoryPerByte * len(stored)); err != nil {
			return nil, err
		}
		if err := unmarshal(from, stored, &decoded[i]); err != nil {
			return nil, err
		}
	}
	return decoded, nil
}
