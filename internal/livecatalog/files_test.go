package livecatalog

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"satchel/internal/mongotest"
	"satchel/store"
)

func TestMain(m *testing.M) { mongotest.Main(m) }

// folder is a watched catalog whose looks the test takes itself, in place of a clock.
type folder struct {
	*Files
	t       *testing.T
	dir     string
	logged  strings.Builder
	watcher watcher
}

func newFolder(t *testing.T) *folder {
	t.Helper()
	f := &folder{t: t, dir: t.TempDir()}
	f.save("items.csv", "id,name,price\naxe,Axe,1\n")
	f.save("more.json", `[{"id": "bow", "maxStack": 1}]`)
	log := slog.New(slog.NewTextHandler(&f.logged, nil))
	db, err := store.Open(t.Context(), store.Config{URI: mongotest.URI(t), Database: mongotest.Database(t), Log: log})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(db.Close)
	reading, err := Read(f.dir)
	if err != nil {
		t.Fatal(err)
	}
	if f.Files, err = OpenFiles(t.Context(), db, reading, true, log); err != nil {
		t.Fatal(err)
	}
	f.watcher.files = f.Files
	return f
}

func (f *folder) save(name, text string) {
	f.t.Helper()
	if err := os.WriteFile(filepath.Join(f.dir, name), []byte(text), 0o600); err != nil {
		f.t.Fatal(err)
	}
}

// servesAfter takes some looks, and checks the ids then in force.
func (f *folder) servesAfter(looks int, want string) {
	f.t.Helper()
	for range looks {
		f.watcher.look(f.t.Context())
	}
	var ids []string
	for _, p := range f.Current().All() {
		ids = append(ids, p.ID)
	}
	if got := strings.Join(ids, " "); got != want {
		f.t.Errorf("serving %q, want %q; problem: %v", got, want, f.Status().Problem)
	}
}

const settled = stillLooks + 1

func TestSavedAddedAndRemovedFilesArePickedUp(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	f.save("items.csv", "id,maxStack\naxe,1\ncap,1\n")
	f.servesAfter(settled, "axe cap bow")
	f.save("new.yaml", "- {id: dart, maxStack: 1}\n")
	f.save("~$items.xlsx", "a lock file")
	f.servesAfter(settled, "axe cap bow dart")
	if err := os.Remove(filepath.Join(f.dir, "more.json")); err != nil {
		t.Fatal(err)
	}
	f.servesAfter(settled, "axe cap dart")
}

func TestAFileThatIsStillGrowingIsNotRead(t *testing.T) {
	t.Parallel()
	f, text := newFolder(t), "id,maxStack\n"
	for _, row := range []string{"cap,1\n", "dart,1\n", "axe,1\n"} {
		text += row
		f.save("items.csv", text)
		f.servesAfter(settled-1, "axe bow")
	}
	f.servesAfter(1, "cap dart axe bow")
}

func TestABadSaveLeavesTheLastGoodCatalog(t *testing.T) {
	t.Parallel()
	for _, row := range []struct{ name, file, bad, good string }{
		{"empty", "items.csv", "", "id,maxStack\naxe,1\n"},
		{"only a header", "items.csv", "id,name,price\n", "id,maxStack\naxe,1\n"},
		{"cut in a row", "items.csv", "id,name,price\naxe,Axe,1\ncap,C", "id,maxStack\naxe,1\n"},
		{"cut in quotes", "items.csv", "id,name\naxe,\"Ax", "id,maxStack\naxe,1\n"},
		{"a repeated id", "items.csv", "id,maxStack\naxe,1\nbow,1\n", "id,maxStack\naxe,1\n"},
		{"half of some JSON", "more.json", `[{"id": "bow"}, {"id`, `[{"id":"bow","maxStack":1}]`},
		{"broken settings", "catalog.yaml", "containers: [", "playerMay: [buy]\n"},
	} {
		t.Run(row.name, func(t *testing.T) {
			t.Parallel()
			f := newFolder(t)
			good := f.Current()
			f.save(row.file, row.bad)
			f.servesAfter(3*settled, "axe bow")
			if problem := f.Status().Problem; f.Current() != good || problem == nil || !strings.Contains(problem.Error(), row.file) {
				t.Errorf("the problem is %v, want one that names %s", problem, row.file)
			}
			if logged := f.logged.String(); strings.Count(logged, "level=ERROR") != 1 || !strings.Contains(logged, row.file) {
				t.Errorf("want the problem logged once, got:\n%s", logged)
			}
			f.save(row.file, row.good)
			if f.servesAfter(settled, "axe bow"); f.Status().Problem != nil {
				t.Errorf("the problem outlived its repair: %v", f.Status().Problem)
			}
		})
	}
}

func TestEmptiedSettingsAreABadSave(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	f.save("catalog.yaml", "containers: [{id: bank, capacity: 5}]\n")
	f.servesAfter(settled, "axe bow")
	good := f.Current()
	f.save("catalog.yaml", "")
	if f.servesAfter(settled, "axe bow"); f.Current() != good || f.Status().Problem == nil {
		t.Errorf("the containers are %v, and the problem %v", f.Current().Containers(), f.Status().Problem)
	}
}
