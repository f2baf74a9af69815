package mongotest

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// reapVariable holds "pid:folder", and turns a test binary into a reaper.
const reapVariable = "SATCHEL_MONGOTEST_REAP"

// A reaper is a second copy of the test binary. When the tests panic, time out
// or are killed, its input closes, and it removes their mongod and its data.
type reaper struct {
	command  *exec.Cmd
	lifeline io.Closer
}

func init() {
	if job, ok := os.LookupEnv(reapVariable); ok {
		reap(job)
		os.Exit(0)
	}
}

func startReaper(pid int, dir string) (*reaper, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	command := exec.Command(self)
	command.Env = append(os.Environ(), fmt.Sprintf("%s=%d:%s", reapVariable, pid, dir))
	lifeline, err := command.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, err
	}
	return &reaper{command, lifeline}, nil
}

func (r *reaper) dismiss() {
	_ = r.command.Process.Kill()
	_ = r.command.Wait()
}

func reap(job string) {
	signal.Ignore(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	pidText, dir, _ := strings.Cut(job, ":")
	pid, err := strconv.Atoi(pidText)
	if err != nil || pid <= 0 {
		return
	}
	process, err := os.FindProcess(pid)
	if err != nil {
		return
	}
	_, _ = io.Copy(io.Discard, os.Stdin)
	_ = process.Kill()
	// Removal can fail until mongod has let go of its files.
	for tries := 50; os.RemoveAll(dir) != nil && tries > 0; tries-- {
		time.Sleep(100 * time.Millisecond)
	}
}
