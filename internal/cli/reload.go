package cli

import (
	"context"
	"os"

	"satchel/internal/livecatalog"
)

// reloadOnHangup reads a server's catalog files again at each SIGHUP, until ctx ends. Closing a terminal
// sends that signal too, and then it calls stop, so that no server lingers unseen.
func reloadOnHangup(ctx context.Context, c console, signals <-chan os.Signal, catalogs livecatalog.Source, stop func()) {
	hadTerminal := isTerminal(c.out)
	for {
		select {
		case <-ctx.Done():
			return
		case <-signals:
		}
		if hadTerminal && !isTerminal(c.out) {
			stop()
			return
		}
		if files, ownsCatalog := catalogs.(*livecatalog.Files); !ownsCatalog {
			c.log.Warn("SIGHUP has nothing to reload, since this server has no --catalog")
		} else if files.Reload(ctx) == nil {
			c.log.Info("the catalog's files were read again", "revision", files.Status().Revision)
		}
	}
}
