package resolvers

import (
	"context"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"satchel/graph"
	"satchel/internal/auth"
)

func (queryResolver) Viewer(ctx context.Context) (*graph.Viewer, error) {
	caller := auth.CallerOf(ctx)
	roles := convert(caller.Roles(), func(role auth.Role) string { return string(role) })
	return &graph.Viewer{ID: caller.ID, Role: string(caller.Role), Roles: roles, ExpiresAt: caller.Expires.UTC()}, nil
}

func (r mutationResolver) RevokeTokens(ctx context.Context, subject string) (*time.Time, error) {
	// All of a request's revocations count from its arrival, so only the first waits for the next second.
	before, err := auth.Revoke(ctx, r.store, subject, graphql.GetStartTime(ctx))
	if err != nil {
		return nil, err
	}
	return &before, nil
}
