package prototypes

import (
	"io/fs"
	"os"
)

// Load reads a catalog from an exported file, or from a folder that holds one as catalog.json.
func Load(path string) (*Catalog, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return LoadFS(os.DirFS(path))
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Import(data)
}

// LoadFS is Load for a folder given as a file system.
func LoadFS(fsys fs.FS) (*Catalog, error) {
	data, err := fs.ReadFile(fsys, "catalog.json")
	if err != nil {
		return nil, err
	}
	return Import(data)
}
