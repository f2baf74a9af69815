package history_test

import (
	"os"
	"regexp"
	"testing"

	"satchel/internal/apitest"
	"satchel/internal/livecatalog"
	"satchel/internal/sample"
)

func TestManualExamplesRunOnTheDemo(t *testing.T) {
	t.Parallel()
	manual, err := os.ReadFile("../../docs/history.md")
	if err != nil {
		t.Fatal(err)
	}
	server := apitest.Start(t, apitest.Config{})
	w := &world{server.Admin(), t, server}
	w.must(sample.Publish(t.Context(), server.Store, server.Catalogs.(*livecatalog.Database)))
	w.must(sample.Populate(t.Context(), server.Store, server.Current()))
	examples := regexp.MustCompile("(?s)```graphql\n(.*?)```").FindAllSubmatch(manual, -1)
	if len(examples) == 0 {
		t.Fatal("the manual has no examples")
	}
	for _, example := range examples {
		for field, value := range w.Do(string(example[1]), nil).OK().Data.(map[string]any) {
			if list, isList := value.([]any); value == nil || value == false || isList && len(list) == 0 {
				t.Errorf("%s found nothing in:\n%s", field, example[1])
			}
		}
	}
}
