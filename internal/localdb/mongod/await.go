package mongod

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

const (
	pollInterval = 20 * time.Millisecond
	// answerLimit counts from when mongod listens. Recovery comes before that,
	// and takes as long as the data needs.
	answerLimit = time.Minute
	selectLimit = 2 * time.Second
)

// ErrExited means that mongod ended while it was awaited.
var ErrExited = errors.New("mongod exited")

// Server is a mongod that may still be starting, whoever started it.
type Server struct {
	Port int
	// Login is nil for a server without authentication.
	Login *options.Credential
	// Running reports whether the process is alive.
	Running func() bool
}

// Await repeats step, on the admin database, until it succeeds. It returns
// ErrExited if the process ends first.
func (s Server) Await(ctx context.Context, step func(context.Context, *mongo.Database) error) error {
	if err := s.poll(ctx, s.dial); err != nil {
		return err
	}
	clientOptions := options.Client().SetHosts([]string{Address(s.Port)}).SetDirect(true).
		SetServerSelectionTimeout(selectLimit).SetServerMonitoringMode(options.ServerMonitoringModePoll)
	clientOptions.Auth = s.Login
	client, err := mongo.Connect(clientOptions)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, answerLimit)
	defer cancel()
	defer func() {
		cancel() // skips ending sessions, which waits for a server that may be gone
		_ = client.Disconnect(ctx)
	}()
	return s.poll(ctx, func(ctx context.Context) error { return step(ctx, client.Database("admin")) })
}

func (s Server) dial(ctx context.Context) error {
	connection, err := new(net.Dialer).DialContext(ctx, "tcp", Address(s.Port))
	if err != nil {
		return err
	}
	return connection.Close()
}

func (s Server) poll(ctx context.Context, attempt func(context.Context) error) error {
	for s.Running() {
		err := attempt(ctx)
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("wait for mongod on %s: %w (last answer: %w)", Address(s.Port), ctx.Err(), err)
		case <-time.After(pollInterval):
		}
	}
	return ErrExited
}
