package resolvers

import (
	"context"
	"sync"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"satchel/internal/budget"
	"satchel/internal/fault"
)

const (
	// MaxResponseBytes bounds a response's data.
	MaxResponseBytes = 64 << 20
	// maxErrors is how many errors a response reports, besides the first of each root field.
	maxErrors = 100
)

var errResponseTooLarge = fault.Limit("a response takes at most %d bytes; ask for smaller pages or fewer fields", MaxResponseBytes)

// tally follows one response, or one event of a subscription, while it is made.
type tally struct {
	account *budget.Account
	// written is the JSON that writers have given, and cut is why they stopped. gqlgen writes from one goroutine.
	written int
	cut     error

	mu          sync.Mutex
	errors      int
	failedRoots map[ast.PathElement]bool
}

type tallyKey struct{}

// tallyOf returns nil before a response has begun.
func tallyOf(ctx context.Context) *tally {
	own, _ := ctx.Value(tallyKey{}).(*tally)
	return own
}

// Allow implements [model.Meter].
func (t *tally) Allow(bytes, cost int) bool {
	t.written += bytes
	switch {
	case t.cut != nil:
	case bytes <= fieldBytes && cost == 0:
		// Its field was charged for so much.
	case t.written > MaxResponseBytes:
		t.cut = errResponseTooLarge
	default:
		t.cut = chargeOutput(t.account, bytes, cost)
	}
	return t.cut == nil
}

// reports says whether an error at a path has a place in the response. A list can repeat one a million times.
func (t *tally) reports(path ast.Path) bool {
	if t == nil || len(path) == 0 {
		return true
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.failedRoots == nil {
		t.failedRoots = map[ast.PathElement]bool{}
	}
	first := !t.failedRoots[path[0]]
	t.failedRoots[path[0]] = true
	t.errors++
	return first || t.errors <= maxErrors
}

// limitResponse replaces data that is too large, or was not finished, with an error.
func (r *resolver) limitResponse(ctx context.Context, next graphql.ResponseHandler) *graphql.Response {
	own := &tally{account: budget.Of(ctx)}
	response := next(context.WithValue(ctx, tallyKey{}, own))
	if response == nil || response.Data == nil {
		return response
	}
	err := own.cut
	switch {
	case len(response.Data) > MaxResponseBytes:
		err = errResponseTooLarge
	case err == nil && graphql.GetOperationContext(ctx).Operation.Operation != ast.Mutation:
		// A mutation keeps its other fields, since each says whether its own change was made.
		err = own.account.Refusal()
	}
	if err == nil {
		return response
	}
	if mayHaveChanged(ctx) {
		err = lateError{err}
	}
	return &graphql.Response{Data: []byte("null"), Errors: gqlerror.List{r.present(ctx, err)}}
}
