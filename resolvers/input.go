package resolvers

import (
	"cmp"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"satchel/internal/fault"
	"satchel/inventory"
)

// checkInputs gives [inventory.CheckInput] each input of a mutation as the caller wrote it. The parsed
// arguments will not do, because gqlgen drops a member whose variable was not sent.
func checkInputs(field selected) error {
	variables := graphql.GetOperationContext(field.ctx).Variables
	argument := func(name string) any {
		if given := field.Field.Arguments.ForName(name); given != nil {
			return asWritten(given.Value, variables)
		}
		return nil
	}
	switch field.name() {
	case "apply":
		return checkOperationInputs(argument("operations"), argument("container"))
	case "applyMany":
		for i, part := range inventory.Elements(argument("inventories")) {
			members := inventory.Members(part)
			if err := checkOperationInputs(members["operations"], members["container"]); err != nil {
				return fault.AtPart(err, i)
			}
		}
		return nil
	case "startApplyJob":
		input := inventory.Members(argument("input"))
		return cmp.Or(inventory.CheckInput(field.name(), input), checkOperationInputs(input["operations"], input["container"]))
	}
	return checkOperationInput(field.name(), argument("input"), argument("container"))
}

func checkOperationInput(name string, input, container any) error {
	return cmp.Or(inventory.CheckInput(name, inventory.Members(input)), inventory.CheckContainerInput(name, container))
}

func checkOperationInputs(operations, container any) error {
	for i, operation := range inventory.Elements(operations) {
		for name, input := range inventory.Members(operation) {
			if err := checkOperationInput(name, input, container); err != nil {
				return fault.AtOperation(err, i)
			}
		}
	}
	return nil
}

// asWritten returns a value of the query with its variables filled in, and those that have no value marked.
func asWritten(value *ast.Value, variables map[string]any) any {
	switch value.Kind {
	case ast.Variable:
		given, sent := variables[value.Raw]
		if given == nil {
			return inventory.EmptyVariable{Name: value.Raw, IsNull: sent}
		}
		return given
	case ast.ListValue:
		list := make([]any, len(value.Children))
		for i, child := range value.Children {
			list[i] = asWritten(child.Value, variables)
		}
		return list
	case ast.ObjectValue:
		object := make(map[string]any, len(value.Children))
		for _, child := range value.Children {
			object[child.Name] = asWritten(child.Value, variables)
		}
		return object
	default:
		constant, _ := value.Value(nil) // Validation has parsed it already.
		return constant
	}
}
