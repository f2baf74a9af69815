package mongod

import (
	"syscall"

	"golang.org/x/sys/windows"
)

var platformFlags []string

func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.DETACHED_PROCESS}
}

// shareFileLimit has nothing to do: Windows has no such limit.
func shareFileLimit() error { return nil }
