package store

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"golang.org/x/sync/errgroup"
)

const (
	restoreMarkID     = "import"
	restoreBatchBytes = 4 << 20
	restoreBatchSize  = 1000
	restoresInFlight  = 3
)

// restoreMark says which dump a database was filled from. It is not itself exported.
type restoreMark struct {
	ID     string `bson:"_id"`
	Digest string `bson:"digest"`
	Done   bool   `bson:"done"`
}

func (s *Store) restoreMark(ctx context.Context) (mark *restoreMark, err error) {
	err = s.meta().FindOne(ctx, doc("_id", restoreMarkID)).Decode(&mark)
	if errors.Is(err, mongo.ErrNoDocuments) {
		err = nil
	}
	return mark, err
}

// Restore fills an empty database from a dump, or finishes doing so after an interruption, and migrates it.
// It reports false, and writes nothing, if that has been done before. Progress may be nil.
func (s *Store) Restore(ctx context.Context, dump *CheckedDump, progress func(documents int)) (restored bool, err error) {
	mark, err := s.restoreMark(ctx)
	switch {
	case err != nil:
		return false, err
	case mark == nil:
		if err := s.holdsNoMoreThan(ctx, nil); err != nil {
			return false, err
		}
		if _, err := s.meta().InsertOne(ctx, restoreMark{ID: restoreMarkID, Digest: dump.digest}); err != nil {
			return false, fmt.Errorf("claim the database for this import: %w", err)
		}
	case mark.Digest != dump.digest:
		return false, s.errOtherData("another export")
	case mark.Done:
		return false, nil
	}
	if err := s.insertDump(ctx, dump, orNoProgress(progress)); err != nil {
		return false, err
	}
	if err := s.holdsNoMoreThan(ctx, dump.Counts); err != nil {
		return false, err
	}
	// From here on, whoever opens the database finishes the migrations that the export has not had.
	if err := s.updateFormat(ctx, "$set", "migrated", dump.format.Migrated); err != nil {
		return false, err
	}
	if _, err := s.meta().UpdateByID(ctx, restoreMarkID, doc("$set", doc("done", true))); err != nil {
		return false, err
	}
	err = s.migrate(ctx)
	return err == nil, err
}

func (s *Store) importing(ctx context.Context) (bool, error) {
	unfinished, err := s.findAll(ctx, s.meta(), doc("_id", restoreMarkID, "done", false), options.Find())
	return len(unfinished) > 0, err
}

// CheckImported refuses a database that an import has begun to fill and not finished.
func (s *Store) CheckImported(ctx context.Context) error {
	importing, err := s.importing(ctx)
	if importing {
		return fmt.Errorf("an import into the database %q has not finished: run it again first", s.db.Name())
	}
	return err
}

func (s *Store) errOtherData(what string) error {
	return fmt.Errorf("the database %q holds %s, and an import never overwrites or merges: import into a new database, with no server on it",
		s.db.Name(), what)
}

func (s *Store) holdsNoMoreThan(ctx context.Context, counts Counts) error {
	collections, err := s.dumpedCollections(ctx)
	if err != nil {
		return err
	}
	for _, collection := range collections {
		name := collection.Name()
		if name == s.meta().Name() {
			continue
		}
		held, err := collection.CountDocuments(ctx, doc(), options.Count().SetLimit(counts[name]+1).SetHint("_id_"))
		if err != nil {
			return err
		}
		if held > counts[name] {
			return s.errOtherData("other data in " + name)
		}
	}
	return nil
}

func (s *Store) insertDump(ctx context.Context, dump *CheckedDump, progress func(int)) error {
	inserts, ctx := errgroup.WithContext(ctx)
	inserts.SetLimit(restoresInFlight)
	var batch []bson.Raw
	into, size := "", 0
	flush := func() {
		if name, documents := into, batch; documents != nil {
			inserts.Go(func() error {
				defer progress(len(documents))
				return s.insertDumped(ctx, name, documents)
			})
		}
		batch, size = nil, 0
	}
	read, err := readDump(dump.file, func(collection string, document bson.Raw) error {
		if collection != into || size > restoreBatchBytes || len(batch) == restoreBatchSize {
			flush()
		}
		into, batch, size = collection, append(batch, document), size+len(document)
		return ctx.Err()
	})
	if err == nil && read.digest != dump.digest {
		err = errors.New("the file changed while it was being imported")
	}
	if err == nil {
		flush()
	}
	return cmp.Or(inserts.Wait(), err)
}

// insertDumped accepts a document that is there already only if it is the same.
func (s *Store) insertDumped(ctx context.Context, name string, documents []bson.Raw) error {
	into := s.db.Collection(name)
	if name == s.players.Name() {
		into = s.players
	}
	_, err := into.InsertMany(ctx, documents, options.InsertMany().SetOrdered(false))
	if err == nil || ignoreDuplicates(err) != nil || name == s.meta().Name() {
		return ignoreDuplicates(err)
	}
	ids, dumped := make(bson.A, len(documents)), make(map[string]bson.Raw, len(documents))
	for i, document := range documents {
		ids[i], dumped[string(field(document, "_id").Data)] = document.Lookup("_id"), document
	}
	cursor, err := into.Find(ctx, doc("_id", doc("$in", ids)))
	if err != nil {
		return err
	}
	var held []bson.Raw
	err = cursor.All(ctx, &held)
	for _, stored := range held {
		if !bytes.Equal(stored, dumped[string(field(stored, "_id").Data)]) {
			return s.errOtherData(fmt.Sprintf("a different %s in %s", stored.Lookup("_id"), name))
		}
	}
	return err
}
