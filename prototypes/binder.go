package prototypes

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"satchel/internal/attr"
	"satchel/internal/table"
)

// binder fills a struct from YAML by its json tags. The YAML library's own decoding would turn a
// capacity of 1.5 into 1, and word its errors in terms of Go types.
type binder struct {
	file     string
	problems Problems
}

func (b *binder) refuse(node *table.Node, format string, args ...any) {
	b.problems = append(b.problems, Problem{File: b.file, Row: int(node.Line), Message: fmt.Sprintf(format, args...)})
}

func (b *binder) bind(node *table.Node, target reflect.Value, name string) {
	name = cmp.Or(node.Key, name)
	if node.Kind == table.Null {
		return
	}
	switch kind := target.Kind(); {
	case kind == reflect.Pointer:
		target.Set(reflect.New(target.Type().Elem()))
		b.bind(node, target.Elem(), name)
	case kind == reflect.Interface:
		b.bindAny(node, target, name)
	case target.Type() == reflect.TypeFor[Limit]() && node.IsScalar():
		b.bindScalar(node, target.FieldByName("Count"), name)
	case kind == reflect.Slice:
		b.bindList(node, target, name)
	case (kind == reflect.Struct || kind == reflect.Map) && node.Kind != table.Object:
		b.refuse(node, "%s: expected keys with values, as in {key: value}", name)
	case kind == reflect.Struct:
		b.bindStruct(node, target, name)
	case kind == reflect.Map:
		target.Set(reflect.MakeMap(target.Type()))
		for i, member := range node.Children {
			value := reflect.New(target.Type().Elem()).Elem()
			b.bind(&node.Children[i], value, name)
			target.SetMapIndex(reflect.ValueOf(member.Key), value)
		}
	case !node.IsScalar():
		b.refuse(node, "%s: expected a single value", name)
	default:
		b.bindScalar(node, target, name)
	}
}

// bindAny keeps the type that a value was written with.
func (b *binder) bindAny(node *table.Node, target reflect.Value, name string) {
	if node.Kind == table.Number {
		if number, err := node.NumberValue(); err != nil {
			b.refuse(node, "%s: %v", name, err)
		} else {
			target.Set(reflect.ValueOf(number))
		}
		return
	}
	value := reflect.New(cmp.Or(typeByKind[node.Kind], reflect.TypeFor[string]())).Elem()
	b.bind(node, value, name)
	target.Set(value)
}

var typeByKind = map[table.Kind]reflect.Type{
	table.Bool: reflect.TypeFor[bool](), table.List: reflect.TypeFor[[]any](), table.Object: reflect.TypeFor[attr.Map](),
}

func (b *binder) bindList(node *table.Node, target reflect.Value, name string) {
	elements := node.Children
	if node.IsScalar() {
		elements = []table.Node{*node}
	} else if node.Kind != table.List {
		b.refuse(node, "%s: expected a list, with a dash before each entry", name)
		return
	}
	target.Set(reflect.MakeSlice(target.Type(), len(elements), len(elements)))
	for i := range elements {
		b.bind(&elements[i], target.Index(i), name)
	}
}

func (b *binder) bindStruct(node *table.Node, target reflect.Value, name string) {
	var keys []string
	var fields []reflect.StructField
	for _, member := range reflect.VisibleFields(target.Type()) {
		if key, _, _ := strings.Cut(member.Tag.Get("json"), ","); key != "" {
			keys, fields = append(keys, key), append(fields, member)
		}
	}
	for i := range node.Children {
		member := &node.Children[i]
		if position := slices.Index(keys, member.Key); position >= 0 {
			value := target.FieldByIndex(fields[position].Index)
			b.bind(member, value, name)
			// In Go a zero asks for the default, which is not what someone who writes 0 means.
			if fields[position].Tag.Get("zero") == "default" && member.Kind == table.Number && value.IsZero() {
				b.refuse(member, "%s is 0, and must be at least 1", member.Key)
			}
		} else {
			b.refuse(member, "unknown key %q in %s, which takes %s", member.Key, name, strings.Join(keys, ", "))
		}
	}
}

func (b *binder) bindScalar(node *table.Node, target reflect.Value, name string) {
	switch target.Kind() {
	case reflect.String:
		target.SetString(node.Text)
	case reflect.Bool:
		truth, ok := parseFlag(node.Text)
		if !ok {
			b.refuse(node, "%s: %q is neither true nor false", name, node.Text)
		}
		target.SetBool(truth)
	default:
		number, _ := node.NumberValue()
		whole, ok := number.(int64)
		if !ok || node.Kind != table.Number {
			b.refuse(node, "%s: %q is not a whole number%s", name, node.Text, spellingAdvice(node))
			whole = 1 // Valid everywhere, so that the mistake is reported once.
		}
		target.SetInt(whole)
	}
}

func spellingAdvice(node *table.Node) string {
	if node.Kind == table.Text && strings.ContainsAny(node.Text, "0123456789") {
		return "; write digits alone, with no quotes or leading zeros"
	}
	return ""
}
