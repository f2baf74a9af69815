package resolvers

import (
	"encoding/json"
	"maps"

	"github.com/vektah/gqlparser/v2/ast"

	"satchel/internal/budget"
	"satchel/internal/fault"
)

// MaxRepeatedBytes bounds the JSON that variables add by being used more than once. Each use is
// decoded and acted on by itself, so one body could otherwise do the work of a thousand.
const MaxRepeatedBytes = 4 << 20

// repeatedVariables counts the uses of each variable that has several, with fragments spread.
func repeatedVariables(operation *ast.OperationDefinition) map[string]int {
	uses := map[string]int{}
	countUses(operation.SelectionSet, uses)
	maps.DeleteFunc(uses, func(_ string, count int) bool { return count == 1 })
	return uses
}

func countUses(set ast.SelectionSet, uses map[string]int) {
	for _, selection := range set {
		switch typed := selection.(type) {
		case *ast.Field:
			var finder variableFinder
			finder.inArguments(typed.Arguments, false)
			for _, use := range finder.uses {
				uses[use.Raw]++
			}
			countUses(typed.SelectionSet, uses)
		case *ast.InlineFragment:
			countUses(typed.SelectionSet, uses)
		case *ast.FragmentSpread:
			countUses(typed.Definition.SelectionSet, uses)
		}
	}
}

func checkRepeats(account *budget.Account, repeated map[string]int, variables map[string]any) error {
	total := 0
	for name, uses := range repeated {
		encoded, _ := json.Marshal(variables[name]) // It came from JSON.
		total += (uses - 1) * len(encoded)
	}
	if total > MaxRepeatedBytes {
		return fault.Limit("the repeated uses of variables take at most %d bytes, and these take %d; use a large variable in fewer fields", MaxRepeatedBytes, total)
	}
	return account.Take(total * decodedBytesPerByte)
}
