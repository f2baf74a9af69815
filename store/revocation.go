package store

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"io"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

// The collection of revocations is a log. An entry's _id is one more than that of an entry which its writer has
// seen, so entries become visible in order, and asking for those after the last one read can miss none.
const (
	revocationsName   = "revocations"
	revocationSubject = "s"
	revocationBefore  = "t"

	revocationsPerCommand = 10_000
)

// SubjectHash stands for a token's subject, so that a revocation outlives an erasure without holding a player's id.
type SubjectHash int64

// HashSubject returns the first 64 bits of the subject's SHA-256.
func HashSubject(subject string) SubjectHash {
	sum := sha256.Sum256([]byte(subject))
	return SubjectHash(binary.BigEndian.Uint64(sum[:]))
}

// Revocation ends the tokens that were issued to a subject before a time.
type Revocation struct {
	Subject SubjectHash
	// Before is in seconds since 1970, as a token's times are.
	Before int64
}

func decodeRevocation(stored bson.Raw) Revocation {
	return Revocation{SubjectHash(integer(field(stored, revocationSubject))), integer(field(stored, revocationBefore))}
}

func (s *Store) revocations() *mongo.Collection { return s.db.Collection(revocationsName) }

// AddRevocations appends to the log. One that gets there twice does no harm.
func (s *Store) AddRevocations(ctx context.Context, revocations ...Revocation) error {
	return s.run(ctx, func(ctx context.Context) error {
		for {
			// A duplicate means that another writer took the number first.
			if err := s.tryAddRevocations(ctx, revocations); !hasCode(err, codeDuplicateKey) {
				return err
			}
		}
	})
}

func (s *Store) tryAddRevocations(ctx context.Context, revocations []Revocation) error {
	cursor, err := s.revocations().Find(ctx, numberedAfter(0), options.Find().SetSort(doc("_id", -1)).SetLimit(1))
	if err != nil {
		return err
	}
	var newest []bson.Raw
	if err := cursor.All(ctx, &newest); err != nil {
		return err
	}
	var number int64
	if len(newest) > 0 {
		number = integer(field(newest[0], "_id"))
	}
	entries := make([]bson.D, len(revocations))
	for i, revocation := range revocations {
		number++
		entries[i] = doc("_id", number, revocationSubject, revocation.Subject, revocationBefore, revocation.Before)
	}
	_, err = s.revocations().InsertMany(ctx, entries)
	return err
}

func numberedAfter(number int64) bson.D { return doc("_id", doc("$gt", number)) }

// RevocationsAfter hands the entries that follow a number to visit, a page at a time. It returns the number to go on
// from, even with an error.
func (s *Store) RevocationsAfter(ctx context.Context, number int64, visit func(...Revocation)) (int64, error) {
	inOrder := options.Find().SetSort(doc("_id", 1)).SetLimit(revocationsPerCommand)
	for {
		entries, err := s.findAll(ctx, s.revocations(), numberedAfter(number), inOrder)
		if err != nil || len(entries) == 0 {
			return number, unavailableIfPassing(err)
		}
		page := make([]Revocation, len(entries))
		for i, stored := range entries {
			page[i] = decodeRevocation(stored)
		}
		visit(page...)
		number = integer(field(entries[len(entries)-1], "_id"))
	}
}

// CopyRevocations adds those of a dump, and returns how many it holds.
func (s *Store) CopyRevocations(ctx context.Context, dump io.ReadSeeker) (int, error) {
	var revocations []Revocation
	_, err := readDump(dump, func(collection string, stored bson.Raw) error {
		if collection == revocationsName {
			revocations = append(revocations, decodeRevocation(stored))
		}
		return ctx.Err()
	})
	if err != nil {
		return 0, err
	}
	for page := range slices.Chunk(revocations, revocationsPerCommand) {
		if err := s.AddRevocations(ctx, page...); err != nil {
			return 0, err
		}
	}
	return len(revocations), nil
}
