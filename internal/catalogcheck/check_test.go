package catalogcheck

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func check(t *testing.T, csv string, asJSON bool) (stdout, stderr string, err error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "items.csv")
	if err := os.WriteFile(path, []byte(csv), 0o600); err != nil {
		t.Fatal(err)
	}
	var out, problems strings.Builder
	err = Run(path, asJSON, &out, &problems)
	return out.String(), problems.String(), err
}

func TestShowsHowAFileWasRead(t *testing.T) {
	stdout, stderr, err := check(t, "Weapons\nItem ID;名称;stats.str\naxe;斧;2,5\n", false)
	want := `items.csv: 1 prototype
  separated by semicolons
  header on row 2
  skipped above the header: row 1
  data from row 3 to 3
  numbers have a decimal comma
    Item ID   -> id
    名称      -> name
    stats.str -> attribute (number)

OK: 1 prototype, 1 container, 1 currency, 0 shops, 0 recipes. Version V.
`
	if got := regexp.MustCompile(`[0-9a-f]{16}`).ReplaceAllString(stdout, "V"); got != want || stderr != "" || err != nil {
		t.Errorf("got %s%s%v", got, stderr, err)
	}
}

func TestJSONHasEveryField(t *testing.T) {
	stdout, _, err := check(t, "id,attack\n001,5\n", true)
	var got []map[string]any
	if err = errors.Join(err, json.Unmarshal([]byte(stdout), &got)); err != nil {
		t.Fatal(err)
	}
	want := []map[string]any{{
		"id": "001", "name": "001", "category": nil, "tags": []any{}, "price": nil, "maxStack": 1.0, "tradable": true,
		"retired": false, "hidden": false, "missing": false, "formerIds": []any{}, "attributes": map[string]any{"attack": 5.0},
	}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestListsEveryProblem(t *testing.T) {
	stdout, stderr, err := check(t, "id,price\na,1\n"+strings.Repeat("a,2\n", 30), true)
	if stdout != "" || strings.Count(stderr, "is repeated") != 30 || err == nil || err.Error() != "the catalog has 30 problems" {
		t.Errorf("got %s%s%v", stdout, stderr, err)
	}
	if err := Run(filepath.Join(t.TempDir(), "absent"), false, nil, nil); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v for an absent path", err)
	}
}

func TestWarningsDoNotFailTheCheck(t *testing.T) {
	folder := t.TempDir()
	err := os.CopyFS(folder, fstest.MapFS{
		"items.csv":    {Data: []byte("id,name\nore,Ore\n")},
		"catalog.yaml": {Data: []byte("recipes: [{id: mint, consumes: {currencies: {gold: 1}}, produces: {currencies: {gold: 2}}}]")},
	})
	var out strings.Builder
	err = errors.Join(err, Run(folder, false, &out, &out))
	const want = `Warning: recipe "mint" makes money: what it consumes costs 1 gold, and what it produces sells for 2 gold`
	if err != nil || !slices.Contains(strings.Split(out.String(), "\n"), want) {
		t.Errorf("got %s%v", &out, err)
	}
}

func TestTheSampleHasNoWarnings(t *testing.T) {
	var out strings.Builder
	if err := Run("../sample/catalog", false, &out, &out); err != nil || strings.Contains(out.String(), "Warning") {
		t.Errorf("got %s%v", &out, err)
	}
}
