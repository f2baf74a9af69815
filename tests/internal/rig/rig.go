// Package rig runs satchel as real processes, for the suites in tests/.
package rig

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"satchel/internal/cli"
	"satchel/internal/mongotest"
)

// commandVariable turns the test binary into the satchel command, so that there is nothing more to build.
const commandVariable = "RUN_AS_SATCHEL"

// Patience bounds every wait for something that must happen.
const Patience = 2 * time.Minute

var catalog = map[string]string{
	"items.csv":    "id,name,maxStack\nsword,Sword,1\nore,Ore,1000000000\n",
	"catalog.yaml": "containers: [{id: bag, capacity: 2000}]\ncurrencies: [{id: gold, name: Gold, tradable: true}]\n",
}

// Main is the TestMain of a package that uses a [Site].
func Main(m *testing.M) {
	if os.Getenv(commandVariable) == "" {
		mongotest.Main(m) // It exits.
	}
	go func() {
		// The input closes when the tests end, however they end.
		_, _ = io.Copy(io.Discard, os.Stdin)
		if self, err := os.FindProcess(os.Getpid()); err == nil {
			_ = self.Signal(syscall.SIGTERM)
		}
	}()
	os.Exit(cli.Main(os.Args[1:]))
}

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
	var err error
	s.Binary, err = os.Executable()
	Check(t, err)
	for name, text := range catalog {
		Check(t, os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o600))
	}
	s.token, err = s.Run("token", "--role", "admin")
	Check(t, err)
	return s
}

func (s *Site) command(args []string) *exec.Cmd {
	command := exec.CommandContext(context.Background(), s.Binary, args...)
	command.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "SATCHEL_") }),
		commandVariable+"=1", "GORACE=atexit_sleep_ms=0", "SATCHEL_LISTEN=127.0.0.1:0", "SATCHEL_CATALOG="+s.dir,
		"SATCHEL_DATA_DIR="+s.DataDir, "SATCHEL_JWT_SECRET=a secret that only tests use: 0123456789")
	_, err := command.StdinPipe()
	Check(s.t, err)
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
	command *exec.Cmd
	url     atomic.Pointer[string]
}

// Serve starts a server.
func (s *Site) Serve(args ...string) *Server {
	s.t.Helper()
	server := &Server{site: s, args: args}
	s.t.Cleanup(web.CloseIdleConnections)
	s.t.Cleanup(func() {
		if server.command != nil && server.command.Process != nil && server.command.ProcessState == nil {
			server.Stop()
		}
	})
	server.Start()
	return server
}

var announcement = regexp.MustCompile(`serving (\S+)/graphql`)

// Start runs the server again, on a new port.
func (s *Server) Start() {
	t := s.site.t
	t.Helper()
	s.command = s.site.command(s.args)
	s.command.Stderr = t.Output()
	output, err := s.command.StdoutPipe()
	Check(t, err)
	Check(t, s.command.Start())
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if found := announcement.FindStringSubmatch(lines.Text()); found != nil {
			s.url.Store(&found[1])
			return
		}
	}
	t.Fatalf("satchel ended without serving: %v", s.command.Wait())
}

// Kill is kill -9.
func (s *Server) Kill() {
	Check(s.site.t, s.command.Process.Kill())
	_ = s.command.Wait() // It reports the kill.
}

// Terminate sends SIGTERM, and returns a function that waits for a clean exit.
func (s *Server) Terminate() (wait func()) {
	Check(s.site.t, s.command.Process.Signal(syscall.SIGTERM))
	return func() {
		defer time.AfterFunc(Patience, func() { _ = s.command.Process.Kill() }).Stop()
		if err := s.command.Wait(); err != nil {
			s.site.t.Errorf("after SIGTERM, satchel ended with %v", err)
		}
	}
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
