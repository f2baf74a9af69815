package prototypes

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// MaxFileBytes is the largest catalog file.
const MaxFileBytes = 128 << 20

type format int

const (
	formatNone format = iota
	formatDelimited
	formatWorkbook
	formatJSON
	formatYAML
	// formatForeign is a spreadsheet that cannot be read. Passing over it would lose items unnoticed.
	formatForeign
)

var formats = map[string]format{
	".csv": formatDelimited, ".tsv": formatDelimited, ".tab": formatDelimited, ".txt": formatDelimited,
	".xlsx": formatWorkbook, ".xlsm": formatWorkbook,
	".json": formatJSON, ".jsonl": formatJSON, ".ndjson": formatJSON,
	".yaml": formatYAML, ".yml": formatYAML,
	".xls": formatForeign, ".xlsb": formatForeign, ".ods": formatForeign, ".numbers": formatForeign,
}

func extension(name string) string { return strings.ToLower(path.Ext(name)) }

func formatOf(name string) format { return formats[extension(name)] }

func isSettingsFile(name string) bool {
	return strings.EqualFold(name, "catalog.yaml") || strings.EqualFold(name, "catalog.yml")
}

// fileSet is the files that make up one catalog.
type fileSet struct {
	fsys  fs.FS
	names []string
	// single says that a file was named, rather than found in a folder.
	single bool
	// hidden and unknown hold what a folder has besides: hidden files and folders, and files of other types.
	hidden, unknown []string
}

func findFiles(location string) (fileSet, error) {
	info, err := os.Stat(location)
	if err != nil {
		return fileSet{}, fmt.Errorf("cannot read the catalog: %w", err)
	}
	if info.IsDir() {
		return listFolder(os.DirFS(location))
	}
	folder, name := os.DirFS(filepath.Dir(location)), filepath.Base(location)
	if isSettingsFile(name) {
		return listFolder(folder)
	}
	return fileSet{fsys: folder, names: []string{name}, single: true}, nil
}

func listFolder(fsys fs.FS) (fileSet, error) {
	files := fileSet{fsys: fsys}
	err := fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		// Hidden files, and the lock files that office programs keep beside an open one.
		ignored := name != "." && slices.ContainsFunc([]string{".", "~$", "__MACOSX"}, func(prefix string) bool {
			return strings.HasPrefix(path.Base(name), prefix)
		})
		switch {
		case err != nil:
			return fmt.Errorf("cannot read the catalog: %w", err)
		case ignored:
			files.hidden = append(files.hidden, name)
			if entry.IsDir() {
				return fs.SkipDir
			}
		case entry.IsDir():
		case formatOf(name) == formatNone:
			files.unknown = append(files.unknown, name)
		default:
			files.names = append(files.names, name)
		}
		return nil
	})
	return files, err
}

// noteSkippedFiles adds a Reading for what the folder holds and no reader has seen.
func (l *loader) noteSkippedFiles() {
	reader := l.newReader("Other files", &source{})
	if names := l.files.unknown; len(names) > 0 {
		reader.note("skipped, as not CSV, TSV, XLSX, JSON or YAML by their names: %s", listSome(names, strconv.Quote))
	}
	if names := l.files.hidden; len(names) > 0 {
		reader.note("skipped, as hidden or lock files: %s", listSome(names, strconv.Quote))
	}
}

func (s fileSet) read(name string) ([]byte, error) {
	info, err := fs.Stat(s.fsys, name)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", name)
	case info.Size() > MaxFileBytes:
		return nil, fmt.Errorf("the file is larger than the limit of %d MB; split it into several", MaxFileBytes>>20)
	}
	return fs.ReadFile(s.fsys, name)
}

// Fingerprint returns a text that changes when a file that Load would read is saved, added or
// removed. It opens no file, so it suits polling.
func Fingerprint(path string) (string, error) {
	files, err := findFiles(path)
	if err != nil {
		return "", err
	}
	var listing strings.Builder
	for _, name := range files.names {
		// A file that vanished since the listing is a change like any other, and Load reports it.
		if info, err := fs.Stat(files.fsys, name); err == nil {
			fmt.Fprintf(&listing, "%q %d %d %d\n", name, info.Size(), info.Mode(), info.ModTime().UnixNano())
		}
	}
	sum := sha256.Sum256([]byte(listing.String()))
	return hex.EncodeToString(sum[:16]), nil
}
