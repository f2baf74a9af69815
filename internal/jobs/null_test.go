package jobs

import (
	"reflect"
	"testing"

	"satchel/internal/attr"
	"satchel/inventory"
)

func TestAStoredJobKeepsEqNull(t *testing.T) {
	t.Parallel()
	conditions := []attr.Filter{{Key: "a", Eq: attr.Null{}}, {Key: "b"}, {Key: "c", Eq: int64(1<<62 + 1), Gte: new(0.5)}}
	operations := []inventory.Operation{&inventory.RemoveItems{Where: &inventory.Filter{Attributes: conditions}}}
	stored, err := encodeOperations(operations)
	if err != nil {
		t.Fatal(err)
	}
	if read, err := decodeOperations(stored); err != nil || !reflect.DeepEqual(read, operations) {
		t.Errorf("%s was read as %v, %v", stored, read, err)
	}
}
