package store

import (
	"cmp"
	"context"
	"errors"
	"math"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"satchel/internal/fault"
)

// MaxCatalogBytes bounds a published catalog once it is compressed.
const MaxCatalogBytes = 15 << 20

// CatalogRevision is one published catalog. Revisions never change.
type CatalogRevision struct {
	// Number counts publications from 1.
	Number int `bson:"_id"`
	// Version is the hash of the content.
	Version        string    `bson:"version"`
	PublishedAt    time.Time `bson:"at"`
	Actor          string    `bson:"actor"`
	Note           string    `bson:"note"`
	PrototypeCount int       `bson:"prototypes"`
	// Content is a gzipped export. Listings leave it out.
	Content []byte `bson:"content,omitempty"`
}

// ErrRevisionTaken means that someone else published first.
var ErrRevisionTaken = fault.New(fault.VersionConflict, "another catalog was published meanwhile")

func (s *Store) catalogs() *mongo.Collection { return s.db.Collection("catalogs") }

// CatalogRevisions lists, newest first, up to limit revisions with numbers below before, or any if it is 0.
func (s *Store) CatalogRevisions(ctx context.Context, before, limit int) ([]CatalogRevision, error) {
	return findDecoded[CatalogRevision](ctx, s, s.catalogs(), doc("_id", doc("$lt", cmp.Or(before, math.MaxInt32))),
		options.Find().SetProjection(doc("content", 0)).SetSort(doc("_id", -1)).SetLimit(int64(limit)))
}

// CatalogRevision returns one revision with its content.
func (s *Store) CatalogRevision(ctx context.Context, number int) (revision CatalogRevision, err error) {
	err = s.run(ctx, func(ctx context.Context) error {
		return s.catalogs().FindOne(ctx, bson.M{"_id": number}).Decode(&revision)
	})
	if errors.Is(err, mongo.ErrNoDocuments) {
		err = fault.Invalid("the catalog has no revision %d", number)
	}
	return revision, err
}

// PublishCatalog adds a revision, or returns ErrRevisionTaken.
func (s *Store) PublishCatalog(ctx context.Context, revision CatalogRevision) error {
	if len(revision.Content) > MaxCatalogBytes {
		return fault.Limit("the catalog takes %d bytes compressed; the limit is %d", len(revision.Content), MaxCatalogBytes)
	}
	return s.run(ctx, func(ctx context.Context) error {
		_, err := s.catalogs().InsertOne(ctx, revision)
		if mongo.IsDuplicateKeyError(err) {
			return ErrRevisionTaken
		}
		return err
	})
}

// filesMarkID names a note in meta that the last server to start took its catalog from files.
const filesMarkID = "catalogFiles"

// NoteCatalogOwner records, for [Store.FilesOwnCatalog], where a starting server takes its catalog from.
func (s *Store) NoteCatalogOwner(ctx context.Context, files bool) error {
	return s.setMark(ctx, filesMarkID, files)
}

// FilesOwnCatalog reports whether the last server to start ignores what is published.
func (s *Store) FilesOwnCatalog(ctx context.Context) (bool, error) {
	return s.marked(ctx, filesMarkID)
}
