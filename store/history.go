package store

import (
	"cmp"
	"context"
	"iter"
	"math"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"satchel/internal/budget"
	"satchel/internal/fault"
	"satchel/inventory"
)

// MaxHistoryBytes is the memory at which a list of changes ends early, to be continued by the next request.
const MaxHistoryBytes = 8 << 20

// HistoryQuery selects some of one inventory's changes.
type HistoryQuery struct {
	// After and Through bound the versions: above After, and up to Through.
	After, Through int64
	OldestFirst    bool
	Where          HistoryFilter
	Without        Parts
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

// parts are those that the filter tests.
func (f *HistoryFilter) parts() (tested Parts) {
	if f.ItemID != nil || f.PrototypeIDs != nil {
		tested |= TouchedItems | ExpiredItems
	}
	if f.Counter != "" {
		tested |= Bookkeeping
	}
	return tested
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

var recentShapes = perParts(func(without Parts) *shape {
	entries := withArguments(entriesWithout(without, "$"+fieldEntries, "$$a.after", "$$a.through"))
	return newShape(append(including(fieldVersion, fieldArchived, fieldErasedAt, fieldCount, fieldItemBytes, fieldEntryBytes),
		bson.E{Key: fieldEntries, Value: entries}))
})

// History is one inventory's changes, as of the moment when it was opened. It can be read once.
type History struct {
	// Version is the inventory's. Changes up to ErasedAt are gone.
	Version, ErasedAt int64

	store  *Store
	ref    inventory.Ref
	origin inventory.Origin
	query  HistoryQuery
	// unfetched is what the query does without and its filter does not test, and conditions are that filter for MongoDB.
	unfetched  Parts
	conditions bson.A
	// recent is the inventory's document, with the wanted entries that follow archived.
	recent   bson.Raw
	archived int64

	// current is the change being yielded. Of its memory, wanted is for what the query asks for, and kept stays charged.
	current      *inventory.Change
	wanted, kept int
}

// History opens an inventory's changes. Only reading the older ones takes further commands.
func (s *Store) History(ctx context.Context, ref inventory.Ref, query HistoryQuery) (*History, error) {
	h := &History{store: s, ref: ref, origin: ref.Origin(), query: query, unfetched: query.Without &^ query.Where.parts()}
	bounds := string(mustMarshal(doc("after", query.After, "through", query.Through)))
	stored, err := s.load(ctx, s.inventories, recentShapes(h.unfetched), lookup{ref.Key(), bounds})
	if err != nil {
		return nil, err
	}
	trimming := readingCost{fixed: int(integer(field(stored, fieldEntryBytes))) / chunkBytesPerCost}
	if err := budget.Of(ctx).Spend(trimming.on(stored)); err != nil {
		return nil, err
	}
	h.recent, h.archived = stored, integer(field(stored, fieldArchived))
	h.Version, h.ErasedAt = integer(field(stored, fieldVersion)), integer(field(stored, fieldErasedAt))
	h.query.After, h.query.Through = max(query.After, h.ErasedAt), min(query.Through, h.Version)
	h.conditions = query.Where.chunkConditions(&h.origin)
	return h, nil
}

func entriesIn(document bson.Raw, name string) (entries [][]byte) {
	for _, entry := range elements(field(document, name).Data) {
		entries = append(entries, entry.Data)
	}
	return entries
}

// Changes yields the matching changes that are still kept, each once. An error ends it.
// The request is charged for a change's memory until the next, unless [History.Keep] is called.
func (h *History) Changes(ctx context.Context) iter.Seq2[*inventory.Change, error] {
	return h.decoded(ctx, h.entries(ctx))
}

// Unbroken is Changes for a query with no filter, ending with RESYNC_REQUIRED where a version is missing.
func (h *History) Unbroken(ctx context.Context) iter.Seq2[*inventory.Change, error] {
	return h.decoded(ctx, h.unbrokenEntries(ctx))
}

// Keep leaves the request charged for the change that was just yielded, and drops the items that only the filter needed.
func (h *History) Keep() {
	if h.query.Without.Has(TouchedItems) {
		h.current.Items = nil
	}
	if h.query.Without.Has(ExpiredItems) {
		h.current.Expired = nil
	}
	h.kept = h.wanted
}

func (h *History) decoded(ctx context.Context, entries iter.Seq2[[]byte, error]) iter.Seq2[*inventory.Change, error] {
	return func(yield func(*inventory.Change, error) bool) {
		for entry, err := range entries {
			more := false
			if err == nil {
				more, err = h.lend(ctx, entry, yield)
			}
			if err != nil {
				yield(nil, err)
			}
			if !more {
				return
			}
		}
	}
}

// lend decodes an entry and, if it matches, yields it. It reports whether more are wanted.
func (h *History) lend(ctx context.Context, entry []byte, yield func(*inventory.Change, error) bool) (bool, error) {
	if err := checkEntry(entry, h.ref); err != nil {
		return false, err
	}
	account, memory := budget.Of(ctx), memoryOfEntry(entry, 0)
	if err := account.Take(memory); err != nil {
		return false, err
	}
	h.wanted, h.kept = memory, 0
	if h.unfetched != h.query.Without {
		h.wanted = memoryOfEntry(entry, h.query.Without)
	}
	defer func() { account.Give(memory - h.kept) }()
	change, err := decodeSoundEntry(entry, h.ref, &h.origin)
	if err != nil {
		return false, err
	}
	h.current = change
	return !h.query.Where.matches(change) || yield(change, nil), nil
}

// entries yields each stored entry within the bounds once. It is valid until the next.
func (h *History) entries(ctx context.Context) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		// Copies in history can overlap, so the bounds close in as versions pass.
		after, through := h.query.After, h.query.Through
		for entries, err := range h.runs(ctx) {
			if err != nil {
				yield(nil, unavailableIfPassing(err))
				return
			}
			if !h.query.OldestFirst {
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
				if !yield(entry, nil) {
					return
				}
			}
		}
	}
}

// runs yields lists of entries, each oldest first, in the query's order.
func (h *History) runs(ctx context.Context) iter.Seq2[[][]byte, error] {
	return func(yield func([][]byte, error) bool) {
		defer giveBack(ctx, h.recent)
		recent := entriesIn(h.recent, fieldEntries)
		if !h.query.OldestFirst && !yield(recent, nil) {
			return
		}
		for entries, err := range h.archivedRuns(ctx) {
			if !yield(entries, err) || err != nil {
				return
			}
		}
		if h.query.OldestFirst {
			yield(recent, nil)
		}
	}
}

func (h *History) unbrokenEntries(ctx context.Context) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		next, end, step := h.query.Through, h.query.After, int64(-1)
		if h.query.OldestFirst {
			next, end, step = h.query.After+1, h.query.Through+1, 1
		}
		for entry, err := range h.entries(ctx) {
			if err == nil && integer(field(entry, entryVersion)) != next {
				break
			}
			next += step
			if !yield(entry, err) || err != nil {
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

// Page returns up to limit of the matching changes, or fewer if they are very large, and whether more follow.
func (h *History) Page(ctx context.Context, limit int) (page []*inventory.Change, more bool, err error) {
	memory := 0
	for change, err := range h.Changes(ctx) {
		if err != nil {
			return nil, false, err
		}
		if len(page) == limit || memory > MaxHistoryBytes {
			return page, true, nil
		}
		h.Keep()
		page, memory = append(page, change), memory+h.kept
	}
	return page, false, nil
}

// CatchUp returns, oldest first, up to limit of the changes within a query's bounds, and the inventory's version.
// The query has no filter. It returns RESYNC_REQUIRED if the caller cannot catch up from the query's After.
func (s *Store) CatchUp(
	ctx context.Context, ref inventory.Ref, query HistoryQuery, limit int,
) (changes []*inventory.Change, newest int64, err error) {
	version := query.After
	query.Through, query.OldestFirst = min(query.Through, version+int64(limit)), true
	history, err := s.History(ctx, ref, query)
	switch {
	case err != nil:
		return nil, 0, err
	case version > history.Version:
		return nil, 0, fault.New(fault.ResyncRequired, "the inventory is at version %d, before %d", history.Version, version)
	case version < history.ErasedAt:
		return nil, 0, errNotKept(version + 1)
	}
	memory := 0
	for change, err := range history.Unbroken(ctx) {
		if err != nil {
			return nil, 0, err
		}
		history.Keep()
		changes, memory = append(changes, change), memory+history.kept
		if memory > MaxHistoryBytes {
			break
		}
	}
	return changes, history.Version, nil
}

// Change returns one change, or RESYNC_REQUIRED if it is not kept or has not happened.
func (s *Store) Change(ctx context.Context, link inventory.Link) (*inventory.Change, error) {
	changes, _, err := s.CatchUp(ctx, link.Ref, HistoryQuery{After: link.Version - 1, Through: link.Version}, 1)
	if len(changes) == 0 {
		return nil, cmp.Or(err, fault.New(fault.ResyncRequired, "the inventory has no version %d yet", link.Version))
	}
	return changes[0], nil
}
