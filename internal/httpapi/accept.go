package httpapi

import (
	"net/http"
	"strings"
)

const (
	jsonType     = "application/json"
	responseType = "application/graphql-response+json"
	eventsType   = "text/event-stream"
)

// mediaTypeFor returns the type of a response that is not a stream.
func mediaTypeFor(r *http.Request) string {
	if accepts(r, responseType) {
		return responseType
	}
	return jsonType
}

// takesEvents reports whether the client can follow a subscription.
func takesEvents(r *http.Request) bool { return r.Method == http.MethodPost && accepts(r, eventsType) }

// takesOnlyEvents reports whether even a query must be answered with events. Some clients, such as urql, list
// events beside JSON in every request.
func takesOnlyEvents(r *http.Request) bool {
	return takesEvents(r) && !accepts(r, jsonType) && !accepts(r, responseType)
}

func accepts(r *http.Request, mediaType string) bool {
	return strings.Contains(r.Header.Get("Accept"), mediaType)
}
