//go:build unix

package cli_test

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAnExportDoesNotReplaceAnotherKindOfFile(t *testing.T) {
	s := restoredSite(t)
	const rows = "id,name\naxe,Axe\n"
	s.refuses("give another name", "export", s.write("items.csv", rows))
	kept, err := os.ReadFile(filepath.Join(s.dir, "items.csv"))
	succeed(t, err)
	equal(t, string(kept), rows)

	s.run("export", "backup.json")
	s.run("export", "backup.json")
	match(t, `^The export is whole`, s.run("import", "backup.json", "--dry-run"))
}
