//go:build unix

package install

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
)

// These tests run in sequence: a fork in one would keep another's new program
// open for writing, and so stop it from running.

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func programOfVersion(version string) []byte {
	return []byte("#!/bin/sh\necho db version v" + version + "\n")
}

func tarball(t *testing.T, program []byte) []byte {
	t.Helper()
	var archive bytes.Buffer
	compressed := gzip.NewWriter(&archive)
	entries := tar.NewWriter(compressed)
	check(t, entries.AddFS(fstest.MapFS{"mongodb/bin/mongod": {Data: program}, "mongodb/README": {}}))
	check(t, entries.Close())
	check(t, compressed.Close())
	return archive.Bytes()
}

// publish serves an archive with the checksum of checksummed, and counts its downloads.
func publish(t *testing.T, name string, archive, checksummed []byte) (url string, downloads *atomic.Int32) {
	t.Helper()
	downloads = new(atomic.Int32)
	site := http.NewServeMux()
	site.HandleFunc("/"+name, func(w http.ResponseWriter, _ *http.Request) {
		downloads.Add(1)
		_, _ = w.Write(archive)
	})
	site.HandleFunc("/"+name+".sha256", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, "%x  %s\n", sha256.Sum256(checksummed), name)
	})
	server := httptest.NewServer(site)
	t.Cleanup(server.Close)
	return server.URL + "/" + name, downloads
}

func wantContent(t *testing.T, path string, want []byte) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || !bytes.Equal(got, want) {
		t.Errorf("%s holds %q, %v; want %q", path, got, err, want)
	}
}

func TestConcurrentInstallsDownloadOnce(t *testing.T) {
	program := programOfVersion("8.0.1")
	archive := tarball(t, program)
	url, downloads := publish(t, "mongodb.tgz", archive, archive)
	var progress strings.Builder
	store := cache{dir: t.TempDir(), progress: &progress}

	var installs sync.WaitGroup
	for range 4 {
		installs.Go(func() {
			path, err := store.get(t.Context(), []source{archiveSource(url)})
			if err != nil {
				t.Error(err)
			}
			wantContent(t, path, program)
		})
	}
	installs.Wait()
	if downloads.Load() != 1 || !strings.Contains(progress.String(), "100%") {
		t.Errorf("%d downloads with progress %q; want one that reaches 100%%", downloads.Load(), &progress)
	}
}

func TestBadDownloadsInstallNothing(t *testing.T) {
	good, broken := tarball(t, programOfVersion("8.0.1")), tarball(t, []byte("#!/bin/sh\necho no libssl; exit 127\n"))
	urlOf := func(archive, checksummed []byte) string {
		url, _ := publish(t, "mongodb.tgz", archive, checksummed)
		return url
	}
	for cause, url := range map[string]string{
		"not the published": urlOf(good[:len(good)/2], good),
		"404 Not Found":     urlOf(good, good) + ".missing",
		"unpack MongoDB":    urlOf([]byte("a web page"), []byte("a web page")),
		"no libssl":         urlOf(broken, broken),
	} {
		store := cache{dir: t.TempDir(), progress: io.Discard}
		if _, err := store.get(t.Context(), []source{archiveSource(url)}); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("get = %v, want %q", err, cause)
		}
		if left, _ := os.ReadDir(store.dir); len(left) != 1 {
			t.Errorf("after %q the cache holds %v, want only its lock", cause, left)
		}
	}
}

func TestUnfinishedInstallAndFailingClientArePassedOver(t *testing.T) {
	store := cache{dir: t.TempDir(), progress: io.Discard}
	unfinished := filepath.Join(store.dir, attemptPrefix+"killed")
	check(t, os.Mkdir(unfinished, 0o700))
	check(t, os.WriteFile(filepath.Join(unfinished, "mongod"), programOfVersion("8.0.0"), 0o700))
	program := programOfVersion("8.0.1")
	archive := tarball(t, program)
	url, _ := publish(t, "mongodb.tgz", archive, archive)

	path, err := store.get(t.Context(), []source{condaSource("false"), archiveSource(url)})
	check(t, err)
	wantContent(t, path, program)
	if _, err := os.Stat(unfinished); !os.IsNotExist(err) {
		t.Errorf("the unfinished install: %v, want it removed", err)
	}
}

func TestZipYieldsOnlyTheServer(t *testing.T) {
	var archive bytes.Buffer
	entries := zip.NewWriter(&archive)
	check(t, entries.AddFS(fstest.MapFS{"mongodb/bin/mongod.exe": {Data: []byte("server")}, "mongodb/bin/mongod.pdb": {}}))
	check(t, entries.Close())
	url, _ := publish(t, "mongodb.zip", archive.Bytes(), archive.Bytes())

	dir := t.TempDir()
	path, err := archiveSource(url)(t.Context(), dir, io.Discard)
	check(t, err)
	wantContent(t, path, []byte("server"))
	if files, _ := filepath.Glob(filepath.Join(dir, "*")); !slices.Equal(files, []string{path}) {
		t.Errorf("unpacked %v, want only %s", files, path)
	}
}

func TestPathIsUsedWhenItsVersionFits(t *testing.T) {
	home := t.TempDir()
	for _, variable := range []string{"PATH", "HOME", "XDG_CACHE_HOME"} {
		t.Setenv(variable, home)
	}
	userCache, err := os.UserCacheDir()
	check(t, err)
	cacheDir := filepath.Join(userCache, "satchel", "mongodb-8.0")
	onPath, cached := filepath.Join(home, "mongod"), filepath.Join(cacheDir, "mongod")
	check(t, os.MkdirAll(cacheDir, 0o700))
	check(t, os.WriteFile(cached, programOfVersion("8.0.1"), 0o700))
	check(t, os.WriteFile(filepath.Join(cacheDir, pointerFile), []byte("mongod"), 0o600))

	for _, test := range []struct{ versionOnPath, series, want string }{
		{"7.0.14", "", onPath},
		{"7.0.14", "7.0", onPath},
		{"6.0.9", "", cached},
		{"8.2.1", "8.0", cached},
		{"unknown", "", cached},
	} {
		check(t, os.WriteFile(onPath, programOfVersion(test.versionOnPath), 0o700))
		if got, err := Find(t.Context(), test.series, nil); err != nil || got != test.want {
			t.Errorf("%+v: got %s, %v", test, got, err)
		}
	}
}
