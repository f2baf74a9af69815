package store_test

import (
	"context"
	"slices"
	"testing"

	"satchel/internal/mongotest"
	"satchel/store"
)

func TestReadingRevocationsCarriesOnWhereItFailed(t *testing.T) {
	t.Parallel()
	db, err := store.Open(t.Context(), store.Config{URI: mongotest.URI(t), Database: mongotest.Database(t)})
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	// They take more than one page.
	added := make([]store.Revocation, 10_001)
	for i := range added {
		added[i] = store.Revocation{Subject: store.SubjectHash(-i), Before: int64(i)}
	}
	if err := db.AddRevocations(t.Context(), added...); err != nil {
		t.Fatal(err)
	}
	var read []store.Revocation
	interrupted, interrupt := context.WithCancel(t.Context())
	visit := func(page ...store.Revocation) {
		read = append(read, page...)
		interrupt()
	}
	number, err := db.RevocationsAfter(interrupted, 0, visit)
	if err == nil || len(read) == len(added) {
		t.Fatalf("read %d with %v; want one page and an error", len(read), err)
	}
	if _, err := db.RevocationsAfter(t.Context(), number, visit); err != nil || !slices.Equal(read, added) {
		t.Errorf("read %d with %v; want each of %d once", len(read), err, len(added))
	}
}
