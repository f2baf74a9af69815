package store

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/x/bsonx/bsoncore"
)

// damageError says that a stored document is not as Satchel writes it. It has no code, so it is logged, and a client
// sees INTERNAL.
type damageError struct {
	// document names it for the log.
	document string
	// path leads to the value at fault, innermost name first.
	path    []string
	problem string
}

func (e *damageError) Error() string {
	path := slices.Clone(e.path)
	slices.Reverse(path)
	return fmt.Sprintf("%s is damaged: the value at %q %s", e.document, strings.Join(path, "."), e.problem)
}

func (e *damageError) under(name []byte) *damageError {
	e.path = append(e.path, string(name))
	return e
}

func isDamage(err error) bool {
	_, is := errors.AsType[*damageError](err)
	return is
}

// A layout tests the types in a stored value, and returns nil if they are right. Documents are tested as they arrive,
// so that the decoders need not: those would panic at a wrong type, or worse, read it as zero.
type layout func(bsoncore.Value) *damageError

// check tests a document of a collection. One that does not exist is sound.
func (l layout) check(collection string, stored bson.Raw) error {
	if stored == nil {
		return nil
	}
	damage := l(documentValue(stored))
	if damage == nil {
		return nil
	}
	damage.document = fmt.Sprintf("the document %s in %s", field(stored, "_id"), collection)
	return damage
}

func documentValue(stored []byte) bsoncore.Value {
	return bsoncore.Value{Type: bsoncore.TypeEmbeddedDocument, Data: stored}
}

func wrongType(value bsoncore.Value, wanted any) *damageError {
	return &damageError{problem: fmt.Sprintf("has the type %v, not %v", value.Type, wanted)}
}

func ofType(wanted bsoncore.Type) layout {
	return func(value bsoncore.Value) *damageError {
		if value.Type != wanted {
			return wrongType(value, wanted)
		}
		return nil
	}
}

var (
	aText   = ofType(bsoncore.TypeString)
	aTime   = ofType(bsoncore.TypeDateTime)
	aFlag   = ofType(bsoncore.TypeBoolean)
	aBinary = ofType(bsoncore.TypeBinary)
)

// anInteger allows a whole double, which is what MongoDB's shell writes for a number.
func anInteger(value bsoncore.Value) *damageError {
	if value.Type == bsoncore.TypeInt32 || value.Type == bsoncore.TypeInt64 {
		return nil
	}
	if number, is := value.DoubleOK(); is && number == math.Trunc(number) && math.Abs(number) < math.MaxInt64 {
		return nil
	}
	return wrongType(value, "integer")
}

// anAttribute is any value that JSON has.
func anAttribute(value bsoncore.Value) *damageError {
	switch value.Type {
	case bsoncore.TypeInt32, bsoncore.TypeInt64, bsoncore.TypeString, bsoncore.TypeBoolean, bsoncore.TypeNull:
		return nil
	case bsoncore.TypeEmbeddedDocument, bsoncore.TypeArray:
		return checkEach(value, anAttribute)
	default:
		if number, is := value.DoubleOK(); is && !math.IsNaN(number) && !math.IsInf(number, 0) {
			return nil
		}
		return &damageError{problem: "is not one that JSON has"}
	}
}

// checkEach, like [recordOf], runs for every item that is read. Ranging over [elements] here would allocate each time.
func checkEach(container bsoncore.Value, each layout) *damageError {
	for rest := membersIn(container.Data); len(rest) > 0; {
		name, kind, data, after := cutElement(rest)
		if damage := each(bsoncore.Value{Type: kind, Data: data}); damage != nil {
			return damage.under(name)
		}
		rest = after
	}
	return nil
}

func listOf(each layout) layout { return containerOf(bsoncore.TypeArray, each) }

// mapOf is a document with any names.
func mapOf(each layout) layout { return containerOf(bsoncore.TypeEmbeddedDocument, each) }

func containerOf(kind bsoncore.Type, each layout) layout {
	return func(value bsoncore.Value) *damageError {
		if value.Type != kind {
			return wrongType(value, kind)
		}
		return checkEach(value, each)
	}
}

// member is one field of a document. It may be absent unless it is required.
type member struct {
	name     string
	layout   layout
	required bool
}

func optional(name string, l layout) member { return member{name, l, false} }
func required(name string, l layout) member { return member{name, l, true} }

// documentOf ignores the fields that it does not list.
func documentOf(members ...member) layout { return recordOf(bsoncore.TypeEmbeddedDocument, members) }

// tupleOf is an array with a value of each layout.
func tupleOf(layouts ...layout) layout {
	members := make([]member, len(layouts))
	for i, l := range layouts {
		members[i] = required(strconv.Itoa(i), l)
	}
	return recordOf(bsoncore.TypeArray, members)
}

func recordOf(kind bsoncore.Type, members []member) layout {
	wanted := 0
	for _, m := range members {
		if m.required {
			wanted++
		}
	}
	return func(record bsoncore.Value) *damageError {
		if record.Type != kind {
			return wrongType(record, kind)
		}
		found := 0
		for rest := membersIn(record.Data); len(rest) > 0; {
			name, kind, data, after := cutElement(rest)
			rest = after
			m := memberNamed(members, name)
			if m == nil {
				continue
			}
			if damage := m.layout(bsoncore.Value{Type: kind, Data: data}); damage != nil {
				return damage.under(name)
			}
			if m.required {
				found++
			}
		}
		if found < wanted {
			missing := func(m member) bool { return m.required && field(record.Data, m.name).Type == 0 }
			return &damageError{path: []string{members[slices.IndexFunc(members, missing)].name}, problem: "is missing"}
		}
		return nil
	}
}

// memberNamed runs for every field of every item. Most names are one letter, which settles the matter.
func memberNamed(members []member, name []byte) *member {
	for i := range members {
		m := &members[i]
		if len(m.name) == len(name) && m.name[0] == name[0] && (len(name) == 1 || m.name == string(name)) {
			return m
		}
	}
	return nil
}

// layoutOf returns the layout of what the driver writes for a Go type. Reading that back, the driver would take a
// null for zero, and a number for a time or a flag.
func layoutOf(t reflect.Type) layout {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[time.Time]():
		return aTime
	case t == reflect.TypeFor[[]byte]():
		return aBinary
	case kind == reflect.String:
		return aText
	case kind == reflect.Bool:
		return aFlag
	case kind == reflect.Pointer:
		return layoutOf(t.Elem())
	case kind == reflect.Slice:
		return listOf(layoutOf(t.Elem()))
	case kind == reflect.Struct:
		return documentOf(membersOf(t)...)
	}
	return anInteger
}

func membersOf(t reflect.Type) (members []member) {
	for f := range t.Fields() {
		name, flag, _ := strings.Cut(f.Tag.Get("bson"), ",")
		if name == "" {
			name = strings.ToLower(f.Name)
		}
		switch {
		case flag == "inline":
			members = append(members, membersOf(f.Type)...)
		case flag == "" && f.Type.Kind() == reflect.Slice:
			// A nil slice is written as null.
			members = append(members, optional(name, orType(bsoncore.TypeNull, layoutOf(f.Type))))
		default:
			members = append(members, optional(name, layoutOf(f.Type)))
		}
	}
	return members
}

func orType(other bsoncore.Type, l layout) layout {
	return func(value bsoncore.Value) *damageError {
		if value.Type == other {
			return nil
		}
		return l(value)
	}
}
