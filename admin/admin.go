// Package admin is the dashboard.
package admin

import "net/http"

// Mount adds the dashboard's routes.
func Mount(*http.ServeMux) {}
