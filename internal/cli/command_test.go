//go:build unix

package cli_test

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"satchel/internal/cli"
	"satchel/internal/mongotest"
)

// commandVariable turns the test binary into the satchel command, so that each test has a real
// process, with its own environment, folder and signals, and nothing more to build.
const commandVariable = "RUN_AS_SATCHEL"

const commandLimit = 5 * time.Minute

func TestMain(m *testing.M) {
	if os.Getenv(commandVariable) != "" {
		os.Exit(cli.Main(os.Args[1:]))
	}
	mongotest.Main(m)
}

// shell runs satchel in an empty folder, with none of the developer's own settings.
type shell struct {
	t   *testing.T
	dir string
	env []string
}

func newShell(t *testing.T, variables ...string) *shell {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "SATCHEL_") })
	env = append(env, commandVariable+"=1", "GORACE=atexit_sleep_ms=0", "SATCHEL_LISTEN=127.0.0.1:0")
	return &shell{t, dir, append(env, variables...)}
}

// onSharedMongo returns a shell whose variables name a private database, which is quicker than a managed one.
func onSharedMongo(t *testing.T) (sh *shell, database string) {
	t.Helper()
	database = mongotest.Database(t)
	return newShell(t, "SATCHEL_MONGO_URI="+mongotest.URI(t), "SATCHEL_DATABASE="+database), database
}

func (sh *shell) write(name, text string) string {
	sh.t.Helper()
	if err := os.WriteFile(filepath.Join(sh.dir, name), []byte(text), 0o600); err != nil {
		sh.t.Fatal(err)
	}
	return name
}

func (sh *shell) catalog() string { return sh.write("items.csv", "id,name\naxe,Axe\nbow,Bow\n") }

func (sh *shell) command(args ...string) *exec.Cmd {
	sh.t.Helper()
	self, err := os.Executable()
	if err != nil {
		sh.t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), commandLimit)
	sh.t.Cleanup(cancel)
	command := exec.CommandContext(ctx, self, args...)
	command.Dir, command.Env = sh.dir, sh.env
	// A plain signal lets satchel stop its mongod.
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	command.WaitDelay = time.Minute
	return command
}

// run returns the output of a command that must succeed.
func (sh *shell) run(args ...string) string {
	sh.t.Helper()
	command := sh.command(args...)
	command.Stderr = sh.t.Output()
	output, err := command.Output()
	if err != nil {
		sh.t.Fatalf("satchel %v: %v\n%s", args, err, output)
	}
	return string(output)
}

// refuses checks that a command exits with 1 and names the cause on its standard error.
func (sh *shell) refuses(cause string, args ...string) {
	sh.t.Helper()
	var complaint strings.Builder
	command := sh.command(args...)
	command.Stderr = &complaint
	err := command.Run()
	if command.ProcessState.ExitCode() != 1 || !strings.Contains(complaint.String(), cause) {
		sh.t.Errorf("satchel %v: %v, %q; want exit status 1 and %q", args, err, &complaint, cause)
	}
}

func (sh *shell) token(flags ...string) string {
	sh.t.Helper()
	return strings.TrimSpace(sh.run(append([]string{"token"}, flags...)...))
}

// server is a running satchel.
type server struct {
	t   *testing.T
	url string
	// banner is the output up to the playground's line.
	banner string
	// stop signals the server, checks that it ends cleanly, and returns all that it wrote to either stream.
	stop  func(os.Signal) string
	lines *bufio.Scanner
}

func (sh *shell) serve(args ...string) *server {
	t := sh.t
	t.Helper()
	var printed, logged bytes.Buffer
	command := sh.command(args...)
	command.Stderr = io.MultiWriter(&logged, t.Output())
	output, err := command.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	s := &server{t: t, lines: bufio.NewScanner(io.TeeReader(output, &printed))}
	var once sync.Once
	s.stop = func(signal os.Signal) string {
		once.Do(func() {
			_ = command.Process.Signal(signal)
			_, _ = io.Copy(&printed, output)
			if err := command.Wait(); err != nil {
				t.Errorf("satchel %v ended with %v", args, err)
			}
		})
		return printed.String() + logged.String()
	}
	t.Cleanup(func() { s.stop(syscall.SIGTERM) })
	s.banner = s.readThrough("Playground:")
	s.url = match(t, `serving (\S+)/graphql`, s.banner)[0]
	return s
}

// readThrough returns the output up to the end of the next line that holds marker.
func (s *server) readThrough(marker string) string {
	s.t.Helper()
	var text strings.Builder
	for s.lines.Scan() {
		text.WriteString(s.lines.Text() + "\n")
		if strings.Contains(s.lines.Text(), marker) {
			return text.String()
		}
	}
	s.t.Fatalf("satchel ended without printing %q:\n%s", marker, &text)
	return ""
}

// match returns the groups of a pattern that must be found.
func match(t *testing.T, pattern, text string) []string {
	t.Helper()
	groups := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if groups == nil {
		t.Fatalf("no match for %s in:\n%s", pattern, text)
	}
	return groups[1:]
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("\n got %v\nwant %v", got, want)
	}
}
