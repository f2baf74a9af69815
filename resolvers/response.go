package resolvers

import (
	"context"
	"io"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"satchel/internal/fault"
)

const (
	// MaxResponseBytes bounds a response's data.
	MaxResponseBytes = 64 << 20
	// meteredCost is where an operation without aliases could repeat enough to be worth stopping early.
	meteredCost = 50_000
)

var errResponseTooLarge = fault.Limit("a response takes at most %d bytes; ask for smaller pages or fewer fields", MaxResponseBytes)

// limitResponse replaces data that is too large with an error.
func (r *resolver) limitResponse(ctx context.Context, next graphql.ResponseHandler) *graphql.Response {
	response := next(ctx)
	if response == nil || len(response.Data) <= MaxResponseBytes {
		return response
	}
	err := errResponseTooLarge
	if mayHaveChanged(ctx) {
		err = lateError{err}
	}
	return &graphql.Response{Data: []byte("null"), Errors: gqlerror.List{r.present(ctx, err)}}
}

// meter stops a response from being written much past the limit. gqlgen writes root fields in turn.
type meter struct {
	to      io.Writer
	written int
}

// overflow unwinds gqlgen's marshalers, which ignore a writer's errors.
type overflow struct{}

func (m *meter) Write(data []byte) (int, error) {
	if m.written > MaxResponseBytes {
		panic(overflow{})
	}
	m.written += len(data)
	return m.to.Write(data)
}

func (m *meter) rootField(ctx context.Context, next graphql.RootResolver) graphql.Marshaler {
	field := next(ctx)
	if field == graphql.Null {
		return field // gqlgen knows a null by its identity.
	}
	return graphql.WriterFunc(func(to io.Writer) {
		defer func() {
			if cause := recover(); cause != nil && cause != (overflow{}) {
				panic(cause)
			}
		}()
		m.to = to
		field.MarshalGQL(m)
	})
}
