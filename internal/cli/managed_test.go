//go:build unix

package cli_test

import (
	"path/filepath"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"

	"satchel/internal/clitest"
	"satchel/internal/localdb"
)

// managedURI joins the mongod of a data folder, or starts it. It wants passwords, and the URI is root's.
func managedURI(t *testing.T, dataDir string) string {
	t.Helper()
	managed, err := localdb.Open(t.Context(), localdb.Config{DataDir: dataDir})
	succeed(t, err)
	t.Cleanup(func() { succeed(t, managed.Close()) })
	return managed.URI()
}

// The limit is macOS's default. With the tunable, MongoDB 8 does not start on Linux from 6.19.
func TestTheManagedDatabaseIsNotHeldBackByItsShell(t *testing.T) {
	t.Parallel()
	sh := newShell(t, "GLIBC_TUNABLES=glibc.pthread.rseq=0")
	command := sh.command()
	command.Args = append([]string{"sh", "-c", `ulimit -Sn 256 && exec "$@"`, "sh", command.Path}, command.Args[1:]...)
	command.Path = "/bin/sh"
	clitest.Serve(t, command)

	var status struct{ Connections struct{ Available int } }
	admin := connectTo(t, managedURI(t, filepath.Join(sh.dir, "satchel-data"))).Database("admin")
	succeed(t, admin.RunCommand(t.Context(), bson.M{"serverStatus": 1}).Decode(&status))
	if status.Connections.Available < 256 {
		t.Errorf("mongod has room for only %d more connections", status.Connections.Available)
	}
}
