package resolvers

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"satchel/internal/fault"
	"satchel/inventory"
)

// internalError marks an uncoded error as ours. The rest come from gqlgen, about a client's input.
type internalError struct{ error }

func (e internalError) Unwrap() error { return e.error }

// lateError is a mutation's failure to read its answer once the change is made.
type lateError struct{ error }

func (e lateError) Unwrap() error { return e.error }

func fromResolver(err error) error {
	if fault.CodeOf(err) == fault.Internal {
		return internalError{err}
	}
	return err
}

func recoverPanic(_ context.Context, cause any) error {
	return internalError{fault.Panicked(cause)}
}

// present is the one place where an error becomes what a client sees.
func (r *resolver) present(ctx context.Context, err error) *gqlerror.Error {
	located := graphql.DefaultErrorPresenter(ctx, err)
	if !tallyOf(ctx).reports(located.Path) {
		return nil
	}
	refusal := &fault.Error{Code: fault.InvalidInput, Message: located.Message}
	if coded, is := errors.AsType[*fault.Error](err); is {
		*refusal = *coded
	} else if _, is := errors.AsType[internalError](err); is {
		refusal = &fault.Error{Code: fault.Internal, Message: "something went wrong in Satchel; its log has the cause"}
	} else if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		// gqlgen gives up on a list once the request's time is over.
		refusal = &fault.Error{Code: fault.Unavailable, Message: "the request ran out of time; retry"}
	} else if strings.HasPrefix(located.Message, "exceeded token limit") {
		refusal.Code = fault.LimitExceeded
	}
	if refusal.Code == fault.Internal || refusal.Code == fault.Unavailable && ctx.Err() == nil {
		r.log.ErrorContext(ctx, "request failed", "path", located.Path.String(), "error", located.Message)
	}
	if _, late := errors.AsType[lateError](err); refusal.Code != fault.Unavailable && (late || afterChange(ctx)) {
		// Any other code would tell the client that nothing changed.
		refusal = &fault.Error{Code: fault.Unavailable, Message: "the change was made, but its result cannot be shown: " + refusal.Message}
	}
	presented := &gqlerror.Error{
		Message: refusal.Message, Path: located.Path, Locations: located.Locations,
		Extensions: map[string]any{"code": refusal.Code},
	}
	if refusal.Operation != nil {
		presented.Extensions["operationIndex"] = *refusal.Operation
	}
	if refusal.Part != nil {
		presented.Extensions["inventoryIndex"] = *refusal.Part
	}
	return presented
}

// afterChange reports whether ctx is that of a field below a mutation that has made its change. A replay
// counts: with any other code, its caller would conclude that the first attempt had failed too.
func afterChange(ctx context.Context) bool {
	for field := graphql.GetFieldContext(ctx); field != nil; field = field.Parent {
		if field.Object == "Mutation" && field.Result != nil {
			return !isDryRun(ctx, field.Field)
		}
	}
	return false
}

// mayHaveChanged reports whether the operation has a mutation that is not a dry run.
func mayHaveChanged(ctx context.Context) bool {
	operation := graphql.GetOperationContext(ctx)
	if operation.Operation.Operation != ast.Mutation {
		return false
	}
	fields := graphql.CollectFields(operation, operation.Operation.SelectionSet, nil)
	return slices.ContainsFunc(fields, func(field graphql.CollectedField) bool {
		return field.Name != typenameField && !isDryRun(ctx, field)
	})
}

func isDryRun(ctx context.Context, mutation graphql.CollectedField) bool {
	arguments := mutation.ArgumentMap(graphql.GetOperationContext(ctx).Variables)
	return arguments["dryRun"] == true || inventory.Members(arguments["options"])["dryRun"] == true
}
