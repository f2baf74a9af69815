package rig

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"reflect"
	"time"

	"satchel/internal/fault"
)

// Vars are a query's variables.
type Vars = map[string]any

var web = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}}

// Call sends a query as an admin and decodes its data. A GraphQL error comes back as a [fault.Error].
func (s *Server) Call(ctx context.Context, query string, variables Vars, data any) error {
	body, err := json.Marshal(Vars{"query": query, "variables": variables})
	if err != nil {
		return err
	}
	response, err := s.send(ctx, http.MethodPost, "/graphql", body, "application/json")
	if err != nil {
		return err
	}
	defer response.Body.Close() //nolint:errcheck // only read
	answer := struct {
		Data   any
		Errors []struct {
			Message    string
			Extensions struct{ Code fault.Code }
		}
	}{Data: data}
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil || answer.Errors == nil {
		return err
	}
	return fault.New(answer.Errors[0].Extensions.Code, "%s", answer.Errors[0].Message)
}

func (s *Server) send(ctx context.Context, method, path string, body []byte, accept string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, s.process.Load().URL+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", accept)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Authorization", "Bearer "+s.site.token)
	return web.Do(request)
}

// Status returns the HTTP status of a GET, or 0 if nothing answers.
func (s *Server) Status(path string) int {
	response, err := s.send(s.site.t.Context(), http.MethodGet, path, nil, "*/*")
	if err != nil {
		return 0
	}
	_ = response.Body.Close()
	return response.StatusCode
}

// Must is Call for a query that is safe to repeat and has to succeed. It retries after UNAVAILABLE.
func (s *Server) Must(query string, variables Vars, data any) {
	t := s.site.t
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), Patience)
	defer cancel()
	err := s.Call(ctx, query, variables, data)
	for ; fault.CodeOf(err) == fault.Unavailable; err = s.Call(ctx, query, variables, data) {
		time.Sleep(50 * time.Millisecond)
	}
	if err != nil {
		t.Fatalf("%s: %v", query, err)
	}
}

// Expect is Must, and checks that the data equals some JSON.
func (s *Server) Expect(query, want string) {
	t := s.site.t
	t.Helper()
	var got, wanted any
	Check(t, json.Unmarshal([]byte(want), &wanted))
	if s.Must(query, nil, &got); !reflect.DeepEqual(got, wanted) {
		t.Errorf("%s\n got %v\nwant %v", query, got, wanted)
	}
}

// CreatePlayers adds players.
func (s *Server) CreatePlayers(ids ...string) {
	s.site.t.Helper()
	for _, id := range ids {
		s.Must(`mutation($id: ID!) { createPlayer(id: $id) { id } }`, Vars{"id": id}, nil)
	}
}
