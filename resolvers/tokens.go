package resolvers

import (
	"context"
	"errors"
	"time"
)

func (mutationResolver) RevokeTokens(context.Context, string) (*time.Time, error) {
	return nil, errors.ErrUnsupported
}
