package httpapi

import (
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/executor"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"satchel/internal/auth"
	"satchel/internal/fault"
)

const (
	jsonType     = "application/json"
	responseType = "application/graphql-response+json"
)

// graphQL follows the GraphQL over HTTP specification. gqlgen's own transports encode every
// response twice, and answer some bad requests with 200.
type graphQL struct {
	exec      *executor.Executor
	authority *auth.Authority
}

// statusError is a refusal of the HTTP request itself.
type statusError struct {
	status int
	error
}

func (g *graphQL) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	mediaType := jsonType
	if strings.Contains(r.Header.Get("Accept"), responseType) {
		mediaType = responseType
	}
	w.Header()["Content-Type"] = []string{mediaType + "; charset=utf-8"}
	status, response := g.answer(w, r)
	if response == nil {
		return // The client has gone.
	}
	if status == http.StatusOK && response.Data == nil && mediaType == responseType {
		status = http.StatusBadRequest
	}
	writeResponse(w, status, response)
}

func (g *graphQL) answer(w http.ResponseWriter, r *http.Request) (int, *graphql.Response) {
	caller, err := authenticate(g.authority, r.Header.Get("Authorization"))
	if err != nil {
		w.Header().Set("WWW-Authenticate", "Bearer")
		return refuse(statusError{http.StatusUnauthorized, err})
	}
	params, err := readParams(w, r, caller.Role)
	if err != nil {
		return refuse(err)
	}
	ctx := graphql.StartOperationTrace(auth.WithCaller(r.Context(), caller))
	operation, problems := g.exec.CreateOperationContext(ctx, params)
	if problems != nil {
		return http.StatusOK, g.exec.DispatchError(graphql.WithOperationContext(ctx, operation), problems)
	}
	if r.Method != http.MethodPost {
		w.Header().Set("Cache-Control", "no-store")
		if operation.Operation.Operation == ast.Mutation {
			w.Header().Set("Allow", http.MethodPost)
			return refuse(statusError{http.StatusMethodNotAllowed, fault.Invalid("a mutation must be sent with POST")})
		}
	}
	next, ctx := g.exec.DispatchOperation(ctx, operation)
	return http.StatusOK, next(ctx)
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
	tail := append(response.Data, '}')
	w.Header()["Content-Length"] = []string{strconv.Itoa(len(head) + len(tail))}
	w.WriteHeader(status)
	_, _ = w.Write(head)
	_, _ = w.Write(tail)
}
