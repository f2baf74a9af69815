//go:build unix

package localdb

import (
	"errors"
	"os"
	"syscall"
)

// errClaimed means that another process holds the lock.
var errClaimed error = syscall.EWOULDBLOCK

// claim takes a lock that belongs to the open file, so that a child which
// inherits the file keeps the lock. gofrs/flock does not give out its file.
func claim(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// release unlocks before closing, since an unrelated fork may briefly share the file.
func release(file *os.File) {
	_ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN)
	_ = file.Close()
}

// syncFolder makes a rename inside the folder survive a power cut.
func syncFolder(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
