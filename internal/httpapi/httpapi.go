// Package httpapi serves Satchel's API over HTTP.
package httpapi

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/pprof"
	"slices"
	"time"

	"github.com/rs/cors"
	"go.opentelemetry.io/otel/trace"

	"satchel/admin"
	"satchel/internal/auth"
	"satchel/internal/livecatalog"
	"satchel/internal/playground"
	"satchel/internal/telemetry"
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
	// Metrics default to new ones. Tracer is nil unless traces are exported.
	Metrics *telemetry.Metrics
	Tracer  trace.Tracer

	// Origins are the other sites whose pages may call the API, such as https://*.example.com.
	Origins []string
	// PlayerOperations, if set, are all that players may run.
	PlayerOperations resolvers.AllowList
	// PlayerRate is the requests a second that one player may make, or 0 for any number.
	PlayerRate int
	// MemoryBudget is the bytes that requests may hold together. It defaults to [budget.DefaultBytes].
	MemoryBudget int
	// MaxInFlight defaults to DefaultMaxInFlight.
	MaxInFlight int
	// StreamTimeout defaults to DefaultStreamTimeout.
	StreamTimeout time.Duration
}

// API is the handler of every route.
type API struct {
	http.Handler
	streams *streams
}

// EndStreams ends every subscription and WebSocket, once the queries and mutations on it are
// answered, and refuses new ones. An [http.Server] that shuts down does not do this.
func (a *API) EndStreams() { a.streams.end() }

// New returns the API.
func New(config Config) *API {
	config.StreamTimeout = cmp.Or(config.StreamTimeout, DefaultStreamTimeout)
	if config.Metrics == nil {
		config.Metrics = telemetry.NewMetrics()
	}
	routes, streams := http.NewServeMux(), newStreams()
	exec := resolvers.NewExecutor(config.Store, config.Catalogs, config.Log)
	exec.PlayerOperations = config.PlayerOperations
	admission := newAdmission(config)
	config.Metrics.ExpectRequests(resolvers.Schema())
	config.Metrics.ReportBudget(admission.budget.Held)
	api := compressing(&graphQL{config, exec, admission, streams})
	if len(config.Origins) > 0 {
		api = cors.New(cors.Options{
			AllowedOrigins: config.Origins, AllowedHeaders: []string{"*"}, ExposedHeaders: []string{"Retry-After", telemetry.RequestIDHeader},
			MaxAge: int(time.Hour.Seconds()),
		}).Handler(api)
		routes.Handle("OPTIONS /graphql", api)
	}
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
	routes.Handle("GET /metrics", only(config.Authority, config.Metrics,
		auth.Reader, auth.Designer, auth.Support, auth.Server, auth.Admin))
	routes.Handle("GET /debug/pprof/", only(config.Authority, http.HandlerFunc(pprof.Index), auth.Admin))
	routes.Handle("GET /debug/pprof/profile", only(config.Authority, http.HandlerFunc(pprof.Profile), auth.Admin))
	return &API{routes, streams}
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
