package resolvers

import (
	"context"
	"reflect"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"satchel/internal/attr"
	"satchel/internal/budget"
	"satchel/inventory"
	"satchel/prototypes"
	"satchel/resolvers/model"
)

// What gqlgen keeps and does for the parts of a response, in bytes and in the unit of package budget.
// cost.go prices a query before it runs, by the longest that its lists could be. This charges for what they are.
const (
	objectBytes, objectCost = 192, 20
	// fieldBytes includes a short name and value in the response.
	fieldBytes, fieldCost = 128, 10
	// goroutineBytes is for an alias or a list's element, each of which gqlgen may give a goroutine.
	goroutineBytes, goroutineCost = 2 << 10, 100
	// aliasCost is for growing that goroutine's stack, when the alias has a resolver to run.
	aliasCost = 300
	// listWorkers is the worker_limit of gqlgen.yml.
	listWorkers = 16
	// compileBytes and compileCost are for one field of a selection that has not been compiled before.
	compileBytes, compileCost = 256, 20
	// outputBytesPerCost is how much JSON is written, compressed and sent for one unit.
	outputBytesPerCost = 16
)

// chargeRoot charges a player for an operation's own fields, before any of them starts.
func chargeRoot(account *budget.Account, operation *graphql.OperationContext) error {
	root := operation.Operation.SelectionSet
	switch {
	case !account.IsPlayers():
		return nil
	case operation.Operation.Operation == ast.Mutation:
		// Each mutation counts as a request. Paying now keeps the rate from stopping them half way through.
		return account.Admit(len(graphql.CollectFields(operation, root, nil)))
	}
	return chargeObjects(account, root, 1, 0)
}

// chargeField stops a request that has been refused. Otherwise it spaces out a player's aliases, which all start at once.
func chargeField(account *budget.Account, field *graphql.FieldContext) error {
	if err := account.Refusal(); err != nil || !field.IsResolver || field.Field.Alias == field.Field.Name || !account.IsPlayers() {
		return err
	}
	return account.Spend(aliasCost)
}

// chargeResult charges for a field's value before gqlgen goes into it.
func chargeResult(ctx context.Context, account *budget.Account, field *graphql.FieldContext, result any) error {
	switch typed := result.(type) {
	case *model.Written:
		if typed != nil {
			typed.Meter = tallyOf(ctx)
		}
		return nil
	case []model.Written:
		for i := range typed {
			typed[i].Meter = tallyOf(ctx)
		}
		return account.Charge(len(typed)*objectBytes, len(typed)*objectCost)
	case attr.Map:
		return chargeValue(account, attr.Size(typed))
	case string:
		return chargeValue(account, len(typed))
	case *string:
		return chargeValue(account, len(orZero(typed)))
	case []string:
		bytes := len(typed) * fieldBytes / 2
		for _, text := range typed {
			bytes += len(text)
		}
		return chargeValue(account, bytes)
	}
	if field.Field.Selections == nil {
		return nil
	}
	objects, goroutines := 1, 0
	if value := reflect.ValueOf(result); value.Kind() == reflect.Slice {
		objects = value.Len()
		goroutines = max(min(objects, listWorkers)-1, 0)
	}
	return chargeObjects(account, field.Field.Selections, objects, goroutines)
}

// chargeObjects charges for some objects with the same selection, and for the goroutines that go through them.
func chargeObjects(account *budget.Account, selections ast.SelectionSet, objects, goroutines int) error {
	fields, aliases := countFields(selections)
	cost := objects * (objectCost + fields*fieldCost)
	bytes := objects * (objectBytes + fields*fieldBytes + aliases*MaxNameBytes)
	// Most goroutines have ended long before the response does. Staff's large responses would pay dearly for them.
	if account.IsPlayers() {
		goroutines += objects * aliases
		bytes, cost = bytes+goroutines*goroutineBytes, cost+goroutines*goroutineCost
	}
	return account.Charge(bytes, cost)
}

// chargeValue charges for a scalar that is longer than its field was charged for.
func chargeValue(account *budget.Account, bytes int) error {
	if bytes <= fieldBytes/2 {
		return nil
	}
	return chargeOutput(account, bytes, 0)
}

// chargeOutput charges for JSON in the response, whose buffer doubles as it grows, and for further work on it.
func chargeOutput(account *budget.Account, bytes, cost int) error {
	return account.Charge(2*bytes, bytes/outputBytesPerCost+cost)
}

// countFields counts the fields of one object with fragments spread, whether or not they merge or are skipped.
func countFields(set ast.SelectionSet) (fields, aliases int) {
	for _, selection := range set {
		var spread ast.SelectionSet
		switch typed := selection.(type) {
		case *ast.Field:
			fields++
			if typed.Alias != typed.Name {
				aliases++
			}
		case *ast.InlineFragment:
			spread = typed.SelectionSet
		case *ast.FragmentSpread:
			spread = typed.Definition.SelectionSet
		}
		moreFields, moreAliases := countFields(spread)
		fields, aliases = fields+moreFields, aliases+moreAliases
	}
	return fields, aliases
}

// chargeFilter charges for the passes over the catalog that turn a filter of items into sets of prototypes.
func chargeFilter(ctx context.Context, where *inventory.Filter) error {
	// Each condition on attributes takes a pass of its own, to find the prototypes whose items inherit a match.
	catalog, filter := catalogOf(ctx), where.Prototype.OfCatalog()
	cost := catalog.SelectCost(filter, prototypes.Order{})
	if len(where.Attributes) > 0 {
		filter.Attributes = append(where.Attributes[:1:1], filter.Attributes...)
		cost += len(where.Attributes) * catalog.SelectCost(filter, prototypes.Order{})
	}
	return budget.Of(ctx).Spend(cost)
}

// lookupCost is the work of finding some keys in one item's or prototype's attributes.
func lookupCost(keys ...string) (cost int) {
	for _, key := range keys {
		cost += 1 + len(key)/8
	}
	return cost
}
