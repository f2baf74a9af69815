package resolvers

import (
	"context"
	"errors"

	"github.com/99designs/gqlgen/graphql"

	"satchel/internal/budget"
	"satchel/internal/fault"
)

// selected is a field of the query, with fragments merged, directives applied and arguments parsed.
type selected struct {
	ctx context.Context //nolint:containedctx // how gqlgen links a field to its operation and parent
	*graphql.FieldContext
}

// current returns the field being resolved.
func current(ctx context.Context) selected { return selected{ctx, graphql.GetFieldContext(ctx)} }

func (s selected) name() string  { return s.Field.Name }
func (s selected) alias() string { return s.Field.Alias }

// typeName is the name of the field's type, without lists or nullability.
func (s selected) typeName() string { return s.Field.Definition.Type.Name() }

const typenameField = "__typename"

// children returns the fields selected below this one.
func (s selected) children() ([]selected, error) {
	fields := graphql.CollectFields(graphql.GetOperationContext(s.ctx), s.Field.Selections, nil)
	if err := budget.Of(s.ctx).Charge(len(fields)*compileBytes, len(fields)*compileCost); err != nil {
		return nil, err
	}
	children := make([]selected, len(fields))
	// gqlgen reports a bad argument as well as returning it; this context drops the report.
	quiet := graphql.WithResponseContext(s.ctx, graphql.DefaultErrorPresenter, recoverPanic)
	for i, field := range fields {
		child := &graphql.FieldContext{Field: field}
		if field.Name != typenameField {
			var err error
			if child, err = s.Child(quiet, field); err != nil {
				return nil, badArgument(err)
			}
		}
		children[i] = selected{graphql.WithFieldContext(s.ctx, child), child}
	}
	return children, nil
}

func badArgument(err error) error {
	if coded, is := errors.AsType[*fault.Error](err); is {
		return coded
	}
	return fault.Invalid("%v", err)
}

// argument returns a parsed argument, which has the type of the generated resolver's parameter.
func argument[T any](s selected, name string) T {
	return s.Args[name].(T) //nolint:forcetypeassert // a mismatch fails every test of the field
}

func orZero[T any](pointer *T) (value T) {
	if pointer != nil {
		return *pointer
	}
	return value
}
