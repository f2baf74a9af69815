//go:build unix

package localdb

import (
	"bufio"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

// holder is another Satchel process on a data folder, in a process group of its own.
type holder struct {
	*exec.Cmd
	input  io.Closer
	output io.Reader
}

func startHolder(t *testing.T, dir folder) holder {
	t.Helper()
	self, err := os.Executable()
	check(t, err)
	command := exec.Command(self)
	command.Env = append(os.Environ(), holdVariable+"="+string(dir))
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Stderr = os.Stderr
	input, err := command.StdinPipe()
	check(t, err)
	output, err := command.StdoutPipe()
	check(t, err)
	check(t, command.Start())
	h := holder{command, input, output}
	t.Cleanup(func() { _ = h.close() })
	return h
}

func (h holder) awaitURI(t *testing.T) string {
	t.Helper()
	line, err := bufio.NewReader(h.output).ReadString('\n')
	check(t, err)
	return strings.TrimSpace(line)
}

func (h holder) close() error {
	_ = h.input.Close()
	return h.Wait()
}

func (h holder) crash(t *testing.T) {
	t.Helper()
	check(t, h.Process.Kill())
	_ = h.Wait()
}

func TestProcessesShareOneMongodUntilTheLastCloses(t *testing.T) {
	t.Parallel()
	dir := newFolder(t)
	holders := []holder{startHolder(t, dir), startHolder(t, dir), startHolder(t, dir)}
	uri := holders[0].awaitURI(t)
	for _, h := range holders[1:] {
		if h.awaitURI(t) != uri {
			t.Fatal("the processes got different URIs")
		}
	}
	pid := mongodPID(t, uri)
	for _, h := range holders {
		if now := mongodPID(t, uri); now != pid {
			t.Errorf("mongod changed from process %d to %d", pid, now)
		}
		check(t, h.close())
	}
	wantStopped(t, dir)
}

func TestCtrlCDoesNotReachMongod(t *testing.T) {
	t.Parallel()
	dir := newFolder(t)
	h := startHolder(t, dir)
	uri := h.awaitURI(t)
	check(t, syscall.Kill(-h.Process.Pid, syscall.SIGINT))
	addItem(t, uri)
	check(t, h.close())
	if logHas(dir, "Received signal", 1)() {
		t.Error("mongod received the interrupt")
	}
	wantStopped(t, dir)
}

func TestRecoveryAfterSatchelIsKilled(t *testing.T) {
	t.Parallel()
	for name, mongodToo := range map[string]bool{"mongod orphaned": false, "mongod killed too": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := newFolder(t)
			h := startHolder(t, dir)
			uri := h.awaitURI(t)
			addItem(t, uri)
			pid := mongodPID(t, uri)
			h.crash(t)
			if mongodToo {
				kill(t, pid)
			}

			db := open(t, dir)
			wantItems(t, db.URI(), 1)
			if replaced := mongodPID(t, db.URI()) != pid; replaced != mongodToo {
				t.Errorf("mongod replaced = %v, want %v", replaced, mongodToo)
			}
			check(t, db.Close())
			wantStopped(t, dir)
		})
	}
}

func TestRecoveryAfterAKillDuringTheFirstStart(t *testing.T) {
	t.Parallel()
	for _, logged := range []string{"MongoDB starting", "replSetInitiate admin command received"} {
		t.Run(logged, func(t *testing.T) {
			t.Parallel()
			dir := newFolder(t)
			h := startHolder(t, dir)
			eventually(t, "mongod logs "+logged, logHas(dir, logged, 1))
			h.crash(t)

			db := open(t, dir)
			addItem(t, db.URI())
			check(t, db.Close())
			wantStopped(t, dir)
		})
	}
}

func TestFilesArePrivate(t *testing.T) {
	t.Parallel()
	dir := newFolder(t)
	open(t, dir)
	for path, want := range map[string]fs.FileMode{
		string(dir): 0o700, dir.data(): 0o700, dir.control(): 0o700,
		dir.state(): 0o600, dir.keyFile(): 0o600, dir.log(): 0o600,
	} {
		info, err := os.Stat(path)
		check(t, err)
		if info.Mode().Perm() != want {
			t.Errorf("%s has mode %o, want %o", path, info.Mode().Perm(), want)
		}
	}
}
