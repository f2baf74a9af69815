package store

import (
	"cmp"
	"strconv"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/x/bsonx/bsoncore"

	"satchel/internal/attr"
	"satchel/inventory"
)

// The fields of a history entry.
const (
	entryVersion     = "v"
	entryTime        = "t"
	entryActor       = "a"
	entryRole        = "r"
	entryReason      = "y"
	entryOperations  = "o"
	entryCount       = "n"
	entryItems       = "i"
	entryCommit      = "c" // on the first entry of an update: how its sender knows it
	entryKey         = "k"
	entryFingerprint = "f"
	entryPermanent   = "p"
)

// The fields of one item in an entry. An item that stayed has before and what changed.
const (
	changeBefore   = "b"
	changeAfter    = "a"
	changeQuantity = "q"
	changeEdits    = "e" // each [path, value], or [path] for a removal
)

func encodeEntry(change *inventory.Change, commit int64, origin *inventory.Origin) bson.Raw {
	start, out := bsoncore.AppendDocumentStart(make([]byte, 0, 256))
	out = appendInt(out, entryVersion, change.Version)
	out = bsoncore.AppendTimeElement(out, entryTime, change.At)
	out = appendText(out, entryActor, change.Actor.ID)
	out = appendText(out, entryRole, change.Actor.Role)
	out = appendText(out, entryReason, change.Reason)
	out = appendList(out, entryOperations, change.Operations, bsoncore.AppendStringElement)
	out = appendInt(out, entryCount, int64(change.Count))
	out = appendList(out, entryItems, change.Items, func(out []byte, key string, item inventory.ItemChange) []byte {
		return appendItemChange(out, key, item, origin)
	})
	if commit != 0 {
		out = bsoncore.AppendInt64Element(out, entryCommit, commit)
	}
	if key := change.Key; key.Name != "" {
		out = appendText(out, entryKey, key.Name)
		out = bsoncore.AppendBinaryElement(out, entryFingerprint, bson.TypeBinaryGeneric, key.Fingerprint[:])
		if key.Permanent {
			out = bsoncore.AppendBooleanElement(out, entryPermanent, true)
		}
	}
	return finish(out, start)
}

// appendText appends a string unless it is empty.
func appendText(out []byte, key, value string) []byte {
	if value == "" {
		return out
	}
	return bsoncore.AppendStringElement(out, key, value)
}

// appendList appends an array unless it is empty.
func appendList[T any](out []byte, key string, list []T, appendElement func([]byte, string, T) []byte) []byte {
	if len(list) == 0 {
		return out
	}
	start, out := bsoncore.AppendArrayElementStart(out, key)
	for i, element := range list {
		out = appendElement(out, strconv.Itoa(i), element)
	}
	return finish(out, start)
}

func appendItemChange(out []byte, key string, change inventory.ItemChange, origin *inventory.Origin) []byte {
	start, out := bsoncore.AppendDocumentElementStart(out, key)
	if change.Before == nil {
		return finish(appendItem(out, changeAfter, change.After, origin), start)
	}
	out = appendItem(out, changeBefore, change.Before, origin)
	if change.After != nil {
		out = appendInt(out, changeQuantity, change.After.Quantity)
		out = appendList(out, changeEdits, attr.Diff(change.Before.Attributes, change.After.Attributes), appendEdit)
	}
	return finish(out, start)
}

func appendEdit(out []byte, key string, edit attr.Edit) []byte {
	if edit.Remove {
		return appendAttribute(out, key, []any{edit.Path})
	}
	return appendAttribute(out, key, []any{edit.Path, edit.Value})
}

func decodeEntry(entry []byte, ref inventory.Ref, origin *inventory.Origin) (*inventory.Change, error) {
	change := &inventory.Change{Ref: ref}
	var failure error
	for key, value := range elements(entry) {
		switch string(key) {
		case entryVersion:
			change.Version = integer(value)
		case entryTime:
			change.At = value.Time().UTC()
		case entryActor:
			change.Actor.ID = value.StringValue()
		case entryRole:
			change.Actor.Role = value.StringValue()
		case entryReason:
			change.Reason = value.StringValue()
		case entryOperations:
			for _, name := range elements(value.Data) {
				change.Operations = append(change.Operations, name.StringValue())
			}
		case entryCount:
			change.Count = int(integer(value))
		case entryItems:
			for _, stored := range elements(value.Data) {
				item, err := decodeItemChange(stored.Data, origin)
				change.Items, failure = append(change.Items, item), cmp.Or(failure, err)
			}
		case entryKey:
			change.Key.Name = value.StringValue()
		case entryFingerprint:
			_, fingerprint := value.Binary()
			copy(change.Key.Fingerprint[:], fingerprint)
		case entryPermanent:
			change.Key.Permanent = true
		}
	}
	return change, failure
}

func decodeItemChange(stored []byte, origin *inventory.Origin) (change inventory.ItemChange, err error) {
	if after := field(stored, changeAfter).Data; after != nil {
		change.After = decodeItem(after, origin)
	}
	if before := field(stored, changeBefore).Data; before != nil {
		change.Before = decodeItem(before, origin)
	}
	quantity := integer(field(stored, changeQuantity))
	if quantity == 0 {
		return change, nil
	}
	var edits []attr.Edit
	for _, pair := range elements(field(stored, changeEdits).Data) {
		value := field(pair.Data, "1")
		edits = append(edits, attr.Edit{Path: string(text(field(pair.Data, "0"))), Value: decodeAttribute(value), Remove: value.Type == 0})
	}
	after := *change.Before
	after.Quantity, change.After = quantity, &after
	after.Attributes, err = attr.Apply(after.Attributes, edits)
	return change, err
}
