package apitest

import (
	"bytes"
	"encoding/json"
	"net/http"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"satchel/internal/auth"
	"satchel/internal/fault"
)

// Vars are a query's variables.
type Vars = map[string]any

// Client calls a server with one token. It is safe for concurrent use.
type Client struct {
	server *Server
	Token  string
}

// As returns a client with a role. The subject is a player's id, or a name for the history.
func (s *Server) As(role auth.Role, subject string) *Client {
	s.t.Helper()
	token, err := s.Authority.Sign(role, subject, time.Hour)
	if err != nil {
		s.t.Fatal(err)
	}
	return &Client{s, token}
}

// Admin returns an admin's client.
func (s *Server) Admin() *Client { return s.As(auth.Admin, "") }

// Response is a GraphQL response. Its numbers are json.Number.
type Response struct {
	Data   any
	Errors []struct {
		Message    string
		Path       []any
		Extensions struct {
			Code           fault.Code
			OperationIndex *int
		}
	}
	Extensions map[string]any

	t testing.TB
}

// Do sends a query. A failure of HTTP itself fails the test.
func (c *Client) Do(query string, variables Vars) *Response {
	t := c.server.t
	t.Helper()
	response := &Response{t: t}
	if err := c.post(query, variables, response); err != nil {
		t.Errorf("%s: %v", query, err)
	}
	return response
}

func (c *Client) post(query string, variables Vars, into *Response) error {
	body, err := json.Marshal(Vars{"query": query, "variables": variables})
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(c.server.t.Context(), http.MethodPost, c.server.URL+"/graphql", bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Authorization", "Bearer "+c.Token)
	answer, err := c.server.client.Do(request)
	if err != nil {
		return err
	}
	defer answer.Body.Close() //nolint:errcheck // only read
	decoder := json.NewDecoder(answer.Body)
	decoder.UseNumber()
	return decoder.Decode(into)
}

// Code returns the first error's code, or "" if there is none.
func (r *Response) Code() fault.Code {
	if len(r.Errors) == 0 {
		return ""
	}
	return r.Errors[0].Extensions.Code
}

// OK ends the test if the response has errors.
func (r *Response) OK() *Response {
	r.t.Helper()
	if len(r.Errors) > 0 {
		r.t.Fatalf("unexpected errors: %+v", r.Errors)
	}
	return r
}

// Refused checks that there is one error, with a code and a message that mentions the cause.
func (r *Response) Refused(code fault.Code, cause string) *Response {
	r.t.Helper()
	if len(r.Errors) != 1 || r.Code() != code || !strings.Contains(r.Errors[0].Message, cause) {
		r.t.Fatalf("want one %s error mentioning %q, got errors %+v and data %v", code, cause, r.Errors, r.Data)
	}
	return r
}

// Is checks that there are no errors, and that the data equals some JSON.
func (r *Response) Is(want string) {
	r.t.Helper()
	var wanted any
	decoder := json.NewDecoder(strings.NewReader(want))
	decoder.UseNumber()
	if err := decoder.Decode(&wanted); err != nil {
		r.t.Fatalf("%s: %v", want, err)
	}
	if !reflect.DeepEqual(r.OK().Data, wanted) {
		got, _ := json.Marshal(r.Data)
		r.t.Errorf("\n got %s\nwant %s", got, want)
	}
}

// At returns the data at a dotted path, such as "inventory.items.nodes.0.id", or nil.
func (r *Response) At(path string) any {
	value := r.Data
	for step := range strings.SplitSeq(path, ".") {
		list, isList := value.([]any)
		object, _ := value.(map[string]any)
		value = object[step]
		if index, err := strconv.Atoi(step); isList && err == nil && index < len(list) {
			value = list[index]
		}
	}
	return value
}

// Text returns the string at a path, and ends the test if there is none.
func (r *Response) Text(path string) string {
	r.t.Helper()
	text, is := r.OK().At(path).(string)
	if !is {
		r.t.Fatalf("no string at %s in %v", path, r.Data)
	}
	return text
}

// Int returns the whole number at a path, and ends the test if there is none.
func (r *Response) Int(path string) int64 {
	r.t.Helper()
	text, _ := r.OK().At(path).(json.Number)
	number, err := text.Int64()
	if err != nil {
		r.t.Fatalf("no whole number at %s in %v", path, r.Data)
	}
	return number
}
