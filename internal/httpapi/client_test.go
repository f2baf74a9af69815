package httpapi_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"reflect"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"satchel/internal/apitest"
	"satchel/internal/fault"
)

type object = map[string]any

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("\n got %v\nwant %v", got, want)
	}
}

// stream returns an operation's next response, then io.EOF if it is complete, or another error if it was cut.
type stream func() (*apitest.Response, error)

func (s stream) data(t *testing.T) string {
	t.Helper()
	response, err := s()
	if err != nil || len(response.Errors) > 0 {
		t.Fatalf("got %+v, %v; want data", response, err)
	}
	return string(must(json.Marshal(response.Data)))
}

func (s stream) endsWith(t *testing.T, code fault.Code, cause string) {
	t.Helper()
	response, err := s()
	if err != nil || response.Code() != code || !strings.Contains(response.Errors[0].Message, cause) {
		t.Fatalf("got %+v, %v; want %s mentioning %q", response, err, code, cause)
	}
	_, err = s()
	same(t, err, io.EOF)
}

type opener func(t *testing.T, server *apitest.Server, token, query string) stream

func overBothTransports(t *testing.T, test func(*testing.T, opener)) {
	t.Parallel()
	for name, open := range map[string]opener{"WebSocket": overSocket, "SSE": overEvents} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, open)
		})
	}
}

func post(t *testing.T, server *apitest.Server, token, accept string, body object) *http.Response {
	request := must(http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL+"/graphql", bytes.NewReader(must(json.Marshal(body)))))
	request.Header = http.Header{"Accept": {accept}, "Content-Type": {"application/json"}, "Authorization": {"Bearer " + token}}
	answer := must(http.DefaultClient.Do(request))
	t.Cleanup(func() { _ = answer.Body.Close() })
	return answer
}

func overEvents(t *testing.T, server *apitest.Server, token, query string) stream {
	lines := bufio.NewReader(post(t, server, token, "text/event-stream", object{"query": query}).Body) //nolint:bodyclose // post does
	return func() (response *apitest.Response, _ error) {
		for {
			line, err := lines.ReadString('\n')
			switch data, isData := strings.CutPrefix(line, "data: "); {
			case err != nil:
				return nil, io.ErrUnexpectedEOF
			case line == "event: complete\n":
				return nil, io.EOF
			case isData:
				err = json.Unmarshal([]byte(data), &response)
				return response, err
			}
		}
	}
}

type socket struct {
	*websocket.Conn
	t *testing.T
	// refused is set by an error message, which ends its operation with no complete.
	refused *bool
}

func tryDial(t *testing.T, server *apitest.Server, header http.Header) (socket, error) {
	conn, _, err := websocket.Dial(t.Context(), server.URL+"/graphql", //nolint:bodyclose // Dial does
		&websocket.DialOptions{Subprotocols: []string{"graphql-transport-ws"}, HTTPHeader: header})
	if err == nil {
		conn.SetReadLimit(-1)
		t.Cleanup(func() { _ = conn.CloseNow() })
	}
	return socket{conn, t, new(bool)}, err
}

func dial(t *testing.T, server *apitest.Server, token string) socket {
	s := must(tryDial(t, server, nil))
	s.send("connection_init", "", object{"Authorization": "Bearer " + token})
	return s
}

// send leaves a failure for the next read to report.
func (s socket) send(kind, id string, payload object) {
	_ = wsjson.Write(s.t.Context(), s.Conn, object{"type": kind, "id": id, "payload": payload})
}

func (s socket) next() (*apitest.Response, error) {
	if *s.refused {
		*s.refused = false
		return nil, io.EOF
	}
	for {
		var message struct {
			Type    string
			Payload json.RawMessage
		}
		response := new(apitest.Response)
		switch err := wsjson.Read(s.t.Context(), s.Conn, &message); {
		case err != nil:
			return nil, err
		case message.Type == "next":
			return response, json.Unmarshal(message.Payload, response)
		case message.Type == "error":
			*s.refused = true
			return response, json.Unmarshal(message.Payload, &response.Errors)
		case message.Type == "complete":
			return nil, io.EOF
		}
	}
}

func (s socket) closesWith(code websocket.StatusCode) {
	s.t.Helper()
	_, err := s.next()
	same(s.t, websocket.CloseStatus(err), code)
}

func overSocket(t *testing.T, server *apitest.Server, token, query string) stream {
	s := dial(t, server, token)
	s.send("subscribe", "1", object{"query": query})
	return s.next
}
