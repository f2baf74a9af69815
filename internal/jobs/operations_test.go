package jobs

import (
	"testing"

	"satchel/prototypes"
	"satchel/store"
)

// A job is stored as text, so what is accepted must mean the same once it is read again.
func FuzzOperations(f *testing.F) {
	f.Add(`[{"grantItem": {"prototypeId": "sword", "attributes": {"a": [1, 2.5]}}}, {"removeItems": {"where": {"attributes": [{"key": "a", "gte": 1}]}}}]`)
	f.Add(`[{"offerTrade": {"toPlayerId": "bob", "give": {"items": [{"itemId": "x"}]}}}, {"updateItem": {"itemId": "x", "increment": {"a": 1}}}]`)
	catalog, err := prototypes.New(prototypes.Settings{}, []prototypes.Prototype{{ID: "sword", MaxStack: 1}})
	if err != nil {
		f.Fatal(err)
	}
	storedForm := func(text string) (string, error) {
		operations, err := decodeOperations(text)
		if err == nil {
			err = rehearse(&store.Job{ID: "job", Container: "bag"}, operations, catalog)
		}
		if err != nil {
			return "", err
		}
		return encodeOperations(operations)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if first, err := storedForm(text); err == nil {
			if second, err := storedForm(first); second != first {
				t.Errorf("%s became %s, %v", first, second, err)
			}
		}
	})
}
