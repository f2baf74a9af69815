package httpapi

import (
	"encoding/json"
	"errors"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"satchel/internal/budget"
	"satchel/internal/fault"
)

const (
	// A response that may not fit in the socket's buffer must be read in time.
	largeResponseBytes   = 32 << 10
	largeResponseTimeout = time.Minute
)

// statusError is a refusal of the HTTP request itself.
type statusError struct {
	status int
	error
}

// refuse answers a request that never reached the executor. Its error must be coded.
func refuse(err error) (int, *graphql.Response) {
	status := statusOf(fault.CodeOf(err), http.StatusBadRequest)
	if withStatus, has := errors.AsType[statusError](err); has {
		status, err = withStatus.status, withStatus.error
	}
	return status, &graphql.Response{Errors: gqlerror.List{{Message: err.Error(), Extensions: map[string]any{"code": fault.CodeOf(err)}}}}
}

// statusOf returns the status for a refusal that came before anything ran.
func statusOf(code any, otherwise int) int {
	switch code {
	case fault.RateLimited:
		return http.StatusTooManyRequests
	case fault.Unavailable:
		return http.StatusServiceUnavailable
	case fault.PersistedQueryNotFound:
		// After any other status, some clients do not look at the body, and so never send the query.
		return http.StatusOK
	}
	return otherwise
}

// encode returns a response's JSON in pieces. Its data is one of them, since that is JSON already and may be large.
func encode(response *graphql.Response) [3][]byte {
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
	return [3][]byte{head, response.Data, closingBrace}
}

var closingBrace = []byte("}")

// writeResponse sends a response as JSON. While the client reads, the account holds that and nothing else.
func writeResponse(w http.ResponseWriter, r *http.Request, account *budget.Account, status int, response *graphql.Response) {
	pieces := encode(response)
	size := len(pieces[0]) + len(pieces[1]) + len(pieces[2])
	if size > largeResponseBytes {
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(largeResponseTimeout))
		account.Keep(headBytes(r) + cap(pieces[0]) + cap(pieces[1]))
		chargeCompressor(w, r, account)
	}
	if status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", strconv.Itoa(max(int(math.Ceil(account.Debt().Seconds())), 1)))
	}
	w.Header()["Content-Length"] = []string{strconv.Itoa(size)}
	w.WriteHeader(status)
	for _, piece := range pieces {
		_, _ = w.Write(piece)
	}
}
