// Package rig runs satchel as real processes, for the suites in tests/.
package rig

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"satchel/internal/clitest"
)

// Patience bounds every wait for something that must happen.
const Patience = clitest.Patience

var catalog = map[string]string{
	"items.csv":    "id,name,maxStack\nsword,Sword,1\nore,Ore,1000000000\n",
	"catalog.yaml": "containers: [{id: bag, capacity: 2000}]\ncurrencies: [{id: gold, name: Gold, tradable: true}]\n",
}

// Main is the TestMain of a package that uses a [Site].
func Main(m *testing.M) { clitest.Main(m) }

// Site is a folder in which to run satchel, with a catalog of swords, stackable ore and gold.
type Site struct {
	// Binary is the program to run. It defaults to the test binary.
	Binary string
	// DataDir is the data folder.
	DataDir string

	t          *testing.T
	dir, token string
}

// NewSite makes the folder.
func NewSite(t *testing.T) *Site {
	t.Helper()
	s := &Site{t: t, dir: t.TempDir(), DataDir: t.TempDir()}
	for name, text := range catalog {
		Check(t, os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o600))
	}
	token, err := s.Run("token", "--role", "admin")
	Check(t, err)
	s.token = token
	return s
}

func (s *Site) command(args []string) *exec.Cmd {
	command := clitest.Command(context.Background(), s.t, []string{
		"SATCHEL_CATALOG=" + s.dir, "SATCHEL_DATA_DIR=" + s.DataDir, "SATCHEL_JWT_SECRET=a secret that only tests use: 0123456789",
	}, args...)
	command.Path = cmp.Or(s.Binary, command.Path)
	return command
}

// Run returns all that a command prints.
func (s *Site) Run(args ...string) (string, error) {
	output, err := s.command(args).CombinedOutput()
	return strings.TrimSpace(string(output)), err
}

// Server is a satchel server, which can be killed and started again. It stops when the test ends.
type Server struct {
	site    *Site
	args    []string
	process atomic.Pointer[clitest.Server]
}

// Serve starts a server.
func (s *Site) Serve(args ...string) *Server {
	s.t.Helper()
	server := &Server{site: s, args: args}
	s.t.Cleanup(web.CloseIdleConnections)
	server.Start()
	return server
}

// Start runs the server again, on a new port.
func (s *Server) Start() {
	s.site.t.Helper()
	s.process.Store(clitest.Serve(s.site.t, s.site.command(s.args)))
}

// Kill is kill -9.
func (s *Server) Kill() { s.process.Load().Kill() }

// Terminate sends SIGTERM, and returns a function that waits for a clean exit.
func (s *Server) Terminate() (wait func()) {
	process := s.process.Load()
	process.Signal(syscall.SIGTERM)
	return func() { process.Wait() }
}

// Stop is Terminate, and the wait.
func (s *Server) Stop() { s.Terminate()() }

// Check ends the test if there is an error.
func Check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Until waits for a condition.
func Until(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
