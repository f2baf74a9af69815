package cli

import (
	"context"
	"io"
	"log/slog"
	"time"

	"go.opentelemetry.io/otel"

	"satchel/internal/httpapi"
	"satchel/internal/quietlog"
	"satchel/internal/telemetry"
)

const traceFlushTimeout = 3 * time.Second

type logFlags struct {
	LogLevel  slog.Level `env:"SATCHEL_LOG_LEVEL" default:"info" placeholder:"LEVEL" help:"One of debug, info, warn and error; debug logs every request (default: ${default})."`
	LogFormat string     `env:"SATCHEL_LOG_FORMAT" default:"text" enum:"text,json" placeholder:"FORMAT" help:"One of ${enum} (default: ${default})."`
}

func (f *logFlags) logger(to io.Writer) *slog.Logger {
	options := &slog.HandlerOptions{Level: f.LogLevel}
	var handler slog.Handler = slog.NewTextHandler(to, options)
	if f.LogFormat == "json" {
		handler = slog.NewJSONHandler(to, options)
	}
	return slog.New(quietlog.New(telemetry.WithIDs(handler)))
}

// startTracing gives the API a tracer if the environment asks for one, and returns what flushes it.
func startTracing(ctx context.Context, config *httpapi.Config) (stop func(), err error) {
	provider, err := telemetry.StartTracing(ctx, release())
	if provider == nil {
		return func() {}, err
	}
	report := func(err error) { config.Log.Warn("traces could not be exported", "error", err) }
	otel.SetErrorHandler(otel.ErrorHandlerFunc(report))
	config.Tracer = provider.Tracer("satchel")
	return func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), traceFlushTimeout)
		defer cancel()
		if err := provider.Shutdown(ctx); err != nil {
			report(err)
		}
	}, nil
}
