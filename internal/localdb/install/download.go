package install

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

const (
	downloadSite = "https://fastdl.mongodb.org/"
	// stallLimit ends a download that has stopped, however slow a live one is.
	stallLimit = time.Minute
)

// officialArchive is the source of last resort: MongoDB's build for this machine.
func officialArchive(ctx context.Context, dir string, progress io.Writer) (string, error) {
	osRelease, _ := os.ReadFile("/etc/os-release") // only Linux has it
	path, err := archivePath(runtime.GOOS, runtime.GOARCH, string(osRelease))
	if err != nil {
		return "", err
	}
	return archiveSource(downloadSite+path)(ctx, dir, progress)
}

// archiveSource unpacks the archive at url, once it matches the checksum beside it.
func archiveSource(url string) source {
	return func(ctx context.Context, dir string, progress io.Writer) (string, error) {
		_, _ = fmt.Fprintf(progress, "Downloading %s (needed once)...\n", url)
		var checksumFile strings.Builder
		if err := download(ctx, url+".sha256", &checksumFile, io.Discard); err != nil {
			return "", err
		}
		published, _, _ := strings.Cut(strings.TrimSpace(checksumFile.String()), " ")

		if err := os.MkdirAll(dir, 0o700); err != nil {
			return "", err
		}
		archive, err := os.Create(filepath.Join(dir, "archive"))
		if err != nil {
			return "", err
		}
		defer func() {
			_ = archive.Close()
			_ = os.Remove(archive.Name())
		}()
		hash := sha256.New()
		if err := download(ctx, url, io.MultiWriter(archive, hash), progress); err != nil {
			return "", err
		}
		if actual := hex.EncodeToString(hash.Sum(nil)); !strings.EqualFold(actual, published) {
			return "", fmt.Errorf("%s has the checksum %s, not the published %.64q", url, actual, published)
		}
		if strings.HasSuffix(url, ".zip") {
			return unpackZip(archive.Name(), dir)
		}
		return unpackTarball(archive.Name(), dir)
	}
}

func download(ctx context.Context, url string, to, progress io.Writer) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stalled := time.AfterFunc(stallLimit, func() { cancel(fmt.Errorf("no data for %s", stallLimit)) })
	defer stalled.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return fmt.Errorf("download: %w", err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("download %s: %s", url, response.Status)
	}
	meter := &downloadMeter{progress: progress, total: response.ContentLength, stalled: stalled}
	if _, err := io.Copy(io.MultiWriter(to, meter), response.Body); err != nil {
		return fmt.Errorf("download %s: %w", url, err)
	}
	return nil
}

// downloadMeter prints a line for each tenth of a download, and holds off its stall timer.
type downloadMeter struct {
	progress        io.Writer
	received, total int64
	stalled         *time.Timer
}

func (m *downloadMeter) Write(chunk []byte) (int, error) {
	m.stalled.Reset(stallLimit)
	before := m.received
	m.received += int64(len(chunk))
	if m.total > 0 && m.received*10/m.total > before*10/m.total {
		_, _ = fmt.Fprintf(m.progress, "  %3d%% of %d MB\n", m.received*100/m.total, m.total/1e6)
	}
	return len(chunk), nil
}
