package httpapi

import (
	"bytes"
	jsonv1 "encoding/json"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strings"

	"github.com/99designs/gqlgen/graphql"

	"satchel/internal/attr"
	"satchel/internal/auth"
	"satchel/internal/fault"
	"satchel/resolvers/model"
)

// Bounds on one request's body. That of a caller who edits the catalog is larger, for uploading one.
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
	Query         string     `json:"query"`
	OperationName string     `json:"operationName"`
	Variables     jsonObject `json:"variables"`
	Extensions    jsonObject `json:"extensions"`
}

// jsonObject is an object in any of the forms that clients give to variables and extensions.
type jsonObject map[string]any

// UnmarshalJSONFrom implements [json.UnmarshalerFrom]. It also takes an object inside a string, as a URL has it,
// because Unity's JsonUtility cannot encode a dictionary.
func (o *jsonObject) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	var value any
	if err := json.UnmarshalDecode(decoder, &value); err != nil {
		return err
	}
	if text, isText := value.(string); isText {
		return o.parse("the string in variables or extensions", text)
	}
	return o.set(value)
}

// parse reads an object's JSON, or no text at all.
func (o *jsonObject) parse(what, text string) error {
	if text == "" {
		return nil
	}
	var value any
	if err := json.Unmarshal([]byte(text), &value, exactNumbers); err != nil {
		return badJSON(what, err)
	}
	return o.set(value)
}

func (o *jsonObject) set(value any) error {
	members, isObject := value.(map[string]any)
	if !isObject && value != nil && !model.IsEmptyTable(value) {
		return fault.Invalid("variables and extensions are JSON objects, and %s is not", model.Shown(value))
	}
	*o = members
	return nil
}

func readParams(w http.ResponseWriter, r *http.Request, caller auth.Caller) (*graphql.RawParams, error) {
	var p params
	var err error
	if r.Method == http.MethodPost {
		err = p.readBody(w, r, caller)
	} else {
		err = p.readURL(r.URL)
	}
	if err == nil && p.Query == "" && p.Extensions["persistedQuery"] == nil {
		err = fault.Invalid("the request has no query")
	}
	return p.raw(), err
}

func (p *params) raw() *graphql.RawParams {
	// gqlgen would not take a persisted query's version as 1.0.
	if persisted, _ := attr.Normalize(p.Extensions["persistedQuery"]); persisted != nil {
		p.Extensions["persistedQuery"] = persisted
	}
	return &graphql.RawParams{Query: p.Query, OperationName: p.OperationName, Variables: p.Variables, Extensions: p.Extensions}
}

func (p *params) readURL(address *url.URL) error {
	// URL.Query would drop a malformed parameter in silence, and the query would run without its variables.
	query, err := url.ParseQuery(address.RawQuery)
	if err != nil {
		return fault.Invalid("the URL's parameters must be percent-encoded: %v", err)
	}
	p.Query, p.OperationName = query.Get("query"), query.Get("operationName")
	if err := p.Variables.parse("the URL parameter variables", query.Get("variables")); err != nil {
		return err
	}
	return p.Extensions.parse("the URL parameter extensions", query.Get("extensions"))
}

func (p *params) readBody(w http.ResponseWriter, r *http.Request, caller auth.Caller) error {
	if err := checkBodyFormat(r.Header); err != nil {
		return statusError{http.StatusUnsupportedMediaType, err}
	}
	limit := int64(MaxBodyBytes)
	if caller.EditsCatalog() {
		limit = MaxAdminBodyBytes
	}
	err := json.UnmarshalRead(&withoutByteOrderMark{Reader: http.MaxBytesReader(w, r.Body, limit)}, p, exactNumbers)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return statusError{http.StatusRequestEntityTooLarge, fault.Limit("a request's body takes at most %d bytes", limit)}
	}
	return badJSON("the body", err)
}

func checkBodyFormat(header http.Header) error {
	// Roblox offers to compress a body, which would otherwise be reported as bad JSON.
	if header.Get("Content-Encoding") == "gzip" {
		return fault.Invalid("send the body uncompressed, with no Content-Encoding")
	}
	contentType := header.Get("Content-Type")
	if contentType == jsonType {
		return nil
	}
	mediaType, options, _ := mime.ParseMediaType(contentType)
	charset := strings.ToLower(options["charset"])
	if mediaType != jsonType || charset != "" && charset != "utf-8" && charset != "utf8" {
		return fault.Invalid("send the header Content-Type: %s, and UTF-8, in place of %.80q", jsonType, contentType)
	}
	return nil
}

// withoutByteOrderMark turns the mark that .NET's writers put before UTF-8 into spaces, which JSON allows.
type withoutByteOrderMark struct {
	io.Reader
	begun bool
}

func (r *withoutByteOrderMark) Read(into []byte) (int, error) {
	const mark = "\uFEFF"
	if r.begun {
		return r.Reader.Read(into)
	}
	r.begun = true
	n, err := io.ReadAtLeast(r.Reader, into, len(mark))
	if bytes.HasPrefix(into[:n], []byte(mark)) {
		copy(into, "   ")
	}
	return n, err
}

func badJSON(what string, err error) error {
	// A refusal can come from inside the decoder, as the budget's does from the body's reader.
	if refusal, is := errors.AsType[*fault.Error](err); is {
		return refusal
	}
	if semantic, is := errors.AsType[*json.SemanticError](err); is {
		return fault.Invalid("%s has the wrong kind of JSON value at %.80q; a request is one object with query, variables and operationName",
			what, semantic.JSONPointer)
	}
	if err != nil {
		return fault.Invalid("%s is not valid JSON: %.200s", what, strings.TrimPrefix(err.Error(), "jsontext: "))
	}
	return nil
}
