package store

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"satchel/internal/fault"
	"satchel/prototypes"
)

// CatalogRevision describes one catalog that has come into force. Revisions never change.
type CatalogRevision struct {
	// Number counts revisions from 1, whatever their source.
	Number int `bson:"_id"`
	// Version is the hash of the content.
	Version     string    `bson:"version"`
	PublishedAt time.Time `bson:"at"`
	Actor       string    `bson:"actor"`
	Note        string    `bson:"note"`
	// FromFiles marks the record of what a server read from its files. No other server adopts it.
	FromFiles      bool `bson:"files,omitempty"`
	PrototypeCount int  `bson:"prototypes"`
}

// storedRevision is a revision with its catalog, and with all that is remembered once it is in force.
type storedRevision struct {
	CatalogRevision `bson:",inline"`
	WrittenVersion  string   `bson:"written,omitempty"`
	Content         []byte   `bson:"content,omitempty"`
	ContentParts    []string `bson:"contentParts,omitempty"`
	Memory          []byte   `bson:"memory,omitempty"`
	MemoryParts     []string `bson:"memoryParts,omitempty"`
}

// RevisionKind selects revisions by their source.
type RevisionKind int

// The kinds of revision.
const (
	AnyRevision RevisionKind = iota
	PublishedRevision
	FilesRevision
)

// ErrRevisionTaken means that someone else published first.
var ErrRevisionTaken = fault.New(fault.VersionConflict, "another catalog was published meanwhile")

func (s *Store) catalogs() *mongo.Collection { return s.db.Collection("catalogs") }

// findRevisions returns the newest that match, without the large fields named.
func (s *Store) findRevisions(ctx context.Context, match bson.D, limit int, without bson.D) ([]storedRevision, error) {
	return findDecoded[storedRevision](ctx, s, s.catalogs(), match,
		options.Find().SetProjection(without).SetSort(doc("_id", -1)).SetLimit(int64(limit)))
}

var withoutBlobs = doc("content", 0, "memory", 0)

// CatalogRevisions lists, newest first, up to limit revisions with numbers below before, or any if it is 0.
func (s *Store) CatalogRevisions(ctx context.Context, kind RevisionKind, before, limit int) ([]CatalogRevision, error) {
	match := doc("_id", doc("$gt", 0, "$lt", cmp.Or(before, math.MaxInt32)))
	if kind != AnyRevision {
		match = append(match, bson.E{Key: "files", Value: doc("$exists", kind == FilesRevision)})
	}
	found, err := s.findRevisions(ctx, match, limit, withoutBlobs)
	revisions := make([]CatalogRevision, len(found))
	for i, stored := range found {
		revisions[i] = stored.CatalogRevision
	}
	return revisions, err
}

// NewestRevision returns the first that CatalogRevisions would list, or one with the number 0.
func (s *Store) NewestRevision(ctx context.Context, kind RevisionKind, before int) (CatalogRevision, error) {
	found, err := s.CatalogRevisions(ctx, kind, before, 1)
	if len(found) == 0 {
		return CatalogRevision{}, err
	}
	return found[0], nil
}

// CatalogAt returns the catalog that a revision holds. Revision 0 is the empty catalog.
func (s *Store) CatalogAt(ctx context.Context, number int) (*prototypes.Catalog, error) {
	if number == 0 {
		return prototypes.New(prototypes.Settings{}, nil)
	}
	found, err := s.findRevisions(ctx, doc("_id", number), 1, doc("memory", 0))
	if len(found) == 0 {
		return nil, cmp.Or(err, fault.Invalid("the catalog has no revision %d", number))
	}
	export, err := s.readBlob(ctx, found[0].Content, found[0].ContentParts)
	if err != nil {
		return nil, fmt.Errorf("catalog revision %d: %w", number, err)
	}
	return prototypes.Import(export)
}

// CatalogMemory returns what was remembered once a revision had come into force.
func (s *Store) CatalogMemory(ctx context.Context, number int) (memory prototypes.Memory, err error) {
	match := doc("_id", doc("$lte", number), "memory", doc("$exists", true))
	found, err := s.findRevisions(ctx, match, 1, doc("content", 0))
	if len(found) == 0 {
		return memory, err
	}
	text, err := s.readBlob(ctx, found[0].Memory, found[0].MemoryParts)
	if err != nil {
		return memory, fmt.Errorf("catalog revision %d: %w", found[0].Number, err)
	}
	return memory, json.Unmarshal(text, &memory)
}

// HasRecorded reports whether any revision has a catalog's content.
func (s *Store) HasRecorded(ctx context.Context, catalog *prototypes.Catalog) (bool, error) {
	version := catalog.WrittenVersion()
	match := doc("$or", bson.A{doc("version", version), doc("written", version)})
	found, err := s.findRevisions(ctx, match, 1, withoutBlobs)
	return len(found) > 0, err
}

// AddRevision stores a catalog under the revision's number, or returns ErrRevisionTaken.
func (s *Store) AddRevision(
	ctx context.Context, revision CatalogRevision, catalog *prototypes.Catalog, memory prototypes.Memory,
) (err error) {
	stored := storedRevision{CatalogRevision: revision, WrittenVersion: catalog.WrittenVersion()}
	stored.Version, stored.PrototypeCount, stored.PublishedAt = catalog.Version(), len(catalog.All()), time.Now()
	if stored.Content, stored.ContentParts, err = s.writeBlob(ctx, catalog.Export()); err != nil {
		return err
	}
	return s.insertRevision(ctx, stored, memory)
}

// insertRevision writes the memory in the revision's own document, so that neither exists without the other.
func (s *Store) insertRevision(ctx context.Context, stored storedRevision, memory prototypes.Memory) error {
	text, err := json.Marshal(memory)
	if err != nil {
		return err
	}
	if stored.Memory, stored.MemoryParts, err = s.writeBlob(ctx, text); err != nil {
		return err
	}
	return s.run(ctx, func(ctx context.Context) error {
		_, err := s.catalogs().InsertOne(ctx, stored)
		if mongo.IsDuplicateKeyError(err) {
			return ErrRevisionTaken
		}
		return err
	})
}

// filesMarkID names a note in meta that the last server to start took its catalog from files.
const filesMarkID = "catalogFiles"

// NoteCatalogOwner records, for [Store.RevisionsInUse], where a starting server takes its catalog from.
func (s *Store) NoteCatalogOwner(ctx context.Context, files bool) error {
	return s.setMark(ctx, filesMarkID, files)
}

// RevisionsInUse returns the kind of revision that the last server to start goes by.
func (s *Store) RevisionsInUse(ctx context.Context) (RevisionKind, error) {
	files, err := s.marked(ctx, filesMarkID)
	if files {
		return FilesRevision, err
	}
	return PublishedRevision, err
}
