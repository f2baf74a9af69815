package resolvers

import (
	"cmp"

	"github.com/vektah/gqlparser/v2/ast"

	"satchel/internal/fault"
)

// Bounds on a document, with its fragments spread. They are checked before it is validated.
const (
	MaxDepth   = 20
	MaxAliases = 1000
	// MaxSubscriptionAliases is lower because each can repeat a large change, in every event.
	MaxSubscriptionAliases = 32
	MaxNameBytes           = 128
	// MaxValidationSteps bounds the fields and values that validation visits, and the pairs that it compares.
	MaxValidationSteps = 200_000
)

// checkShape returns the number of fields in each operation, and the steps that validation will take. It stops at
// MaxValidationSteps, so its time is bounded however fragments nest.
func checkShape(parsed *ast.QueryDocument) (fields []int, steps int, _ error) {
	s := &shape{fragments: map[string]*ast.FragmentDefinition{}, inside: map[string]bool{}}
	for _, fragment := range parsed.Fragments {
		if s.fragments[fragment.Name] == nil {
			s.fragments[fragment.Name] = fragment
		}
	}
	for _, operation := range parsed.Operations {
		s.fields, s.aliases, s.lookup = 0, 0, len(operation.VariableDefinitions)/64
		for _, variable := range operation.VariableDefinitions {
			s.spend(1 + s.lookup + s.size(variable.DefaultValue, 0) + s.directives(variable.Directives))
		}
		s.spend(s.directives(operation.Directives))
		s.level([]ast.SelectionSet{operation.SelectionSet}, 1)
		limit := MaxAliases
		if operation.Operation == ast.Subscription {
			limit = MaxSubscriptionAliases
		}
		fields = append(fields, s.fields)
		if s.aliases > limit {
			s.fail("a %s has at most %d aliases", operation.Operation, limit)
		}
	}
	// Validation walks each fragment again, used or not.
	for _, fragment := range parsed.Fragments {
		s.spend(s.directives(fragment.Directives))
		s.level([]ast.SelectionSet{fragment.SelectionSet}, 1)
	}
	return fields, s.steps, s.err
}

type shape struct {
	fragments map[string]*ast.FragmentDefinition
	// inside has the fragments being spread in one place. Validation reports a cycle among them,
	// and a cycle through a field ends at MaxDepth.
	inside map[string]bool
	// lookup is the steps that finding a variable takes.
	lookup                 int
	steps, fields, aliases int
	err                    error
}

func (s *shape) fail(format string, args ...any) {
	if s.err == nil {
		s.err = fault.Limit(format, args...)
	}
}

func (s *shape) spend(steps int) {
	if s.steps += steps; s.steps > MaxValidationSteps {
		s.fail("a query takes at most %d steps to validate; repeat fewer fields and fragments, and send large inputs as variables", MaxValidationSteps)
	}
}

// place is the selections that merge into one object of the response.
type place struct {
	// byKey has the selections below each field that shares a key in the response.
	byKey   map[string][]ast.SelectionSet
	steps   map[string]int
	spreads int
}

func (s *shape) level(sets []ast.SelectionSet, depth int) {
	here := &place{byKey: map[string][]ast.SelectionSet{}, steps: map[string]int{}}
	for _, set := range sets {
		if len(set) > 0 && depth > MaxDepth {
			s.fail("a query is at most %d fields deep", MaxDepth)
		}
		s.collect(set, here, 1)
	}
	for _, below := range here.byKey {
		s.level(below, depth+1)
	}
}

// collect spends what validation would. That compares every two fields with one key, and every
// spread with all beside it, once more for each inline fragment around them.
func (s *shape) collect(set ast.SelectionSet, here *place, passes int) {
	for _, selection := range set {
		if s.err != nil {
			return
		}
		switch typed := selection.(type) {
		case *ast.Field:
			key := cmp.Or(typed.Alias, typed.Name)
			if len(key) > MaxNameBytes {
				s.fail("a field's name or alias takes at most %d bytes", MaxNameBytes)
			}
			s.fields++
			if key != typed.Name {
				s.aliases++
			}
			here.steps[key] += 1 + len(typed.SelectionSet) + s.arguments(typed.Arguments)
			s.spend(passes*(here.steps[key]+here.spreads/8) + s.directives(typed.Directives))
			if len(typed.SelectionSet) > 0 {
				here.byKey[key] = append(here.byKey[key], typed.SelectionSet)
			}
		case *ast.InlineFragment:
			s.spend(passes + s.directives(typed.Directives))
			s.collect(typed.SelectionSet, here, passes+1)
		case *ast.FragmentSpread:
			here.spreads++
			s.spend(passes*(here.spreads+len(here.steps)/8) + s.directives(typed.Directives))
			if fragment := s.fragments[typed.Name]; fragment != nil && !s.inside[typed.Name] {
				s.inside[typed.Name] = true
				s.spend(s.directives(fragment.Directives))
				s.collect(fragment.SelectionSet, here, passes)
				delete(s.inside, typed.Name)
			}
		}
	}
}

func (s *shape) directives(directives ast.DirectiveList) (steps int) {
	for _, directive := range directives {
		steps += 1 + s.arguments(directive.Arguments)
	}
	return steps
}

func (s *shape) arguments(arguments ast.ArgumentList) (steps int) {
	for _, argument := range arguments {
		steps += len(arguments)/8 + s.size(argument.Value, 0)
	}
	return steps
}

// size counts a deep value for more, since validation reads it again at every level above.
func (s *shape) size(value *ast.Value, depth int) int {
	if value == nil {
		return 0
	}
	steps := 1 + depth/4 + len(value.Raw)/256
	if value.Kind == ast.Variable {
		steps += s.lookup
	}
	for _, child := range value.Children {
		steps += s.size(child.Value, depth+1)
	}
	return steps
}
