package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

// peakMemory returns the most memory that a process has had resident. It needs Linux, and is 0 elsewhere.
func peakMemory(pid int) (bytes int64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	_, _ = fmt.Sscan(peak, &bytes)
	return bytes << 10
}

// runMeasured runs a command and returns its peak memory.
func runMeasured(cmd *exec.Cmd) (peak int64, err error) {
	var output strings.Builder
	cmd.Stderr = &output
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	for {
		select {
		case err := <-ended:
			if err != nil {
				return 0, fmt.Errorf("%w: %s", err, &output)
			}
			return peak, nil
		case <-time.After(200 * time.Millisecond):
			peak = max(peak, peakMemory(cmd.Process.Pid))
		}
	}
}

func megabytes(bytes int64) string { return fmt.Sprintf("%.0f MB", float64(bytes)/1e6) }
