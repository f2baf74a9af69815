// Package store keeps players and inventories in MongoDB. No other package knows how they are stored.
//
// A read is a [Selection] compiled into a projection (projection.go) and sent with others of its
// shape (loader.go). A write is queued (queue.go), decided by package inventory (commit.go) and
// sent as modifiers (update.go).
package store

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"go.mongodb.org/mongo-driver/v2/event"
	"go.mongodb.org/mongo-driver/v2/mongo"
)

// DefaultTimeout is how long a request waits for MongoDB before it is UNAVAILABLE.
const DefaultTimeout = 10 * time.Second

// Config says which database to open.
type Config struct {
	URI      string
	Database string
	// PlayersURI, if set, is another MongoDB that holds the players. PlayersDatabase defaults to Database.
	PlayersURI, PlayersDatabase string
	// ReadFromSecondaries lets secondaries answer the reads that [WithStaleReads] marks.
	ReadFromSecondaries bool
	// MustExist has Open return ErrNoDatabase rather than create one.
	MustExist bool
	// Timeout defaults to DefaultTimeout.
	Timeout time.Duration
	// Log defaults to slog's default logger.
	Log *slog.Logger
	// Observer, if set, is told of commands and batches. Monitor takes its place for commands, and sees them whole.
	Observer Observer
	Monitor  *event.CommandMonitor
}

// Store is safe for concurrent use, and any number of them can share one database.
type Store struct {
	// The embedded deployment holds everything but players. playersHome is the same one unless they live apart.
	*deployment
	playersHome *deployment
	// staleInventories is inventories as secondaries have it, or nil if they are not read.
	staleInventories *mongo.Collection

	db                                         *mongo.Database
	players, inventories, history, idempotency *mongo.Collection
	timeout                                    time.Duration
	log                                        *slog.Logger

	observer Observer

	// lifetime ends at Close. Commands run under it, not under any one caller's context.
	lifetime context.Context //nolint:containedctx // batches outlive their callers
	end      context.CancelFunc
	running  sync.WaitGroup

	gates    gates
	queue    *queue
	watchers watchers
}

// Open connects to MongoDB and prepares the database, creating it if it is new and migrating it if it is old.
func Open(ctx context.Context, config Config) (*Store, error) {
	if config.Timeout == 0 {
		config.Timeout = DefaultTimeout
	}
	if config.Log == nil {
		config.Log = slog.Default()
	}
	if config.Monitor == nil && config.Observer != nil {
		config.Monitor = monitorFor(config.Observer)
	}
	items, playersHome, err := connectAll(config)
	if err != nil {
		return nil, err
	}
	db := items.client.Database(config.Database)
	playersDB := playersHome.client.Database(cmp.Or(config.PlayersDatabase, config.Database))
	s := &Store{
		deployment: items, playersHome: playersHome, db: db, timeout: config.Timeout, log: config.Log, observer: config.Observer, queue: newQueue(),
		players: playersDB.Collection("players"), inventories: db.Collection("inventories"),
		history: db.Collection("history"), idempotency: db.Collection("idempotency"),
	}
	if config.ReadFromSecondaries {
		s.staleInventories = onSecondaries(s.inventories)
	}
	s.lifetime, s.end = context.WithCancel(context.WithoutCancel(ctx))
	if err := s.prepare(ctx, config.MustExist); err != nil {
		s.Close()
		return nil, err
	}
	if err := s.checkPlayersHome(ctx); err != nil {
		s.Close()
		return nil, err
	}
	if err := s.migrate(ctx); err != nil {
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
	for _, d := range s.deployments() {
		if err := d.client.Disconnect(ctx); err != nil {
			s.log.Warn("disconnecting from MongoDB", "error", err)
		}
	}
}

// Ping reports whether every primary answers.
func (s *Store) Ping(ctx context.Context) error {
	for _, d := range s.deployments() {
		if err := d.client.Ping(ctx, nil); err != nil {
			return unavailableIfPassing(err)
		}
	}
	return nil
}

// WithDeadline gives all of one request's calls one timeout to share, where each would have its own.
func (s *Store) WithDeadline(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, s.timeout)
}

// run is causally for a caller who wants a client's error. Commands on players need [Store.runOn].
func (s *Store) run(ctx context.Context, commands func(context.Context) error) error {
	return s.runOn(ctx, s.inventories, commands)
}

// runOn is run on the deployment that holds a collection.
func (s *Store) runOn(ctx context.Context, on *mongo.Collection, commands func(context.Context) error) error {
	return unavailableIfPassing(s.causallyOn(ctx, on, s.timeout, commands))
}
