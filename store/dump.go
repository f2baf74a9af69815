package store

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

// Counts are numbers of documents by collection.
type Counts map[string]int64

// Total is the number of documents in all collections.
func (c Counts) Total() (total int64) {
	for _, count := range c {
		total += count
	}
	return total
}

// dumpLine is one line of a dump: the header, a document, or the closing line.
type dumpLine struct {
	Format int `json:"satchelFormat,omitzero"`

	Collection string `json:"collection,omitzero"`
	// Document is canonical Extended JSON, which keeps every type and the order of fields.
	Document json.RawMessage `json:"document,omitzero"`

	Counts Counts `json:"counts,omitzero"`
}

// ErrNoSnapshots refuses to export from a standalone server that may be taking writes.
var ErrNoSnapshots = errors.New("a standalone MongoDB cannot be read at one moment, so writes must be stopped for an export")

// DumpOptions say how to export.
type DumpOptions struct {
	// WritesStopped allows an export from a standalone server.
	WritesStopped bool
	// Progress, if set, is told of documents as they are written.
	Progress func(documents int)
}

// Dump writes the whole database, as it was at one moment, as JSON Lines that [Store.Restore] reads.
// After an error the closing line is missing.
func (s *Store) Dump(ctx context.Context, to io.Writer, how DumpOptions) (_ Counts, err error) {
	if !s.replicated && !how.WritesStopped {
		return nil, ErrNoSnapshots
	}
	if s.replicated {
		release := s.keepSnapshots(ctx)
		defer func() { err = errors.Join(err, release()) }()
	}
	session, err := s.client.StartSession(options.Session().SetSnapshot(s.replicated))
	if err != nil {
		return nil, err
	}
	defer session.EndSession(ctx)
	counts, err := s.dump(ctx, session, to, orNoProgress(how.Progress))
	if hasCode(err, codeSnapshotTooOld, codeSnapshotUnavailable) {
		err = fmt.Errorf("MongoDB no longer has the moment at which the export began. Export again, one export at a time, "+
			"with %s longer than the export takes: %w", snapshotWindow, err)
	}
	return counts, err
}

func orNoProgress(progress func(int)) func(int) {
	if progress == nil {
		return func(int) {}
	}
	return progress
}

func (s *Store) dump(ctx context.Context, session *mongo.Session, to io.Writer, progress func(int)) (Counts, error) {
	snapshot := mongo.NewSessionContext(ctx, session)
	// This first read fixes the moment, so the list that follows lacks no collection.
	switch mark, err := s.restoreMark(snapshot); {
	case err != nil:
		return nil, err
	case mark != nil && !mark.Done:
		return nil, errors.New("an import into this database was interrupted: run it again first")
	}
	collections, err := s.dumpedCollections(ctx)
	if err != nil {
		return nil, err
	}
	buffered := bufio.NewWriterSize(to, 1<<20)
	lines := json.NewEncoder(buffered)
	lines.SetEscapeHTML(false)
	if err := lines.Encode(dumpLine{Format: FormatVersion}); err != nil {
		return nil, err
	}
	counts := Counts{}
	for _, collection := range collections {
		reading := snapshot
		if collection.Database().Client() != s.client {
			reading = ctx
		}
		err := s.eachDumped(reading, collection, func(stored bson.Raw) error {
			document, err := bson.MarshalExtJSON(stored, true, false)
			if err != nil {
				return err
			}
			counts[collection.Name()]++
			progress(1)
			return lines.Encode(dumpLine{Collection: collection.Name(), Document: document})
		})
		if err != nil {
			return nil, fmt.Errorf("export %s: %w", collection.Name(), err)
		}
	}
	if err := lines.Encode(dumpLine{Counts: counts}); err != nil {
		return nil, err
	}
	return counts, buffered.Flush()
}

func (s *Store) eachDumped(ctx context.Context, from *mongo.Collection, visit func(bson.Raw) error) error {
	match := doc()
	if from.Name() == s.meta().Name() {
		match = doc("_id", doc("$nin", bson.A{restoreMarkID, windowMarkID, importTurnID, playersApart}))
	}
	cursor, err := from.Find(ctx, match, options.Find().SetSort(doc("_id", 1)))
	if err != nil {
		return err
	}
	defer cursor.Close(ctx) //nolint:errcheck // the server times out a cursor that is left open
	for cursor.Next(ctx) {
		if err := visit(cursor.Current); err != nil {
			return err
		}
	}
	return cursor.Err()
}

// dumpedCollections ends with players. On a server of their own they are outside the snapshot,
// and a later reading has the player of every inventory that an earlier one saw.
func (s *Store) dumpedCollections(ctx context.Context) ([]*mongo.Collection, error) {
	names, err := s.db.ListCollectionNames(ctx, doc("type", "collection"))
	slices.Sort(names)
	var collections []*mongo.Collection
	for _, name := range names {
		if name != s.players.Name() && !isSystemCollection(name) {
			collections = append(collections, s.db.Collection(name))
		}
	}
	return append(collections, s.players), err
}

func isSystemCollection(name string) bool { return strings.HasPrefix(name, "system.") }
