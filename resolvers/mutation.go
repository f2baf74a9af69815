package resolvers

import (
	"context"
	"reflect"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"satchel/graph"
	"satchel/internal/fault"
	"satchel/inventory"
	"satchel/resolvers/model"
)

// change sends operations on one inventory to the store.
func (r *resolver) change(ctx context.Context, playerID, container string, options *graph.WriteOptions, operations ...inventory.Operation) (*model.Receipt, error) {
	part := inventory.Part{Ref: inventory.Ref{Player: playerID, Container: container}, Operations: operations, IfVersion: orZero(options).IfVersion}
	receipts, err := r.changeAll(ctx, orZero(options), part)
	if err != nil {
		return nil, err
	}
	return &receipts[0], nil
}

// changeAll is the one way from the API to a change. It returns a receipt for each part.
func (r *resolver) changeAll(ctx context.Context, options graph.WriteOptions, parts ...inventory.Part) ([]model.Receipt, error) {
	request := &inventory.Request{Actor: actorOf(ctx), Catalog: catalogOf(ctx), Parts: parts, Options: inventory.Options{
		IdempotencyKey: options.IdempotencyKey, Permanent: orZero(options.Permanent),
		Reason: orZero(options.Reason), DryRun: orZero(options.DryRun),
	}}
	request.Arrived = graphql.GetOperationContext(ctx).Stats.OperationStart
	if request.Options.Permanent && isPlayer(ctx) {
		return nil, fault.New(fault.Forbidden, "a player's token may not set permanent; a player's keys are kept for 30 days")
	}
	if err := authorizeOperations(ctx, request); err != nil {
		return nil, err
	}
	outcome, err := r.store.Apply(ctx, request)
	if err != nil {
		return nil, err
	}
	return convert(outcome.Changes[:len(parts)], func(change *inventory.Change) model.Receipt {
		receipt := model.Receipt{Change: change, Replayed: outcome.Replayed, Planned: outcome.Trades}
		if !outcome.Replayed && change.Links != nil {
			receipt.Others = keep(outcome.Changes, func(other *inventory.Change) bool { return other != change })
		}
		return receipt
	}), nil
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

func (r mutationResolver) ApplyMany(ctx context.Context, inputs []graph.InventoryOperations, options *graph.WriteOptions) ([]model.Receipt, error) {
	if orZero(options).IfVersion != nil {
		return nil, fault.Invalid("applyMany takes ifVersion with each inventory, not in options")
	}
	parts := make([]inventory.Part, len(inputs))
	for i, input := range inputs {
		operations, err := operationsOf(input.Operations)
		if err != nil {
			return nil, fault.AtPart(err, i)
		}
		parts[i] = inventory.Part{Ref: inventory.Ref{Player: input.PlayerID, Container: input.Container}, Operations: operations, IfVersion: input.IfVersion}
	}
	return r.changeAll(ctx, orZero(options), parts...)
}

func (r mutationResolver) RevertChange(ctx context.Context, playerID, container string, version int64, options *graph.WriteOptions) (*model.Receipt, error) {
	return r.change(ctx, playerID, container, options, &inventory.Undo{Only: &version})
}

func (r mutationResolver) Restore(ctx context.Context, playerID, container string, version *int64, at *time.Time, inSteps bool, options *graph.WriteOptions) (*model.Receipt, error) {
	return r.change(ctx, playerID, container, options, &inventory.Undo{Version: version, Time: at, InSteps: inSteps})
}

func (r receiptResolver) Inventory(ctx context.Context, receipt *model.Receipt) (*model.Inventory, error) {
	return r.loadInventory(current(ctx), receipt.Ref)
}

func (receiptResolver) LinkedChanges(ctx context.Context, receipt *model.Receipt) ([]model.Change, error) {
	return showChanges(ctx, keep(receipt.Others, func(change *inventory.Change) bool { return mayRead(ctx, change.Ref) })), nil
}
