package httpapi

import (
	"cmp"
	jsonv1 "encoding/json"
	"errors"
	"mime"
	"net/http"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"satchel/internal/auth"
	"satchel/internal/fault"
)

// Bounds on one request's body. An admin's is larger, for uploading a catalog.
const (
	MaxBodyBytes      = 1 << 20
	MaxAdminBodyBytes = 64 << 20
)

// exactNumbers keeps numbers as their text, so that no integer passes through a float.
var exactNumbers = json.WithUnmarshalers(json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, value *any) error {
	if decoder.PeekKind() != '0' {
		return errors.ErrUnsupported
	}
	text, err := decoder.ReadValue()
	*value = jsonv1.Number(text)
	return err
}))

type params struct {
	Query         string         `json:"query"`
	OperationName string         `json:"operationName"`
	Variables     map[string]any `json:"variables"`
	Extensions    map[string]any `json:"extensions"`
}

func readParams(w http.ResponseWriter, r *http.Request, role auth.Role) (*graphql.RawParams, error) {
	var p params
	var err error
	if r.Method == http.MethodPost {
		err = p.readBody(w, r, role)
	} else {
		query := r.URL.Query()
		p.Query, p.OperationName = query.Get("query"), query.Get("operationName")
		err = cmp.Or(readParameter(query.Get("variables"), &p.Variables), readParameter(query.Get("extensions"), &p.Extensions))
	}
	if err == nil && p.Query == "" && p.Extensions["persistedQuery"] == nil {
		err = fault.Invalid("the request has no query")
	}
	return p.raw(), err
}

func (p *params) raw() *graphql.RawParams {
	return &graphql.RawParams{Query: p.Query, OperationName: p.OperationName, Variables: p.Variables, Extensions: p.Extensions}
}

func (p *params) readBody(w http.ResponseWriter, r *http.Request, role auth.Role) error {
	if header := r.Header.Get("Content-Type"); header != jsonType {
		mediaType, options, _ := mime.ParseMediaType(header)
		if mediaType != jsonType || !strings.EqualFold(cmp.Or(options["charset"], "utf-8"), "utf-8") {
			return statusError{http.StatusUnsupportedMediaType, fault.Invalid("send the header Content-Type: %s, and UTF-8", jsonType)}
		}
	}
	limit := int64(MaxBodyBytes)
	if role == auth.Admin {
		limit = MaxAdminBodyBytes
	}
	err := json.UnmarshalRead(http.MaxBytesReader(w, r.Body, limit), p, exactNumbers)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return statusError{http.StatusRequestEntityTooLarge, fault.Limit("a request's body takes at most %d bytes", limit)}
	}
	return badJSON("the body", err)
}

func readParameter(text string, into *map[string]any) error {
	return badJSON("a URL parameter", json.Unmarshal([]byte(cmp.Or(text, "null")), into, exactNumbers))
}

func badJSON(what string, err error) error {
	if semantic, is := errors.AsType[*json.SemanticError](err); is {
		return fault.Invalid("%s has the wrong kind of JSON value at %.80q; a request is one object with query, variables and operationName",
			what, semantic.JSONPointer)
	}
	if err != nil {
		return fault.Invalid("%s is not valid JSON: %.200s", what, strings.TrimPrefix(err.Error(), "jsontext: "))
	}
	return nil
}
