package table

import (
	"fmt"
	"testing"
)

func TestParseNumber(t *testing.T) {
	for text, want := range map[string][2]any{ // With a decimal point, and with a decimal comma.
		"12": {int64(12), int64(12)}, "+12": {int64(12), int64(12)}, "−１２": {int64(-12), int64(-12)},
		"12.0": {int64(12), nil}, "1.5e3": {int64(1500), nil}, "0,125": {nil, 0.125}, ".5": {0.5, nil},
		"1,500": {int64(1500), 1.5}, "1.500": {1.5, int64(1500)}, "1,234.5": {1234.5, nil}, "1\u00a0234,5": {nil, 1234.5},
		"9007199254740993": {int64(9007199254740993), int64(9007199254740993)},
		"007":              {}, "99999999999999999999": {}, "1e999": {}, "NaN": {}, "-Inf": {}, "0x10": {}, "1_000": {},
		"1,2,3": {}, "1-2": {}, "-": {}, "": {}, "--1": {},
	} {
		for i, mark := range []byte{DecimalPoint, DecimalComma} {
			got, ok := ParseNumber(text, mark)
			if ok != (want[i] != nil) || ok && got != want[i] {
				t.Errorf("%q with %c: got %v, %v, want %v", text, mark, got, ok, want[i])
			}
		}
	}
}

func FuzzParseNumber(f *testing.F) {
	for _, seed := range []string{"1", "-1.234,5", "1e19", "0,5"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if number, ok := ParseNumber(text, DecimalComma); ok {
			if again, _ := ParseNumber(fmt.Sprint(number), DecimalPoint); again != number {
				t.Fatalf("%q gave %v, which reads back as %v", text, number, again)
			}
		}
	})
}
