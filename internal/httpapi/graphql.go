package httpapi

import (
	"context"
	"net/http"
	"strings"
	"sync"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"satchel/internal/auth"
	"satchel/internal/budget"
	"satchel/internal/fault"
	"satchel/internal/telemetry"
	"satchel/resolvers"
)

// maxProblems is how many of a document's mistakes are reported.
const maxProblems = 20

// graphQL follows the GraphQL over HTTP specification. gqlgen's own transports encode every
// response twice, and answer some bad requests with 200.
type graphQL struct {
	Config
	exec      *resolvers.Executor
	admission *admission
	streams   *streams
}

func (g *graphQL) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	ctx := telemetry.Identify(w, r)
	if r.Method == http.MethodGet && strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
		g.serveSocket(w, r.WithContext(ctx))
		return
	}
	ctx, noted := g.begin(ctx, r)
	defer noted.end()
	status, response := g.answer(ctx, w, r, &noted)
	g.record(ctx, &noted, response)
	switch {
	case response == nil:
		// The client has gone, or was sent a subscription's events.
	case status == http.StatusOK && takesOnlyEvents(r):
		g.serveEvent(w, response)
	default:
		mediaType := mediaTypeFor(r)
		if status == http.StatusOK && response.Data == nil && mediaType == responseType {
			status = statusOf(response.Errors[0].Extensions["code"], http.StatusBadRequest)
		}
		w.Header()["Content-Type"] = []string{mediaType + "; charset=utf-8"}
		writeResponse(w, r, noted.account, status, response)
	}
}

func (g *graphQL) answer(ctx context.Context, w http.ResponseWriter, r *http.Request, noted *exchange) (int, *graphql.Response) {
	ctx = graphql.StartOperationTrace(ctx) // Before any wait: this is when a change counts as having arrived.
	caller, err := authenticate(g.Authority, r.Header.Get("Authorization"))
	if err != nil {
		w.Header().Set("WWW-Authenticate", "Bearer")
		return refuse(statusError{http.StatusUnauthorized, err})
	}
	noted.caller, noted.account = caller, g.admission.open(caller)
	ctx = budget.With(auth.WithCaller(ctx, caller), noted.account)
	err = g.admission.consider(noted.account, headBytes(r))
	if r.ProtoMajor == 1 && (noted.account.Refusal() != nil || g.admission.turns.crowded(caller)) {
		// An idle connection takes memory too, which nobody would be charged for.
		w.Header().Set("Connection", "close")
	}
	if err != nil {
		return refuse(err)
	}
	if noted.endTurn, err = g.admission.awaitTurn(ctx); err != nil {
		return refuse(err)
	}
	body := r.Body
	r.Body = chargedJSON{Reader: body, account: noted.account}
	params, err := readParams(w, r, caller)
	r.Body = body
	if err != nil {
		return refuse(err)
	}
	// Only now, so that a client who sends slowly holds no place.
	if err := g.admission.enter(); err != nil {
		return refuse(err)
	}
	leave := sync.OnceFunc(g.admission.leave)
	defer leave()
	if r.Method != http.MethodPost {
		w.Header().Set("Cache-Control", "no-store")
	}
	operation, refusal := g.prepare(ctx, params)
	switch {
	case refusal != nil:
		return statusOf(refusal.Errors[0].Extensions["code"], http.StatusOK), refusal
	case isSubscription(operation) && takesEvents(r):
		// A subscription has bounds of its own.
		leave()
		noted.endTurn()
		noted.endTurn = nil
		return g.serveSubscription(ctx, w, operation)
	case isSubscription(operation):
		return refuse(fault.Invalid("a subscription needs a WebSocket, or a POST with the header Accept: %s", eventsType))
	case r.Method != http.MethodPost && operation.Operation.Operation == ast.Mutation:
		w.Header().Set("Allow", http.MethodPost)
		return refuse(statusError{http.StatusMethodNotAllowed, fault.Invalid("a mutation must be sent with POST")})
	}
	noted.operation = operation.Operation
	return http.StatusOK, g.execute(ctx, operation)
}

// execute runs a query or mutation, whose fields share one deadline.
func (g *graphQL) execute(ctx context.Context, operation *graphql.OperationContext) *graphql.Response {
	ctx, cancel := g.Store.WithDeadline(ctx)
	defer cancel()
	next, ctx := g.exec.DispatchOperation(ctx, operation)
	return next(ctx)
}

// prepare parses and checks an operation, and returns the response that refuses it, if any.
func (g *graphQL) prepare(ctx context.Context, params *graphql.RawParams) (*graphql.OperationContext, *graphql.Response) {
	operation, problems := g.exec.CreateOperationContext(ctx, params)
	if problems != nil {
		return operation, g.exec.DispatchError(graphql.WithOperationContext(ctx, operation), problems[:min(len(problems), maxProblems)])
	}
	return operation, nil
}

func isSubscription(operation *graphql.OperationContext) bool {
	return operation.Operation.Operation == ast.Subscription
}

func authenticate(authority *auth.Authority, header string) (auth.Caller, error) {
	scheme, token, _ := strings.Cut(header, " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return auth.Caller{}, fault.New(fault.Unauthenticated, "send the header Authorization: Bearer TOKEN; `satchel token` makes a token")
	}
	return authority.Verify(strings.TrimSpace(token))
}
