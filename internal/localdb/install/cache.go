package install

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"
)

const (
	// pointerFile names the cached mongod. It is written last, so that an
	// unfinished install is never found.
	pointerFile   = "current"
	attemptPrefix = "install-"
	lockRetry     = 50 * time.Millisecond
)

// A source puts mongod in dir, which does not exist yet, and returns its path.
type source func(ctx context.Context, dir string, progress io.Writer) (string, error)

// cache is a folder with one installed mongod, shared by all of a user's processes.
type cache struct {
	dir      string
	progress io.Writer
}

// get returns the cached mongod, installing it from the first source that works.
func (c cache) get(ctx context.Context, sources []source) (string, error) {
	if path, ok := c.installed(); ok {
		return path, nil
	}
	if err := os.MkdirAll(c.dir, 0o700); err != nil {
		return "", fmt.Errorf("create the cache for mongod: %w", err)
	}
	lock := flock.New(filepath.Join(c.dir, "install.lock"))
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return "", fmt.Errorf("wait for another install of mongod: %w", err)
	}
	defer func() { _ = lock.Unlock() }()
	if path, ok := c.installed(); ok {
		return path, nil
	}

	var failures []error
	for _, from := range sources {
		path, err := c.install(ctx, from)
		if err == nil {
			return path, nil
		}
		c.removeAttempts()
		if ctx.Err() != nil {
			return "", ctx.Err()
		}
		failures = append(failures, err)
	}
	return "", fmt.Errorf("cannot install mongod; put MongoDB %d or later on PATH, or use --mongo-uri:\n%w",
		oldestMajor, errors.Join(failures...))
}

func (c cache) installed() (path string, ok bool) {
	relative, err := os.ReadFile(filepath.Join(c.dir, pointerFile))
	if err != nil {
		return "", false
	}
	path = filepath.Join(c.dir, string(relative))
	info, err := os.Stat(path)
	return path, err == nil && info.Mode().IsRegular()
}

func (c cache) install(ctx context.Context, from source) (string, error) {
	c.removeAttempts()
	// A conda environment cannot be moved into place, and a killed Satchel's
	// installer may still be writing, so each attempt has a folder of its own.
	dir := filepath.Join(c.dir, attemptPrefix+strings.ToLower(rand.Text()[:8]))
	path, err := from(ctx, dir, c.progress)
	if err != nil {
		return "", err
	}
	if _, err := versionOf(ctx, path); err != nil {
		return "", err
	}
	relative, err := filepath.Rel(c.dir, path)
	if err != nil {
		return "", err
	}
	if err := atomic.WriteFile(filepath.Join(c.dir, pointerFile), strings.NewReader(relative)); err != nil {
		return "", err
	}
	_, _ = fmt.Fprintf(c.progress, "Installed %s\n", path)
	return path, nil
}

// removeAttempts frees disk space only, so its failures do not matter.
func (c cache) removeAttempts() {
	entries, _ := os.ReadDir(c.dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), attemptPrefix) {
			_ = os.RemoveAll(filepath.Join(c.dir, entry.Name()))
		}
	}
}
