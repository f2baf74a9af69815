//go:build unix

package cli_test

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
)

// send returns the status and body of a request. Headers are written "Name: value".
func send(t *testing.T, method, url, body string, headers ...string) (int, string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.Close = true
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close() //nolint:errcheck // only read
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, string(answer)
}

// ask returns the JSON of a query's data, or else the code of its first error.
func (s *server) ask(token, query string) string {
	s.t.Helper()
	body, _ := json.Marshal(map[string]string{"query": query})
	_, answer := send(s.t, http.MethodPost, s.URL+"/graphql", string(body), "Authorization: Bearer "+token, "Content-Type: application/json")
	response := decode[struct {
		Data   json.RawMessage
		Errors []struct{ Extensions struct{ Code string } }
	}](s.t, answer)
	if len(response.Errors) > 0 {
		return response.Errors[0].Extensions.Code
	}
	return string(response.Data)
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return value
}
