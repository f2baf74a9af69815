//go:build unix

package cli_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"satchel/internal/apitest"
	"satchel/internal/mongotest"
	"satchel/store"
)

// Tests that export do not run in parallel: an export changes a setting of the shared server.

// storedDump is an export by the release that had format 1. It is never written again.
func storedDump(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile("testdata/format1.jsonl")
	succeed(t, err)
	return string(text)
}

// restoredSite has the scenario's data.
func restoredSite(t *testing.T) *site {
	t.Helper()
	s := newSite(t)
	s.run("import", s.write("dump.jsonl", storedDump(t)))
	return s.start()
}

func TestFormat1StaysReadable(t *testing.T) {
	const answerFile = "testdata/format1.answer.json"
	s := restoredSite(t)
	answer, err := os.ReadFile(answerFile)
	succeed(t, err)
	s.api.Admin().Do(scenarioQuery, nil).Is(string(answer))
	s.api.Admin().Do(`{ player(id: "player0") { purchasesLeft(shopId: "general", prototypeId: "dragon-slayer")
		inventory { capacity balances { currency amount } equipment { prototypeId int(key: "kills") } } }
		inventory(playerId: "player1", container: "mailbox") { items { nodes { prototypeId sender } } } }`, nil).
		Is(`{"player": {"purchasesLeft": 0, "inventory": {"capacity": 205, "equipment": [{"prototypeId": "iron-sword", "int": 2}],
			"balances": [{"currency": "gold", "amount": 3560}, {"currency": "gems", "amount": 25}]}},
			"inventory": {"items": {"nodes": [{"prototypeId": "ember-ring", "sender": "player0"}]}}}`)
	s.mutate(scenarioOrder).Is(`{"r": {"version": 1, "replayed": true}}`)
	match(t, `^No differences in 7 inventories`, s.run("verify"))
}

func (s *site) documents() string {
	names, err := s.raw.ListCollectionNames(s.t.Context(), bson.D{})
	succeed(s.t, err)
	all := map[string][]bson.Raw{}
	for _, name := range names {
		cursor, err := s.raw.Collection(name).Aggregate(s.t.Context(), bson.A{
			bson.M{"$match": bson.M{"_id": bson.M{"$ne": "import"}}}, bson.M{"$sort": bson.M{"_id": 1}},
		})
		succeed(s.t, err)
		for cursor.Next(s.t.Context()) {
			all[name] = append(all[name], bytes.Clone(cursor.Current))
		}
	}
	encoded, err := json.Marshal(all)
	succeed(s.t, err)
	return string(encoded)
}

func TestRoundTripChangesNoByte(t *testing.T) {
	from, to := newSite(t).playScenario(), newSite(t)
	_, err := from.raw.Collection("extras").InsertOne(t.Context(), bson.D{
		{Key: "_id", Value: bson.NewObjectID()}, {Key: "z", Value: int64(1)}, {Key: "y", Value: int32(1)}, {Key: "x", Value: 1.0},
		{Key: "tiny", Value: 5e-324}, {Key: "bytes", Value: []byte{0, 255}}, {Key: "at", Value: time.UnixMilli(-1)}, {Key: "none", Value: bson.D{}},
	})
	succeed(t, err)
	file := filepath.Join(from.dir, from.write("backup.jsonl", "an older one"))
	succeed(t, os.Chmod(file, 0o644))
	from.run("export", file)
	info, err := os.Stat(file)
	succeed(t, err)
	equal(t, info.Mode(), 0o600)

	match(t, `^Imported \d+ documents, with 2 players`, to.run("import", file))
	equal(t, to.documents(), from.documents())
	equal(t, to.run("export"), from.run("export"))

	to.start().mutate(`erasePlayer(id: "player1")`)
	erased := to.documents()
	match(t, `^This export was imported before`, to.run("import", file))
	equal(t, to.documents(), erased)
	from.refuses("never overwrites or merges", "import", file)
	to.refuses("holds another export", "import", to.write("other.jsonl", storedDump(t)))
}

func TestAnExportImportsAsWindowsSavesIt(t *testing.T) {
	text, clean := storedDump(t), newSite(t)
	clean.run("import", clean.write("dump.jsonl", text))
	for _, saved := range []encoding.Encoding{unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)} {
		encoded, err := saved.NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
		succeed(t, err)
		s := newSite(t)
		s.run("import", s.write("dump.jsonl", encoded))
		equal(t, s.documents(), clean.documents())
	}
}

// failingFile ends with an error halfway through its second reading.
type failingFile struct {
	*strings.Reader
	left int
}

func (f *failingFile) Read(into []byte) (int, error) {
	if f.left == 0 {
		return 0, io.ErrUnexpectedEOF
	}
	count, err := f.Reader.Read(into[:min(len(into), f.left)])
	f.left -= count
	return count, err
}

func interruptedSite(t *testing.T) *site {
	t.Helper()
	s, text := newSite(t).start(), storedDump(t)
	dump, err := store.CheckDump(t.Context(), &failingFile{strings.NewReader(text), 2*len(text) - 200}, nil)
	succeed(t, err)
	if restored, err := s.api.Store.Restore(t.Context(), dump, nil); restored || err == nil {
		t.Fatalf("the import ended with %v, %v", restored, err)
	}
	s.write("dump.jsonl", text)
	return s
}

func TestInterruptedImportResumes(t *testing.T) {
	s := interruptedSite(t)
	s.refuses("was interrupted", "export", "backup.jsonl")
	left, err := filepath.Glob(filepath.Join(s.dir, "backup*"))
	succeed(t, err)
	equal(t, len(left), 0)
	s.run("import", "dump.jsonl")
	equal(t, s.run("export"), restoredSite(t).run("export"))

	s = interruptedSite(t)
	_, err = s.raw.Collection("inventories").UpdateMany(t.Context(), bson.M{}, bson.M{"$inc": bson.M{"v": 1}})
	succeed(t, err)
	s.refuses("holds a different", "import", "dump.jsonl")
}

func TestDamagedDumpsWriteNothing(t *testing.T) {
	t.Parallel()
	s, whole := newSite(t), storedDump(t)
	lines := strings.SplitAfter(whole, "\n")
	for cause, text := range map[string]string{
		"closing line is missing": strings.Join(lines[:len(lines)-2], ""),
		"cut off there":           whole[:len(whole)-5],
		"the closing line counts": lines[0] + strings.Join(lines[2:], ""),
		"upgrade Satchel":         `{"satchelFormat":3,"counts":"new"}` + "\n" + strings.Join(lines[1:], ""),
		"not the header":          strings.Join(lines[1:], ""),
		"follows the export's":    whole + whole,
		"is damaged":              strings.Replace(whole, `"$numberLong":"`, `"$numberLong":"x`, 1),
	} {
		s.refuses(cause, "import", s.write("bad.jsonl", text))
	}
	equal(t, s.documents(), "{}")
}

func (s *site) snapshotWindow() int64 {
	reply, err := s.raw.Client().Database("admin").RunCommand(s.t.Context(),
		bson.D{{Key: "getParameter", Value: 1}, {Key: "minSnapshotHistoryWindowInSeconds", Value: 1}}).Raw()
	succeed(s.t, err)
	return reply.Lookup("minSnapshotHistoryWindowInSeconds").AsInt64()
}

func TestExportShowsOneMoment(t *testing.T) {
	s := restoredSite(t)
	before := s.run("export")
	var exported strings.Builder
	var once sync.Once
	_, err := s.api.Store.Dump(t.Context(), &exported, store.DumpOptions{Progress: func(int) {
		once.Do(func() {
			equal(t, s.snapshotWindow(), 6*3600)
			s.mutate(`transfer(playerId: "player0", input: {toPlayerId: "player1", items: [{itemId: %q}]}) { version }`, s.grant("player0", `prototypeId: "storm-bow"`))
		})
	}})
	succeed(t, err)
	equal(t, exported.String(), before)
	equal(t, s.snapshotWindow(), 1)

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	if _, err := s.api.Store.Dump(ctx, io.Discard, store.DumpOptions{Progress: func(int) { interrupt() }}); err == nil {
		t.Error("an interrupted export succeeded")
	}
	equal(t, s.snapshotWindow(), 1)
}

func TestExportSaysWhenItsSnapshotIsLost(t *testing.T) {
	s := restoredSite(t)
	admin := s.raw.Client().Database("admin")
	failFinds := func(mode string) {
		succeed(t, admin.RunCommand(t.Context(), bson.D{{Key: "configureFailPoint", Value: "failCommand"}, {Key: "mode", Value: mode},
			{Key: "data", Value: bson.M{"failCommands": bson.A{"find"}, "errorCode": 239, "namespace": s.raw.Name() + ".inventories"}}}).Err())
	}
	failFinds("alwaysOn")
	defer failFinds("off")
	s.refuses("no longer has the moment", "export", "backup.jsonl")
}

func TestStandaloneExportNeedsWritesStopped(t *testing.T) {
	sh := newShell(t, "SATCHEL_MONGO_URI="+mongotest.Standalone(t))
	sh.run("import", sh.write("dump.jsonl", storedDump(t)))
	sh.refuses("--writes-stopped", "export")
	equal(t, sh.run("export", "--writes-stopped"), restoredSite(t).run("export"))
}

func TestVerifyIsQuietBesideTraffic(t *testing.T) {
	t.Parallel()
	s := restoredSite(t)
	s.run("seed", "--players", "6", "--items", "3")
	var traffic sync.WaitGroup
	for pair := range 2 {
		players := []string{"player" + fmt.Sprint(pair), "player" + fmt.Sprint(pair+3)}
		item := s.grant(players[0], `prototypeId: "storm-bow"`)
		traffic.Go(func() {
			for turn := range 60 {
				moved := s.api.Admin().Do(`mutation($from: ID!, $to: ID!, $item: ID!) {
					transfer(playerId: $from, input: {toPlayerId: $to, items: [{itemId: $item}]}) { version } }`,
					apitest.Vars{"from": players[turn%2], "to": players[1-turn%2], "item": item})
				equal(t, moved.Code(), "")
			}
		})
	}
	done := make(chan struct{})
	go func() { traffic.Wait(); close(done) }()
	defer func() { <-done }()
	for running := true; running; {
		select {
		case <-done:
			running = false
		default:
		}
		equal(t, strings.Join(s.differences(), "\n"), "")
	}
}
