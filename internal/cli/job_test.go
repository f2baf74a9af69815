//go:build unix

package cli_test

import (
	"strings"
	"testing"
)

func TestJobsPointOutAnUnknownPrototype(t *testing.T) {
	t.Parallel()
	sh, _ := onSharedMongo(t)
	for prototype, want := range map[string]string{
		"axe": "",
		"aex": "The catalog has no prototype \"aex\": if nobody holds it, check its spelling.\n",
	} {
		var complaint strings.Builder
		command := sh.command("job", "holders", prototype, "--detach", "--catalog", sh.catalog())
		command.Stderr = &complaint
		succeed(t, command.Run())
		equal(t, complaint.String(), want)
	}
}
