package store

import (
	"cmp"
	"fmt"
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
	entryExpired     = "x"
	entryBalances    = "b" // each [currency, before, after]
	entryCounters    = "u" // each [name, period before, count before, period after, count after]
	entryCapacity    = "s"
	entryMarks       = "m"
	entryMarkNotes   = "w" // one for each mark, or none
	entryLinks       = "l" // each [player, container, version]
	entryTrades      = "d"
)

// The fields of one item in an entry. An item that stayed has its attributes in before, and only the edits to them beside after.
const (
	changeBefore = "b"
	changeAfter  = "a"
	changeEdits  = "e" // each [path, value], or [path] for a removal
)

func encodeEntry(change *inventory.Change, commit int64, origin *inventory.Origin) bson.Raw {
	start, out := bsoncore.AppendDocumentStart(make([]byte, 0, 256))
	out = appendInt(out, entryVersion, change.Version)
	out = bsoncore.AppendTimeElement(out, entryTime, change.At)
	out = appendText(out, entryActor, change.Actor.ID)
	out = appendText(out, entryRole, change.Actor.Role)
	out = appendText(out, entryReason, storedReason(change))
	out = appendList(out, entryOperations, change.Operations, bsoncore.AppendStringElement)
	out = appendInt(out, entryCount, int64(change.Count))
	out = appendList(out, entryItems, change.Items, func(out []byte, key string, item inventory.ItemChange) []byte {
		return appendItemChange(out, key, item, origin)
	})
	out = appendList(out, entryExpired, change.Expired, func(out []byte, key string, item *inventory.Item) []byte {
		return appendItem(out, key, item, origin)
	})
	out = appendTuples(out, entryBalances, change.Balances, func(b inventory.BalanceChange) []any {
		return []any{b.Currency, b.Before, b.After}
	})
	out = appendTuples(out, entryCounters, change.Counters, func(c inventory.CounterChange) []any {
		return []any{c.Name, c.Before.Period, c.Before.Count, c.After.Period, c.After.Count}
	})
	out = appendTuples(out, entryLinks, change.Links, func(l inventory.Link) []any { return []any{l.Player, l.Container, l.Version} })
	out = appendList(out, entryMarks, change.Marks, bsoncore.AppendStringElement)
	out = appendList(out, entryMarkNotes, change.MarkNotes, bsoncore.AppendStringElement)
	out = appendList(out, entryTrades, change.TradeIDs, bsoncore.AppendStringElement)
	if change.CapacityAdded != 0 {
		out = appendInt(out, entryCapacity, int64(change.CapacityAdded))
	}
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

// storedReason keeps a player's words out of other players' history, where erasing the player would not reach them.
// Anyone else's reason is the operator's record of each inventory that it changed.
func storedReason(change *inventory.Change) string {
	if change.Actor.Role == inventory.PlayerRole && change.Actor.ID != change.Ref.Player {
		return ""
	}
	return change.Reason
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

func appendTuples[T any](out []byte, key string, list []T, tuple func(T) []any) []byte {
	return appendList(out, key, list, func(out []byte, key string, element T) []byte { return appendAttribute(out, key, tuple(element)) })
}

// decodeTuples reads what appendTuples wrote.
func decodeTuples[T any](list bsoncore.Value, decode func(tuple []bsoncore.Value) T) (decoded []T) {
	for _, stored := range elements(list.Data) {
		var tuple []bsoncore.Value
		for _, value := range elements(stored.Data) {
			tuple = append(tuple, value)
		}
		decoded = append(decoded, decode(tuple))
	}
	return decoded
}

func decodeTexts(list bsoncore.Value) (texts []string) {
	for _, value := range elements(list.Data) {
		texts = append(texts, value.StringValue())
	}
	return texts
}

func appendItemChange(out []byte, key string, change inventory.ItemChange, origin *inventory.Origin) []byte {
	start, out := bsoncore.AppendDocumentElementStart(out, key)
	if change.Before == nil {
		return finish(appendItem(out, changeAfter, change.After, origin), start)
	}
	out = appendItem(out, changeBefore, change.Before, origin)
	if change.After != nil {
		bare := *change.After
		bare.Attributes = nil
		out = appendItem(out, changeAfter, &bare, origin)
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

// checkEntry tests the types in an entry of an inventory.
func checkEntry(entry []byte, ref inventory.Ref) error {
	if damage := entryLayout(documentValue(entry)); damage != nil {
		return damagedEntry(entry, ref, damage)
	}
	return nil
}

func damagedEntry(entry []byte, ref inventory.Ref, damage *damageError) error {
	damage.document = fmt.Sprintf("the entry for version %d of %q", integer(field(entry, entryVersion)), ref.Key())
	return damage
}

// decodeEntry returns, along with any error, a change that has at least its version.
func decodeEntry(entry []byte, ref inventory.Ref, origin *inventory.Origin) (*inventory.Change, error) {
	if err := checkEntry(entry, ref); err != nil {
		return &inventory.Change{Ref: ref, Version: integer(field(entry, entryVersion))}, err
	}
	return decodeSoundEntry(entry, ref, origin)
}

// decodeSoundEntry is decodeEntry for one that has passed [checkEntry].
func decodeSoundEntry(entry []byte, ref inventory.Ref, origin *inventory.Origin) (*inventory.Change, error) {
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
			change.Operations = decodeTexts(value)
		case entryMarks:
			change.Marks = decodeTexts(value)
		case entryMarkNotes:
			change.MarkNotes = decodeTexts(value)
		case entryTrades:
			change.TradeIDs = decodeTexts(value)
		case entryCapacity:
			change.CapacityAdded = int(integer(value))
		case entryExpired:
			for _, stored := range elements(value.Data) {
				change.Expired = append(change.Expired, decodeItem(stored.Data, origin))
			}
		case entryBalances:
			change.Balances = decodeBalanceChanges(value)
		case entryCounters:
			change.Counters = decodeTuples(value, func(t []bsoncore.Value) inventory.CounterChange {
				return inventory.CounterChange{
					Name: t[0].StringValue(), Before: inventory.Counter{Period: integer(t[1]), Count: integer(t[2])},
					After: inventory.Counter{Period: integer(t[3]), Count: integer(t[4])},
				}
			})
		case entryLinks:
			change.Links = decodeTuples(value, func(t []bsoncore.Value) inventory.Link {
				return inventory.Link{Ref: inventory.Ref{Player: t[0].StringValue(), Container: t[1].StringValue()}, Version: integer(t[2])}
			})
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
			change.Key.Permanent = value.Boolean()
		}
	}
	if failure != nil {
		// The refusal's own code would blame the client.
		damage := &damageError{path: []string{entryItems}, problem: "has edits that cannot be made: " + failure.Error()}
		return change, damagedEntry(entry, ref, damage)
	}
	return change, nil
}

func decodeBalanceChanges(list bsoncore.Value) []inventory.BalanceChange {
	return decodeTuples(list, func(t []bsoncore.Value) inventory.BalanceChange {
		return inventory.BalanceChange{Currency: t[0].StringValue(), Before: integer(t[1]), After: integer(t[2])}
	})
}

func decodeItemChange(stored []byte, origin *inventory.Origin) (change inventory.ItemChange, err error) {
	if after := field(stored, changeAfter).Data; after != nil {
		change.After = decodeItem(after, origin)
	}
	if before := field(stored, changeBefore).Data; before != nil {
		change.Before = decodeItem(before, origin)
	}
	if change.Before == nil || change.After == nil {
		return change, nil
	}
	edits := decodeTuples(field(stored, changeEdits), func(t []bsoncore.Value) attr.Edit {
		if len(t) == 1 {
			return attr.Edit{Path: t[0].StringValue(), Remove: true}
		}
		return attr.Edit{Path: t[0].StringValue(), Value: decodeAttribute(t[1])}
	})
	change.After.Attributes, err = attr.Apply(change.Before.Attributes, edits)
	return change, err
}
