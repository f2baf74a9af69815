package install

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
)

// unpackTarball takes the servers out of a Linux or macOS archive and returns mongod's path.
func unpackTarball(archive, dir string) (string, error) {
	file, err := os.Open(archive)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	plain, err := gzip.NewReader(file)
	if err != nil {
		return "", fmt.Errorf("unpack MongoDB: %w", err)
	}
	entries := tar.NewReader(plain)
	for {
		entry, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return filepath.Join(dir, "mongod"), nil
		}
		if err == nil && isServer(entry.Name) {
			err = writeProgram(dir, entry.Name, entries)
		}
		if err != nil {
			return "", fmt.Errorf("unpack MongoDB: %w", err)
		}
	}
}

// unpackZip takes the servers out of a Windows archive and returns mongod's path.
func unpackZip(archive, dir string) (string, error) {
	entries, err := zip.OpenReader(archive)
	if err != nil {
		return "", fmt.Errorf("unpack MongoDB: %w", err)
	}
	defer func() { _ = entries.Close() }()
	for _, entry := range entries.File {
		if !isServer(entry.Name) {
			continue
		}
		content, err := entry.Open()
		if err == nil {
			err = errors.Join(writeProgram(dir, entry.Name, content), content.Close())
		}
		if err != nil {
			return "", fmt.Errorf("unpack MongoDB: %w", err)
		}
	}
	return filepath.Join(dir, "mongod.exe"), nil
}

// isServer includes mongos, so that it lies beside mongod however that was installed.
func isServer(entryName string) bool {
	switch path.Base(entryName) {
	case "mongod", "mongos", "mongod.exe", "mongos.exe":
		return true
	}
	return false
}

// writeProgram drops the entry's folders, so an archive cannot write outside dir.
func writeProgram(dir, entryName string, content io.Reader) error {
	program, err := os.OpenFile(filepath.Join(dir, path.Base(entryName)), os.O_CREATE|os.O_WRONLY|os.O_TRUNC, 0o700) //nolint:gosec // a program must be executable
	if err != nil {
		return err
	}
	_, err = io.Copy(program, content)
	return errors.Join(err, program.Sync(), program.Close())
}
