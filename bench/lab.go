package main

import (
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

	"satchel/internal/auth"
	"satchel/internal/bench"
	"satchel/internal/localdb"
	"satchel/internal/seed"
)

const standardPrototypes = 1000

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

func command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Stderr = os.Stderr
	return cmd
}

// serve starts the command that build makes for a free port, and waits until it listens.
func (l *lab) serve(ctx context.Context, build func(port string) *exec.Cmd) (address string, process *os.Process, err error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	address = listener.Addr().String()
	_, port, _ := net.SplitHostPort(address)
	cmd := build(port)
	if err := errors.Join(listener.Close(), cmd.Start()); err != nil {
		return "", nil, err
	}
	l.onClose(func() error {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		_ = cmd.Wait() // Being stopped is its exit status.
		return nil
	})
	for range 600 {
		if connection, err := new(net.Dialer).DialContext(ctx, "tcp", address); err == nil {
			return address, cmd.Process, connection.Close()
		}
		time.Sleep(100 * time.Millisecond)
	}
	return "", nil, fmt.Errorf("%s did not start listening", cmd.Path)
}

// world is the size of one of Satchel's databases.
type world struct{ players, items, prototypes int }

func (l *lab) standardWorld() world { return world{l.Players, bench.StandardItems, standardPrototypes} }

func (w world) name() string {
	return fmt.Sprintf("satchel_%d_%d_%d", w.players, w.items, w.prototypes)
}

// deployment is a running Satchel and its players.
type deployment struct {
	*bench.Population
	process *os.Process
	// seeding is how long the players took to create, and the most memory that it used.
	seeding      time.Duration
	seedingBytes int64
}

// satchel seeds a world if it is new, and serves it, as a user would.
func (l *lab) satchel(ctx context.Context, w world) (*deployment, error) {
	catalog := l.path(w.name() + "_catalog")
	if err := writeCatalog(catalog, w); err != nil {
		return nil, err
	}
	flags := []string{"--data-dir", l.Dir, "--database", w.name(), "--catalog", catalog}
	note("seeding %s", w.name())
	started := time.Now()
	seeder := command(ctx, l.path("satchel"), append(flags[:len(flags):len(flags)],
		"--players", strconv.Itoa(w.players), "--items", fmt.Sprintf("%d-%d", w.items, w.items+1))...)
	seeder.Args, seeder.Stderr = slices.Insert(seeder.Args, 1, "seed"), nil
	seedingBytes, err := runMeasured(seeder)
	if err != nil {
		return nil, err
	}
	d := &deployment{seeding: time.Since(started), seedingBytes: seedingBytes}
	if w.players*w.items <= itemsThatFitTheCache {
		if err := warm(ctx, l.mongo.Database(w.name()).Collection("inventories")); err != nil {
			return nil, err
		}
	}
	address, process, err := l.serve(ctx, func(port string) *exec.Cmd {
		return command(ctx, l.path("satchel"), append(flags, "--listen", "127.0.0.1:"+port)...)
	})
	if err != nil {
		return nil, err
	}
	token, err := command(ctx, l.path("satchel"), "token", "--role", string(auth.Server), "--data-dir", l.Dir).Output()
	d.process, d.Population = process, population("http://"+address+"/graphql", strings.TrimSpace(string(token)), w)
	if err != nil {
		return nil, err
	}
	// It listens before it has opened the database, and answers after.
	client := d.Server.Connect()
	defer client.Close()
	_, err = client.Send("{ __typename }", "")
	return d, err
}

const itemsThatFitTheCache = 15_000_000

// warm reads a collection into MongoDB's cache, where data kept from an earlier run is not.
func warm(ctx context.Context, collection *mongo.Collection) error {
	_, err := collection.CountDocuments(ctx, bson.M{"n": -1})
	return err
}

func population(url, token string, w world) *bench.Population {
	p := &bench.Population{Server: bench.Server{URL: url, Token: token}, Prefix: seed.Prefix, Players: w.players, Items: w.items}
	for n := range w.prototypes {
		p.PrototypeIDs = append(p.PrototypeIDs, "item"+strconv.Itoa(n))
	}
	return p
}

func writeCatalog(folder string, w world) error {
	categories := []string{"weapon", "armor", "trinket", "material"}
	table := []byte("id,name,price,category,attack\n")
	for n := range w.prototypes {
		table = fmt.Appendf(table, "item%d,Item number %d,%d,%s,%d\n", n, n, n, categories[n%len(categories)], n*7%200)
	}
	settings := fmt.Appendf(nil, "containers: [{id: bag, capacity: %d}]\n", w.items+900)
	return errors.Join(os.MkdirAll(folder, 0o700),
		os.WriteFile(filepath.Join(folder, "items.csv"), table, 0o600),
		os.WriteFile(filepath.Join(folder, "catalog.yaml"), settings, 0o600))
}
