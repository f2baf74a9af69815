//go:build unix

package mongod

import "syscall"

var platformFlags = []string{"--nounixsocket"}

func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
