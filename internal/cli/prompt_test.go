package cli

import (
	"context"
	"io"
	"strings"
	"testing"
)

func TestOnlyAYesAgrees(t *testing.T) {
	t.Parallel()
	for answer, want := range map[string]bool{"y\n": true, "Yes\n": true, "no\n": false, "\n": false, "": false} {
		if got := agrees(t.Context(), strings.NewReader(answer)); got != want {
			t.Errorf("%q: got %v", answer, got)
		}
	}
	silent, keyboard := io.Pipe()
	t.Cleanup(func() { _ = keyboard.Close() })
	interrupted, interrupt := context.WithCancel(t.Context())
	if interrupt(); agrees(interrupted, silent) {
		t.Error("an interrupt agreed")
	}
}
