package apitest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2/ast"
)

// Walker writes operations from a schema, so that a test covers fields that are added after it was written.
type Walker struct {
	T      testing.TB
	Schema *ast.Schema
	// Values has the GraphQL literals to try for an argument or a member of an input object. The first of these keys
	// that is present counts: "parent.name", where the parent is a field or an input type; "name"; the type's name.
	// Enums, booleans and input objects need no entry. Anything else that is required ends the test without one.
	Values map[string][]string
	// Always names the optional arguments and members to treat as required, such as "first".
	Always []string
}

// Path is a chain of fields, each selected on the one before.
type Path []*ast.FieldDefinition

// String joins the fields' names with dots.
func (p Path) String() string {
	names := make([]string, len(p))
	for i, field := range p {
		names[i] = field.Name
	}
	return strings.Join(names, ".")
}

// Fields returns a type's fields, without those of introspection. A scalar or an enum has none.
func (w Walker) Fields(typeName string) ast.FieldList {
	return slices.DeleteFunc(slices.Clone(w.Schema.Types[typeName].Fields), func(field *ast.FieldDefinition) bool {
		return strings.HasPrefix(field.Name, "__")
	})
}

// Paths returns the path from a type to every field below it, each before those that extend it.
// No path has a field twice, so there is an end to them even if the schema has a cycle.
func (w Walker) Paths(typeName string) []Path { return w.pathsBelow(nil, typeName) }

func (w Walker) pathsBelow(above Path, typeName string) (paths []Path) {
	for _, field := range w.Fields(typeName) {
		if slices.Contains(above, field) {
			continue
		}
		path := append(slices.Clone(above), field)
		paths = append(paths, path)
		paths = append(paths, w.pathsBelow(path, field.Type.Name())...)
	}
	return paths
}

// Calls returns the ways to write a field with its arguments, such as `shop(id: "a")`. They are every combination
// of the required arguments' values: first with no optional argument, then with each value of one at a time.
func (w Walker) Calls(field *ast.FieldDefinition) []string {
	members := make(ast.FieldList, len(field.Arguments))
	for i, argument := range field.Arguments {
		members[i] = &ast.FieldDefinition{Name: argument.Name, Type: argument.Type, DefaultValue: argument.DefaultValue}
	}
	calls := w.combinations(field.Name, members)
	for i, arguments := range calls {
		calls[i] = strings.TrimSuffix(field.Name+"("+arguments+")", "()")
	}
	return calls
}

// Nest puts a selection below a path, whose fields each get the first of their Calls.
func (w Walker) Nest(path Path, selection string) string {
	for _, field := range slices.Backward(path) {
		selection = strings.TrimSuffix(w.Calls(field)[0]+" { "+selection+" }", " {  }")
	}
	return selection
}

func (w Walker) combinations(parent string, members ast.FieldList) []string {
	required, optional := []string{""}, []string{""}
	for _, member := range members {
		values := wrapEach(member.Name+": %s", w.valuesOf(parent, member))
		isRequired := member.Type.NonNull && member.DefaultValue == nil || slices.Contains(w.Always, member.Name)
		switch {
		case !isRequired:
			optional = append(optional, values...)
		case len(values) == 0:
			w.T.Fatalf("the walker has no value for %s.%s, of type %s; add one to its Values",
				parent, member.Name, member.Type)
		default:
			required = joinEach(required, values)
		}
	}
	return joinEach(optional, required)
}

func (w Walker) valuesOf(parent string, member *ast.FieldDefinition) []string {
	values := w.elementsOf(parent, member.Name, w.Schema.Types[member.Type.Name()])
	if member.Type.Elem != nil {
		return wrapEach("[%s]", values)
	}
	return values
}

func (w Walker) elementsOf(parent, name string, definition *ast.Definition) (values []string) {
	for _, key := range []string{parent + "." + name, name, definition.Name} {
		if listed, found := w.Values[key]; found {
			return listed
		}
	}
	switch {
	case definition.Name == "Boolean":
		return []string{"true", "false"}
	case definition.Directives.ForName("oneOf") != nil:
		// The first combination has no member, and such an object needs one.
		return wrapEach("{%s}", w.combinations(definition.Name, definition.Fields)[1:])
	case definition.Kind == ast.InputObject:
		return wrapEach("{%s}", w.combinations(definition.Name, definition.Fields))
	}
	for _, value := range definition.EnumValues {
		values = append(values, value.Name)
	}
	return values
}

func wrapEach(format string, texts []string) []string {
	wrapped := make([]string, len(texts))
	for i, text := range texts {
		wrapped[i] = fmt.Sprintf(format, text)
	}
	return wrapped
}

// joinEach returns each of the firsts followed by each of the seconds.
func joinEach(firsts, seconds []string) (joined []string) {
	for _, first := range firsts {
		for _, second := range seconds {
			joined = append(joined, strings.TrimSpace(first+" "+second))
		}
	}
	return joined
}
