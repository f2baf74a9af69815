// Package httpapi serves Satchel's API over HTTP.
package httpapi

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/pprof"
	"slices"
	"time"

	"satchel/admin"
	"satchel/internal/auth"
	"satchel/internal/livecatalog"
	"satchel/internal/playground"
	"satchel/resolvers"
	"satchel/store"
)

const readinessTimeout = 2 * time.Second

// Config is what the API is made of.
type Config struct {
	Store     *store.Store
	Catalogs  livecatalog.Source
	Authority *auth.Authority
	Log       *slog.Logger
}

// New returns the handler of every route.
func New(config Config) http.Handler {
	routes := http.NewServeMux()
	api := &graphQL{resolvers.NewExecutor(config.Store, config.Catalogs, config.Log), config.Authority}
	routes.Handle("POST /graphql", api)
	routes.Handle("GET /graphql", api)
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, "ok") })
	routes.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), readinessTimeout)
		defer cancel()
		if config.Store.Ping(ctx) != nil {
			http.Error(w, "MongoDB does not answer", http.StatusServiceUnavailable)
			return
		}
		_, _ = fmt.Fprintln(w, "ok")
	})
	playground.Mount(routes)
	admin.Mount(routes)
	routes.Handle("GET /debug/pprof/", only(config.Authority, http.HandlerFunc(pprof.Index), auth.Admin))
	routes.Handle("GET /debug/pprof/profile", only(config.Authority, http.HandlerFunc(pprof.Profile), auth.Admin))
	return routes
}

// only keeps a route for some roles.
func only(authority *auth.Authority, next http.Handler, roles ...auth.Role) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch caller, err := authenticate(authority, r.Header.Get("Authorization")); {
		case err != nil:
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, err.Error(), http.StatusUnauthorized)
		case !slices.Contains(roles, caller.Role):
			http.Error(w, fmt.Sprintf("the role %s may not use this", caller.Role), http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}
