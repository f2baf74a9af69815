package mongod

import (
	"syscall"

	"golang.org/x/sys/windows"
)

var platformFlags []string

func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.DETACHED_PROCESS}
}
