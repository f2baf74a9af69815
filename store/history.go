package store

import (
	"cmp"
	"context"
	"iter"
	"math"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"satchel/internal/fault"
	"satchel/inventory"
)

// chunksPerRead is how many documents of history one command fetches.
const chunksPerRead = 16

// MaxHistoryBytes is where a list of changes ends early, to be continued by the next request.
const MaxHistoryBytes = 8 << 20

// HistoryQuery selects some of one inventory's changes.
type HistoryQuery struct {
	// After and Through bound the versions: above After, and up to Through.
	After, Through int64
	OldestFirst    bool
	Where          HistoryFilter
}

// Newest is the Through of a query with no upper bound.
const Newest = math.MaxInt64 >> 8

// HistoryFilter selects the changes that meet all of its conditions. The zero value selects all.
type HistoryFilter struct {
	Since, Until time.Time
	ItemID       *string
	// PrototypeIDs and KeyNames each match any one of their members.
	PrototypeIDs, KeyNames []string
	// Counter is the name of a counter that the change touched.
	Counter string
}

func (f *HistoryFilter) matches(change *inventory.Change) bool {
	touches := func(test func(*inventory.Item) bool) bool {
		return slices.ContainsFunc(change.Expired, test) || slices.ContainsFunc(change.Items, func(c inventory.ItemChange) bool {
			return c.Before != nil && test(c.Before) || c.After != nil && test(c.After)
		})
	}
	if _, touched := change.Counter(f.Counter); f.Counter != "" && !touched {
		return false
	}
	return !change.At.Before(f.Since) && (f.Until.IsZero() || !change.At.After(f.Until)) &&
		(f.KeyNames == nil || slices.Contains(f.KeyNames, change.Key.Name)) &&
		(f.ItemID == nil || touches(func(item *inventory.Item) bool { return item.ID == *f.ItemID })) &&
		(f.PrototypeIDs == nil || touches(func(item *inventory.Item) bool { return slices.Contains(f.PrototypeIDs, item.PrototypeID) }))
}

// chunkConditions let MongoDB pass over documents of history in which nothing can match.
func (f *HistoryFilter) chunkConditions(origin *inventory.Origin) (all bson.A) {
	anyItem := func(conditions bson.D) bson.D {
		var either bson.A
		for _, list := range []string{entryItems + "." + changeBefore, entryItems + "." + changeAfter, entryExpired} {
			for _, condition := range conditions {
				either = append(either, doc(chunkEntries+"."+list+"."+condition.Key, condition.Value))
			}
		}
		return doc("$or", either)
	}
	if !f.Since.IsZero() {
		all = append(all, doc(chunkEntries+"."+entryTime, doc("$gte", f.Since.Truncate(time.Millisecond))))
	}
	if !f.Until.IsZero() {
		all = append(all, doc(chunkEntries+"."+entryTime, doc("$lte", f.Until)))
	}
	if f.KeyNames != nil {
		all = append(all, doc(chunkEntries+"."+entryKey, doc("$in", f.KeyNames)))
	}
	if f.Counter != "" {
		named := doc("$elemMatch", doc("$eq", f.Counter))
		all = append(all, doc(chunkEntries+"."+entryCounters, doc("$elemMatch", named)))
	}
	if f.ItemID != nil {
		all = append(all, anyItem(itemKey(*f.ItemID, origin)))
	}
	if f.PrototypeIDs != nil {
		all = append(all, anyItem(doc(itemPrototype, doc("$in", f.PrototypeIDs))))
	}
	return all
}

var recentShape = newShape(append(including(fieldVersion, fieldArchived, fieldErasedAt), bson.E{
	Key: fieldEntries, Value: withArguments(filter("$"+fieldEntries,
		op("$and", op("$gt", "$$this."+entryVersion, "$$a.after"), op("$lte", "$$this."+entryVersion, "$$a.through")))),
}))

// History is one inventory's changes, as of the moment when it was opened.
type History struct {
	// Version is the inventory's. Changes up to ErasedAt are gone.
	Version, ErasedAt int64

	store  *Store
	ref    inventory.Ref
	origin inventory.Origin
	query  HistoryQuery
	// recent are the wanted entries still in the inventory's document, which follow archived.
	recent   [][]byte
	archived int64
}

// History opens an inventory's changes. Only reading the older ones takes further commands.
func (s *Store) History(ctx context.Context, ref inventory.Ref, query HistoryQuery) (*History, error) {
	stored, err := s.load(ctx, s.inventories, recentShape, lookup{ref.Key(), string(mustMarshal(doc("after", query.After, "through", query.Through)))})
	if err != nil {
		return nil, err
	}
	h := &History{
		Version: integer(field(stored, fieldVersion)), ErasedAt: integer(field(stored, fieldErasedAt)),
		store: s, ref: ref, origin: ref.Origin(), query: query,
		recent: entriesIn(stored, fieldEntries), archived: integer(field(stored, fieldArchived)),
	}
	h.query.After, h.query.Through = max(query.After, h.ErasedAt), min(query.Through, h.Version)
	return h, nil
}

func entriesIn(document bson.Raw, name string) (entries [][]byte) {
	for _, entry := range elements(field(document, name).Data) {
		entries = append(entries, entry.Data)
	}
	return entries
}

// Changes yields the matching changes that are still kept, each once. An error ends it.
func (h *History) Changes(ctx context.Context) iter.Seq2[*inventory.Change, error] {
	return func(yield func(*inventory.Change, error) bool) {
		// Copies in history can overlap, so the bounds close in as versions pass.
		after, through := h.query.After, h.query.Through
		for entries, err := range h.runs(ctx) {
			if err != nil {
				yield(nil, unavailableIfPassing(err))
				return
			}
			if !h.query.OldestFirst {
				entries = slices.Clone(entries)
				slices.Reverse(entries)
			}
			for _, entry := range entries {
				switch version := integer(field(entry, entryVersion)); {
				case version <= after || version > through:
					continue
				case h.query.OldestFirst:
					after = version
				default:
					through = version - 1
				}
				change, err := decodeEntry(entry, h.ref, &h.origin)
				if (err != nil || h.query.Where.matches(change)) && !yield(change, err) || err != nil {
					return
				}
			}
		}
	}
}

// runs yields lists of entries, each oldest first, in the query's order.
func (h *History) runs(ctx context.Context) iter.Seq2[[][]byte, error] {
	return func(yield func([][]byte, error) bool) {
		if (h.query.OldestFirst || yield(h.recent, nil)) && h.archivedRuns(ctx, yield) && h.query.OldestFirst {
			yield(h.recent, nil)
		}
	}
}

func (h *History) archivedRuns(ctx context.Context, yield func([][]byte, error) bool) (more bool) {
	through := min(h.query.Through, h.archived)
	if through <= h.query.After {
		return true
	}
	from, upTo := chunkID(h.ref, 0), chunkID(h.ref, through+1)
	if h.query.After > 0 {
		// The oldest version wanted is in the last chunk that starts at or before it.
		first, err := h.store.findAll(ctx, h.store.history, doc("_id", doc("$gt", from, "$lte", chunkID(h.ref, h.query.After+1))),
			options.Find().SetSort(doc("_id", -1)).SetLimit(1).SetProjection(including("_id")))
		if err != nil {
			yield(nil, err)
			return false
		}
		for _, chunk := range first {
			from = string(text(field(chunk, "_id")))
		}
	}
	direction, lower := -1, "$gte"
	if h.query.OldestFirst {
		direction = 1
	}
	for {
		match := append(h.query.Where.chunkConditions(&h.origin), doc("_id", doc(lower, from, "$lt", upTo)))
		chunks, err := h.store.findAll(ctx, h.store.history, doc("$and", match), options.Find().SetSort(doc("_id", direction)).SetLimit(chunksPerRead))
		if err != nil {
			yield(nil, err)
			return false
		}
		for _, chunk := range chunks {
			if id := string(text(field(chunk, "_id"))); h.query.OldestFirst {
				from, lower = id, "$gt"
			} else {
				upTo = id
			}
			if !yield(entriesIn(chunk, chunkEntries), nil) {
				return false
			}
		}
		if len(chunks) < chunksPerRead {
			return true
		}
	}
}

// Unbroken is Changes for a query with no filter, ending with RESYNC_REQUIRED where a version is missing.
func (h *History) Unbroken(ctx context.Context) iter.Seq2[*inventory.Change, error] {
	return func(yield func(*inventory.Change, error) bool) {
		next, end, step := h.query.Through, h.query.After, int64(-1)
		if h.query.OldestFirst {
			next, end, step = h.query.After+1, h.query.Through+1, 1
		}
		for change, err := range h.Changes(ctx) {
			if err == nil && change.Version != next {
				break
			}
			if next += step; !yield(change, err) || err != nil {
				return
			}
		}
		if next != end && h.query.After < h.query.Through {
			yield(nil, errNotKept(next))
		}
	}
}

func errNotKept(version int64) error {
	return fault.New(fault.ResyncRequired, "the change to version %d is no longer kept", version)
}

// ChangesAfter returns, oldest first, up to limit changes that follow a version and go no further
// than through, and the inventory's version. It returns RESYNC_REQUIRED if the caller cannot catch up from there.
func (s *Store) ChangesAfter(ctx context.Context, ref inventory.Ref, version, through int64, limit int) (changes []*inventory.Change, newest int64, err error) {
	history, err := s.History(ctx, ref, HistoryQuery{After: version, Through: min(through, version+int64(limit)), OldestFirst: true})
	switch {
	case err != nil:
		return nil, 0, err
	case version > history.Version:
		return nil, 0, fault.New(fault.ResyncRequired, "the inventory is at version %d, before %d", history.Version, version)
	case version < history.ErasedAt:
		return nil, 0, errNotKept(version + 1)
	}
	bytes := 0
	for change, err := range history.Unbroken(ctx) {
		if err != nil {
			return nil, 0, err
		}
		if changes, bytes = append(changes, change), bytes+change.Bytes(); bytes > MaxHistoryBytes {
			break
		}
	}
	return changes, history.Version, nil
}

// Change returns one change, or RESYNC_REQUIRED if it is not kept or has not happened.
func (s *Store) Change(ctx context.Context, link inventory.Link) (*inventory.Change, error) {
	changes, _, err := s.ChangesAfter(ctx, link.Ref, link.Version-1, link.Version, 1)
	if len(changes) == 0 {
		return nil, cmp.Or(err, fault.New(fault.ResyncRequired, "the inventory has no version %d yet", link.Version))
	}
	return changes[0], nil
}
