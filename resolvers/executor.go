package resolvers

import (
	"context"
	"log/slog"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/executor"
	"github.com/99designs/gqlgen/graphql/handler/extension"
	"github.com/maypok86/otter/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/validator/core"
	"github.com/vektah/gqlparser/v2/validator/rules"

	"satchel/graph"
	"satchel/internal/livecatalog"
	"satchel/store"
)

const (
	// MaxQueryTokens bounds the work of parsing and validating one query.
	MaxQueryTokens = 50_000
	// cachedQueryBytes is how much query text is kept parsed.
	cachedQueryBytes = 1 << 20
)

// Schema returns the API's schema.
func Schema() *ast.Schema { return schema }

var schema = func() *ast.Schema {
	loaded := graph.NewExecutableSchema(graph.Config{}).Schema()
	// gqlgen would answer deferred fields with null over plain HTTP.
	delete(loaded.Directives, "defer")
	return loaded
}()

// NewExecutor returns what runs GraphQL operations. Their contexts must carry an [auth.Caller].
func NewExecutor(db *store.Store, catalogs livecatalog.Source, log *slog.Logger) *executor.Executor {
	r := &resolver{store: db, catalogs: catalogs, log: log}
	exec := executor.New(graph.NewExecutableSchema(graph.Config{Resolvers: r}))
	exec.SetParserTokenLimit(MaxQueryTokens)
	exec.SetDefaultRulesFn(validationRules)
	exec.SetQueryCache(queryCache{otter.Must(&otter.Options[string, *ast.QueryDocument]{
		MaximumWeight: cachedQueryBytes,
		Weigher:       func(query string, _ *ast.QueryDocument) uint32 { return uint32(len(query)) },
	})})
	exec.SetErrorPresenter(r.present)
	exec.SetRecoverFunc(recoverPanic)
	exec.Use(extension.Introspection{})
	exec.Use(nullCheck{})
	exec.AroundOperations(func(ctx context.Context, next graphql.OperationHandler) graphql.ResponseHandler {
		return r.feeding(explained(next))(r.withEdition(ctx))
	})
	exec.AroundFields(func(ctx context.Context, next graphql.Resolver) (any, error) {
		if field := graphql.GetFieldContext(ctx); isRoot(field.Object) {
			if err := admit(ctx, field); err != nil {
				return nil, fromResolver(err)
			}
		}
		result, err := next(ctx)
		return result, fromResolver(err)
	})
	return exec
}

// admit does all that may refuse a root field before it runs.
func admit(ctx context.Context, field *graphql.FieldContext) error {
	if err := authorize(ctx, field); err != nil || field.Object != "Mutation" {
		return err
	}
	// A bad argument deep in a receipt must not be found after the change is made.
	return precompile(current(ctx))
}

func isRoot(typeName string) bool {
	return typeName == "Query" || typeName == "Mutation" || typeName == "Subscription"
}

type queryCache struct {
	*otter.Cache[string, *ast.QueryDocument]
}

func (c queryCache) Get(_ context.Context, query string) (*ast.QueryDocument, bool) {
	return c.GetIfPresent(query)
}

func (c queryCache) Add(_ context.Context, query string, parsed *ast.QueryDocument) {
	c.Set(query, parsed)
}

func validationRules() *rules.Rules {
	all := rules.NewDefaultRules()
	// gqlparser accepts any literal for a custom scalar, and then panics on one that it cannot hold.
	all.AddRule("NumbersInRange", func(observers *core.Events, addError core.AddErrFunc) {
		observers.OnValue(func(_ *core.Walker, value *ast.Value) {
			if value.Kind != ast.IntValue && value.Kind != ast.FloatValue {
				return
			}
			if _, err := value.Value(nil); err != nil {
				addError(core.Message("The number %.40s does not fit in 64 bits.", value.Raw), core.At(value.Position))
			}
		})
	})
	return all
}
