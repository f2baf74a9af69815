package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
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

const (
	mongoDB7WireLevel = 21
	// heartbeat must be well within a request's timeout: a command that waits for a server can miss
	// the driver's news of one, and then sleeps until the next beat.
	heartbeat = 2 * time.Second
)

// deployment is one MongoDB: a server, a replica set or a sharded cluster.
// Its sessions and its cluster times mean nothing to another.
type deployment struct {
	client             *mongo.Client
	replicated, routed bool
	// newest is the latest majority-committed cluster time that a reply has shown.
	newest atomic.Uint64
}

func connect(uri string, monitor *event.CommandMonitor) (*deployment, error) {
	// What follows the URI cannot be weakened by it. The committer has its own retries.
	client, err := mongo.Connect(options.Client().SetAppName("satchel").SetHeartbeatInterval(heartbeat).ApplyURI(uri).
		SetWriteConcern(writeconcern.Majority()).SetReadConcern(readconcern.Majority()).
		SetReadPreference(readpref.Primary()).SetRetryWrites(false).SetMonitor(monitor))
	return &deployment{client: client}, err
}

func connectAll(config Config) (items, players *deployment, err error) {
	if items, err = connect(config.URI, config.Monitor); err != nil {
		return nil, nil, fmt.Errorf("connect to MongoDB: %w", err)
	}
	if config.PlayersURI == "" {
		return items, items, nil
	}
	if players, err = connect(config.PlayersURI, config.Monitor); err != nil {
		return nil, nil, errors.Join(fmt.Errorf("connect to the players' MongoDB: %w", err), items.client.Disconnect(context.Background()))
	}
	return items, players, nil
}

func (s *Store) deployments() []*deployment {
	return slices.Compact([]*deployment{s.deployment, s.playersHome})
}

func (s *Store) homeOf(collection *mongo.Collection) *deployment {
	if collection.Database().Client() == s.playersHome.client {
		return s.playersHome
	}
	return s.deployment
}

// greet finds out what kind of deployment this is, and refuses one that is too old.
func (d *deployment) greet(ctx context.Context) error {
	var hello struct {
		SetName        string `bson:"setName"`
		Msg            string `bson:"msg"`
		MaxWireVersion int    `bson:"maxWireVersion"`
	}
	if err := d.client.Database("admin").RunCommand(ctx, doc("hello", 1)).Decode(&hello); err != nil {
		return fmt.Errorf("reach MongoDB: %w", err)
	}
	if hello.MaxWireVersion < mongoDB7WireLevel {
		return errors.New("this MongoDB is too old: Satchel needs version 7 or later")
	}
	d.routed = hello.Msg == "isdbgrid"
	d.replicated = hello.SetName != "" || d.routed
	return nil
}

// causallyOn is causally on the deployment that holds a collection.
func (s *Store) causallyOn(ctx context.Context, on *mongo.Collection, timeout time.Duration, commands func(context.Context) error) error {
	if on != s.staleInventories {
		return s.homeOf(on).causally(ctx, timeout, commands)
	}
	// A causal session would wait for the secondary to catch up.
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return commands(ctx)
}

// causally runs commands so that they see everything that this server has seen.
// A deposed primary would otherwise answer with old state.
func (d *deployment) causally(ctx context.Context, timeout time.Duration, commands func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	session, err := d.client.StartSession()
	if err != nil {
		return err
	}
	defer session.EndSession(ctx)
	if newest := d.newestTime(); !newest.IsZero() {
		if err := session.AdvanceOperationTime(newest); err != nil {
			return err
		}
	}
	err = commands(mongo.NewSessionContext(ctx, session))
	// After any other error the reply's time may be that of a write which is never committed.
	if at := session.OperationTime(); at != nil && (err == nil || onlyStatementsFailed(err)) {
		d.observe(at)
	}
	return err
}

func (d *deployment) newestTime() *bson.Timestamp {
	newest := d.newest.Load()
	return &bson.Timestamp{T: uint32(newest >> 32), I: uint32(newest)}
}

func (d *deployment) observe(seen *bson.Timestamp) {
	for at := uint64(seen.T)<<32 | uint64(seen.I); ; {
		newest := d.newest.Load()
		if at <= newest || d.newest.CompareAndSwap(newest, at) {
			return
		}
	}
}
