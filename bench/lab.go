package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	mongooptions "go.mongodb.org/mongo-driver/v2/mongo/options"

	"satchel/internal/localdb"
	"satchel/internal/localdb/mongod"
)

// lab is one managed MongoDB and the processes started on it.
type lab struct {
	*options
	database *localdb.DB
	mongo    *mongo.Client
	cleanups []func() error
}

func (l *lab) open(ctx context.Context) (err error) {
	if l.Dir == "" {
		if l.Dir, err = os.MkdirTemp("", "satchel-bench"); err != nil {
			return err
		}
		l.onClose(func() error { return os.RemoveAll(l.Dir) })
	}
	if l.Dir, err = filepath.Abs(l.Dir); err != nil {
		return err
	}
	if l.database, err = localdb.Open(ctx, localdb.Config{DataDir: l.Dir, Progress: os.Stderr}); err != nil {
		return err
	}
	l.onClose(l.database.Close)
	if l.mongo, err = mongo.Connect(mongooptions.Client().ApplyURI(l.database.URI()).SetRetryWrites(false).SetMaxPoolSize(0)); err != nil {
		return err
	}
	l.onClose(func() error { return l.mongo.Disconnect(context.WithoutCancel(ctx)) })
	return command(ctx, "go", "build", "-o", l.path("satchel"), "satchel").Run()
}

func (l *lab) path(name string) string { return filepath.Join(l.Dir, name) }

func (l *lab) onClose(cleanup func() error) { l.cleanups = append(l.cleanups, cleanup) }

func (l *lab) close() (err error) {
	for _, cleanup := range slices.Backward(l.cleanups) {
		err = errors.Join(err, cleanup())
	}
	return err
}

// settle writes out what loading left in memory, so that no measurement pays for it.
func (l *lab) settle(ctx context.Context) error {
	return l.mongo.Database("admin").RunCommand(ctx, bson.D{{Key: "fsync", Value: 1}}).Err()
}

// command leaves out the developer's own settings, which could point Satchel at a real database.
func command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "SATCHEL_") })
	cmd.Stderr = os.Stderr
	return cmd
}

// serve starts the command that build makes for a free port, and waits until it listens.
func (l *lab) serve(ctx context.Context, build func(port string) *exec.Cmd) (address string, process *os.Process, err error) {
	port, err := mongod.FreePort(0)
	if err != nil {
		return "", nil, err
	}
	address, cmd := mongod.Address(port), build(strconv.Itoa(port))
	// An interrupt must not kill a Satchel before it has stopped its mongod.
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	if err := cmd.Start(); err != nil {
		return "", nil, err
	}
	l.onClose(func() error {
		_ = cmd.Cancel()
		_ = cmd.Wait() // Being stopped is its exit status.
		return nil
	})
	return address, cmd.Process, until(ctx, cmd.Path+" listens", func() (bool, error) {
		connection, err := new(net.Dialer).DialContext(ctx, "tcp", address)
		return err == nil && connection.Close() == nil, nil
	})
}

// until waits for a condition, and looks often enough for the wait to be timed.
func until(ctx context.Context, what string, holds func() (bool, error)) error {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
		if done, err := holds(); done || err != nil || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
	}
	return fmt.Errorf("gave up waiting until %s", what)
}
