package httpapi_test

import (
	"net/http"
	"strings"
	"testing"

	"satchel/internal/apitest"
	"satchel/internal/auth"
	"satchel/internal/httpapi"
)

func TestAllStaffReadMetricsAndOnlyThoseWhoEditTheCatalogUpload(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t, apitest.Config{Catalog: oneSword})
	file := strings.Repeat("x", httpapi.MaxBodyBytes)
	upload := object{"query": `{ viewer { id } }`, "variables": object{"file": file}}
	for role, want := range map[auth.Role]struct{ metrics, upload int }{
		auth.Player:   {http.StatusForbidden, http.StatusRequestEntityTooLarge},
		auth.Reader:   {http.StatusOK, http.StatusRequestEntityTooLarge},
		auth.Designer: {http.StatusOK, http.StatusOK},
	} {
		token := server.As(role, "ann").Token
		scrape := must(http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL+"/metrics", nil))
		scrape.Header.Set("Authorization", "Bearer "+token)
		metrics := must(http.DefaultClient.Do(scrape)) //nolint:bodyclose // the next line does
		same(t, metrics.Body.Close(), nil)
		same(t, metrics.StatusCode, want.metrics)
		answer := post(t, server, token, "application/json", upload) //nolint:bodyclose // post does
		same(t, answer.StatusCode, want.upload)
	}
}
