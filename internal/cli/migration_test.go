//go:build unix

package cli_test

import (
	"encoding/json"
	"strings"
	"sync"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"

	"satchel/internal/dbproxy"
	"satchel/internal/mongotest"
	"satchel/store"
)

const giftNote = "From Jane Doe"

// dumpWithNotes is the export of format 1, had players given a reason with their gift and with their trade.
func dumpWithNotes(t *testing.T) string {
	t.Helper()
	const reason = `"y":"` + giftNote + `",`
	return strings.NewReplacer(
		`"a":"player0","r":"player",`, `"a":"player0","r":"player",`+reason,
		`"a":"admin","r":"admin","o":["trade player1"]`, `"a":"player1","r":"player",`+reason+`"o":["trade player1"]`,
		`"z":{"$numberInt":"236"}`, `"z":{"$numberInt":"257"}`,
	).Replace(storedDump(t))
}

// releasedSite has an export's documents as the release of format 1 left them: nothing has opened it since.
func releasedSite(t *testing.T, dump string) *site {
	t.Helper()
	s := newSite(t)
	for text := range strings.Lines(dump) {
		var line struct {
			Collection string
			Document   json.RawMessage
		}
		succeed(t, json.Unmarshal([]byte(text), &line))
		if line.Collection == "" {
			continue
		}
		var document bson.Raw
		succeed(t, bson.UnmarshalExtJSON(line.Document, true, &document))
		_, err := s.raw.Collection(line.Collection).InsertOne(t.Context(), document)
		succeed(t, err)
	}
	return s
}

func (s *site) wantOnlyTheSendersNote() {
	s.t.Helper()
	s.start().api.Admin().Do(`{
		sender: inventory(playerId: "player0") { changes(afterVersion: 12, first: 3) { reason } }
		friend: inventory(playerId: "player1", container: "mailbox") { history { nodes { actor reason } } } }`, nil).
		Is(`{"sender": {"changes": [{"reason": "` + giftNote + `"}, {"reason": null}, {"reason": null}]},
			"friend": {"history": {"nodes": [{"actor": "player0", "reason": null}]}}}`)
	equal(s.t, strings.Join(s.differences(), "\n"), "")
}

func TestAnExportOfFormat1IsMigrated(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.run("import", s.write("dump.jsonl", dumpWithNotes(t)))
	count, err := s.raw.Collection("inventories").CountDocuments(t.Context(), bson.M{"h.y": giftNote})
	succeed(t, err)
	equal(t, count, 0)
	s.wantOnlyTheSendersNote()
}

func TestAnInterruptedMigrationIsFinishedBySeveralServers(t *testing.T) {
	t.Parallel()
	s := releasedSite(t, dumpWithNotes(t))
	open := func(uri string) error {
		db, err := store.Open(t.Context(), store.Config{URI: uri, Database: s.raw.Name()})
		if err == nil {
			db.Close()
		}
		return err
	}
	proxy := dbproxy.New(t, mongotest.URI(t))
	hold := proxy.HoldCommand(dbproxy.Command("update", "history"))
	var servers sync.WaitGroup
	servers.Go(func() { equal(t, open(proxy.URI()) != nil, true) })
	hold.Cut()
	servers.Wait()
	// The release of format 1 refuses any higher number here.
	raised, err := s.raw.Collection("meta").CountDocuments(t.Context(), bson.M{"_id": "format", "v": 2})
	succeed(t, err)
	equal(t, raised, 1)

	for range 3 {
		servers.Go(func() { equal(t, open(mongotest.URI(t)), nil) })
	}
	servers.Wait()
	hold.Release()
	hold.WaitAnswered()
	s.wantOnlyTheSendersNote()
}

func TestUnknownMigrationsAreRefused(t *testing.T) {
	t.Parallel()
	newer := strings.Replace(storedDump(t), `"_id":"format",`, `"_id":"format","migrated":1000,`, 1)
	s := releasedSite(t, newer)
	s.refuses("upgrade Satchel", "verify")
	s.refuses("upgrade Satchel", "import", "--dry-run", s.write("newer.jsonl", newer))
}
