package resolvers

import (
	"context"
	"reflect"

	"satchel/graph"
	"satchel/internal/auth"
	"satchel/internal/fault"
	"satchel/inventory"
	"satchel/resolvers/model"
)

// change sends operations on one inventory to the store.
func (r *resolver) change(ctx context.Context, playerID, container string, options *graph.WriteOptions, operations ...inventory.Operation) (*model.Receipt, error) {
	given, caller := orZero(options), auth.CallerOf(ctx)
	outcome, err := r.store.Apply(ctx, &inventory.Request{
		Actor:   inventory.Actor{ID: caller.ID, Role: string(caller.Role)},
		Catalog: catalogOf(ctx),
		Parts: []inventory.Part{{
			Ref: inventory.Ref{Player: playerID, Container: container}, Operations: operations, IfVersion: given.IfVersion,
		}},
		Options: inventory.Options{
			IdempotencyKey: given.IdempotencyKey, Permanent: orZero(given.Permanent),
			Reason: orZero(given.Reason), DryRun: orZero(given.DryRun),
		},
	})
	if err != nil {
		return nil, err
	}
	return &model.Receipt{Change: outcome.Changes[0], Replayed: outcome.Replayed}, nil
}

// operationsOf returns the one field that each input has. gqlgen enforces @oneOf on literals only.
func operationsOf(inputs []graph.Operation) ([]inventory.Operation, error) {
	operations := make([]inventory.Operation, len(inputs))
	for i := range inputs {
		given, members := 0, reflect.ValueOf(&inputs[i]).Elem()
		for m := range members.NumField() {
			if member := members.Field(m); !member.IsNil() {
				operations[i], _ = reflect.TypeAssert[inventory.Operation](member)
				given++
			}
		}
		if given != 1 {
			return nil, fault.AtOperation(fault.Invalid("an operation has exactly one field, and this one has %d", given), i)
		}
	}
	return operations, nil
}

func (r mutationResolver) Apply(ctx context.Context, playerID, container string, inputs []graph.Operation, options *graph.WriteOptions) (*model.Receipt, error) {
	operations, err := operationsOf(inputs)
	if err != nil {
		return nil, err
	}
	return r.change(ctx, playerID, container, options, operations...)
}

func (r mutationResolver) GrantItem(ctx context.Context, playerID, container string, input inventory.GrantItem, options *graph.WriteOptions) (*model.Receipt, error) {
	return r.change(ctx, playerID, container, options, &input)
}

func (r mutationResolver) RemoveItem(ctx context.Context, playerID, container string, input inventory.RemoveItem, options *graph.WriteOptions) (*model.Receipt, error) {
	return r.change(ctx, playerID, container, options, &input)
}

func (r mutationResolver) UpdateItem(ctx context.Context, playerID, container string, input inventory.UpdateItem, options *graph.WriteOptions) (*model.Receipt, error) {
	return r.change(ctx, playerID, container, options, &input)
}

func (r receiptResolver) Inventory(ctx context.Context, receipt *model.Receipt) (*model.Inventory, error) {
	return r.loadInventory(current(ctx), receipt.Ref)
}
