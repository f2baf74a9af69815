//go:build unix

package cli_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"satchel/internal/clitest"
	"satchel/internal/mongotest"
)

const commandLimit = 5 * time.Minute

func TestMain(m *testing.M) { clitest.Main(m) }

// shell runs satchel in an empty folder.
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
	return &shell{t, dir, variables}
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
	ctx, cancel := context.WithTimeout(context.Background(), commandLimit)
	sh.t.Cleanup(cancel)
	command := clitest.Command(ctx, sh.t, sh.env, args...)
	command.Dir = sh.dir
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
	*clitest.Server
	t *testing.T
}

func (sh *shell) serve(args ...string) *server {
	sh.t.Helper()
	return &server{clitest.Serve(sh.t, sh.command(args...)), sh.t}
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
