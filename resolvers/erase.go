package resolvers

import "context"

func (r mutationResolver) ErasePlayer(ctx context.Context, id string, key *string) (*bool, error) {
	existed, err := r.store.ErasePlayer(ctx, id, key, catalogOf(ctx))
	return &existed, err
}
