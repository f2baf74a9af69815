package localdb

import (
	"os"

	"golang.org/x/sys/windows"
)

// errClaimed means that another process holds the lock.
var errClaimed error = windows.ERROR_SHARING_VIOLATION

// claim opens the file without sharing. Unlike a Windows file lock, that lasts
// for as long as a child which inherits the file keeps it open.
func claim(path string) (*os.File, error) {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return nil, err
	}
	const noSharing = 0
	handle, err := windows.CreateFile(name, windows.GENERIC_READ|windows.GENERIC_WRITE, noSharing, nil,
		windows.OPEN_ALWAYS, windows.FILE_ATTRIBUTE_NORMAL, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(handle), path), nil
}

func release(file *os.File) { _ = file.Close() }

// syncFolder has nothing to do: on Windows, atomic.WriteFile renames with write-through.
func syncFolder(string) error { return nil }
