package rig

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"iter"
	"net/http"
)

// Subscribe yields the data of a subscription over server-sent events, until it ends for any reason.
func Subscribe[Data any](ctx context.Context, s *Server, query string, variables Vars) iter.Seq[*Data] {
	return func(yield func(*Data) bool) {
		body, _ := json.Marshal(Vars{"query": query, "variables": variables}) // The variables are plain values.
		response, err := s.send(ctx, http.MethodPost, "/graphql", body, "text/event-stream")
		if err != nil {
			return
		}
		defer response.Body.Close() //nolint:errcheck // only read
		for lines := bufio.NewScanner(response.Body); lines.Scan(); {
			var event struct{ Data *Data }
			text, isData := bytes.CutPrefix(lines.Bytes(), []byte("data: "))
			if isData && (json.Unmarshal(text, &event) != nil || event.Data == nil || !yield(event.Data)) {
				return
			}
		}
	}
}
