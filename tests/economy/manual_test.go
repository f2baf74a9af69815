package economy_test

import (
	"os"
	"regexp"
	"testing"

	"satchel/internal/apitest"
	"satchel/internal/sample"
)

func TestTheManualsExamplesRunOnTheDemo(t *testing.T) {
	t.Parallel()
	read := func(path string) string {
		text, err := os.ReadFile("../../" + path)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	server := apitest.Start(t, apitest.Config{Catalog: apitest.Files{
		"items.csv": read("internal/sample/catalog/items.csv"), "catalog.yaml": read("internal/sample/catalog/catalog.yaml"),
	}})
	if err := sample.Populate(t.Context(), server.Store, server.Current()); err != nil {
		t.Fatal(err)
	}
	examples := regexp.MustCompile("(?s)```graphql\n(.*?)```").FindAllStringSubmatch(read("docs/economy.md"), -1)
	if examples == nil {
		t.Fatal("the manual has no examples")
	}
	for _, example := range examples {
		if errors := server.Admin().Do(example[1], nil).Errors; errors != nil {
			t.Errorf("%s: %+v", example[1], errors)
		}
	}
}
