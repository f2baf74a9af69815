package mongotest

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"satchel/internal/localdb"
	"satchel/internal/localdb/mongod"
)

type topology int

const (
	standalone topology = iota
	replicaSet
)

// server is a throwaway mongod.
type server struct {
	dir     string
	process *mongod.Process
	reaper  *reaper
	uri     string
	client  *mongo.Client
}

func startServer(kind topology) (*server, error) {
	dir, err := os.MkdirTemp("", "satchel-mongotest-")
	if err != nil {
		return nil, err
	}
	s := &server{dir: dir}
	if err := s.start(context.Background(), kind); err != nil {
		s.stop()
		return nil, err
	}
	return s, nil
}

func (s *server) start(ctx context.Context, kind topology) error {
	binary, err := localdb.Binary(ctx, os.Stderr)
	if err != nil {
		return err
	}
	port, err := mongod.FreePort(0)
	if err != nil {
		return err
	}
	flags := []string{
		"--quiet", "--wiredTigerCacheSizeGB", "0.5",
		"--setParameter", "enableTestCommands=1",
		"--setParameter", "diagnosticDataCollectionEnabled=false",
		"--setParameter", "minSnapshotHistoryWindowInSeconds=1",
	}
	if kind == replicaSet {
		flags = append(flags, "--replSet", mongod.ReplicaSet, "--oplogSize", "256")
	}
	s.process, err = mongod.Start(mongod.Options{
		Binary: binary, DBPath: s.dir, LogPath: filepath.Join(s.dir, "mongod.log"), Port: port, Flags: flags,
	})
	if err != nil {
		return err
	}
	if s.reaper, err = startReaper(s.process.PID(), s.dir); err != nil {
		return err
	}

	starting := mongod.Server{Port: port, Running: s.process.Running}
	ready := starting.BecomePrimary
	if kind == standalone {
		ready = func(ctx context.Context, admin *mongo.Database) error { return admin.Client().Ping(ctx, nil) }
	}
	if err := starting.Await(ctx, ready); errors.Is(err, mongod.ErrExited) {
		return s.process.Failure()
	} else if err != nil {
		return err
	}
	// A direct connection lets a test put a proxy in front of the server.
	s.uri = "mongodb://" + mongod.Address(port) + "/?directConnection=true"
	s.client, err = mongo.Connect(options.Client().ApplyURI(s.uri))
	return err
}

// stop undoes as much as start did. The data is worthless, so mongod is killed.
func (s *server) stop() {
	if s.client != nil {
		_ = s.client.Disconnect(context.Background())
	}
	if s.process != nil {
		s.process.Kill()
	}
	if s.reaper != nil {
		s.reaper.dismiss()
	}
	_ = os.RemoveAll(s.dir)
}
