package resolvers

import (
	"context"
	"log/slog"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/executor"
	"github.com/maypok86/otter/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"satchel/graph"
	"satchel/internal/budget"
	"satchel/internal/fault"
	"satchel/internal/livecatalog"
	"satchel/store"
)

const (
	// cachedDocumentBytes is the memory that parsed queries may hold.
	cachedDocumentBytes = 16 << 20
	// sharedDocumentBytes is the largest parsed query that a brief request uses free of charge. A larger one could
	// leave the cache while requests still hold it.
	sharedDocumentBytes = 32 << 10
	// cacheEntryBytes is what a cache spends on an entry besides its contents.
	cacheEntryBytes = 256
)

// Schema returns the API's schema.
func Schema() *ast.Schema { return schema }

var schema = func() *ast.Schema {
	loaded := graph.NewExecutableSchema(graph.Config{}).Schema()
	// gqlgen would answer deferred fields with null over plain HTTP.
	delete(loaded.Directives, "defer")
	return loaded
}()

// Executor runs GraphQL operations. Their contexts must carry an [auth.Caller] and a [budget.Account].
type Executor struct {
	*executor.Executor
	// PlayerOperations may be set before the first operation.
	PlayerOperations AllowList

	resolver  *resolver
	documents *otter.Cache[string, *document]
	persisted persistedQueries
	// blank has the middleware that gqlgen gives every operation.
	blank *graphql.OperationContext
}

// NewExecutor returns an executor with empty caches.
func NewExecutor(db *store.Store, catalogs livecatalog.Source, log *slog.Logger) *Executor {
	r := &resolver{store: db, catalogs: catalogs, log: log}
	exec := executor.New(graph.NewExecutableSchema(graph.Config{Resolvers: r}))
	exec.SetErrorPresenter(r.present)
	exec.SetRecoverFunc(recoverPanic)
	exec.AroundResponses(r.limitResponse)
	exec.AroundOperations(func(ctx context.Context, next graphql.OperationHandler) graphql.ResponseHandler {
		return explained(next)(r.withEdition(ctx))
	})
	exec.AroundFields(resolveField)
	blank, _ := exec.CreateOperationContext(
		graphql.StartOperationTrace(context.Background()), &graphql.RawParams{Query: "{ __typename }"})
	return &Executor{
		Executor: exec, resolver: r, persisted: newPersistedQueries(), blank: blank,
		documents: otter.Must(&otter.Options[string, *document]{
			MaximumWeight: cachedDocumentBytes,
			Weigher:       func(_ string, d *document) uint32 { return uint32(cacheEntryBytes + d.bytes) },
		}),
	}
}

// CreateOperationContext does all that may refuse an operation before any of it runs.
func (e *Executor) CreateOperationContext(ctx context.Context, params *graphql.RawParams) (*graphql.OperationContext, gqlerror.List) {
	d, problems := e.documentOf(ctx, params)
	if problems != nil {
		return &graphql.OperationContext{}, problems
	}
	operation, problem := e.newOperation(ctx, d, params)
	if problem != nil {
		return operation, gqlerror.List{problem}
	}
	known := d.operations[operation.Operation]()
	if err := e.check(ctx, operation, known); err != nil {
		return operation, gqlerror.List{gqlerror.WrapIfUnwrapped(err)}
	}
	operation.Stats.SetExtension(factsName, known)
	keepSelectionKey(operation, known.selectionVariables)
	return operation, nil
}

// newOperation stands in for gqlgen's CreateOperationContext, which cannot be told how to parse a query or to
// coerce its variables.
func (e *Executor) newOperation(
	ctx context.Context, d *document, params *graphql.RawParams,
) (operation *graphql.OperationContext, problem *gqlerror.Error) {
	operation = &graphql.OperationContext{
		RawQuery: params.Query, OperationName: params.OperationName, Extensions: params.Extensions,
		Doc: d.parsed, Operation: d.parsed.Operations.ForName(params.OperationName),
		Stats: graphql.Stats{OperationStart: graphql.GetStartTime(ctx)}, RecoverFunc: e.blank.RecoverFunc,
		ResolverMiddleware: e.blank.ResolverMiddleware, RootResolverMiddleware: e.blank.RootResolverMiddleware,
	}
	switch {
	case operation.Operation != nil:
		operation.Variables, problem = coerceVariables(operation.Operation, params.Variables)
	case params.OperationName == "":
		problem = gqlerror.Errorf("the query has several operations; name one in operationName")
	default:
		problem = gqlerror.Errorf("the query has no operation named %.128q", params.OperationName)
	}
	return operation, problem
}

func (e *Executor) documentOf(ctx context.Context, params *graphql.RawParams) (*document, gqlerror.List) {
	if err := e.persisted.resolve(ctx, params); err != nil {
		return nil, gqlerror.List{gqlerror.WrapIfUnwrapped(err)}
	}
	if d, found := e.documents.GetIfPresent(params.Query); found {
		if d.bytes <= sharedDocumentBytes && !d.subscribes() {
			return d, nil
		}
		if err := budget.Of(ctx).Reserve(d.bytes); err != nil {
			return nil, gqlerror.List{gqlerror.Wrap(err)}
		}
		return d, nil
	}
	// The text of a GET may be a small part of a large URL, which it would keep in memory.
	params.Query = strings.Clone(params.Query)
	d, problems := parseDocument(budget.Of(ctx), params.Query)
	if problems == nil {
		e.documents.Set(params.Query, d)
	}
	return d, problems
}

func (e *Executor) check(ctx context.Context, operation *graphql.OperationContext, known *facts) error {
	if e.PlayerOperations != nil && isPlayer(ctx) && !e.PlayerOperations[known.signature()] {
		return fault.New(fault.Forbidden, "this operation is not on the server's list of those that players may run")
	}
	if known.worstCost > MaxCost {
		current := e.resolver.currentEdition()
		prices := pricer{current.catalog, current.listingFor(actorOf(ctx)), operation.Variables}
		if cost := prices.operation(operation.Operation); cost > MaxCost {
			return fault.Limit("a query's cost is at most %d, and this one's is %d or more; ask for smaller pages or fewer fields", MaxCost, cost)
		}
	}
	account := budget.Of(ctx)
	if err := checkRepeats(account, known.repeated, operation.Variables); err != nil {
		return err
	}
	if err := chargeRoot(account, operation); err != nil {
		return err
	}
	return checkNulls(known.required, operation.Variables)
}

// resolveField runs around every field that gqlgen resolves.
func resolveField(ctx context.Context, next graphql.Resolver) (any, error) {
	field, account := graphql.GetFieldContext(ctx), budget.Of(ctx)
	err := chargeField(account, field)
	if err == nil && isRoot(field.Object) {
		err = admit(ctx, field)
	}
	if err != nil && account.Refusal() != nil && optionsOf(field).IdempotencyKey != nil {
		err = fault.NotTried(err)
	}
	if err != nil {
		return nil, fromResolver(err)
	}
	result, err := next(ctx)
	if err != nil {
		return nil, fromResolver(err)
	}
	// By now a mutation has made its change and a subscription has begun, so only the fields below them are refused.
	begun := field.Object == "Mutation" || field.Object == "Subscription"
	if err := chargeResult(ctx, account, field, result); err != nil && !begun {
		return nil, err
	}
	return result, nil
}

// admit does all that may refuse a root field before it runs.
func admit(ctx context.Context, field *graphql.FieldContext) error {
	if err := authorize(ctx, field); err != nil || field.Object != "Mutation" {
		return err
	}
	if err := checkInputs(current(ctx)); err != nil {
		return err
	}
	// A bad argument deep in a receipt must not be found after the change is made.
	return precompile(current(ctx))
}

func isRoot(typeName string) bool {
	return typeName == "Query" || typeName == "Mutation" || typeName == "Subscription"
}

// optionsOf returns a mutation's options, which are empty for a field that was given none.
func optionsOf(field *graphql.FieldContext) graph.WriteOptions {
	options, _ := field.Args["options"].(*graph.WriteOptions)
	return orZero(options)
}
