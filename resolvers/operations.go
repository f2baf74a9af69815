package resolvers

import (
	"context"

	"satchel/graph"
	"satchel/inventory"
	"satchel/resolvers/model"
)

// Each operation is also a mutation of its own.

func (r mutationResolver) GrantItem(ctx context.Context, playerID, container string, input inventory.GrantItem, options *graph.WriteOptions) (*model.Receipt, error) {
	return r.change(ctx, playerID, container, options, &input)
}

func (r mutationResolver) RemoveItem(ctx context.Context, playerID, container string, input inventory.RemoveItem, options *graph.WriteOptions) (*model.Receipt, error) {
	return r.change(ctx, playerID, container, options, &input)
}

func (r mutationResolver) UpdateItem(ctx context.Context, playerID, container string, input inventory.UpdateItem, options *graph.WriteOptions) (*model.Receipt, error) {
	return r.change(ctx, playerID, container, options, &input)
}

func (r mutationResolver) RemoveItems(ctx context.Context, playerID, container string, input inventory.RemoveItems, options *graph.WriteOptions) (*model.Receipt, error) {
	return r.change(ctx, playerID, container, options, &input)
}

func (r mutationResolver) ReplacePrototype(ctx context.Context, playerID, container string, input inventory.ReplacePrototype, options *graph.WriteOptions) (*model.Receipt, error) {
	return r.change(ctx, playerID, container, options, &input)
}

func (r mutationResolver) AdjustBalance(ctx context.Context, playerID, container string, input inventory.AdjustBalance, options *graph.WriteOptions) (*model.Receipt, error) {
	return r.change(ctx, playerID, container, options, &input)
}

func (r mutationResolver) SetBalance(ctx context.Context, playerID, container string, input inventory.SetBalance, options *graph.WriteOptions) (*model.Receipt, error) {
	return r.change(ctx, playerID, container, options, &input)
}

func (r mutationResolver) ReclaimBalance(ctx context.Context, playerID, container string, input inventory.ReclaimBalance, options *graph.WriteOptions) (*model.Receipt, error) {
	return r.change(ctx, playerID, container, options, &input)
}

func (r mutationResolver) BuyItem(ctx context.Context, playerID, container string, input inventory.BuyItem, options *graph.WriteOptions) (*model.Receipt, error) {
	return r.change(ctx, playerID, container, options, &input)
}

func (r mutationResolver) SellItem(ctx context.Context, playerID, container string, input inventory.SellItem, options *graph.WriteOptions) (*model.Receipt, error) {
	return r.change(ctx, playerID, container, options, &input)
}

func (r mutationResolver) Craft(ctx context.Context, playerID, container string, input inventory.Craft, options *graph.WriteOptions) (*model.Receipt, error) {
	return r.change(ctx, playerID, container, options, &input)
}

func (r mutationResolver) OpenItem(ctx context.Context, playerID, container string, input inventory.OpenItem, options *graph.WriteOptions) (*model.Receipt, error) {
	return r.change(ctx, playerID, container, options, &input)
}

func (r mutationResolver) SplitStack(ctx context.Context, playerID, container string, input inventory.SplitStack, options *graph.WriteOptions) (*model.Receipt, error) {
	return r.change(ctx, playerID, container, options, &input)
}

func (r mutationResolver) MergeStacks(ctx context.Context, playerID, container string, input inventory.MergeStacks, options *graph.WriteOptions) (*model.Receipt, error) {
	return r.change(ctx, playerID, container, options, &input)
}

func (r mutationResolver) Equip(ctx context.Context, playerID, container string, input inventory.Equip, options *graph.WriteOptions) (*model.Receipt, error) {
	return r.change(ctx, playerID, container, options, &input)
}

func (r mutationResolver) Unequip(ctx context.Context, playerID, container string, input inventory.Unequip, options *graph.WriteOptions) (*model.Receipt, error) {
	return r.change(ctx, playerID, container, options, &input)
}

func (r mutationResolver) AdjustCapacity(ctx context.Context, playerID, container string, input inventory.AdjustCapacity, options *graph.WriteOptions) (*model.Receipt, error) {
	return r.change(ctx, playerID, container, options, &input)
}

func (r mutationResolver) MoveItem(ctx context.Context, playerID, container string, input inventory.MoveItem, options *graph.WriteOptions) (*model.Receipt, error) {
	return r.change(ctx, playerID, container, options, &input)
}

func (r mutationResolver) Transfer(ctx context.Context, playerID, container string, input inventory.Transfer, options *graph.WriteOptions) (*model.Receipt, error) {
	return r.change(ctx, playerID, container, options, &input)
}

func (r mutationResolver) ClaimMail(ctx context.Context, playerID, container string, input inventory.ClaimMail, options *graph.WriteOptions) (*model.Receipt, error) {
	return r.change(ctx, playerID, container, options, &input)
}

func (r mutationResolver) OfferTrade(ctx context.Context, playerID, container string, input inventory.OfferTrade, options *graph.WriteOptions) (*model.Receipt, error) {
	return r.change(ctx, playerID, container, options, &input)
}

func (r mutationResolver) AcceptTrade(ctx context.Context, playerID, container string, input inventory.AcceptTrade, options *graph.WriteOptions) (*model.Receipt, error) {
	return r.change(ctx, playerID, container, options, &input)
}

func (r mutationResolver) DeclineTrade(ctx context.Context, playerID, container string, input inventory.DeclineTrade, options *graph.WriteOptions) (*model.Receipt, error) {
	return r.change(ctx, playerID, container, options, &input)
}

func (r mutationResolver) CancelTrade(ctx context.Context, playerID, container string, input inventory.CancelTrade, options *graph.WriteOptions) (*model.Receipt, error) {
	return r.change(ctx, playerID, container, options, &input)
}
