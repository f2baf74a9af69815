// Package install finds a mongod program, and installs one in the user's cache
// when the machine has none.
package install

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"satchel/internal/localdb/mongod"
)

const (
	// installedSeries is the release series that Satchel installs.
	installedSeries = "8.0"
	oldestMajor     = 7
)

// Find returns the path of a mongod: the one on PATH, the one in the cache, or
// a newly installed one. A series such as "8.0" asks for that release series;
// an empty one accepts MongoDB 7 or later. Progress may be nil.
func Find(ctx context.Context, series string, progress io.Writer) (string, error) {
	if progress == nil {
		progress = io.Discard
	}
	if path, err := exec.LookPath("mongod"); err == nil {
		if found, err := versionOf(ctx, path); err == nil && found.satisfies(series) {
			return path, nil
		}
	}
	if series != "" && series != installedSeries {
		return "", fmt.Errorf("the data was written by MongoDB %[1]s, and Satchel installs only %[2]s: put mongod %[1]s on PATH",
			series, installedSeries)
	}
	userCache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("no mongod on PATH, and nowhere to install one: %w", err)
	}
	store := cache{dir: filepath.Join(userCache, "satchel", "mongodb-"+installedSeries), progress: progress}
	return store.get(ctx, append(condaSources(), officialArchive))
}

type version struct{ major, minor int }

func (v version) satisfies(series string) bool {
	return v.major >= oldestMajor && (series == "" || series == fmt.Sprintf("%d.%d", v.major, v.minor))
}

var versionLine = regexp.MustCompile(`db version v(\d{1,4})\.(\d{1,4})`)

// versionOf runs the program, which also proves that it runs on this machine.
func versionOf(ctx context.Context, path string) (version, error) {
	output, err := exec.CommandContext(ctx, path, "--version").CombinedOutput()
	if exit, ran := errors.AsType[*exec.ExitError](err); ran {
		err = errors.New(mongod.DescribeExit(exit.ProcessState))
	}
	if err != nil {
		return version{}, fmt.Errorf("%s does not run: %w: %s", path, err, lastLines(output))
	}
	match := versionLine.FindStringSubmatch(string(output))
	if match == nil {
		return version{}, fmt.Errorf("%s is not mongod: it printed %q", path, lastLines(output))
	}
	major, _ := strconv.Atoi(match[1])
	minor, _ := strconv.Atoi(match[2])
	return version{major, minor}, nil
}

// lastLines keeps the end of a program's output, where its error is.
func lastLines(output []byte) string {
	const kept = 5
	lines := strings.Split(strings.TrimSpace(string(output)), "\n")
	return strings.Join(lines[max(0, len(lines)-kept):], "\n")
}
