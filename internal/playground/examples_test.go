package playground_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"satchel/internal/apitest"
	"satchel/internal/mongotest"
	"satchel/internal/sample"
)

func TestMain(m *testing.M) { mongotest.Main(m) }

// generated matches the fields that differ from run to run: item ids.
var generated = regexp.MustCompile(`"(id|itemId)":"[\w-]{16,}"`)

func startDemo(t *testing.T) *apitest.Client {
	t.Helper()
	paths, _ := filepath.Glob("../sample/catalog/*")
	catalog := apitest.Files{}
	for _, path := range paths {
		catalog[filepath.Base(path)] = read(t, path)
	}
	server := apitest.Start(t, apitest.Config{Catalog: catalog})
	if err := sample.Populate(t.Context(), server.Store, server.Current()); err != nil {
		t.Fatal(err)
	}
	return server.Admin()
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// Each example's answer is in testdata, where the browser test reads it too.
func TestEveryExampleAnswersOnTheDemoData(t *testing.T) {
	t.Parallel()
	admin := startDemo(t)
	paths, _ := filepath.Glob("examples/*.graphql")
	if len(paths) == 0 {
		t.Fatal("there are no examples")
	}
	for _, path := range paths {
		response := admin.Do(read(t, path), nil).OK()
		data, err := json.Marshal(response.Data)
		if err != nil {
			t.Fatal(err)
		}
		decoder := json.NewDecoder(strings.NewReader(generated.ReplaceAllString(string(data), `"$1":"*"`)))
		decoder.UseNumber()
		if err := decoder.Decode(&response.Data); err != nil {
			t.Fatal(err)
		}
		response.Is(read(t, filepath.Join("testdata", strings.TrimSuffix(filepath.Base(path), ".graphql")+".json")))
	}
}

func TestExamplesDoWhatTheirCommentsSay(t *testing.T) {
	t.Parallel()
	admin := startDemo(t)

	paging := read(t, "examples/30-paging.graphql")
	cursor := admin.Do(paging, nil).Text("inventory.items.pageInfo.endCursor")
	got := admin.Do(paging, apitest.Vars{"after": cursor}).Text("inventory.items.nodes.0.prototypeId")
	fourth := admin.Do(`{ inventory(playerId: "player0") { items(first: 4) { nodes { prototypeId } } } }`, nil)
	if want := fourth.Text("inventory.items.nodes.3.prototypeId"); got != want {
		t.Errorf("the second page starts with %s, want %s", got, want)
	}

	grant := read(t, "examples/60-grant.graphql")
	admin.Do(grant, nil).OK()
	if replayed := admin.Do(grant, nil).OK().At("grantItem.replayed"); replayed != true {
		t.Errorf("replayed = %v the second time", replayed)
	}

	if admin.Do(strings.Replace(read(t, "examples/70-apply.graphql"), "quantity: 3", "quantity: 3000", 1), nil).Code() == "" {
		t.Error("removing 3000 ingots was not refused")
	}
	admin.Do(`{
		granted: inventory(playerId: "player1", container: "bank") { itemCount }
		refused: inventory(playerId: "player2", container: "bank") { itemCount }
	}`, nil).Is(`{"granted": {"itemCount": 1}, "refused": {"itemCount": 0}}`)
}
