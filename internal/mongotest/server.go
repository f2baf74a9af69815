package mongotest

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"satchel/internal/localdb/install"
	"satchel/internal/localdb/mongod"
)

const codeAlreadyInitialized = 23

var (
	commonFlags = []string{
		"--quiet", "--setParameter", "enableTestCommands=1", "--setParameter", "diagnosticDataCollectionEnabled=false",
	}
	shortSnapshots = []string{"--setParameter", "minSnapshotHistoryWindowInSeconds=1"}

	errNoPrimary = errors.New("no primary yet")
)

// server is a throwaway mongod or mongos.
type server struct {
	dir     string
	options mongod.Options
	process *mongod.Process
	reaper  *reaper
	uri     string
	client  *mongo.Client
}

func startStandalone() (*server, error) { return startServer("mongod", shortSnapshots...) }

func startMember(set string, flags ...string) (*server, error) {
	return startServer("mongod", slices.Concat(flags, []string{"--replSet", set, "--oplogSize", "256"})...)
}

// startSingleMember returns once the only member of a new replica set takes writes.
func startSingleMember(set string, flags ...string) (*server, error) {
	s, err := startMember(set, flags...)
	if err != nil {
		return nil, err
	}
	if err := s.initiate(bson.M{"_id": set, "members": bson.A{bson.M{"_id": 0, "host": s.address()}}}); err != nil {
		s.stop()
		return nil, err
	}
	return s, nil
}

// startServer returns once the program answers.
func startServer(program string, flags ...string) (*server, error) {
	dir, err := os.MkdirTemp("", "satchel-mongotest-")
	if err != nil {
		return nil, err
	}
	s := &server{dir: dir}
	if err := s.start(program, flags); err != nil {
		s.stop()
		return nil, err
	}
	return s, nil
}

func (s *server) start(program string, flags []string) error {
	binary, err := install.Find(context.Background(), "", os.Stderr)
	if err != nil {
		return err
	}
	port, err := mongod.FreePort(0)
	if err != nil {
		return err
	}
	folder, name := filepath.Split(binary)
	s.options = mongod.Options{
		Binary: folder + strings.Replace(name, "mongod", program, 1), LogPath: filepath.Join(s.dir, program+".log"),
		Port: port, Flags: slices.Concat(commonFlags, flags),
	}
	if program == "mongod" {
		s.options.DBPath, s.options.Flags = s.dir, append(s.options.Flags, "--wiredTigerCacheSizeGB", "0.5")
	}
	if err := s.launch(); err != nil {
		return err
	}
	// A direct connection lets a test put a proxy in front of the server.
	s.uri = "mongodb://" + s.address() + "/?directConnection=true"
	s.client, err = mongo.Connect(options.Client().ApplyURI(s.uri))
	return err
}

func (s *server) address() string { return mongod.Address(s.options.Port) }

// launch starts the process, for the first time or after kill.
func (s *server) launch() (err error) {
	if s.process, err = mongod.Start(s.options); err != nil {
		return err
	}
	if s.reaper, err = startReaper(s.process.PID(), s.dir); err != nil {
		return err
	}
	return s.await(func(ctx context.Context, admin *mongo.Database) error { return admin.Client().Ping(ctx, nil) })
}

func (s *server) await(step func(context.Context, *mongo.Database) error) error {
	err := mongod.Server{Port: s.options.Port, Running: s.process.Running}.Await(context.Background(), step)
	if errors.Is(err, mongod.ErrExited) {
		return s.process.Failure()
	}
	return err
}

// initiate returns once the new replica set has a primary, which takes writes if it is this server.
func (s *server) initiate(config bson.M) error {
	return s.await(func(ctx context.Context, admin *mongo.Database) error {
		err := admin.RunCommand(ctx, bson.M{"replSetInitiate": config}).Err()
		if err != nil && !mongod.HasCode(err, codeAlreadyInitialized) {
			return err
		}
		state, err := hello(ctx, admin)
		if state.IsWritablePrimary || state.Primary != "" && state.Primary != s.address() {
			return nil
		}
		return cmp.Or(err, errNoPrimary)
	})
}

type memberState struct {
	IsWritablePrimary bool `bson:"isWritablePrimary"`
	Secondary         bool
	Primary           string
}

func hello(ctx context.Context, admin *mongo.Database) (state memberState, err error) {
	err = admin.RunCommand(ctx, bson.M{"hello": 1}).Decode(&state)
	return state, err
}

// command runs an admin command, given as names and values in turn.
func (s *server) command(pairs ...any) error {
	ctx, cancel := context.WithTimeout(context.Background(), commandLimit)
	defer cancel()
	var command bson.D
	for pair := range slices.Chunk(pairs, 2) {
		name, _ := pair[0].(string)
		command = append(command, bson.E{Key: name, Value: pair[1]})
	}
	return s.client.Database("admin").RunCommand(ctx, command).Err()
}

func (s *server) kill() {
	if s.process != nil {
		s.process.Kill()
	}
	if s.reaper != nil {
		s.reaper.dismiss()
	}
}

// stop undoes as much as start did. The data is worthless, so the process is killed.
func (s *server) stop() {
	if s == nil {
		return
	}
	s.kill()
	if s.client != nil {
		ctx, cancel := context.WithCancel(context.Background())
		cancel() // skips ending sessions, which would wait for the server
		_ = s.client.Disconnect(ctx)
	}
	_ = os.RemoveAll(s.dir)
}
