package httpapi

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"satchel/internal/auth"
	"satchel/internal/fault"
	"satchel/internal/telemetry"
	"satchel/resolvers"
)

const (
	jsonType     = "application/json"
	responseType = "application/graphql-response+json"
	eventsType   = "text/event-stream"

	// maxProblems is how many of a document's mistakes are reported.
	maxProblems = 20
	// A response that may not fit in the socket's buffer must be read in time.
	largeResponseBytes   = 32 << 10
	largeResponseTimeout = time.Minute
)

// graphQL follows the GraphQL over HTTP specification. gqlgen's own transports encode every
// response twice, and answer some bad requests with 200.
type graphQL struct {
	Config
	exec      *resolvers.Executor
	admission *admission
	streams   *streams
}

// statusError is a refusal of the HTTP request itself.
type statusError struct {
	status int
	error
}

func (g *graphQL) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	ctx := telemetry.Identify(w, r)
	if r.Method == http.MethodGet && strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
		g.serveSocket(w, r.WithContext(ctx))
		return
	}
	mediaType := jsonType
	if strings.Contains(r.Header.Get("Accept"), responseType) {
		mediaType = responseType
	}
	w.Header()["Content-Type"] = []string{mediaType + "; charset=utf-8"}
	ctx, noted := g.begin(ctx, r)
	defer func() {
		if noted.giveBack != nil {
			noted.giveBack()
		}
	}()
	status, response := g.answer(ctx, w, r, &noted)
	g.record(ctx, &noted, response)
	switch {
	case response == nil:
		return // The client has gone, or was sent events.
	case status == http.StatusOK && response.Data == nil && mediaType == responseType:
		status = http.StatusBadRequest
	case status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", "1")
	}
	writeResponse(w, status, response)
}

func (g *graphQL) answer(ctx context.Context, w http.ResponseWriter, r *http.Request, noted *exchange) (int, *graphql.Response) {
	ctx = graphql.StartOperationTrace(ctx) // Before any wait: this is when a change counts as having arrived.
	caller, err := authenticate(g.Authority, r.Header.Get("Authorization"))
	if err != nil {
		w.Header().Set("WWW-Authenticate", "Bearer")
		return refuse(statusError{http.StatusUnauthorized, err})
	}
	noted.caller, ctx = caller, auth.WithCaller(ctx, caller)
	if err := g.admission.consider(caller); err != nil {
		return refuse(err)
	}
	if !wantsEvents(r) {
		if noted.giveBack, err = g.admission.hold(ctx, caller, false); err != nil {
			return refuse(err)
		}
	}
	params, err := readParams(w, r, caller)
	if err != nil {
		return refuse(err)
	}
	if wantsEvents(r) {
		return g.serveEvents(ctx, w, params)
	}
	// Only now, so that a client who sends slowly holds no place.
	if err := g.admission.enter(); err != nil {
		return refuse(err)
	}
	defer g.admission.leave()
	if r.Method != http.MethodPost {
		w.Header().Set("Cache-Control", "no-store")
	}
	operation, refusal := g.prepare(ctx, params)
	switch {
	case refusal != nil:
		return http.StatusOK, refusal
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

func wantsEvents(r *http.Request) bool {
	return r.Method == http.MethodPost && strings.Contains(r.Header.Get("Accept"), eventsType)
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

// refuse answers a request that never reached the executor. Its error must be coded.
func refuse(err error) (int, *graphql.Response) {
	status := http.StatusBadRequest
	if withStatus, has := errors.AsType[statusError](err); has {
		status, err = withStatus.status, withStatus.error
	}
	return status, &graphql.Response{Errors: gqlerror.List{{Message: err.Error(), Extensions: map[string]any{"code": fault.CodeOf(err)}}}}
}

// writeResponse copies the data as it is, since it is already JSON.
func writeResponse(w http.ResponseWriter, status int, response *graphql.Response) {
	head := append(make([]byte, 0, 16), '{')
	member := func(name string, value any) {
		encoded, _ := json.Marshal(value) // Satchel's own errors and extensions always encode.
		head = append(append(append(head, name...), encoded...), ',')
	}
	if len(response.Errors) > 0 {
		member(`"errors":`, response.Errors)
	}
	if len(response.Extensions) > 0 {
		member(`"extensions":`, response.Extensions)
	}
	if response.Data == nil {
		head = head[:len(head)-1]
	} else {
		head = append(head, `"data":`...)
	}
	response.Data = append(response.Data, '}')
	size := len(head) + len(response.Data)
	if size > largeResponseBytes {
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(largeResponseTimeout))
	}
	w.Header()["Content-Length"] = []string{strconv.Itoa(size)}
	w.WriteHeader(status)
	_, _ = w.Write(head)
	_, _ = w.Write(response.Data)
}
