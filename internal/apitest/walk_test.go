package apitest

import (
	"fmt"
	"testing"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
)

// complaints keeps what would have ended a test.
type complaints struct {
	testing.TB
	last string
}

func (c *complaints) Fatalf(format string, args ...any) { c.last = fmt.Sprintf(format, args...) }

func TestWalkerReachesEveryFieldAndFillsItsArguments(t *testing.T) {
	schema := gqlparser.MustLoadSchema(&ast.Source{Input: `
		type Query { node(id: ID!, first: Int, steps: [Step!]): Node }
		type Node { next: Node, size(unit: String!): Int }
		input Step @oneOf { turn: Side, go: Go }
		input Go { far: Int! }
		enum Side { LEFT }`})
	heard := &complaints{TB: t}
	walker := Walker{T: heard, Schema: schema, Always: []string{"first"}, Values: map[string][]string{
		"ID": {`"a"`}, "first": {"9"}, "Go.far": {"1"}, "Int": {"0"},
	}}
	paths := walker.Paths("Query")
	for got, want := range map[string]string{
		fmt.Sprint(paths):           "[node node.next node.next.size node.size]",
		walker.Nest(paths[1], "id"): `node(id: "a" first: 9) { next { id } }`,
		fmt.Sprint(walker.Calls(paths[0][0])): `[node(id: "a" first: 9) node(steps: [{turn: LEFT}] id: "a" first: 9) ` +
			`node(steps: [{go: {far: 1}}] id: "a" first: 9)]`,
	} {
		if got != want {
			t.Errorf("\n got %s\nwant %s", got, want)
		}
	}
	walker.Calls(paths[3][1])
	if heard.last != "the walker has no value for size.unit, of type String!; add one to its Values" {
		t.Errorf("a required argument with no value gave %q", heard.last)
	}
}
