package resolvers

import "context"

func (r mutationResolver) ErasePlayer(ctx context.Context, id string, _ *string) (*bool, error) {
	existed, err := r.store.ErasePlayer(ctx, id, catalogOf(ctx))
	return &existed, err
}
