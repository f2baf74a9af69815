package resolvers

import (
	"context"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"satchel/store"
)

// explained adds to a response, as extensions.explain, what the request asked of MongoDB,
// if its own extensions have "explain": true.
func explained(next graphql.OperationHandler) graphql.OperationHandler {
	return func(ctx context.Context) graphql.ResponseHandler {
		operation := graphql.GetOperationContext(ctx)
		if operation.Extensions["explain"] != true || !mayExplain(ctx) || operation.Operation.Operation == ast.Subscription {
			return next(ctx)
		}
		ctx, trace := store.WithTrace(ctx)
		respond := next(ctx)
		return func(ctx context.Context) *graphql.Response {
			response := respond(ctx)
			if response != nil {
				response.Extensions = map[string]any{"explain": trace.Steps()}
			}
			return response
		}
	}
}
