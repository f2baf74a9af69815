package resolvers

import (
	"context"
	"errors"

	"satchel/graph"
	"satchel/store"
)

func (mutationResolver) ResumeJob(context.Context, string) (*store.Job, error) {
	return nil, errors.ErrUnsupported
}

func (jobResolver) ChangedPlayers(context.Context, *store.Job, *int, *string) (*graph.PlayerIDConnection, error) {
	return nil, errors.ErrUnsupported
}

func (queryResolver) PlayerCount(context.Context) (int64, error) { return 0, errors.ErrUnsupported }
