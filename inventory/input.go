package inventory

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"satchel/internal/fault"
)

// EmptyVariable stands, in an operation's input, for a GraphQL variable that was null or not sent.
type EmptyVariable struct {
	Name   string
	IsNull bool
}

// refuseEmptyVariable returns the refusal for a value that is an EmptyVariable, or else nil.
// The label names the member that it was given for, and the effect says what its absence would do.
func refuseEmptyVariable(value any, label, effect string) error {
	variable, isEmpty := value.(EmptyVariable)
	if !isEmpty {
		return nil
	}
	state := "was not sent"
	if variable.IsNull {
		state = "is null"
	}
	return fault.Invalid("the variable $%s %s, and without %s this would %s; send a value, or take it out of the query",
		variable.Name, state, label, effect)
}

// CheckInput refuses an input in which something has gone missing by accident, where the operation
// would then take more from a player. It needs the input as the caller wrote it, since an [Operation]
// cannot tell what is null, blank or an [EmptyVariable] from what was left out on purpose.
//
// Generated clients send null for every member that they do not use, so a plain null counts as left
// out wherever it can. The name is that of an operation or a mutation; most have nothing to check.
func CheckInput(name string, input map[string]any) error {
	switch name {
	case "removeItem", "sellItem":
		return checkWholeStack(input)
	case "transfer":
		return checkWholeStacks(input["items"])
	case "offerTrade":
		return cmp.Or(checkWholeStacks(Members(input["give"])["items"]), checkWanted(input["want"]))
	case "removeItems":
		return checkRemoval(input)
	case "replacePrototype":
		return refuseEmptyVariable(input["limit"], "a limit", "replace every stack")
	case "updateItem":
		return checkLowerBounds(input)
	case "require":
		return checkRequired(input["attributes"])
	case "startApplyJob", "startReplaceJob":
		return refuseEmptyVariable(input["playerIds"], "playerIds", "change every player")
	}
	return nil
}

// Members returns the members of an input object, or nil for any other value.
func Members(value any) map[string]any {
	members, _ := value.(map[string]any)
	return members
}

// Elements returns the elements of an input list. As in GraphQL, an object stands for a list of one.
func Elements(value any) []any {
	switch typed := value.(type) {
	case []any:
		return typed
	case map[string]any:
		return []any{typed}
	}
	return nil
}

func checkWholeStack(portion map[string]any) error {
	return refuseEmptyVariable(portion["quantity"], "a quantity", "take the whole stack")
}

func checkWholeStacks(portions any) error {
	for _, portion := range Elements(portions) {
		if err := checkWholeStack(Members(portion)); err != nil {
			return err
		}
	}
	return nil
}

// checkLowerBounds minds a missing bound only where it could destroy the item.
func checkLowerBounds(input map[string]any) error {
	const effect = "let removeAtZero destroy the item"
	key, breaks := input["removeAtZero"].(string)
	if !breaks {
		return nil
	}
	return cmp.Or(refuseEmptyVariable(input["min"], "min", effect), refuseEmptyVariable(Members(input["min"])[key], "min", effect))
}

// CheckContainerInput refuses a container that has gone missing by accident from an operation that takes
// whatever it finds, and so would empty the bag in its place.
func CheckContainerInput(name string, container any) error {
	if name != "removeItems" && name != "setBalance" {
		return nil
	}
	return refuseEmptyVariable(container, "a container", "change the bag")
}

// checkWanted lets a client use a variable for each kind of goods, as long as one of them has a value.
func checkWanted(want any) error {
	const effect = "give the goods away for nothing"
	err := refuseEmptyVariable(want, "want", effect)
	for _, name := range slices.Sorted(maps.Keys(Members(want))) {
		goods := Members(want)[name]
		if len(Elements(goods)) > 0 {
			return nil
		}
		err = cmp.Or(err, refuseEmptyVariable(goods, "want."+name, effect))
	}
	return err
}

// checkRequired allows a null bound beside another test of the same attribute.
func checkRequired(conditions any) error {
	const effect = "check less than was meant"
	err := refuseEmptyVariable(conditions, "attributes", effect)
	for _, element := range Elements(conditions) {
		condition := Members(element)
		_, hasEq := condition["eq"]
		if !isNull(condition["eq"]) {
			err = cmp.Or(err, refuseEmptyVariable(condition["eq"], "eq", effect))
		}
		for _, name := range []string{"gte", "lte"} {
			bound, given := condition[name]
			err = cmp.Or(err, refuseEmptyVariable(bound, name, effect))
			if given && !hasEq && !isBounded(condition) {
				err = cmp.Or(err, errBlank(name, bound, effect))
			}
		}
	}
	return err
}

func isNull(value any) bool {
	variable, _ := value.(EmptyVariable)
	return value == nil || variable.IsNull
}

func isBounded(condition map[string]any) bool {
	return !isNull(condition["gte"]) || !isNull(condition["lte"])
}

func errBlank(label string, value any, effect string) error {
	if err := refuseEmptyVariable(value, label, effect); err != nil {
		return err
	}
	state := "blank"
	if value == nil {
		state = "null"
	}
	return fault.Invalid("%s is %s, so this would %s; give it a value, or leave it out", label, state, effect)
}

// checkRemoval takes no null for a member that is not used: it cannot be told from a condition that got lost.
func checkRemoval(input map[string]any) error {
	if limit, given := input["limit"]; given && isBlank(limit) {
		return errBlank("limit", limit, "remove every stack that matches")
	}
	var filter writtenFilter
	filter.addMembers("where", Members(input["where"]))
	if input["all"] == true && filter.conditions == 0 {
		return nil
	}
	return filter.firstBlank
}

func isBlank(value any) bool {
	switch typed := value.(type) {
	case nil, EmptyVariable:
		return true
	case string:
		return strings.TrimSpace(typed) == ""
	case []any:
		return len(typed) == 0
	case map[string]any:
		return len(typed) == 0
	}
	return false
}

// writtenFilter sorts the members of a [Filter], as it was written, into conditions and blanks.
type writtenFilter struct {
	conditions int
	firstBlank error
}

func (f *writtenFilter) addMembers(path string, members map[string]any) {
	for _, name := range slices.Sorted(maps.Keys(members)) {
		value, label := members[name], path+"."+name
		_, isList := value.([]any)
		_, isVariable := value.(EmptyVariable)
		switch {
		case name == "ids" && isList:
			// An empty list of ids matches nothing.
			f.conditions++
		case name == "eq" && !isVariable && value != nil, name == "eq" && isNull(value) && !isBounded(members):
			// Null and blank values can be asked for, but beside a bound a null counts as left out.
			f.conditions++
		case isBlank(value):
			f.firstBlank = cmp.Or(f.firstBlank, errBlank(label, value, "remove more than was meant"))
		case name == "prototype" || name == "attributes":
			for _, element := range Elements(value) {
				f.addMembers(label, Members(element))
			}
		default:
			f.conditions++
		}
	}
}
