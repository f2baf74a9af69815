package store

import (
	"context"
	"fmt"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"golang.org/x/sync/errgroup"

	"satchel/internal/fault"
	"satchel/inventory"
)

const (
	// maxEntryBytes is how much history an inventory carries before it is copied out. A busy
	// inventory carries that much for each waiting request, up to maxBusyFactor times as much.
	maxEntryBytes = 2 << 10
	maxBusyFactor = 16
	keyLifetime   = 30 * 24 * time.Hour
)

// The fields of a document in history, and of one in idempotency.
const (
	chunkLast     = "v"
	chunkEntries  = "h"
	chunkTime     = "t" // of the last entry
	receiptEntry  = "e"
	receiptExpiry = "x"
)

// copied describes the entries of a document that are safe in history.
type copied struct {
	through int64
	bytes   int
}

func (g *group) overfull() bool {
	limit := maxEntryBytes * min(len(g.jobs), maxBusyFactor)
	return slices.ContainsFunc(g.records, func(r *record) bool { return r.entryBytes > limit })
}

// chunkID sorts by inventory, then by first version.
func chunkID(ref inventory.Ref, first int64) string {
	return fmt.Sprintf("%s%s%014x", ref.Key(), inventory.Separator, first)
}

func receiptID(ref inventory.Ref, key string) string { return ref.Key() + inventory.Separator + key }

var entriesShape = newShape(doc(fieldEntries, 1, fieldArchived, 1))

// archive copies the records' entries, and their keyed receipts, out of their documents.
// The next update trims them, so a crash in between loses nothing.
func (s *Store) archive(records []*record) (err error) {
	defer fault.Catch(&err)
	records = slices.DeleteFunc(slices.Clone(records), func(r *record) bool { return r.entryBytes <= maxEntryBytes })
	lookups := make([]lookup, len(records))
	for i, r := range records {
		lookups[i].id = r.ref.Key()
	}
	docs, err := s.fetch(s.lifetime, s.inventories, entriesShape, lookups)
	if err != nil {
		return err
	}
	var chunks, receipts []mongo.WriteModel
	for i, r := range records {
		if integer(field(docs[i], fieldArchived)) != r.archived {
			continue // Another server has just done it.
		}
		var entries []bson.Raw
		for _, value := range elements(field(docs[i], fieldEntries).Data) {
			if version := integer(field(value.Data, entryVersion)); version <= r.before.Version {
				entries, r.copied = append(entries, value.Data), copied{version, r.copied.bytes + len(value.Data)}
				receipts = appendReceipt(receipts, r.ref, value.Data)
			}
		}
		if entries != nil {
			chunks = append(chunks, newerOnly(chunkID(r.ref, r.archived+1), chunkLast, r.copied.through,
				doc("$set", doc(chunkLast, r.copied.through, chunkTime, moment(field(entries[len(entries)-1], entryTime)), chunkEntries, entries))))
		}
	}
	var copies errgroup.Group
	copies.Go(func() error { return s.upsertAll(s.history, chunks) })
	copies.Go(func() error { return s.upsertAll(s.idempotency, receipts) })
	return copies.Wait()
}

// newerOnly is an upsert that never replaces a later version, whichever server's copy arrives last.
func newerOnly(id, versionField string, version int64, update bson.D) mongo.WriteModel {
	return mongo.NewUpdateOneModel().SetUpsert(true).SetFilter(doc("_id", id, versionField, doc("$lt", version))).SetUpdate(update)
}

func appendReceipt(receipts []mongo.WriteModel, ref inventory.Ref, entry bson.Raw) []mongo.WriteModel {
	version := integer(field(entry, entryVersion))
	// A mark needs only to be found, and one change can have thousands.
	notes := decodeTexts(field(entry, entryMarkNotes))
	for i, mark := range decodeTexts(field(entry, entryMarks)) {
		kept := doc(entryVersion, version, entryMarks, bson.A{mark})
		if notes != nil {
			kept = append(kept, bson.E{Key: entryMarkNotes, Value: notes[i : i+1]})
		}
		receipts = append(receipts, newerOnly(receiptID(ref, mark), receiptEntry+"."+entryVersion, version,
			doc("$set", doc(receiptEntry, kept))))
	}
	key := text(field(entry, entryKey))
	if key == nil {
		return receipts
	}
	var m modifiers
	m.set(receiptEntry, entry)
	if field(entry, entryPermanent).Type == 0 {
		m.set(receiptExpiry, field(entry, entryTime).Time().Add(keyLifetime))
	} else {
		m.unset(receiptExpiry)
	}
	return append(receipts, newerOnly(receiptID(ref, string(key)), receiptEntry+"."+entryVersion, version, m.document()))
}

// upsertAll sends [newerOnly] upserts. A duplicate key means that a document is there, but one that
// was inserted at the same moment may be the shorter copy. Sent again, the upsert sees it.
func (s *Store) upsertAll(into *mongo.Collection, models []mongo.WriteModel) error {
	if models == nil {
		return nil
	}
	return s.causally(s.lifetime, s.timeout, func(ctx context.Context) (err error) {
		defer fault.Catch(&err)
		_, err = into.BulkWrite(ctx, models, options.BulkWrite().SetOrdered(false))
		if err != nil && ignoreDuplicates(err) == nil {
			_, err = into.BulkWrite(ctx, models, options.BulkWrite().SetOrdered(false))
		}
		return ignoreDuplicates(err)
	})
}

// archivedEntry returns the entry of a version that has left its document, or nil if it is not kept.
func (s *Store) archivedEntry(ctx context.Context, ref inventory.Ref, version int64) (bson.Raw, error) {
	chunks, err := s.findAll(ctx, s.history, doc("_id", doc("$gt", chunkID(ref, 0), "$lte", chunkID(ref, version))),
		options.Find().SetSort(doc("_id", -1)).SetLimit(1).
			SetProjection(doc(chunkEntries, doc("$elemMatch", doc(entryVersion, version)))))
	if len(chunks) == 0 {
		return nil, err
	}
	return field(field(chunks[0], chunkEntries).Data, "0").Data, nil
}

var receiptShape = newShape(doc(receiptEntry, withArguments(orSize("$"+receiptEntry))))

// readReceipts looks for the keys that were not in their inventories' documents.
func (s *Store) readReceipts(records []*record) error {
	var lookups []lookup
	var askers []*record
	for _, r := range records {
		if r.archived == r.before.ErasedAt {
			continue
		}
		var arguments string
		if r.need.Keys != nil {
			arguments = string(mustMarshal(doc(argMostBytes, r.limits.receipt)))
		}
		for _, key := range slices.Compact(slices.Sorted(slices.Values(r.need.Keys))) {
			if r.before.Receipts[key] == nil {
				lookups, askers = append(lookups, lookup{receiptID(r.ref, key), arguments}), append(askers, r)
			}
		}
	}
	if lookups == nil {
		return nil
	}
	receipts, err := s.fetch(s.lifetime, s.idempotency, receiptShape, lookups)
	if err != nil {
		return err
	}
	for i, receipt := range receipts {
		r, entry := askers[i], field(receipt, receiptEntry)
		switch {
		case receipt == nil:
		case entry.IsNumber():
			r.leftOut, r.receiptLeftOut = r.leftOut+int(integer(entry)), true
		default:
			r.fetchedBytes += len(receipt)
			if err := r.knowReceipt(entry.Data); err != nil {
				return err
			}
		}
	}
	return nil
}
