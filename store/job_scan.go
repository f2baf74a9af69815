package store

import (
	"context"
	"iter"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"satchel/inventory"
)

// scanTimeout allows for a page of the largest inventories.
const scanTimeout = 5 * time.Minute

// stockFields is a plain inclusion, which costs mongod far less than any expression.
var stockFields = including(fieldItems+"."+itemPrototype, fieldItems+"."+itemQuantity, fieldItems+"."+itemExpiry, fieldBalances)

// Stock is a view of how much one inventory holds. It is valid until the next.
type Stock struct {
	Ref inventory.Ref
	doc bson.Raw
	now time.Time
}

// Stacks yields the stored prototype id and the quantity of each item that has not expired.
func (s Stock) Stacks() iter.Seq2[[]byte, int64] {
	return func(yield func([]byte, int64) bool) {
		var item Item
		for _, stored := range elements(field(s.doc, fieldItems).Data) {
			item.read(stored.Data, nil)
			if (item.ExpiresAt.IsZero() || item.ExpiresAt.After(s.now)) && !yield(item.PrototypeID, item.Quantity) {
				return
			}
		}
	}
}

// Balances returns the balances that are not 0.
func (s Stock) Balances() map[string]int64 { return decodeBalances(field(s.doc, fieldBalances)) }

// ScanStock visits, in order, every container of a page of a job's players. With storedIDs, it
// passes over those that have no item of such a prototype.
func (s *Store) ScanStock(ctx context.Context, job *Job, players, storedIDs []string, visit func(Stock)) error {
	match := doc("_id", doc("$gt", players[0], "$lt", beyond(players[len(players)-1])))
	if job.Listed {
		ranges := make(bson.A, len(players))
		for i, id := range players {
			ranges[i] = doc("_id", startingWith(id))
		}
		match = doc("$or", ranges)
	}
	match = append(match, doc(fieldVacant, doc("$exists", false))...)
	if storedIDs != nil {
		match = append(match, doc(fieldItems+"."+itemPrototype, doc("$in", storedIDs))...)
	}
	return unavailableIfPassing(s.causally(ctx, scanTimeout, func(ctx context.Context) error {
		cursor, err := s.inventories.Find(ctx, match, options.Find().SetProjection(stockFields).SetSort(doc("_id", 1)))
		if err != nil {
			return err
		}
		defer cursor.Close(ctx) //nolint:errcheck // the server times out a cursor that is left open
		for now := time.Now(); cursor.Next(ctx); {
			ref := refOf(text(field(cursor.Current, "_id")))
			if _, onPage := slices.BinarySearch(players, ref.Player); onPage {
				visit(Stock{ref, cursor.Current, now})
			}
		}
		return cursor.Err()
	}))
}

var contentsShape = newShape(including(fieldVersion, fieldItems, fieldBalances, fieldCounters, fieldExtraCapacity, fieldVacant))

// Contents returns an inventory's version, extra capacity, balances, counters and every stored item,
// expired or not. It returns nil for one that has not been written since its player was created.
func (s *Store) Contents(ctx context.Context, ref inventory.Ref) (*inventory.State, error) {
	stored, err := s.load(ctx, s.inventories, contentsShape, lookup{id: ref.Key()})
	view := Inventory{doc: stored, origin: ref.Origin()}
	if err != nil || !view.Stored() {
		return nil, err
	}
	state := &inventory.State{Version: view.Version(), ExtraCapacity: view.ExtraCapacity(), Balances: view.Balances(), Counters: view.Counters()}
	for _, item := range elements(field(stored, fieldItems).Data) {
		state.Items = append(state.Items, decodeItem(item.Data, &view.origin))
	}
	return state, nil
}
