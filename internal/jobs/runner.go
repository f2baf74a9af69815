// Package jobs runs work over many players.
package jobs

import (
	"context"
	"log/slog"

	"satchel/internal/livecatalog"
	"satchel/store"
)

// Run takes up waiting jobs until ctx ends.
func Run(ctx context.Context, _ *store.Store, _ livecatalog.Source, _ *slog.Logger) { <-ctx.Done() }
