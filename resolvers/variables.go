package resolvers

import (
	"context"
	"slices"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
)

// selectionVariables lists the variables that can change a selection: all but those used only as
// arguments of root fields. So one compiled query serves every player.
func selectionVariables(operation *graphql.OperationContext) []string {
	var names []string
	for _, use := range variableUses(operation.Operation) {
		if !use.inRootArgument {
			names = append(names, use.Raw)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// nullCheck refuses a null variable where a value is required, which a default lets past
// validation. gqlgen would read it as the id "null", or panic.
type nullCheck struct{}

func (nullCheck) ExtensionName() string                   { return "NullCheck" }
func (nullCheck) Validate(graphql.ExecutableSchema) error { return nil }

func (nullCheck) MutateOperationContext(_ context.Context, operation *graphql.OperationContext) *gqlerror.Error {
	var uses []variableUse
	for name, value := range operation.Variables {
		if value != nil {
			continue
		}
		if uses == nil {
			uses = variableUses(operation.Operation)
		}
		for _, use := range uses {
			if use.Raw == name && use.ExpectedType != nil && use.ExpectedType.NonNull {
				return gqlerror.ErrorPosf(use.Position, "the variable $%s is null where %s is required", name, use.ExpectedType)
			}
		}
	}
	return nil
}

type variableUse struct {
	*ast.Value
	inRootArgument bool
}

func variableUses(operation *ast.OperationDefinition) []variableUse {
	finder := variableFinder{visited: map[string]bool{}}
	finder.inSelections(operation.SelectionSet)
	return finder.uses
}

type variableFinder struct {
	uses []variableUse
	// visited has the names of fragments.
	visited map[string]bool
}

func (f *variableFinder) inSelections(selections ast.SelectionSet) {
	for _, selection := range selections {
		var directives ast.DirectiveList
		switch typed := selection.(type) {
		case *ast.Field:
			directives = typed.Directives
			f.inArguments(typed.Arguments, isRoot(typed.ObjectDefinition.Name))
			f.inSelections(typed.SelectionSet)
		case *ast.InlineFragment:
			directives = typed.Directives
			f.inSelections(typed.SelectionSet)
		case *ast.FragmentSpread:
			directives = typed.Directives
			if !f.visited[typed.Name] {
				f.visited[typed.Name] = true
				f.inSelections(typed.Definition.SelectionSet)
			}
		}
		for _, directive := range directives {
			f.inArguments(directive.Arguments, false)
		}
	}
}

func (f *variableFinder) inArguments(arguments ast.ArgumentList, ofRoot bool) {
	for _, argument := range arguments {
		f.inValue(argument.Value, ofRoot)
	}
}

func (f *variableFinder) inValue(value *ast.Value, ofRoot bool) {
	if value.Kind == ast.Variable {
		f.uses = append(f.uses, variableUse{value, ofRoot})
	}
	for _, child := range value.Children {
		f.inValue(child.Value, ofRoot)
	}
}
