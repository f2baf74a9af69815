// Package clitest runs satchel as a real process, with its own environment, folder and signals.
// The test binary itself becomes the command, so there is nothing more to build.
package clitest

import (
	"context"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"satchel/internal/cli"
	"satchel/internal/mongotest"
)

const commandVariable = "RUN_AS_SATCHEL"

// Patience bounds every wait for something that must happen.
const Patience = 2 * time.Minute

// Main is the TestMain of a package that uses [Command].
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

// Command returns satchel with none of the developer's own settings, and a free port to listen on.
func Command(ctx context.Context, t testing.TB, variables []string, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	check(t, err)
	command := exec.CommandContext(ctx, self, args...)
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "SATCHEL_") })
	command.Env = slices.Concat(inherited, []string{commandVariable + "=1", "GORACE=atexit_sleep_ms=0", "SATCHEL_LISTEN=127.0.0.1:0"}, variables)
	// A plain signal lets satchel stop its mongod.
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	command.WaitDelay = Patience
	_, err = command.StdinPipe()
	check(t, err)
	return command
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
