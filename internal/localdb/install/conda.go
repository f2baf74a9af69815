package install

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"
)

// condaSources returns a source for each conda client on PATH, fastest first.
func condaSources() []source {
	var sources []source
	for _, name := range []string{"micromamba", "mamba", "conda"} {
		if client, err := exec.LookPath(name); err == nil {
			sources = append(sources, condaSource(client))
		}
	}
	return sources
}

func condaSource(client string) source {
	return func(ctx context.Context, dir string, progress io.Writer) (string, error) {
		name := filepath.Base(client)
		_, _ = fmt.Fprintf(progress, "Installing MongoDB %s from conda-forge with %s (needed once)...\n", installedSeries, name)
		create := exec.CommandContext(ctx, client, "create", "--yes", "--quiet", "--prefix", dir,
			"--override-channels", "--channel", "conda-forge", "mongodb="+installedSeries)
		create.WaitDelay = 5 * time.Second // a cancelled client's children can hold its output open
		if output, err := create.CombinedOutput(); err != nil {
			return "", fmt.Errorf("%s: %w: %s", name, err, lastLines(output))
		}
		if runtime.GOOS == "windows" {
			return filepath.Join(dir, "Library", "bin", "mongod.exe"), nil
		}
		return filepath.Join(dir, "bin", "mongod"), nil
	}
}
