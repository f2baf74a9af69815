package mongod

import (
	"strings"
	"syscall"
	"testing"
)

func TestASilentExitIsExplained(t *testing.T) {
	const noSignal, noCode = syscall.Signal(-1), ^uint32(0)
	for _, test := range []struct {
		code   uint32
		signal syscall.Signal
		want   string
	}{
		{3221225781, noSignal, "Visual C++ Redistributable"},
		{3221225785, noSignal, "Visual C++ Redistributable"},
		{3221225501, noSignal, "AVX"},
		{noCode, syscall.SIGILL, "AVX"},
		{noCode, syscall.SIGKILL, ""},
		{1, noSignal, ""},
	} {
		if got := adviceFor(test.code, test.signal); !strings.Contains(got, test.want) || (got == "") != (test.want == "") {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}
