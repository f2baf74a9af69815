package store

import (
	"cmp"
	"context"
	"math"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/x/bsonx/bsoncore"

	"satchel/internal/budget"
	"satchel/internal/fault"
	"satchel/inventory"
)

func errNoSuchVersion(version, current int64) error {
	return fault.Invalid("the inventory has no version %d: it is at %d", version, current)
}

// PastQuery names a past moment, and says what is wanted of an inventory then.
type PastQuery struct {
	// Version is nil to go by At.
	Version *int64
	At      time.Time

	Count, Balances bool
	// Items are the positions of those that are wanted, in order of arrival.
	Items      Positions
	Attributes bool
}

// Positions are those of a list from one on, and before another. The zero value is none.
type Positions struct{ From, Before int }

// AllPositions covers any inventory.
var AllPositions = Positions{0, math.MaxInt32}

func (p Positions) none() bool { return p.Before <= p.From }

// With returns the shortest run that covers both.
func (p Positions) With(other Positions) Positions {
	switch {
	case p.none():
		return other
	case other.none():
		return p
	}
	return Positions{min(p.From, other.From), max(p.Before, other.Before)}
}

func (p Positions) widened(margin int) Positions {
	if p.none() {
		return Positions{}
	}
	return Positions{max(p.From-margin, 0), min(p.Before+margin, AllPositions.Before)}
}

// AsOf is what a [PastQuery] asked for. Items that had expired by then are left out.
type AsOf struct {
	Version int64
	// At is the time asked for, or that of the version's change. It is zero if that is not known.
	At       time.Time
	Count    int
	Balances map[string]int64

	// items are stored items, the first of which was at the position first.
	items  [][]byte
	first  int
	origin inventory.Origin
}

// Items decodes the items at some of the positions that were asked for.
func (a *AsOf) Items(ctx context.Context, at Positions) ([]inventory.Item, error) {
	stored, memory := a.itemsAt(at), 0
	for _, item := range stored {
		memory += memoryOfItem(item)
	}
	if err := budget.Of(ctx).Take(memory); err != nil {
		return nil, err
	}
	items := make([]inventory.Item, len(stored))
	for i, item := range stored {
		items[i] = *decodeItem(item, &a.origin)
	}
	return items, nil
}

func (a *AsOf) itemsAt(at Positions) [][]byte {
	index := func(position int) int { return min(max(position-a.first, 0), len(a.items)) }
	return a.items[index(at.From):index(at.Before)]
}

// lapsed reports whether an expiry had passed by then.
func (a *AsOf) lapsed(expiry bsoncore.Value) bool {
	return !a.At.IsZero() && (&inventory.Item{ExpiresAt: moment(expiry)}).Expired(a.At)
}

func (a *AsOf) countLapsed(items bsoncore.Value) (count int) {
	for _, item := range elements(items.Data) {
		if a.lapsed(field(item.Data, itemExpiry)) {
			count++
		}
	}
	return count
}

// firstMargin is how far a page may have moved since the past moment before it takes a second read.
const firstMargin = 64

// AsOf returns an inventory as it was, by stepping back from the present. Of the present items it fetches only those
// near the positions that are wanted.
func (s *Store) AsOf(ctx context.Context, ref inventory.Ref, query PastQuery) (*AsOf, error) {
	margin, fetched := firstMargin, query.Items.widened(firstMargin)
	for {
		r := &rewinding{store: s, ref: ref, query: query, fetched: fetched, past: AsOf{At: query.At, origin: ref.Origin()}}
		if err := r.run(ctx); err != nil {
			return nil, err
		}
		// Items whose time had passed stay in the document until the next change, and may be anywhere in it.
		anyLapsed := (query.Count || !query.Items.none()) && r.past.lapsed(field(r.present, fieldNextExpiry))
		switch {
		case anyLapsed && fetched != AllPositions:
			fetched = AllPositions
		case r.items.place(&r.past, query.Items):
			return r.finish(ctx), nil
		default:
			margin = 2*margin + len(r.items.touched)
			fetched = query.Items.widened(margin)
		}
		budget.Of(ctx).Give(len(r.present) + r.items.memory)
	}
}

// rewinding is one attempt at a [PastQuery].
type rewinding struct {
	store *Store
	ref   inventory.Ref
	query PastQuery
	// present is the inventory's document, with the items at the positions fetched.
	present bson.Raw
	fetched Positions

	past  AsOf
	items pastItems
	// lastExpired are the items that left, for their time, with the last change that was stepped over.
	lastExpired bsoncore.Value
}

var presentShapes = perParts(func(without Parts) *shape {
	projection := including(fieldVersion, fieldCount, fieldItemBytes, fieldEntryBytes, fieldNextExpiry)
	if !without.Has(Balances) {
		projection = append(projection, including(fieldBalances)...)
	}
	if without.Has(TouchedItems) {
		return newShape(projection).atMost(headBytes)
	}
	items := op("$slice", "$"+fieldItems, "$$a.from", "$$a.count")
	if without.Has(Attributes) {
		items = mapEach(items, "e", bareItem("$$e"))
	}
	return newShape(append(projection, bson.E{Key: fieldItems, Value: withArguments(items)}))
})

// without returns the parts of changes that stepping back does not need.
func (r *rewinding) without() Parts {
	without := AllParts
	if r.query.Count {
		without &^= ExpiredItems
	}
	if r.query.Balances {
		without &^= Balances
	}
	if !r.fetched.none() {
		without &^= TouchedItems | ExpiredItems
	}
	if r.query.Attributes {
		without &^= Attributes
	}
	return without
}

func (r *rewinding) run(ctx context.Context) error {
	if err := r.readPresent(ctx); err != nil {
		return err
	}
	version, now := r.query.Version, r.past.Version
	query := HistoryQuery{Through: now, Without: r.without()}
	if version != nil {
		if *version > now {
			return errNoSuchVersion(*version, now)
		}
		query.After = max(*version-1, 0)
	}
	history, err := r.store.History(ctx, r.ref, query)
	if err != nil {
		return err
	}
	if history.ErasedAt > *cmp.Or(version, &now) {
		return errNotKept(history.ErasedAt)
	}
	last, err := r.stepBack(ctx, history)
	if err != nil || !r.query.Count {
		return err
	}
	return r.count(ctx, last)
}

func (r *rewinding) readPresent(ctx context.Context) (err error) {
	wanted := lookup{id: r.ref.Key()}
	if !r.fetched.none() {
		wanted.arguments = string(mustMarshal(doc("from", r.fetched.From, "count", r.fetched.Before-r.fetched.From)))
	}
	if r.present, err = r.store.load(ctx, r.store.inventories, presentShapes(r.without()), wanted); err != nil {
		return err
	}
	r.past.Version = integer(field(r.present, fieldVersion))
	r.past.Balances = decodeBalances(field(r.present, fieldBalances))
	r.items = newPastItems(r.present, r.fetched)
	return budget.Of(ctx).Spend(readingCost{fixed: len(r.items.present) * trimCost}.on(r.present))
}

// stepBack goes back to the moment, and returns the entry of its version, or nil if there is none.
// It decodes no item: most of those that it passes are not on the page.
func (r *rewinding) stepBack(ctx context.Context, history *History) (last []byte, err error) {
	version := r.query.Version
	for entry, err := range history.unbrokenEntries(ctx) {
		arrived := version != nil && r.past.Version == *version
		if arrived && fault.CodeOf(err) == fault.ResyncRequired {
			return nil, nil // Only the time is lost.
		}
		if err == nil {
			err = checkEntry(entry, r.ref)
		}
		if err != nil {
			return nil, err
		}
		switch at := moment(field(entry, entryTime)); {
		case arrived:
			r.past.At = at
			return entry, nil
		case version == nil && !at.After(r.past.At):
			return entry, nil
		}
		if err := r.items.stepBack(ctx, entry); err != nil {
			return nil, err
		}
		for _, balance := range decodeBalanceChanges(field(entry, entryBalances)) {
			r.past.Balances[balance.Currency] = balance.Before
			if balance.Before == 0 {
				delete(r.past.Balances, balance.Currency)
			}
		}
		r.past.Version--
		r.lastExpired = field(entry, entryExpired)
	}
	return nil, nil
}

// count finds the slots that were in use. Items that had lapsed left with the next change, if there has been one.
func (r *rewinding) count(ctx context.Context, last []byte) error {
	if r.past.Version == integer(field(r.present, fieldVersion)) {
		r.past.Count = int(integer(field(r.present, fieldCount))) - r.past.countLapsed(field(r.present, fieldItems))
		return nil
	}
	r.past.Count = -r.past.countLapsed(r.lastExpired)
	if last != nil {
		r.past.Count += int(integer(field(last, entryCount)))
		return nil
	}
	// No entry has the count, as at version 0, so it follows from what the next change did.
	next := HistoryQuery{After: r.past.Version, Through: r.past.Version + 1, Without: AllBut(TouchedItems | ExpiredItems)}
	history, err := r.store.History(ctx, r.ref, next)
	if err != nil {
		return err
	}
	for entry, err := range history.unbrokenEntries(ctx) {
		if err == nil {
			err = checkEntry(entry, r.ref)
		}
		if err == nil {
			r.past.Count += countBefore(entry)
		}
		return err
	}
	return errNotKept(next.Through)
}

func countBefore(entry []byte) int {
	count := int(integer(field(entry, entryCount)))
	for before, after := range touchedBy(entry) {
		if before == nil {
			count--
		} else if after == nil {
			count++
		}
	}
	return count
}

// finish leaves the request charged only for what the answer holds.
func (r *rewinding) finish(ctx context.Context) *AsOf {
	past, held := r.past, 0
	for _, item := range past.items {
		held += len(item)
	}
	budget.Of(ctx).Give(max(r.items.memory-held, 0))
	return &past
}
