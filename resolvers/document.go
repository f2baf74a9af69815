package resolvers

import (
	"sync"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator"
	"github.com/vektah/gqlparser/v2/validator/rules"
)

const (
	// MaxQueryTokens bounds the work of parsing one document.
	MaxQueryTokens = 50_000
	// maxSuggestingBytes is the longest document whose misspelt names get suggestions, which are slow to find.
	maxSuggestingBytes = 8 << 10
	// parsedBytesPerByte is the memory that the densest text takes once it is parsed.
	parsedBytesPerByte = 128
)

// document is a valid query text, with all that can be known of it without a request's variables.
type document struct {
	parsed     *ast.QueryDocument
	operations map[*ast.OperationDefinition]func() *facts
}

// facts are worked out once for each operation.
type facts struct {
	// worstCost holds whatever the variables and the catalog are.
	worstCost int64
	aliases   int
	// repeated counts the uses of variables that have several.
	repeated map[string]int
	// required are the uses of variables that must not be null.
	required []*ast.Value
	// selectionVariables can change what is selected below a root field.
	selectionVariables []string
	signature          func() signature
}

func parseDocument(query string) (*document, gqlerror.List) {
	parsed, err := parser.ParseQueryWithTokenLimit(&ast.Source{Input: query}, MaxQueryTokens)
	if err != nil {
		return nil, gqlerror.List{gqlerror.WrapIfUnwrapped(err)}
	}
	if len(parsed.Operations) == 0 {
		return nil, gqlerror.List{gqlerror.Errorf("the query has no operation")}
	}
	aliases, err := checkShape(parsed)
	if err != nil {
		return nil, gqlerror.List{gqlerror.Wrap(err)}
	}
	if problems := validator.ValidateWithRules(schema, parsed, validationRules(len(query) <= maxSuggestingBytes)); len(problems) > 0 {
		return nil, problems
	}
	d := &document{parsed, map[*ast.OperationDefinition]func() *facts{}}
	for i, operation := range parsed.Operations {
		unlinkVariables(operation)
		d.operations[operation] = sync.OnceValue(func() *facts {
			uses := walkVariables(operation).uses
			return &facts{
				worstCost: pricer{}.operation(operation), aliases: aliases[i], repeated: repeatedVariables(operation),
				required: requiredVariables(uses), selectionVariables: selectionVariables(uses),
				signature: sync.OnceValue(func() signature { return signatureOf(operation) }),
			}
		})
	}
	return d, nil
}

// documentBytes is the most memory that a text holds once it is parsed.
func documentBytes(query string) int {
	return len(query) + min(len(query), 2*MaxQueryTokens)*parsedBytesPerByte
}

func validationRules(suggesting bool) *rules.Rules {
	all := rules.NewDefaultRules()
	if !suggesting {
		all.ReplaceRule(rules.FieldsOnCorrectTypeRule.Name, rules.FieldsOnCorrectTypeRuleWithoutSuggestions.RuleFunc)
		all.ReplaceRule(rules.KnownArgumentNamesRule.Name, rules.KnownArgumentNamesRuleWithoutSuggestions.RuleFunc)
		all.ReplaceRule(rules.KnownTypeNamesRule.Name, rules.KnownTypeNamesRuleWithoutSuggestions.RuleFunc)
		all.ReplaceRule(rules.ValuesOfCorrectTypeRule.Name, rules.ValuesOfCorrectTypeRuleWithoutSuggestions.RuleFunc)
	}
	all.AddRule("LiteralsInRange", literalsInRange)
	return all
}
