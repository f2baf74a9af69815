//go:build unix

package mongod

import "syscall"

var platformFlags = []string{"--nounixsocket"}

func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// shareFileLimit lets mongod open as many files, and so take as many connections, as the system allows. Go raises
// this process's limit as it starts, but gives children the original, 256 on macOS, unless the limit has been set since.
func shareFileLimit() error {
	var raised syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &raised); err != nil {
		return err
	}
	return syscall.Setrlimit(syscall.RLIMIT_NOFILE, &raised)
}
