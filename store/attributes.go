package store

import (
	"encoding/binary"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/x/bsonx/bsoncore"

	"satchel/internal/attr"
)

// appendAttribute appends an attribute value as a BSON element. Keys are sorted,
// because MongoDB compares objects in order.
func appendAttribute(out []byte, key string, value any) []byte {
	switch typed := value.(type) {
	case nil:
		return bsoncore.AppendNullElement(out, key)
	case bool:
		return bsoncore.AppendBooleanElement(out, key, typed)
	case int64:
		return appendInt(out, key, typed)
	case float64:
		return bsoncore.AppendDoubleElement(out, key, typed)
	case string:
		return bsoncore.AppendStringElement(out, key, typed)
	case []any:
		start, out := bsoncore.AppendArrayElementStart(out, key)
		for i, element := range typed {
			out = appendAttribute(out, strconv.Itoa(i), element)
		}
		return finish(out, start)
	case attr.Map:
		start, out := bsoncore.AppendDocumentElementStart(out, key)
		names := make([]string, 0, 8)
		for name := range typed {
			names = append(names, name)
		}
		slices.Sort(names)
		for _, name := range names {
			out = appendAttribute(out, name, typed[name])
		}
		return finish(out, start)
	}
	panic(fmt.Sprintf("%T is not an attribute value", value))
}

func appendInt(out []byte, key string, number int64) []byte {
	if number >= math.MinInt32 && number <= math.MaxInt32 {
		return bsoncore.AppendInt32Element(out, key, int32(number))
	}
	return bsoncore.AppendInt64Element(out, key, number)
}

// finish ends the document or array that began at start.
func finish(out []byte, start int32) []byte {
	return bsoncore.UpdateLength(append(out, 0), start, int32(len(out)+1)-start)
}

// encodeAttribute returns an attribute value for use in a command.
func encodeAttribute(value any) bson.RawValue {
	element := appendAttribute(nil, "", value)
	return bson.RawValue{Type: bson.Type(element[0]), Value: element[2:]}
}

func decodeAttribute(value bsoncore.Value) any {
	switch value.Type {
	case bsoncore.TypeInt32, bsoncore.TypeInt64:
		return integer(value)
	case bsoncore.TypeDouble:
		return value.Double()
	case bsoncore.TypeString:
		return value.StringValue()
	case bsoncore.TypeBoolean:
		return value.Boolean()
	case bsoncore.TypeEmbeddedDocument:
		return decodeAttributes(value.Data)
	case bsoncore.TypeArray:
		list := []any{}
		for _, element := range elements(value.Data) {
			list = append(list, decodeAttribute(element))
		}
		return list
	default:
		return nil
	}
}

func decodeAttributes(document []byte) attr.Map {
	attributes := attr.Map{}
	for key, value := range elements(document) {
		attributes[string(key)] = decodeAttribute(value)
	}
	return attributes
}

// elements walks a document or array from MongoDB without copying. An absent one is empty.
func elements(document []byte) iter.Seq2[[]byte, bsoncore.Value] {
	return func(yield func([]byte, bsoncore.Value) bool) {
		for rest := membersIn(document); len(rest) > 0; {
			key, kind, data, after := cutElement(rest)
			if !yield(key, bsoncore.Value{Type: kind, Data: data}) {
				return
			}
			rest = after
		}
	}
}

// membersIn returns a document or array without its length and its closing byte.
func membersIn(document []byte) []byte {
	if len(document) == 0 {
		return nil
	}
	return document[4 : len(document)-1]
}

// cutElement takes the first element off a document's members.
func cutElement(members []byte) (key []byte, kind bsoncore.Type, data, rest []byte) {
	kind = bsoncore.Type(members[0])
	keyEnd := 1
	for members[keyEnd] != 0 {
		keyEnd++
	}
	rest = members[keyEnd+1:]
	length := valueLength(kind, rest)
	return members[1:keyEnd], kind, rest[:length], rest[length:]
}

// valueLength answers for the types that fill pages of items, and leaves the rest to the driver.
func valueLength(kind bsoncore.Type, data []byte) int {
	switch kind {
	case bsoncore.TypeInt32:
		return 4
	case bsoncore.TypeString:
		return 4 + int(binary.LittleEndian.Uint32(data))
	case bsoncore.TypeEmbeddedDocument:
		return int(binary.LittleEndian.Uint32(data))
	default:
		value, _, _ := bsoncore.ReadValue(data, kind)
		return len(value.Data)
	}
}

// field returns a document's field, or the zero Value if it has none.
func field(document []byte, name string) bsoncore.Value {
	for key, value := range elements(document) {
		if string(key) == name {
			return value
		}
	}
	return bsoncore.Value{}
}

// integer returns a number, or 0 for an absent one.
func integer(value bsoncore.Value) int64 {
	number, _ := value.AsInt64OK()
	return number
}

// text returns a string's bytes, or nil for an absent one.
func text(value bsoncore.Value) []byte {
	if value.Type != bsoncore.TypeString {
		return nil
	}
	return value.Data[4 : len(value.Data)-1]
}

// moment returns a time, or zero for an absent one.
func moment(value bsoncore.Value) time.Time {
	if at, is := value.TimeOK(); is {
		return at.UTC()
	}
	return time.Time{}
}
