package fault

import (
	"fmt"
	"runtime/debug"
)

// Catch turns a panic into an internal error in *err. It works only when deferred itself: defer fault.Catch(&err).
func Catch(err *error) {
	if cause := recover(); cause != nil {
		*err = Panicked(cause)
	}
}

// Safely calls work and returns its error, or its panic as an internal error.
func Safely(work func() error) (err error) {
	defer Catch(&err)
	return work()
}

// Panicked returns the internal error for a recovered panic. Its text has the stack, for the log.
func Panicked(cause any) error {
	// The cause is not wrapped: the code of a refusal would promise that nothing changed.
	return fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
}
