package cli

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"satchel/internal/budget"
	"satchel/internal/httpapi"
	"satchel/store"
)

const (
	// shutdownGrace outlasts any request that has been accepted.
	shutdownGrace = store.DefaultTimeout + 5*time.Second
	// maxHeaderBytes bounds what a client who has not signed in can make the server hold. It includes the URL.
	maxHeaderBytes = 64 << 10
)

// addressOf returns a URL at which this machine reaches the listener.
func addressOf(listener net.Listener) string {
	host, port, _ := net.SplitHostPort(listener.Addr().String())
	if net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return "http://" + net.JoinHostPort(host, port)
}

// serve answers requests until ctx ends, then finishes those that it has accepted.
func serve(ctx context.Context, listener net.Listener, config httpapi.Config, meanwhile ...func(context.Context)) error {
	var following sync.WaitGroup
	defer following.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	for _, work := range append(meanwhile, config.Catalogs.Follow) {
		following.Go(func() { work(ctx) })
	}
	following.Go(func() { paceCollector(ctx, cmp.Or(config.MemoryBudget, budget.DefaultBytes)) })
	api := httpapi.New(config)
	server := &http.Server{
		Handler: api, ErrorLog: slog.NewLogLogger(config.Log.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute,
		MaxHeaderBytes: maxHeaderBytes,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	following.Go(api.EndStreams)
	return server.Shutdown(grace)
}
