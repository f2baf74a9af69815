package localdb

import (
	"context"
	"io"

	"satchel/internal/localdb/install"
)

// Binary returns the path of a mongod, version 7 or later. If neither PATH nor
// the user's cache has one it installs one, reporting to progress, which may be nil.
func Binary(ctx context.Context, progress io.Writer) (string, error) {
	return install.Find(ctx, "", progress)
}
