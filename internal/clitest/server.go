package clitest

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// Server is a running satchel.
type Server struct {
	// URL has no path.
	URL string
	// Banner is the output up to the playground's line.
	Banner string

	t               testing.TB
	command         *exec.Cmd
	output          *bufio.Reader
	printed, logged bytes.Buffer
	ended           sync.Once
}

var announcement = regexp.MustCompile(`serving (\S+)/graphql`)

// Serve starts a [Command], and returns once it says that it is serving. It stops when the test ends.
func Serve(t testing.TB, command *exec.Cmd) *Server {
	t.Helper()
	s := &Server{t: t, command: command}
	command.Stderr = io.MultiWriter(&s.logged, t.Output())
	output, err := command.StdoutPipe()
	check(t, err)
	check(t, command.Start())
	s.output = bufio.NewReader(io.TeeReader(output, &s.printed))
	t.Cleanup(func() { s.Stop(syscall.SIGTERM) })
	s.Banner = s.ReadThrough("Playground:")
	s.URL = announcement.FindStringSubmatch(s.Banner)[1]
	return s
}

// ReadThrough returns the output up to the end of the next line that holds marker.
func (s *Server) ReadThrough(marker string) (text string) {
	s.t.Helper()
	for {
		line, err := s.output.ReadString('\n')
		if text += line; err != nil {
			s.t.Fatalf("satchel ended without printing %q:\n%s", marker, text)
		}
		if strings.Contains(line, marker) {
			return text
		}
	}
}

// Signal does nothing to a server that has ended.
func (s *Server) Signal(signal os.Signal) { _ = s.command.Process.Signal(signal) }

// Wait checks that the server ends cleanly, and returns all that it wrote to either stream.
func (s *Server) Wait() string {
	s.ended.Do(func() {
		defer time.AfterFunc(Patience, func() { s.Signal(os.Kill) }).Stop()
		_, _ = io.Copy(io.Discard, s.output)
		if err := s.command.Wait(); err != nil {
			s.t.Errorf("satchel %v ended with %v", s.command.Args[1:], err)
		}
	})
	return s.printed.String() + s.logged.String()
}

// Stop is Signal, and then Wait.
func (s *Server) Stop(signal os.Signal) string {
	s.Signal(signal)
	return s.Wait()
}

// Kill is kill -9.
func (s *Server) Kill() {
	s.ended.Do(func() {
		check(s.t, s.command.Process.Kill())
		_ = s.command.Wait() // It reports the kill.
	})
}

// Pid returns the process's id.
func (s *Server) Pid() int { return s.command.Process.Pid }
