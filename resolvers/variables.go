package resolvers

import (
	"crypto/sha256"
	"encoding/json"
	"slices"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
)

// selectionVariables lists the variables that can change a selection: all but those used only as
// arguments of root fields. So one compiled query serves every player.
func selectionVariables(uses []variableUse) []string {
	var names []string
	for _, use := range uses {
		if !use.inRootArgument {
			names = append(names, use.Raw)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// selectionKey stands for the values of a request's selection variables.
type selectionKey struct {
	digest [sha256.Size]byte
	// bytes is their size as JSON.
	bytes int
}

const selectionKeyName = "selectionKey"

// keepSelectionKey encodes the variables once, however many fields are compiled with them.
func keepSelectionKey(operation *graphql.OperationContext, names []string) {
	if len(names) == 0 {
		return
	}
	var values []byte
	for _, name := range names {
		if value, given := operation.Variables[name]; given {
			encoded, _ := json.Marshal(value) // It came from JSON.
			values = append(values, encoded...)
		}
		values = append(values, 0)
	}
	operation.Stats.SetExtension(selectionKeyName, selectionKey{sha256.Sum256(values), len(values)})
}

func selectionKeyOf(operation *graphql.OperationContext) selectionKey {
	key, _ := operation.Stats.GetExtension(selectionKeyName).(selectionKey)
	return key
}

// requiredVariables lists the uses of variables where a value is required. A default lets a null
// past validation, and gqlgen would read it as the id "null", or panic.
func requiredVariables(uses []variableUse) (required []*ast.Value) {
	for _, use := range uses {
		if use.ExpectedType != nil && use.ExpectedType.NonNull {
			required = append(required, use.Value)
		}
	}
	return required
}

func checkNulls(required []*ast.Value, variables map[string]any) error {
	for _, use := range required {
		if value, given := variables[use.Raw]; given && value == nil {
			return gqlerror.ErrorPosf(use.Position, "the variable $%s is null where %s is required", use.Raw, use.ExpectedType)
		}
	}
	return nil
}

type variableUse struct {
	*ast.Value
	inRootArgument bool
}

func walkVariables(operation *ast.OperationDefinition) *variableFinder {
	finder := &variableFinder{fragments: map[string]*ast.FragmentDefinition{}}
	finder.inSelections(operation.SelectionSet)
	return finder
}

type variableFinder struct {
	uses []variableUse
	// fragments are those visited.
	fragments map[string]*ast.FragmentDefinition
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
			if f.fragments[typed.Name] == nil {
				f.fragments[typed.Name] = typed.Definition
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
