// Package store keeps players and inventories in MongoDB. No other package knows how they are stored.
//
// A read is a [Selection] compiled into a projection (projection.go) and sent with others of its
// shape (loader.go). A write is queued (queue.go), decided by package inventory (commit.go) and
// sent as modifiers (update.go).
package store

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/event"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readconcern"
	"go.mongodb.org/mongo-driver/v2/mongo/readpref"
	"go.mongodb.org/mongo-driver/v2/mongo/writeconcern"
)

// DefaultTimeout is how long a request waits for MongoDB before it is UNAVAILABLE.
const DefaultTimeout = 10 * time.Second

// Config says which database to open.
type Config struct {
	URI      string
	Database string
	// Timeout defaults to DefaultTimeout.
	Timeout time.Duration
	// Log defaults to slog's default logger.
	Log *slog.Logger
	// Monitor, if set, sees every command.
	Monitor *event.CommandMonitor
}

// Store is safe for concurrent use, and any number of them can share one database.
type Store struct {
	client                                     *mongo.Client
	db                                         *mongo.Database
	players, inventories, history, idempotency *mongo.Collection
	replicated                                 bool
	timeout                                    time.Duration
	log                                        *slog.Logger

	// lifetime ends at Close. Commands run under it, not under any one caller's context.
	lifetime context.Context //nolint:containedctx // batches outlive their callers
	end      context.CancelFunc
	running  sync.WaitGroup

	// newest is the latest majority-committed cluster time that a reply has shown.
	newest   atomic.Uint64
	gates    gates
	queue    *queue
	watchers watchers
}

// Open connects to MongoDB and prepares the database, creating it if it is new.
func Open(ctx context.Context, config Config) (*Store, error) {
	if config.Timeout == 0 {
		config.Timeout = DefaultTimeout
	}
	if config.Log == nil {
		config.Log = slog.Default()
	}
	// These come after the URI so that it cannot weaken them. The committer has its own retries.
	client, err := mongo.Connect(options.Client().SetAppName("satchel").ApplyURI(config.URI).
		SetWriteConcern(writeconcern.Majority()).SetReadConcern(readconcern.Majority()).
		SetReadPreference(readpref.Primary()).SetRetryWrites(false).SetMonitor(config.Monitor))
	if err != nil {
		return nil, fmt.Errorf("connect to MongoDB: %w", err)
	}
	db := client.Database(config.Database)
	s := &Store{
		client: client, db: db, timeout: config.Timeout, log: config.Log, queue: newQueue(),
		players: db.Collection("players"), inventories: db.Collection("inventories"),
		history: db.Collection("history"), idempotency: db.Collection("idempotency"),
	}
	s.lifetime, s.end = context.WithCancel(context.WithoutCancel(ctx))
	if err := s.prepare(ctx); err != nil {
		s.Close()
		return nil, err
	}
	for range committers {
		s.running.Go(s.commitLoop)
	}
	return s, nil
}

// Close stops the store. Writes that are still waiting become UNAVAILABLE.
func (s *Store) Close() {
	s.queue.close()
	s.end()
	s.running.Wait()
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if err := s.client.Disconnect(ctx); err != nil {
		s.log.Warn("disconnecting from MongoDB", "error", err)
	}
}

// Ping reports whether the primary answers.
func (s *Store) Ping(ctx context.Context) error {
	return unavailableIfPassing(s.client.Ping(ctx, nil))
}

// causally runs commands so that they see everything that this server has seen.
// A deposed primary would otherwise answer with old state.
func (s *Store) causally(ctx context.Context, timeout time.Duration, commands func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	session, err := s.client.StartSession()
	if err != nil {
		return err
	}
	defer session.EndSession(ctx)
	if newest := s.newestTime(); !newest.IsZero() {
		if err := session.AdvanceOperationTime(newest); err != nil {
			return err
		}
	}
	err = commands(mongo.NewSessionContext(ctx, session))
	// After any other error the reply's time may be that of a write which is never committed.
	if at := session.OperationTime(); at != nil && (err == nil || onlyStatementsFailed(err)) {
		s.observe(at)
	}
	return err
}

func (s *Store) newestTime() *bson.Timestamp {
	newest := s.newest.Load()
	return &bson.Timestamp{T: uint32(newest >> 32), I: uint32(newest)}
}

func (s *Store) observe(seen *bson.Timestamp) {
	for at := uint64(seen.T)<<32 | uint64(seen.I); ; {
		newest := s.newest.Load()
		if at <= newest || s.newest.CompareAndSwap(newest, at) {
			return
		}
	}
}

// run is causally for a caller who wants a client's error.
func (s *Store) run(ctx context.Context, commands func(context.Context) error) error {
	return unavailableIfPassing(s.causally(ctx, s.timeout, commands))
}

// findAll returns the documents that match.
func (s *Store) findAll(ctx context.Context, from *mongo.Collection, filter any, find *options.FindOptionsBuilder) (docs []bson.Raw, err error) {
	err = s.causally(ctx, s.timeout, func(ctx context.Context) error {
		cursor, err := from.Find(ctx, filter, find)
		if err != nil {
			return err
		}
		docs, err = drain(ctx, cursor)
		return err
	})
	traceOf(ctx).scan(from, filter, docs)
	return docs, err
}

func drain(ctx context.Context, cursor *mongo.Cursor) ([]bson.Raw, error) {
	defer cursor.Close(ctx) //nolint:errcheck // the server times out a cursor that is left open
	docs := make([]bson.Raw, 0, cursor.RemainingBatchLength())
	for cursor.Next(ctx) {
		docs = append(docs, append(bson.Raw(nil), cursor.Current...))
	}
	return docs, cursor.Err()
}
