package attr_test

import (
	"encoding/json"
	"testing"

	"satchel/internal/attr"
)

func TestLargeNumbersAreKeptExactly(t *testing.T) {
	t.Parallel()
	for text, want := range map[json.Number]any{
		"76561198012345679.0":  int64(76561198012345679),
		"10000000000000000000": 1e19,
		"10000000000000000001": nil,
	} {
		if got, err := attr.Normalize(text); got != want || (err != nil) != (want == nil) {
			t.Errorf("%s became %v, %v; want %v", text, got, err, want)
		}
	}
}
