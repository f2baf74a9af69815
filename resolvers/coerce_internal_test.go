package resolvers

import (
	"testing"

	"github.com/vektah/gqlparser/v2/ast"

	"satchel/inventory"
)

func TestAFragmentTakesNoDefaultFromAnotherOperation(t *testing.T) {
	t.Parallel()
	d, problems := parseDocument(nil, `query A($v: String) { ...F } query B($v: String = "weapon") { ...F }
		fragment F on Query { prototypes(where: {category: $v}) { totalCount } }`)
	if problems != nil {
		t.Fatal(problems)
	}
	field := d.parsed.Fragments[0].SelectionSet[0].(*ast.Field)
	for name, want := range map[string]any{"A": nil, "B": "weapon"} {
		variables, problem := coerceVariables(d.parsed.Operations.ForName(name), nil)
		if got := inventory.Members(field.ArgumentMap(variables)["where"])["category"]; problem != nil || got != want {
			t.Errorf("%s asks for the category %v, %v; want %v", name, got, problem, want)
		}
	}
}
