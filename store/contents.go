package store

import (
	"context"
	"iter"

	"satchel/internal/budget"
	"satchel/inventory"
)

var contentsShape = newShape(including(fieldVersion, fieldItems, fieldBalances, fieldCounters, fieldExtraCapacity, fieldVacant))

// Contents hands over an inventory's version, extra capacity, balances and counters, and then every stored item,
// expired or not, decoding one at a time. It passes over one that has not been written since its player was created.
func (s *Store) Contents(
	ctx context.Context, ref inventory.Ref, use func(*inventory.State, iter.Seq2[*inventory.Item, error]),
) error {
	stored, err := s.load(ctx, s.inventories, contentsShape, lookup{id: ref.Key()})
	defer giveBack(ctx, stored)
	view := Inventory{doc: stored, origin: ref.Origin()}
	if err != nil || !view.Stored() {
		return err
	}
	state := &inventory.State{
		Version: view.Version(), ExtraCapacity: view.ExtraCapacity(), Balances: view.Balances(), Counters: view.Counters(),
	}
	use(state, func(yield func(*inventory.Item, error) bool) {
		for _, item := range elements(field(stored, fieldItems).Data) {
			memory := memoryOfItem(item.Data)
			if err := budget.Of(ctx).Take(memory); err != nil {
				yield(nil, err)
				return
			}
			more := yield(decodeItem(item.Data, &view.origin), nil)
			budget.Of(ctx).Give(memory)
			if !more {
				return
			}
		}
	})
	return nil
}
