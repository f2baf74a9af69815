package resolvers

import (
	"context"
	"time"

	"satchel/store"
)

func (r mutationResolver) ErasePlayer(ctx context.Context, id string, key *string, ifCreatedAt *time.Time) (*bool, error) {
	existed, err := r.store.ErasePlayer(ctx, id, store.EraseOptions{Key: key, IfCreatedAt: ifCreatedAt}, catalogOf(ctx))
	return &existed, err
}
