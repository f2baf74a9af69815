package store

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"slices"

	"go.mongodb.org/mongo-driver/v2/mongo"
)

// partBytes lets a revision's document hold the first parts of two blobs, within MongoDB's 16 MB.
const partBytes = 4 << 20

// catalogPart continues a blob that is too long for its revision's document. Its id is the hash of
// its bytes, so an attempt that is repeated, or an edit that keeps the start of a catalog, stores it once.
type catalogPart struct {
	ID    string `bson:"_id"`
	Bytes []byte `bson:"bytes"`
}

func (s *Store) catalogParts() *mongo.Collection { return s.db.Collection("catalogParts") }

// writeBlob compresses data of any size. It returns the first part, and the ids under which it has stored the rest.
func (s *Store) writeBlob(ctx context.Context, data []byte) (first []byte, rest []string, err error) {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err = writer.Write(data)
	if err := errors.Join(err, writer.Close()); err != nil {
		return nil, nil, err
	}
	first = packed.Next(partBytes)
	for part := range slices.Chunk(packed.Bytes(), partBytes) {
		hash := sha256.Sum256(part)
		id := hex.EncodeToString(hash[:])
		err := s.run(ctx, func(ctx context.Context) error {
			_, err := s.catalogParts().InsertOne(ctx, catalogPart{id, part})
			return ignoreDuplicates(err)
		})
		if err != nil {
			return nil, nil, err
		}
		rest = append(rest, id)
	}
	return first, rest, nil
}

// readBlob returns what writeBlob was given.
func (s *Store) readBlob(ctx context.Context, first []byte, rest []string) ([]byte, error) {
	packed := bytes.NewBuffer(first)
	for _, id := range rest {
		var part catalogPart
		err := s.run(ctx, func(ctx context.Context) error {
			stored, err := s.catalogParts().FindOne(ctx, doc("_id", id)).Raw()
			if err != nil {
				return err
			}
			return unmarshal(s.catalogParts(), stored, &part)
		})
		if err != nil {
			return nil, err
		}
		packed.Write(part.Bytes)
	}
	reader, err := gzip.NewReader(packed)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(reader)
}
