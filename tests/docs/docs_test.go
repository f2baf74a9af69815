package docs_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"satchel/internal/apitest"
	"satchel/internal/livecatalog"
	"satchel/internal/mongotest"
	"satchel/internal/sample"
	"satchel/resolvers"
)

func TestMain(m *testing.M) { mongotest.Main(m) }

// example matches a GraphQL block, and the JSON block of its data if one follows at once.
var example = regexp.MustCompile("(?s)```graphql\n(.*?)```(?:\n+```json\n(.*?)```)?")

func pages(t *testing.T) map[string]string {
	t.Helper()
	paths, _ := filepath.Glob("../../docs/*.md")
	texts := map[string]string{}
	for _, path := range append(paths, "../../README.md") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[path] = string(text)
	}
	return texts
}

// Each page's examples run in order, as an admin, on a demo of its own.
func TestExamplesRun(t *testing.T) {
	t.Parallel()
	for path, text := range pages(t) {
		examples := example.FindAllStringSubmatch(text, -1)
		if examples == nil {
			continue
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			admin := startDemo(t)
			for _, found := range examples {
				query, answer := found[1], found[2]
				parsed, problems := gqlparser.LoadQueryWithRules(resolvers.Schema(), query, nil)
				if problems != nil {
					t.Fatalf("%v in\n%s", problems, query)
				}
				if parsed.Operations[0].Operation == ast.Subscription {
					continue // It would wait for a change, so being valid is all that is asked of it.
				}
				response := admin.Do(query, nil)
				if response.Errors != nil {
					t.Fatalf("%+v in\n%s", response.Errors, query)
				}
				if answer != "" {
					response.Is(answer)
				}
			}
		})
	}
}

func startDemo(t *testing.T) *apitest.Client {
	t.Helper()
	server := apitest.Start(t, apitest.Config{})
	if err := sample.Publish(t.Context(), server.Store, server.Catalogs.(*livecatalog.Database)); err != nil {
		t.Fatal(err)
	}
	if err := sample.Populate(t.Context(), server.Store, server.Current()); err != nil {
		t.Fatal(err)
	}
	return server.Admin()
}

func TestLinksLeadToFiles(t *testing.T) {
	t.Parallel()
	link := regexp.MustCompile(`\]\(([^)#]+)[^)]*\)`)
	for path, text := range pages(t) {
		for _, found := range link.FindAllStringSubmatch(text, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), found[1])); err != nil && !strings.Contains(found[1], "://") {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}
