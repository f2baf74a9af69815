//go:build unix

package faults_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"satchel/internal/localdb"
	"satchel/tests/internal/rig"
)

func TestACopyOfTheManagedDatabaseCanBeRestored(t *testing.T) {
	t.Parallel()
	site, locked, stopped := rig.NewSite(t), t.TempDir(), t.TempDir()
	copyTo := func(backup string) {
		rig.Check(t, os.CopyFS(filepath.Join(backup, "mongodb"), os.DirFS(filepath.Join(site.DataDir, "mongodb"))))
	}
	server := site.Serve()
	server.CreatePlayers("ann")
	server.Expect(payAnn, paid)
	whileLocked(t, site.DataDir, func() {
		copyTo(locked)
		server.Expect(annGold, hasFive)
	})
	server.Expect(`mutation { setBalance(playerId: "ann", input: {currency: "gold", amount: 9}) { version } }`, `{"setBalance": {"version": 2}}`)
	server.Stop()
	copyTo(stopped)

	for backup, want := range map[string]string{locked: hasFive, stopped: `{"inventory": {"balance": 9}}`} {
		site.DataDir = backup
		server.Start()
		server.Expect(payAnn, paid) // The key came along, so this pays nothing.
		server.Expect(annGold, want)
		server.Stop()
	}
}

// whileLocked is mongosh's db.fsyncLock() and db.fsyncUnlock().
func whileLocked(t *testing.T, dataDir string, action func()) {
	managed, err := localdb.Open(t.Context(), localdb.Config{DataDir: dataDir})
	rig.Check(t, err)
	defer func() { rig.Check(t, managed.Close()) }()
	client, err := mongo.Connect(options.Client().ApplyURI(managed.URI()))
	rig.Check(t, err)
	defer func() { rig.Check(t, client.Disconnect(context.Background())) }()
	admin := client.Database("admin")
	rig.Check(t, admin.RunCommand(t.Context(), bson.D{{Key: "fsync", Value: 1}, {Key: "lock", Value: true}}).Err())
	defer func() { rig.Check(t, admin.RunCommand(t.Context(), bson.M{"fsyncUnlock": 1}).Err()) }()
	action()
}
