package bench

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"time"

	"github.com/valyala/fasthttp"
)

const requestTimeout = 30 * time.Second

// ErrRefused means that the server does not accept the token.
var ErrRefused = errors.New("the server refused the token")

// Server is a GraphQL endpoint, and the token to call it with.
type Server struct {
	URL, Token string
}

// Client is one connection. It is lean because it often shares processors with what it measures.
type Client struct {
	host     fasthttp.HostClient
	request  fasthttp.Request
	response fasthttp.Response
	body     []byte
}

// Connect returns a client that dials on first use.
func (s Server) Connect() *Client {
	c := &Client{}
	c.request.SetRequestURI(s.URL)
	c.request.Header.SetMethod(fasthttp.MethodPost)
	c.request.Header.SetContentType("application/json")
	c.request.Header.Set("Authorization", "Bearer "+s.Token)
	uri := c.request.URI()
	c.host.IsTLS = string(uri.Scheme()) == "https"
	c.host.Addr, c.host.DialDualStack = fasthttp.AddMissingPort(string(uri.Host()), c.host.IsTLS), true
	// Sending a change twice would spoil the counts.
	c.host.ReadTimeout, c.host.MaxIdemponentCallAttempts = requestTimeout, 1
	return c
}

// Close ends the connection.
func (c *Client) Close() { c.host.CloseIdleConnections() }

// Send posts a query with variables, which are a format for the inside of a JSON object.
// It returns the response, valid until the next call, or an error if that has any.
func (c *Client) Send(query, variables string, args ...any) ([]byte, error) {
	c.body, _ = jsontext.AppendQuote(append(c.body[:0], `{"query":`...), query)
	c.body = append(fmt.Appendf(append(c.body, `,"variables":{`...), variables, args...), "}}"...)
	c.request.SetBodyRaw(c.body)
	if err := c.host.Do(&c.request, &c.response); err != nil {
		return nil, fmt.Errorf("reach %s: %w", c.request.URI(), err)
	}
	if c.response.StatusCode() == fasthttp.StatusUnauthorized {
		return nil, ErrRefused
	}
	body := c.response.Body()
	if c.response.StatusCode() != fasthttp.StatusOK || bytes.Contains(body, []byte(`"errors":[`)) {
		return nil, fmt.Errorf("HTTP %d: %.300s", c.response.StatusCode(), body)
	}
	return body, nil
}

// Ask is Send, decoding the response's data.
func Ask[Data any](c *Client, query, variables string, args ...any) (Data, error) {
	var response struct {
		Data Data `json:"data"`
	}
	body, err := c.Send(query, variables, args...)
	if err == nil {
		err = json.Unmarshal(body, &response, json.MatchCaseInsensitiveNames(true))
	}
	return response.Data, err
}

// quoted returns text as a JSON string.
func quoted(text string) string {
	encoded, _ := jsontext.AppendQuote(nil, text)
	return string(encoded)
}
