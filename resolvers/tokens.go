package resolvers

import (
	"context"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"satchel/internal/auth"
)

func (r mutationResolver) RevokeTokens(ctx context.Context, subject string) (*time.Time, error) {
	// All of a request's revocations count from its arrival, so only the first waits for the next second.
	before, err := auth.Revoke(ctx, r.store, subject, graphql.GetStartTime(ctx))
	if err != nil {
		return nil, err
	}
	return &before, nil
}
