// Package mongod starts a mongod process on loopback and brings it into service.
// The managed database and the test servers share it.
package mongod

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

// noPerCPUCaches has glibc take the kernel's restartable sequences, so that mongod's allocator cannot. MongoDB's
// manual and its Docker image set the opposite, with which MongoDB 8 refuses to start, or crashes, on Linux from 6.19.
const noPerCPUCaches = "glibc.pthread.rseq=1"

// Options describe one mongod process.
type Options struct {
	Binary string
	// DBPath is empty for a mongos.
	DBPath  string
	LogPath string
	Port    int
	Flags   []string
	// Inherit, if set, is a file that mongod holds open for as long as it lives.
	Inherit *os.File
}

// Process is a mongod that this program started.
type Process struct {
	command  *exec.Cmd
	exited   chan struct{}
	logPath  string
	logStart int64
}

// Start launches mongod without waiting for it to listen. The process is out of
// reach of the terminal's Ctrl-C, and outlives this program unless it is stopped.
func Start(o Options) (*Process, error) {
	if err := shareFileLimit(); err != nil {
		return nil, fmt.Errorf("raise mongod's limit on open files: %w", err)
	}
	// Logging through standard output also catches bad flags and missing libraries.
	log, err := os.OpenFile(o.LogPath, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()
	logStart, err := log.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, err
	}

	flags := []string{"--bind_ip", loopback, "--port", strconv.Itoa(o.Port)}
	if o.DBPath != "" {
		flags = append(flags, "--dbpath", o.DBPath)
	}
	command := exec.Command(o.Binary, slices.Concat(flags, platformFlags, o.Flags)...)
	command.Stdout, command.Stderr = log, log
	// Of two values for one tunable, the last counts.
	tunables := strings.TrimPrefix(os.Getenv("GLIBC_TUNABLES")+":"+noPerCPUCaches, ":")
	command.Env = append(os.Environ(), "GLIBC_TUNABLES="+tunables)
	if o.Inherit != nil {
		command.Stdin = o.Inherit // Windows passes on no other files
	}
	command.SysProcAttr = detached()
	if err := command.Start(); err != nil {
		return nil, fmt.Errorf("start mongod: %w", err)
	}
	p := &Process{command: command, exited: make(chan struct{}), logPath: o.LogPath, logStart: logStart}
	go func() {
		_ = command.Wait() // Failure reports the status
		close(p.exited)
	}()
	return p, nil
}

// PID returns the process id.
func (p *Process) PID() int { return p.command.Process.Pid }

// Running reports whether the process has yet to exit.
func (p *Process) Running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// Kill ends the process at once, if it still runs, and waits until it is gone.
func (p *Process) Kill() {
	_ = p.command.Process.Kill()
	<-p.exited
}

// Failure waits for the process to exit, and explains the exit from its log.
func (p *Process) Failure() error {
	<-p.exited
	return fmt.Errorf("%w (%s): %s; its log is %s",
		ErrExited, DescribeExit(p.command.ProcessState), causeInLog(p.logPath, p.logStart), p.logPath)
}
