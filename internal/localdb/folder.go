package localdb

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Absent reports whether a data folder has never held a managed database.
func Absent(dataDir string) bool {
	_, err := os.Stat(folder(dataDir).data())
	return errors.Is(err, fs.ErrNotExist)
}

// folder is Satchel's data folder. Its methods name the managed database's files.
type folder string

func (f folder) data() string            { return filepath.Join(string(f), "mongodb") }
func (f folder) log() string             { return filepath.Join(string(f), "mongod.log") }
func (f folder) control() string         { return filepath.Join(string(f), "mongod-control") }
func (f folder) state() string           { return filepath.Join(f.control(), "state.json") }
func (f folder) keyFile() string         { return filepath.Join(f.control(), "keyfile") }
func (f folder) lock(name string) string { return filepath.Join(f.control(), name+".lock") }
