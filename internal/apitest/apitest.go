// Package apitest runs Satchel's HTTP API on a real MongoDB, for tests.
package apitest

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/event"

	"satchel/internal/auth"
	"satchel/internal/httpapi"
	"satchel/internal/livecatalog"
	"satchel/internal/mongotest"
	"satchel/prototypes"
	"satchel/store"
)

// Secret signs the tokens of every test server.
const Secret = "a secret that only tests use: 0123456789"

// Files are catalog files by name.
type Files map[string]string

// Load returns the catalog that the files describe.
func (f Files) Load(t testing.TB) *prototypes.Catalog {
	t.Helper()
	folder := fstest.MapFS{}
	for name, text := range f {
		folder[name] = &fstest.MapFile{Data: []byte(text)}
	}
	catalog, err := prototypes.LoadFS(folder)
	if err != nil {
		t.Fatal(err)
	}
	return catalog
}

// Config describes a test server.
type Config struct {
	// Catalog is fixed until SetCatalog. If it is nil, the database owns the catalog.
	Catalog Files
	// URI and Database default to a private database on the package's shared MongoDB.
	URI, Database string
	Timeout       time.Duration
	// Log defaults to the test's output.
	Log io.Writer
	// Adjust, if set, changes the API's settings before it starts.
	Adjust func(*httpapi.Config)
}

// Server is a running API. It stops when the test ends.
type Server struct {
	Config
	URL       string
	API       *httpapi.API
	Store     *store.Store
	Authority *auth.Authority
	Catalogs  livecatalog.Source

	t       testing.TB
	client  *http.Client
	catalog livecatalog.Holder

	mu        sync.Mutex
	recording bool
	commands  []*Command
	pending   map[int64]*Command
}

// Command is one exchange with MongoDB.
type Command struct {
	Name        string
	Sent, Reply bson.Raw
}

// Start runs a server. Passing another server's Config gives a second one on the same database.
func Start(t testing.TB, config Config) *Server {
	t.Helper()
	if config.URI == "" {
		config.URI = mongotest.URI(t)
	}
	if config.Database == "" {
		config.Database = mongotest.Database(t)
	}
	s := &Server{Config: config, t: t, pending: map[int64]*Command{}}
	log := slog.New(slog.NewTextHandler(cmp.Or(config.Log, t.Output()), nil))
	var err error
	if s.Authority, err = auth.New(Secret); err != nil {
		t.Fatal(err)
	}
	s.Store, err = store.Open(t.Context(), store.Config{
		URI: config.URI, Database: config.Database, Timeout: config.Timeout, Log: log,
		Monitor: &event.CommandMonitor{Started: s.started, Succeeded: s.succeeded},
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Store.Close)
	s.openCatalog(log)
	settings := httpapi.Config{Store: s.Store, Catalogs: s.Catalogs, Authority: s.Authority, Log: log}
	if config.Adjust != nil {
		config.Adjust(&settings)
	}
	s.API = httpapi.New(settings)
	web := httptest.NewServer(s.API)
	t.Cleanup(web.Close)
	t.Cleanup(s.API.EndStreams)
	s.URL, s.client = web.URL, web.Client()
	return s
}

func (s *Server) openCatalog(log *slog.Logger) {
	if s.Catalog != nil {
		s.Catalogs = &s.catalog
		s.SetCatalog(s.Catalog)
		return
	}
	var err error
	if s.Catalogs, err = livecatalog.OpenDatabase(s.t.Context(), s.Store, log); err != nil {
		s.t.Fatal(err)
	}
	var following sync.WaitGroup
	following.Go(func() { s.Catalogs.Follow(s.t.Context()) })
	s.t.Cleanup(following.Wait)
}

// Current returns the catalog in force.
func (s *Server) Current() *prototypes.Catalog { return s.Catalogs.Current() }

// SetCatalog replaces a fixed catalog.
func (s *Server) SetCatalog(files Files) { s.catalog.Set(files.Load(s.t), 0) }

// Record returns the commands sent to MongoDB while action runs.
func (s *Server) Record(action func()) []*Command {
	s.mu.Lock()
	s.recording, s.commands = true, nil
	s.mu.Unlock()
	action()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.recording = false
	return s.commands
}

func (s *Server) started(_ context.Context, e *event.CommandStartedEvent) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.recording {
		command := &Command{Name: e.CommandName, Sent: bytes.Clone(e.Command)}
		s.commands, s.pending[e.RequestID] = append(s.commands, command), command
	}
}

func (s *Server) succeeded(_ context.Context, e *event.CommandSucceededEvent) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if command := s.pending[e.RequestID]; command != nil {
		command.Reply = bytes.Clone(e.Reply)
		delete(s.pending, e.RequestID)
	}
}
