package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"syscall"
	"time"

	"satchel/internal/auth"
	"satchel/internal/budget"
	"satchel/internal/httpapi"
	"satchel/internal/jobs"
	"satchel/internal/livecatalog"
	"satchel/internal/sample"
	"satchel/internal/telemetry"
	"satchel/store"
)

const linkLifetime = 24 * time.Hour

type serveCommand struct {
	Listen      string        `env:"SATCHEL_LISTEN" default:"127.0.0.1:8080" placeholder:"ADDRESS" help:"Where to listen (default: ${default})."`
	HistoryDays uint16        `env:"SATCHEL_HISTORY_DAYS" placeholder:"DAYS" help:"Delete history older than this many days (default: keep it for ever). Give every server the same."`
	Watch       bool          `env:"SATCHEL_WATCH" help:"Reload the --catalog files whenever they are saved, on a designer's own machine. --demo implies it."`
	Data        databaseFlags `embed:""`
	Access      accessFlags   `embed:"" group:"Access"`
	Load        loadFlags     `embed:"" group:"Load"`
	Log         logFlags      `embed:"" group:"Logs"`
}

func (s *serveCommand) Help() string {
	return `The --catalog files are read at the start, and again on SIGHUP or the mutation reloadCatalog.

Examples:

    satchel --demo
    satchel --catalog ./catalog --watch
    satchel --catalog ./catalog --mongo-uri mongodb://127.0.0.1 --listen :8080`
}

func (s *serveCommand) Run(ctx context.Context, c console) error {
	if s.Watch && s.Data.Catalog == "" && !s.Data.Demo {
		return errors.New("--watch needs the --catalog files to watch")
	}
	// From now on, so that a SIGHUP during a slow start does not end the process.
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	defer signal.Stop(hangups)
	s.Data.serving = true
	c.log, c.metrics = s.Log.logger(c.err), telemetry.NewMetrics()
	slog.SetDefault(c.log)
	config := httpapi.Config{
		Log: c.log, Metrics: c.metrics, PlayerRate: int(s.Load.PlayerRate), MaxInFlight: int(s.Load.MaxInFlight),
		MemoryBudget: int(s.Load.MemoryBudget) << 20,
	}
	if config.MemoryBudget < budget.MinBytes {
		return fmt.Errorf("--memory-budget is in MiB, and at least %d", budget.MinBytes>>20)
	}
	stopTracing, err := startTracing(ctx, &config)
	if err != nil {
		return fmt.Errorf("start tracing: %w", err)
	}
	defer stopTracing()
	if config.Authority, err = s.Data.Folder.authority(); err != nil {
		return err
	}
	if err := s.Access.configure(ctx, &config); err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.Listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	defer listener.Close() //nolint:errcheck // the server has closed it, unless it never started
	listener, address, err := s.Access.secure(listener, c.log)
	if err != nil {
		return err
	}
	return s.Data.with(ctx, c, func(b *backend) error {
		if err := b.TidyAfterExport(ctx); err != nil {
			c.log.Warn("could not tidy up after an export that was killed", "error", err)
		}
		if err := warnOfFilesLeftBehind(ctx, c, b); err != nil {
			return err
		}
		if err := b.NoteCatalogOwner(ctx, s.Data.Catalog != ""); err != nil {
			return fmt.Errorf("record who owns the catalog: %w", err)
		}
		if s.Data.Demo {
			if err := sample.Populate(ctx, b.Store, b.Current()); err != nil {
				return fmt.Errorf("create the sample players: %w", err)
			}
		}
		if err := config.Authority.ReadRevocations(ctx, b.Store); err != nil {
			return err
		}
		if err := s.announce(c, b, config.Authority, address); err != nil {
			return err
		}
		config.Store, config.Catalogs = b.Store, b.catalogs
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		meanwhile := []func(context.Context){
			func(ctx context.Context) { b.ApplyRetention(ctx, time.Duration(s.HistoryDays)*24*time.Hour) },
			func(ctx context.Context) { jobs.Run(ctx, b.Store, b.catalogs, c.log) },
			func(ctx context.Context) { config.Authority.FollowRevocations(ctx, b.Store, c.log) },
			func(ctx context.Context) { reloadOnHangup(ctx, c, hangups, b.catalogs, stop) },
		}
		if files, ownsCatalog := b.catalogs.(*livecatalog.Files); ownsCatalog && (s.Watch || s.Data.Demo) {
			meanwhile = append(meanwhile, files.Watch)
		}
		return serve(ctx, listener, config, meanwhile...)
	})
}

// warnOfFilesLeftBehind says what changes when a server with no --catalog follows one that had it.
func warnOfFilesLeftBehind(ctx context.Context, c console, b *backend) error {
	published, followsDatabase := b.catalogs.(*livecatalog.Database)
	kind, err := b.RevisionsInUse(ctx)
	if !followsDatabase || kind != store.FilesRevision {
		return err
	}
	last, err := b.NewestRevision(ctx, kind, 0)
	if last.Number == 0 || last.Version == b.Current().Version() {
		return err
	}
	before, err := b.CatalogAt(ctx, last.Number)
	if err != nil {
		return err
	}
	c.log.Warn("the last server had --catalog, and this one has another catalog; give the flag, or publish what that one had",
		"command", fmt.Sprintf("satchel catalog rollback %d", last.Number))
	published.LogChange(before)
	return nil
}

func (s *serveCommand) announce(c console, b *backend, authority *auth.Authority, address string) error {
	c.printf("Satchel is serving %s/graphql\n", address)
	c.printf("  Data:        %s\n", s.Data.location())
	c.printf("  Catalog:     %d prototypes\n", len(b.Current().All()))
	if !b.Replicated() {
		c.printf("  MongoDB is a standalone server: whatever needs a replica set will say so.\n")
	}
	// Output that is not a terminal is likely to be kept in a log, where a token does not belong.
	if !s.Data.Demo && !isTerminal(c.out) {
		c.printf("  Dashboard:   %s/\n", address)
		c.printf("  Playground:  %s/playground (sign in with: satchel token --role admin)\n", address)
		return nil
	}
	token, err := authority.Sign(auth.Admin, "", linkLifetime)
	if err != nil {
		return err
	}
	c.printf("  Dashboard:   %s/#token=%s\n", address, token)
	c.printf("  Playground:  %s/playground#token=%s\n\n", address, token)
	query := `{ prototypes(first: 3) { totalCount nodes { id name } } }`
	if s.Data.Demo {
		query = `{ inventory(playerId: \"player0\") { itemCount items(first: 3) { nodes { quantity prototype { name } } } } }`
	}
	c.printf("curl %s/graphql -H 'Authorization: Bearer %s' -H 'Content-Type: application/json' -d '{\"query\":\"%s\"}'\n",
		address, token, query)
	return nil
}
