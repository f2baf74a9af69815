package resolvers

import (
	"fmt"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/validator/core"

	"satchel/internal/fault"
	"satchel/resolvers/model"
)

// coerceVariables checks the variables that were sent against their declared types, as the GraphQL specification
// says, and adds the defaults of the others. Values that mean the same come out the same: 2.0 as 2, and a lone
// value as a list of one. Lists and objects are edited in place.
func coerceVariables(operation *ast.OperationDefinition, sent map[string]any) (map[string]any, *gqlerror.Error) {
	variables := make(map[string]any, len(operation.VariableDefinitions))
	for _, declared := range operation.VariableDefinitions {
		value, given := sent[declared.Variable]
		if !given && declared.DefaultValue != nil {
			value, _ = declared.DefaultValue.Value(nil) // Validation has parsed it already.
			given = true
		}
		var problem *badValue
		if given {
			variables[declared.Variable], problem = coerce(value, declared.Type)
		} else if declared.Type.NonNull {
			problem = missing(declared.Type)
		}
		if problem != nil {
			return nil, problem.in(declared)
		}
	}
	return variables, nil
}

// badValue says what is wrong inside a variable. Its path is built on the way out, so good values pay nothing for it.
type badValue struct {
	path    string
	refusal fault.Error
}

func (b *badValue) in(variable *ast.VariableDefinition) *gqlerror.Error {
	b.refusal.Message = fmt.Sprintf("variable $%s%s: %s", variable.Variable, b.path, b.refusal.Message)
	located := gqlerror.ErrorPosf(variable.Position, "%s", b.refusal.Message)
	located.Err = &b.refusal
	return located
}

// at places the value in a list, and gives it the indexes that any other refusal of an operation has.
func (b *badValue) at(index int, element *ast.Type) *badValue {
	switch element.NamedType {
	case "Operation":
		b.refusal.Operation = &index
	case "InventoryOperations":
		b.refusal.Part = &index
	}
	return b.inside("[%d]", index)
}

func (b *badValue) inside(format string, step any) *badValue {
	b.path = fmt.Sprintf(format, step) + b.path
	return b
}

func badValuef(format string, args ...any) *badValue {
	return &badValue{refusal: fault.Error{Code: fault.InvalidInput, Message: fmt.Sprintf(format, args...)}}
}

func missing(wanted *ast.Type) *badValue {
	return badValuef("must be defined, since its type is %s", wanted)
}

func coerce(value any, wanted *ast.Type) (any, *badValue) {
	switch {
	case value == nil && wanted.NonNull:
		return nil, badValuef("cannot be null, since its type is %s", wanted)
	case value == nil:
		return nil, nil
	case wanted.Elem != nil:
		return coerceList(value, wanted.Elem)
	}
	definition := schema.Types[wanted.NamedType]
	if definition.Kind == ast.InputObject {
		return coerceObject(value, definition)
	}
	coerced, err := model.CoerceLeaf(value, definition)
	if err != nil {
		return nil, badValuef("%s", err)
	}
	return coerced, nil
}

func coerceList(value any, element *ast.Type) (any, *badValue) {
	// The result is an empty list and never null, which could mean every item or every player.
	if model.IsEmptyTable(value) {
		return []any{}, nil
	}
	list, isList := value.([]any)
	if !isList {
		only, problem := coerce(value, element)
		return []any{only}, problem
	}
	for i := range list {
		var problem *badValue
		if list[i], problem = coerce(list[i], element); problem != nil {
			return nil, problem.at(i, element)
		}
	}
	return value, nil
}

// coerceObject leaves the defaults of fields to gqlgen, so that [checkInputs] sees only what the caller wrote.
func coerceObject(value any, definition *ast.Definition) (any, *badValue) {
	members, isObject := value.(map[string]any)
	if !isObject {
		if !model.IsEmptyTable(value) {
			return nil, badValuef("%s is not an object, as %s must be", model.Shown(value), definition.Name)
		}
		members = map[string]any{}
	}
	// Clients that send back an object from their cache include its __typename. An object with nothing else is blank.
	delete(members, typenameField)
	for name := range members {
		if definition.Fields.ForName(name) == nil {
			return nil, badValuef("unknown field").inside(".%.60s", name)
		}
	}
	filled := 0
	for _, field := range definition.Fields {
		member, given := members[field.Name]
		var problem *badValue
		if given {
			members[field.Name], problem = coerce(member, field.Type)
		} else if field.Type.NonNull && field.DefaultValue == nil {
			problem = missing(field.Type)
		}
		if problem != nil {
			return nil, problem.inside(".%s", field.Name)
		}
		if member != nil {
			filled++
		}
	}
	// Null members are not counted, because generated clients send one for each field that they do not use.
	if filled != 1 && definition.Directives.ForName("oneOf") != nil {
		return nil, badValuef("each %s has exactly one field, and this one has %d", definition.Name, filled)
	}
	return members, nil
}

// literalsInRange is a validation rule that holds the values in a query's text to the rules for variables.
func literalsInRange(observers *core.Events, addError core.AddErrFunc) {
	observers.OnValue(func(_ *core.Walker, value *ast.Value) {
		if value.Kind == ast.IntValue || value.Kind == ast.FloatValue {
			// gqlparser refuses such a number too, but does not say why.
			if _, err := value.Value(nil); err != nil {
				addError(core.Message("The number %.40s does not fit in 64 bits.", value.Raw), core.At(value.Position))
				return
			}
		}
		if !isUncheckedLeaf(value) {
			return
		}
		constant, err := value.Value(nil)
		if err != nil {
			return // A number inside it has been reported already.
		}
		if _, err := model.CoerceLeaf(constant, value.Definition); err != nil {
			addError(core.Message("%s", err), core.At(value.Position))
		}
	})
}

// isUncheckedLeaf reports whether a literal stands for a scalar or an enum in a way that gqlparser's rules let pass.
func isUncheckedLeaf(value *ast.Value) bool {
	switch {
	case value.Definition == nil || !value.Definition.IsLeafType() || value.Definition.Name == "JSON":
		return false
	case value.Kind == ast.Variable || value.Kind == ast.NullValue:
		return false
	case value.Kind == ast.ListValue && value.ExpectedType.Elem != nil:
		return false
	case value.Definition.Kind == ast.Scalar && !value.Definition.BuiltIn:
		return true
	}
	return value.Kind == ast.IntValue && value.Definition.Name == "Int"
}

// unlinkVariables leaves defaults to [coerceVariables] alone. Validation links each variable in a fragment to the last
// operation that spreads it, and gqlparser would use that one's default in every other operation too.
func unlinkVariables(operation *ast.OperationDefinition) {
	for _, use := range walkVariables(operation).uses {
		use.VariableDefinition = nil
	}
}
