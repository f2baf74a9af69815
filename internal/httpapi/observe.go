package httpapi

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"satchel/internal/auth"
	"satchel/internal/budget"
	"satchel/internal/fault"
	"satchel/internal/telemetry"
)

// exchange is what is recorded of one query or mutation over HTTP.
type exchange struct {
	started time.Time
	caller  auth.Caller
	// operation is nil for a request that was refused before it could run.
	operation *ast.OperationDefinition
	// span is nil unless traces are exported.
	span trace.Span
	// account and endTurn are set once the request has got so far.
	account *budget.Account
	endTurn func()
}

// end gives back what the request has held until its response was sent.
func (e *exchange) end() {
	e.account.Close()
	if e.endTurn != nil {
		e.endTurn()
	}
}

func (g *graphQL) begin(ctx context.Context, r *http.Request) (context.Context, exchange) {
	e := exchange{started: time.Now()}
	if g.Tracer != nil {
		ctx = propagation.TraceContext{}.Extract(ctx, propagation.HeaderCarrier(r.Header))
		ctx, e.span = g.Tracer.Start(ctx, "graphql", trace.WithSpanKind(trace.SpanKindServer)) //nolint:spancheck // record ends it
	}
	return ctx, e
}

// record counts, logs and traces an exchange. A nil response was a stream, or had no one left to read it.
func (g *graphQL) record(ctx context.Context, e *exchange, response *graphql.Response) {
	if e.span != nil {
		defer e.span.End()
	}
	if response == nil {
		return
	}
	field, took, code := firstField(e.operation), time.Since(e.started), ""
	g.Metrics.Request(field, took)
	for _, problem := range response.Errors {
		code = fmt.Sprint(problem.Extensions["code"])
		g.Metrics.Refusal(code)
	}
	if g.Log.Enabled(ctx, slog.LevelDebug) {
		g.Log.DebugContext(ctx, "request", "field", field, "role", e.caller.Role, "subject", e.caller.ID, "code", code, "took", took)
	}
	if e.span == nil {
		return
	}
	if e.operation != nil {
		e.span.SetName(string(e.operation.Operation) + " " + field)
		e.span.SetAttributes(attribute.String("graphql.operation.type", string(e.operation.Operation)), attribute.String("graphql.operation.name", e.operation.Name))
	}
	e.span.SetAttributes(attribute.String("satchel.role", string(e.caller.Role)), attribute.String("satchel.code", code))
	if code == string(fault.Internal) || code == string(fault.Unavailable) {
		e.span.SetStatus(codes.Error, code)
	}
}

// firstField names a validated operation by something that the schema bounds.
func firstField(operation *ast.OperationDefinition) string {
	if operation == nil {
		return telemetry.NoField
	}
	for selections := operation.SelectionSet; ; {
		switch first := selections[0].(type) {
		case *ast.Field:
			return first.Name
		case *ast.InlineFragment:
			selections = first.SelectionSet
		case *ast.FragmentSpread:
			selections = first.Definition.SelectionSet
		}
	}
}
