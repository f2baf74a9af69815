package resolvers

import (
	"fmt"
	"iter"

	"satchel/internal/attr"
	"satchel/resolvers/model"
)

type output = model.Output

// writer writes the JSON of one selected field. A selection is compiled into writers once, because
// gqlgen's executor costs a goroutine for each list element and a context for each field.
type writer[T any] func(out *output, value T)

func (w writer[T]) of(value T) *model.Written {
	return &model.Written{Write: func(out *output) { w(out, value) }}
}

// object compiles the selection below a field. member compiles each of its fields but __typename.
func object[T any](field selected, member func(selected) (writer[T], error)) (writer[T], error) {
	children, err := field.children()
	if err != nil {
		return nil, err
	}
	type step struct {
		// before is the constant text since the previous value.
		before string
		write  writer[T]
	}
	var steps []step
	text := "{"
	for i, child := range children {
		if i > 0 {
			text += ","
		}
		if text += `"` + child.alias() + `":`; child.name() == typenameField {
			text += `"` + field.typeName() + `"`
			continue
		}
		write, err := member(child)
		if err != nil {
			return nil, err
		}
		steps, text = append(steps, step{text, write}), ""
	}
	text += "}"
	return func(out *output, value T) {
		for i := range steps {
			out.Raw(steps[i].before)
			steps[i].write(out, value)
		}
		out.Raw(text)
	}, nil
}

func writeList[T any](out *output, values iter.Seq[T], write writer[T]) {
	out.Raw("[")
	separator := ""
	for value := range values {
		out.Raw(separator)
		write(out, value)
		separator = ","
	}
	out.Raw("]")
}

// writeOptional writes text, or null if it is empty.
func writeOptional[Text string | []byte](out *output, text Text) {
	if len(text) == 0 {
		out.Null()
		return
	}
	out.Pending = model.AppendString(out.Pending, text)
}

// typedAttribute compiles int, float, string and bool, which items and prototypes share.
func typedAttribute[T any](field selected, lookup func(*output, T, string) any) (writer[T], error) {
	var fits func(any) bool
	switch field.name() {
	case "int":
		fits = func(value any) bool {
			number, is := value.(int64)
			return is && number <= attr.MaxSafeInt && number >= -attr.MaxSafeInt
		}
	case "float":
		fits = func(value any) bool { _, is := attr.Number(value); return is }
	case "string":
		fits = func(value any) bool { _, is := value.(string); return is }
	case "bool":
		fits = func(value any) bool { _, is := value.(bool); return is }
	default:
		return nil, errNoWriter(field)
	}
	key := argument[string](field, "key")
	cost := lookupCost(key)
	return func(out *output, owner T) {
		out.Spend(cost)
		if value := lookup(out, owner, key); fits(value) {
			out.Value(value)
		} else {
			out.Null()
		}
	}, nil
}

// effectiveAttributes answers attributes(keys:), where nil keys mean all.
func effectiveAttributes(inherited, own attr.Map, keys []string) attr.Map {
	if keys == nil {
		return attr.Merge(inherited, own)
	}
	return attr.Pick(inherited, own, keys)
}

func errNoWriter(field selected) error {
	return fmt.Errorf("nothing writes %s.%s", field.Object, field.name())
}
