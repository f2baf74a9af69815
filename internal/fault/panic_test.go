package fault_test

import (
	"errors"
	"strings"
	"testing"

	"satchel/internal/fault"
)

func TestAPanicBecomesAnInternalErrorWithItsStack(t *testing.T) {
	err := fault.Safely(func() error { panic(fault.Invalid("a bug")) })
	if text := err.Error(); !strings.Contains(text, "a bug") || !strings.Contains(text, "panic_test.go") {
		t.Errorf("the cause or the stack is missing from %q", text)
	}
	if code := fault.CodeOf(err); code != fault.Internal {
		t.Errorf("a panic has the code %s", code)
	}
	refusal := fault.Invalid("no bug")
	if err := fault.Safely(func() error { return refusal }); !errors.Is(err, refusal) {
		t.Errorf("a refusal became %v", err)
	}
}
