package cli

import (
	"context"
	"log/slog"
	"os"

	"satchel/internal/livecatalog"
)

// reloadOnSignal reads a server's catalog files again at each signal, until ctx ends.
func reloadOnSignal(ctx context.Context, signals <-chan os.Signal, catalogs livecatalog.Source, log *slog.Logger) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-signals:
		}
		if files, ownsCatalog := catalogs.(*livecatalog.Files); !ownsCatalog {
			log.Warn("SIGHUP has nothing to reload, since this server has no --catalog")
		} else if files.Reload(ctx) == nil {
			log.Info("the catalog's files were read again", "revision", files.Status().Revision)
		}
	}
}
