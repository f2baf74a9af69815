package table

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

// outline writes a tree as key@line=value, with text in quotes.
func outline(n *Node) string {
	text := n.Text
	if n.Kind == Text {
		text = fmt.Sprintf("%q", text)
	} else if !n.IsScalar() {
		var children []string
		for i := range n.Children {
			children = append(children, outline(&n.Children[i]))
		}
		text = "(" + strings.Join(children, " ") + ")"
	}
	return fmt.Sprintf("%s@%d=%s", n.Key, n.Line, text)
}

func TestDocumentsKeepOrderLinesAndSpelling(t *testing.T) {
	for _, c := range []struct {
		parse      func([]byte) (*Node, error)
		text, want string
	}{
		{ParseJSON, "{\"b\": 1.10,\n\"a\": [true,\n\"\\u00e9\"]}", `@1=(b@1=1.10 a@2=(@2=true @3="é"))`},
		{ParseJSON, "{\"a\":1}\n{\"a\":2}\n", `@1=(@1=(a@1=1) @2=(a@2=2))`},
		{ParseYAML, "b: 010\na: no\nc: 2024-01-02\nd: 1.10\n", `@1=(b@1="010" a@2="no" c@3="2024-01-02" d@4=1.10)`},
		{ParseYAML, "- &base {a: 1, b: 2}\n- {<<: *base, b: 3}\n", `@1=(@1=(a@1=1 b@1=2) @2=(b@2=3 a@1=1))`},
		{ParseYAML, `{a: -, b: Note:, c: "it\'s"}`, `@1=(a@1="-" b@1="Note:" c@1="it's")`},
		{ParseYAML, "a: 1\n---\na: 2\n---\n", `@1=(@1=(a@1=1) @3=(a@3=2))`},
	} {
		if root, err := c.parse([]byte(c.text)); err != nil {
			t.Errorf("%q: %v", c.text, err)
		} else if got := outline(root); got != c.want {
			t.Errorf("%q: got %s, want %s", c.text, got, c.want)
		}
	}
}

func TestDocumentErrors(t *testing.T) {
	multiplying := "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		multiplying += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 10))
	}
	deep := strings.Repeat("[", 100) + strings.Repeat("]", 100)
	for _, c := range []struct {
		parse      func([]byte) (*Node, error)
		text, want string
	}{
		{ParseJSON, "{\"a\": 1,\n\"a\": 2}", `row 2: the key "a" is repeated`},
		{ParseJSON, "[1,\n2", "row 2: the JSON stops short"},
		{ParseJSON, "[1,\n2,\n]", "row 2: not valid JSON: a comma too many"},
		{ParseJSON, "// items\n[]", "row 1: JSON has no comments"},
		{ParseJSON, deep, "row 1: values nest deeper"},
		{ParseYAML, deep, "row 1: values nest deeper"},
		{ParseYAML, "a: 1\na: 2", `row 2: the key "a" is repeated: line 1`},
		{ParseYAML, "a:\n\tb: 1", "row 2: not valid YAML"},
		{ParseYAML, "&a [*a]", "row 1: the alias *a is inside its own anchor"},
		{ParseYAML, multiplying, "row 7: with its aliases expanded"},
	} {
		if _, err := c.parse([]byte(c.text)); err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("%.20q: got %v, want %s", c.text, err, c.want)
		}
	}
}

func FuzzDocuments(f *testing.F) {
	for _, seed := range []string{`{"a":[1,null,{"b":"c"}]}`, "- &a {b: 1}\n- <<: [*a]\n", "[1,", "? [a]\n: b", ""} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if root, err := ParseYAML(text); (root == nil) == (err == nil) {
			t.Fatalf("YAML gave %v and %v", root, err)
		}
		if root, err := ParseJSON(text); err == nil && root.Kind == Object && !json.Valid(text) {
			t.Fatalf("accepted %q", text)
		}
	})
}
