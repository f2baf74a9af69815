package prototypes

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/xuri/excelize/v2"
)

// folder holds the content of files by name.
type folder map[string]string

func (f folder) load() (*Catalog, error) {
	fsys := fstest.MapFS{}
	for name, content := range f {
		fsys[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return LoadFS(fsys)
}

func (f folder) mustLoad(t testing.TB) *Catalog {
	t.Helper()
	catalog, err := f.load()
	if err != nil {
		t.Fatal(err)
	}
	return catalog
}

func mustNew(t testing.TB, settings Settings, all ...Prototype) *Catalog {
	t.Helper()
	catalog, err := New(settings, all)
	if err != nil {
		t.Fatal(err)
	}
	return catalog
}

// summary writes each prototype's id and the fields that are not at their defaults.
func summary(c *Catalog) string {
	var lines []string
	for _, p := range c.All() {
		line, defaults := p.ID, prototypeValues(&Prototype{Name: p.ID, MaxStack: 1, Tradable: true})
		for _, change := range compareValues("", defaults, prototypeValues(p)) {
			line += fmt.Sprintf(" %s=%s", strings.Replace(change.Field, "attributes.", "@", 1), jsonText(change.After))
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

func ids(list []*Prototype) string {
	var all []string
	for _, p := range list {
		all = append(all, p.ID)
	}
	return strings.Join(all, " ")
}

type sheet struct {
	name string
	rows [][]any
}

func workbook(t testing.TB, sheets ...sheet) string {
	t.Helper()
	file := excelize.NewFile()
	err := file.SetSheetName("Sheet1", sheets[0].name)
	for _, s := range sheets {
		_, sheetErr := file.NewSheet(s.name)
		for i, row := range s.rows {
			err = errors.Join(err, sheetErr, file.SetSheetRow(s.name, fmt.Sprint("A", i+1), &row))
		}
	}
	data, writeErr := file.WriteToBuffer()
	if err = errors.Join(err, writeErr); err != nil {
		t.Fatal(err)
	}
	return data.String()
}

// wantProblems asserts that there is one problem for each wanted start, in order.
func wantProblems(t *testing.T, err error, want ...string) {
	t.Helper()
	problems, _ := errors.AsType[Problems](err)
	if len(problems) != len(want) {
		t.Fatalf("got %d problems, want %d:\n%v", len(problems), len(want), err)
	}
	for i, problem := range problems {
		if !strings.HasPrefix(problem.String(), want[i]) {
			t.Errorf("got  %s\nwant %s", problem, want[i])
		}
	}
}
