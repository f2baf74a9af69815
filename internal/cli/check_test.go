//go:build unix

package cli_test

import (
	"fmt"
	"os"
	"testing"
)

func TestCheckNeedsNoDatabaseAndFailsOnAProblem(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	match(t, `(?m)^OK: 2 prototypes`, sh.run("check", sh.catalog()))
	listed := decode[[]struct{ ID, Name string }](t, sh.run("check", "--json", sh.catalog()))
	equal(t, fmt.Sprint(listed), "[{axe Axe} {bow Bow}]")
	if entries, err := os.ReadDir(sh.dir); err != nil || len(entries) != 1 {
		t.Errorf("the folder holds %v, %v; want only the catalog", entries, err)
	}
	sh.refuses("is repeated", "check", sh.write("twice.csv", "id\naxe\naxe\n"))
	sh.refuses("absent.csv", "check", "absent.csv")
}
