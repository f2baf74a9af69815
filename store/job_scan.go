package store

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"satchel/internal/fault"
	"satchel/inventory"
)

// scanTimeout allows for a page of the largest inventories.
const scanTimeout = 5 * time.Minute

// lastChanged is the path of the times of an inventory's newest entries. The latest always stays in the document.
const lastChanged = fieldEntries + "." + entryTime

// stockFields is a plain inclusion, which costs mongod far less than any expression.
var stockFields = including(fieldItems+"."+itemPrototype, fieldItems+"."+itemQuantity, fieldItems+"."+itemExpiry,
	fieldCount, fieldBalances, lastChanged)

var stockLayout = inventoryWith(
	required(fieldItems, listOf(itemLayout(&ItemFields{Prototype: true}))),
	required(fieldEntries, listOf(documentOf(required(entryTime, aTime)))),
)

// Stock is a view of how much one inventory held at a moment. It is valid until the next.
type Stock struct {
	Ref inventory.Ref
	doc bson.Raw
	at  time.Time
	// past takes the place of a document that has changed since that moment.
	past *AsOf
}

// Stacks yields the stored prototype id and the quantity of each item that had not expired.
func (s Stock) Stacks() iter.Seq2[[]byte, int64] {
	return func(yield func([]byte, int64) bool) {
		var item Item
		visit := func(stored []byte) bool {
			item.read(stored, nil)
			return !item.ExpiresAt.IsZero() && !item.ExpiresAt.After(s.at) || yield(item.PrototypeID, item.Quantity)
		}
		if s.past != nil {
			slices.Values(s.past.items)(visit)
			return
		}
		for _, stored := range elements(field(s.doc, fieldItems).Data) {
			if !visit(stored.Data) {
				return
			}
		}
	}
}

// Balances returns the balances that were not 0.
func (s Stock) Balances() map[string]int64 {
	if s.past != nil {
		return s.past.Balances
	}
	return decodeBalances(field(s.doc, fieldBalances))
}

// ScanStock visits, in order, every container of a page of a job's players, as it was at the job's AsOf. Both sides of
// a move bear one time, so an item is seen in one place. With storedIDs, it may pass over those that had no such item.
// It returns a result for each inventory that it could not read.
func (s *Store) ScanStock(
	ctx context.Context, job *Job, players, storedIDs []string, visit func(Stock),
) (unread []JobResult, err error) {
	var match bson.D
	if storedIDs != nil {
		match = doc("$or", bson.A{holdingAny(storedIDs), doc(lastChanged, doc("$gt", job.AsOf))})
	}
	err = s.scanPage(ctx, job, players, match, stockFields, func(ref inventory.Ref, stored bson.Raw) error {
		stock, err := s.stockAt(ctx, ref, stored, job.AsOf)
		switch fault.CodeOf(err) {
		case "":
			visit(stock)
		case fault.Internal:
			s.log.Error("a job could not read an inventory", "job", job.ID, "inventory", ref.Key(), "error", err)
			unread = append(unread, JobFailure(ref, fault.Internal, "it could not be read; Satchel's log has the cause"))
		default:
			return err
		}
		return nil
	})
	return unread, err
}

func (s *Store) stockAt(ctx context.Context, ref inventory.Ref, stored bson.Raw, at time.Time) (stock Stock, err error) {
	defer fault.Catch(&err)
	if err := checkDocument(s.inventories, stockLayout, stored); err != nil {
		return stock, err
	}
	// The projection drops, without a word, any item that is not a document.
	fetched := 0
	for range elements(field(stored, fieldItems).Data) {
		fetched++
	}
	if count := int(integer(field(stored, fieldCount))); fetched != count {
		return stock, fmt.Errorf("it records %d items, and holds %d", count, fetched)
	}
	stock = Stock{Ref: ref, doc: stored, at: at}
	later := func(entry []byte) bool { return moment(field(entry, entryTime)).After(at) }
	if slices.ContainsFunc(entriesIn(stored, fieldEntries), later) {
		stock.past, err = s.AsOf(ctx, ref, PastQuery{At: at, Balances: true, Items: AllPositions})
	}
	return stock, err
}

func holdingAny(storedIDs []string) bson.D {
	return doc(fieldItems+"."+itemPrototype, doc("$in", storedIDs))
}

// InventoriesHolding lists the containers of a page of a job's players that now have an item of some prototypes.
func (s *Store) InventoriesHolding(ctx context.Context, job *Job, players, ids []string) ([]inventory.Ref, error) {
	return s.listPage(ctx, job, players, holdingAny(ids))
}

// InventoriesChanged lists the containers of a page of a job's players that have changed since the job's AsOf.
func (s *Store) InventoriesChanged(ctx context.Context, job *Job, players []string) ([]inventory.Ref, error) {
	return s.listPage(ctx, job, players, doc(lastChanged, doc("$gt", job.AsOf)))
}

func (s *Store) listPage(ctx context.Context, job *Job, players []string, match bson.D) ([]inventory.Ref, error) {
	var refs []inventory.Ref
	err := s.scanPage(ctx, job, players, match, including("_id"), func(ref inventory.Ref, _ bson.Raw) error {
		refs = append(refs, ref)
		return nil
	})
	return refs, err
}

func (s *Store) scanPage(ctx context.Context, job *Job, players []string, match, projection bson.D,
	visit func(inventory.Ref, bson.Raw) error,
) error {
	page := doc("_id", doc("$gt", players[0], "$lt", beyond(players[len(players)-1])))
	if job.Listed {
		ranges := make(bson.A, len(players))
		for i, id := range players {
			ranges[i] = doc("_id", startingWith(id))
		}
		page = doc("$or", ranges)
	}
	match = doc("$and", bson.A{page, append(doc(fieldVacant, doc("$exists", false)), match...)})
	return unavailableIfPassing(s.causally(ctx, scanTimeout, func(ctx context.Context) error {
		cursor, err := s.inventories.Find(ctx, match, options.Find().SetProjection(projection).SetSort(doc("_id", 1)))
		if err != nil {
			return err
		}
		defer cursor.Close(ctx) //nolint:errcheck // the server times out a cursor that is left open
		for cursor.Next(ctx) {
			ref := refOf(text(field(cursor.Current, "_id")))
			if _, onPage := slices.BinarySearch(players, ref.Player); !onPage {
				continue
			}
			if err := visit(ref, cursor.Current); err != nil {
				return err
			}
		}
		return cursor.Err()
	}))
}

// AnyChangeSince reports whether one of an inventory's changes after a moment passes a test.
// The changes' items have no attributes. It returns RESYNC_REQUIRED if history no longer says.
func (s *Store) AnyChangeSince(ctx context.Context, ref inventory.Ref, since time.Time,
	test func(*inventory.Change) bool,
) (bool, error) {
	history, err := s.History(ctx, ref, HistoryQuery{Through: Newest, Without: Attributes})
	if err != nil {
		return false, err
	}
	for change, err := range history.Unbroken(ctx) {
		if err != nil || !change.At.After(since) {
			return false, err
		}
		if test(change) {
			return true, nil
		}
	}
	return false, nil
}
