//go:build unix

package cli_test

import (
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
)

// leaveRaisedWindow leaves things as an export does when it is killed.
func (s *site) leaveRaisedWindow(leased time.Time) {
	succeed(s.t, s.raw.Client().Database("admin").RunCommand(s.t.Context(),
		bson.D{{Key: "setParameter", Value: 1}, {Key: "minSnapshotHistoryWindowInSeconds", Value: 6 * 3600}}).Err())
	_, err := s.raw.Collection("meta").InsertOne(s.t.Context(), bson.M{"_id": "export", "was": 1, "leased": leased})
	succeed(s.t, err)
}

func TestAKilledExportsWindowIsPutBack(t *testing.T) {
	s := restoredSite(t)
	before := s.run("export")
	s.leaveRaisedWindow(time.Now().Add(time.Hour))
	succeed(t, s.api.Store.TidyAfterExport(t.Context()))
	equal(t, s.snapshotWindow(), 6*3600) // That export may still be running.
	equal(t, s.run("export"), before)
	equal(t, s.snapshotWindow(), 1)

	s.leaveRaisedWindow(time.Now().Add(-time.Hour))
	succeed(t, s.api.Store.TidyAfterExport(t.Context()))
	equal(t, s.snapshotWindow(), 1)
}

func TestOtherCommandsWaitForAnImport(t *testing.T) {
	t.Parallel()
	s := restoredSite(t)
	_, err := s.raw.Collection("meta").UpdateByID(t.Context(), "import", bson.M{"$set": bson.M{"done": false}})
	succeed(t, err)
	s.refuses("has not finished", "job", "census")
	s.refuses("has not finished", "job", "show", "--wait", "any")
	s.refuses("has not finished", "player", "export", "player0")
	s.refuses("has not finished", "player", "erase", "player0")
	s.refuses("has not finished", "serve")
	s.refuses("has not finished", "seed", "--players", "5")
	s.refuses("has not finished", "bench", "last", "--rounds", "1")
	s.refuses("has not finished", "catalog", "publish", s.catalog())
	s.refuses("has not finished", "import", s.write("rows.csv", "id,player,prototype\n1,ann,potion\n"))
}
