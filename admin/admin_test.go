package admin

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

func get(t *testing.T, target, tag string) *httptest.ResponseRecorder {
	t.Helper()
	routes := http.NewServeMux()
	Mount(routes)
	request, response := httptest.NewRequestWithContext(t.Context(), http.MethodGet, target, nil), httptest.NewRecorder()
	request.Header.Set("If-None-Match", tag)
	routes.ServeHTTP(response, request)
	return response
}

func TestFilesHaveTheirTypeAndThePolicy(t *testing.T) {
	t.Parallel()
	for target, mediaType := range map[string]string{
		"/":                     "text/html; charset=utf-8",
		"/static/app.js":        "text/javascript; charset=utf-8",
		"/static/css/theme.css": "text/css; charset=utf-8",
		"/static/logo.svg":      "image/svg+xml",
	} {
		response := get(t, target, "")
		header := response.Header()
		if response.Code != http.StatusOK || header.Get("Content-Type") != mediaType || header.Get("Content-Security-Policy") != contentPolicy {
			t.Errorf("%s: %d %v", target, response.Code, header)
		}
		if again := get(t, target, header.Get("ETag")); again.Code != http.StatusNotModified {
			t.Errorf("%s with its tag: %d", target, again.Code)
		}
	}
}

func TestOtherPathsAreNotFound(t *testing.T) {
	t.Parallel()
	for _, target := range []string{"/players", "/page.html", "/static", "/static/", "/static/lib/", "/static/none.js"} {
		if response := get(t, target, ""); response.Code != http.StatusNotFound {
			t.Errorf("%s: %d", target, response.Code)
		}
	}
}
