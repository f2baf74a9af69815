package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

// FormatVersion is the stored format that this code reads and writes; docs/architecture.md describes it.
const FormatVersion = 2

// The fields of an inventory document.
const (
	fieldVersion       = "v"
	fieldCount         = "n"
	fieldLastSeq       = "s"
	fieldItemBytes     = "w"
	fieldItems         = "i"
	fieldEntries       = "h"
	fieldEntryBytes    = "z"
	fieldArchived      = "f" // the newest version whose entry has left the document
	fieldBalances      = "b"
	fieldCounters      = "k"
	fieldExtraCapacity = "c"
	fieldGifts         = "g"
	fieldNextExpiry    = "x"
	fieldErasedAt      = "e" // the version at which the player was last erased; nothing before it counts
	fieldVacant        = "d" // set while nothing has changed, ever or since an erasure: the document does not show that its player exists
	fieldLock          = "l"
	fieldFence         = "r" // see fence.go
)

// fieldName and fromFieldName turn a currency's or counter's name into one that a path can hold, and back.
var (
	fieldName     = strings.NewReplacer("%", "%25", ".", "%2E", "$", "%24").Replace
	fromFieldName = strings.NewReplacer("%25", "%", "%2E", ".", "%24", "$").Replace
)

// smallPages gives an inventory about a page to itself. WiredTiger compresses and writes a whole
// page for each changed document, and by default that is some twenty inventories.
const smallPages = "allocation_size=512B,leaf_page_max=4KB,memory_page_image_max=8KB"

// ErrNoDatabase means that Satchel has never used the database.
var ErrNoDatabase = errors.New("there is no such database")

// prepare checks the server and the database's format, and creates what a new database lacks.
func (s *Store) prepare(ctx context.Context, mustExist bool) error {
	ctx, cancel := context.WithTimeout(ctx, max(s.timeout, DefaultTimeout))
	defer cancel()
	for _, d := range s.deployments() {
		if err := d.greet(ctx); err != nil {
			return err
		}
	}

	var format storedFormat
	err := s.meta().FindOne(ctx, doc("_id", formatID)).Decode(&format)
	switch {
	case errors.Is(err, mongo.ErrNoDocuments) && mustExist:
		return ErrNoDatabase
	case errors.Is(err, mongo.ErrNoDocuments):
		return s.create(ctx)
	case err != nil:
		return fmt.Errorf("read the database's format: %w", err)
	}
	return format.check(fmt.Sprintf("the database %q", s.db.Name()))
}

const metaName = "meta"

func (s *Store) meta() *mongo.Collection { return s.db.Collection(metaName) }

// create records the format last, so that a start that was cut short is done again.
func (s *Store) create(ctx context.Context) error {
	err := cmp.Or(s.createCollection(ctx, s.inventories, smallPages), s.createCollection(ctx, s.history, "block_compressor=zstd"))
	if err != nil {
		return err
	}
	expiry := mongo.IndexModel{Keys: doc(receiptExpiry, 1), Options: options.Index().SetExpireAfterSeconds(0).SetSparse(true)}
	for collection, indexes := range map[*mongo.Collection][]mongo.IndexModel{
		s.idempotency: {expiry}, s.trades(): tradeIndexes(), s.jobs(): jobIndexes, s.jobResults(): {{Keys: doc("player", 1)}},
	} {
		if err := s.createIndexes(ctx, collection, indexes...); err != nil {
			return err
		}
	}
	if err := s.insertMissing(ctx, s.meta(), []any{doc("_id", formatID, "v", FormatVersion)}); err != nil {
		return fmt.Errorf("record the database's format: %w", err)
	}
	return nil
}

// createIndexes returns once a majority of the members have the indexes. By default MongoDB waits for every
// member that votes, and so for ever if one is down.
func (s *Store) createIndexes(ctx context.Context, collection *mongo.Collection, indexes ...mongo.IndexModel) error {
	quorum := options.CreateIndexes()
	if s.homeOf(collection).replicated {
		quorum.SetCommitQuorumMajority()
	}
	if _, err := collection.Indexes().CreateMany(ctx, indexes, quorum); err != nil {
		return fmt.Errorf("create the indexes of %s: %w", collection.Name(), err)
	}
	return nil
}

// createCollection asks for WiredTiger settings, and does without them where a hosted MongoDB forbids any.
func (s *Store) createCollection(ctx context.Context, collection *mongo.Collection, settings string) error {
	tuned := options.CreateCollection().SetStorageEngine(doc("wiredTiger", doc("configString", settings)))
	err := s.db.CreateCollection(ctx, collection.Name(), tuned)
	if err != nil && !passing(err) && !hasCode(err, codeNamespaceExists) {
		s.log.Warn("MongoDB refused the storage settings, so writes will cost more", "collection", collection.Name(), "error", err)
		err = s.db.CreateCollection(ctx, collection.Name())
	}
	if err != nil && !hasCode(err, codeNamespaceExists) {
		return fmt.Errorf("create the collection %s: %w", collection.Name(), err)
	}
	return nil
}

// ClaimForDemo marks an empty database as the demo's. It refuses one that holds anyone else's players.
func (s *Store) ClaimForDemo(ctx context.Context) error {
	const markID = "demo"
	if claimed, err := s.marked(ctx, markID); claimed || err != nil {
		return err
	}
	if taken, err := s.holdsAny(ctx, s.players); err != nil {
		return unavailableIfPassing(err)
	} else if taken {
		return fmt.Errorf("the database %q has players that the demo did not make", s.db.Name())
	}
	return s.setMark(ctx, markID, true)
}

// Replicated reports whether the server has transactions and change streams, which a standalone one lacks.
func (s *Store) Replicated() bool { return s.replicated }
