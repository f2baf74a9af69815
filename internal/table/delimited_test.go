package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"
)

func readRows(r io.Reader, options DelimitedOptions) ([]Row, error) {
	reader, err := NewDelimitedReader(r, options)
	if err != nil {
		return nil, err
	}
	var rows []Row
	for {
		row, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return rows, err
		}
		rows = append(rows, row)
	}
}

func TestDelimitedFormsGiveTheSameRows(t *testing.T) {
	want := []Row{{Number: 1, Cells: []string{"id", "name"}}, {Number: 2, Cells: []string{"a", "é, 12\""}}}
	for name, form := range map[string]struct{ text, encoding string }{
		"commas":       {text: "id,name\na,\"é, 12\"\"\"\n"},
		"spaces":       {text: " id , name \na, \"é, 12\"\"\"\n,\n"},
		"bare quote":   {text: "id;name\r\na;é, 12\"\r\n"},
		"old Mac":      {text: "id\tname\ra\té, 12\"\r"},
		"stated":       {text: "\ufeffsep=|\nid|name\na|é, 12\"\n"},
		"windows-1252": {text: "id;name\na;\xe9, 12\"\n", encoding: "windows-1252"},
		"mark wins":    {text: "\ufeffid;name\na;é, 12\"\n", encoding: "gbk"},
		"UTF-16":       {text: "\xff\xfei\x00d\x00;\x00n\x00a\x00m\x00e\x00\n\x00a\x00;\x00\xe9\x00,\x00 \x001\x002\x00\"\x00\n\x00"},
	} {
		got, err := readRows(iotest.OneByteReader(strings.NewReader(form.text)), DelimitedOptions{Encoding: form.encoding})
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestRowsAreNumberedAsInASpreadsheet(t *testing.T) {
	got, err := readRows(strings.NewReader("a,\"one\ntwo\"\n\nb,c"), DelimitedOptions{})
	want := []Row{{Number: 1, Cells: []string{"a", "one\ntwo"}}, {Number: 3, Cells: []string{"b", "c"}, Unterminated: true}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestDelimitedErrors(t *testing.T) {
	for _, c := range []struct{ text, encoding, want string }{
		{"a,b\nc,\"d\ne,f\n", "", "row 2: a cell that opens with a quote"},
		{"a,b\n1\",\"d\ne,f\n", "", "row 2: a cell that opens with a quote"},
		{"a,b\nc,\"" + strings.Repeat("x\n", MaxRowBytes), "", "row 2: the row is longer than 4 MB"},
		{"a,b\r\nc,\xe9\n", "", "line 2 is not valid UTF-8 text"},
		{"a,b\nc,\x81\n", "shift_jis", "line 2 is not valid shift_jis text"},
		{"a\x00,\x00", "", "line 1 holds a NUL"},
		{"a", "klingon", `the encoding "klingon" is unknown`},
	} {
		_, err := readRows(strings.NewReader(c.text), DelimitedOptions{Encoding: c.encoding})
		if err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("%.20q: got %v, want %s", c.text, err, c.want)
		}
	}
}

func TestLongTextStreamsUnchanged(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "劍", "é", "🗡", ",", "\"", "\n", ";"}
	want := make([][]string, 20_000)
	for i := range want {
		want[i] = []string{"<" + pieces[random.IntN(8)] + ">", "<" + pieces[random.IntN(8)] + pieces[random.IntN(8)] + ">"}
	}
	var text bytes.Buffer
	if err := csv.NewWriter(&text).WriteAll(want); err != nil {
		t.Fatal(err)
	}
	reader, err := NewDelimitedReader(&text, DelimitedOptions{})
	if err != nil || text.Len() == 0 {
		t.Fatalf("the reader took all of its input at once, or failed: %v", err)
	}
	for i, cells := range want {
		if row, err := reader.Read(); err != nil || row.Number != i+1 || !reflect.DeepEqual(row.Cells, cells) {
			t.Fatalf("row %d: got %v, %v, want %q", i+1, row, err, cells)
		}
	}
}

func FuzzDelimited(f *testing.F) {
	for _, seed := range []string{"a,b\n1,\"x\ny\"\n", "sep=;\na;b\"\r", "\xff\xfea\x00", "a\t\"b", "\"\"\"\n\n,"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		rows, _ := readRows(strings.NewReader(text), DelimitedOptions{})
		previous := 0
		for _, row := range rows {
			if row.Number <= previous || row.isBlank() {
				t.Fatalf("row %v follows row %d", row, previous)
			}
			previous = row.Number
		}
	})
}
