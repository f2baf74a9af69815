package attr

import (
	"encoding/json"
	"math"
	"strings"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"

	"satchel/internal/fault"
)

func parse(text string) (Map, error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var decoded Map
	if err := decoder.Decode(&decoded); err != nil {
		return nil, err
	}
	normal, err := Normalize(decoded)
	object, _ := normal.(Map)
	return object, err
}

func object(t *testing.T, text string) Map {
	t.Helper()
	parsed, err := parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestNormalize(t *testing.T) {
	for text, want := range map[json.Number]any{
		"9223372036854775807": int64(math.MaxInt64), "2.0": int64(2), "1e3": int64(1000), "0.5": 0.5, "1e30": 1e30,
		"9223372036854775808": nil, "1e999": nil,
	} {
		if got, err := Normalize(text); got != want || (err != nil) != (want == nil) {
			t.Errorf("Normalize(%s) = %#v, %v; want %#v", text, got, err, want)
		}
	}
}

func TestCheck(t *testing.T) {
	nested := func(depth int) Map { return object(t, strings.Repeat(`{"a":`, depth)+"1"+strings.Repeat("}", depth)) }
	for want, all := range map[fault.Code][]Map{
		"": {nil, {"a$": "$items"}, nested(MaxDepth)},
		fault.InvalidInput: {
			{"": nil}, {"a.b": nil}, {"a\x00": nil}, {"a": []any{Map{"$gt": nil}}}, {"a": math.NaN()}, {"a": uint8(1)},
		},
		fault.LimitExceeded: {nested(MaxDepth + 1), {strings.Repeat("k", MaxKeyBytes+1): nil}, {"a": strings.Repeat("x", MaxBytes)}},
	} {
		for _, attributes := range all {
			if got := fault.CodeOf(Check(attributes)); got != want {
				t.Errorf("Check(%.40v) = %q, want %q", attributes, got, want)
			}
		}
	}
}

func TestEdits(t *testing.T) {
	const start = `{"a":{"b":1},"list":[1]}`
	for _, c := range []struct{ set, unset, want string }{
		{`{"a.c":2,"x.y":null}`, "a.b", `{"a":{"c":2},"list":[1],"x":{"y":null}}`},
		{`{"a":3}`, "list.0", `{"a":3,"list":[1]}`},
		{`{"list.0":2}`, "x", ""},
		{`{"a.b":2,"a-":1}`, "a", ""},
		{`{"a..b":2}`, "x", ""},
	} {
		before, edits := object(t, start), Edits(object(t, c.set), []string{c.unset})
		got, err := Apply(before, edits)
		if refused := err != nil || CheckEdits(edits) != nil; refused != (c.want == "") || !refused && !Same(got, object(t, c.want)) {
			t.Errorf("%+v gave %v, %v", c, got, err)
		}
		if !Same(before, object(t, start)) {
			t.Errorf("%+v changed its input", c)
		}
	}
}

func TestInheritance(t *testing.T) {
	base, own := object(t, `{"s":{"a":1,"b":2},"n":1}`), object(t, `{"s":{"b":3},"n":null}`)
	if got := Merge(base, own); !Same(got, object(t, `{"s":{"a":1,"b":3},"n":null}`)) {
		t.Errorf("Merge = %v", got)
	}
	if got := Pick(base, own, []string{"s.a", "n", "x.y"}); !Same(got, object(t, `{"s":{"a":1},"n":null}`)) {
		t.Errorf("Pick = %v", got)
	}
}

func TestFilter(t *testing.T) {
	attributes := object(t, `{"n":5,"text":"5"}`)
	for filter, want := range map[Filter]bool{
		{Key: "n"}: true, {Key: "x"}: false, {Key: "n", Eq: int64(5)}: true, {Key: "text", Eq: int64(5)}: false,
		{Key: "n", Gte: new(5.0), Lte: new(5.0)}: true, {Key: "n", Lte: new(4.5)}: false, {Key: "text", Gte: new(0.0)}: false,
	} {
		if got := filter.Matches(attributes); got != want {
			t.Errorf("%+v matches: %v, want %v", filter, got, want)
		}
	}
}

func FuzzDiffTurnsBeforeIntoAfter(f *testing.F) {
	f.Add(`{"a":{"b":1,"c":[1,{"d":2}]},"e":null}`, `{"a":{"b":1.5,"c":{}},"f":"$items"}`)
	f.Add(`{"a":1}`, `{"a":{"0":{}}}`)
	f.Add(`{"stats":{"a":1,"b":2,"c":3}}`, `{"stats":{}}`)
	f.Fuzz(func(t *testing.T, beforeText, afterText string) {
		before, _ := parse(beforeText)
		after, _ := parse(afterText)
		if Check(before) != nil || Check(after) != nil {
			return
		}
		edits := Diff(before, after)
		if got, err := Apply(before, edits); err != nil || CheckEdits(edits) != nil || !Same(got, after) {
			t.Errorf("the edits %v gave %v, %v", edits, got, err)
		}
		if stored, err := bson.Marshal(deepCopy(after)); err != nil || len(stored) > Size(after) {
			t.Errorf("Size = %d, but storing takes %d bytes, %v", Size(after), len(stored), err)
		}
	})
}

func FuzzEditsFromClients(f *testing.F) {
	f.Add(`{"a":{"b":1},"c":[1]}`, `{"a.b.c":2,"d.e":{"f":null}}`, "c")
	f.Add(`{"a":1}`, `{"a.$b":2,"":1}`, "a..b")
	f.Fuzz(func(t *testing.T, beforeText, setText, unset string) {
		before, _ := parse(beforeText)
		set, _ := parse(setText)
		edits := Edits(set, []string{unset})
		if Check(before) != nil || CheckEdits(edits) != nil {
			return
		}
		after, err := Apply(before, edits)
		if untouched, _ := parse(beforeText); !Same(before, untouched) {
			t.Errorf("the edits %v changed their input to %v", edits, before)
		}
		for _, edit := range edits {
			if value, has := Lookup(after, edit.Path); err == nil && (has == edit.Remove || has && !Equal(value, edit.Value)) {
				t.Errorf("after %v, there is %v", edit, after)
			}
		}
	})
}
