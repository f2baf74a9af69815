package resolvers

import (
	"cmp"
	"slices"
	"sync"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/lexer"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator"
	"github.com/vektah/gqlparser/v2/validator/rules"

	"satchel/internal/budget"
)

const (
	// MaxQueryTokens bounds the work of parsing one document.
	MaxQueryTokens = 50_000
	// maxSuggestingBytes is the longest document whose misspelt names get suggestions, which are slow to find.
	maxSuggestingBytes = 8 << 10

	// What parsing and validating take, in bytes and in the unit of package budget.
	tokenBytes, tokenCost = 256, 10
	stepCost              = 5
	// suggestingCost is for each byte of a document that turns out to be invalid.
	suggestingCost = 30
)

// document is a valid query text, with all that can be known of it without a request's variables.
type document struct {
	parsed     *ast.QueryDocument
	operations map[*ast.OperationDefinition]func() *facts
	// bytes is the memory that it holds.
	bytes int
}

// subscribes reports whether an operation could hold the document for long.
func (d *document) subscribes() bool {
	return slices.ContainsFunc(d.parsed.Operations, func(operation *ast.OperationDefinition) bool {
		return operation.Operation == ast.Subscription
	})
}

// facts are worked out once for each operation.
type facts struct {
	// worstCost holds whatever the variables and the catalog are.
	worstCost int64
	// bytes is the memory of the document, and of the operation's fields once they are compiled.
	bytes int
	// repeated counts the uses of variables that have several.
	repeated map[string]int
	// required are the uses of variables that must not be null.
	required []*ast.Value
	// selectionVariables can change what is selected below a root field.
	selectionVariables []string
	signature          func() signature
}

const factsName = "facts"

func factsOf(operation *graphql.OperationContext) *facts {
	return operation.Stats.GetExtension(factsName).(*facts) //nolint:forcetypeassert // every operation is given its own
}

// parseDocument charges an account for each stage before it begins.
func parseDocument(account *budget.Account, query string) (*document, gqlerror.List) {
	source := &ast.Source{Input: query}
	tokens := countTokens(source)
	bytes := len(query) + tokens*tokenBytes
	if err := account.Charge(bytes, tokens*tokenCost); err != nil {
		return nil, gqlerror.List{gqlerror.Wrap(err)}
	}
	parsed, err := parser.ParseQueryWithTokenLimit(source, MaxQueryTokens)
	if err != nil {
		return nil, gqlerror.List{gqlerror.WrapIfUnwrapped(err)}
	}
	if len(parsed.Operations) == 0 {
		return nil, gqlerror.List{gqlerror.Errorf("the query has no operation")}
	}
	fields, steps, err := checkShape(parsed)
	if err := cmp.Or(err, account.Spend(steps*stepCost)); err != nil {
		return nil, gqlerror.List{gqlerror.Wrap(err)}
	}
	suggesting := len(query) <= maxSuggestingBytes
	if problems := validator.ValidateWithRules(schema, parsed, validationRules(suggesting)); len(problems) > 0 {
		if suggesting {
			_ = account.Spend(len(query) * suggestingCost) // The request is refused either way.
		}
		return nil, problems
	}
	d := &document{parsed, map[*ast.OperationDefinition]func() *facts{}, bytes}
	for i, operation := range parsed.Operations {
		unlinkVariables(operation)
		d.operations[operation] = sync.OnceValue(func() *facts {
			uses := walkVariables(operation).uses
			return &facts{
				worstCost: pricer{}.operation(operation), bytes: bytes + fields[i]*compileBytes,
				repeated: repeatedVariables(operation),
				required: requiredVariables(uses), selectionVariables: selectionVariables(uses),
				signature: sync.OnceValue(func() signature { return signatureOf(operation) }),
			}
		})
	}
	return d, nil
}

// countTokens stops where the parser will.
func countTokens(source *ast.Source) (count int) {
	for tokens := lexer.New(source); count < MaxQueryTokens; count++ {
		if token, err := tokens.ReadToken(); err != nil || token.Kind == lexer.EOF {
			break
		}
	}
	return count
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
