package store

import (
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/x/bsonx/bsoncore"

	"satchel/internal/attr"
	"satchel/inventory"
	"satchel/prototypes"
)

// The fields of a stored item.
const (
	itemSeq        = "s"
	itemID         = "i" // absent unless the item was made elsewhere
	itemPrototype  = "p"
	itemQuantity   = "q" // absent for 1
	itemAttributes = "a" // absent or empty for none
	itemExpiry     = "x"
	itemSlot       = "e"
	itemSender     = "g"
)

// appendItem appends an item as a BSON element.
func appendItem(out []byte, key string, item *inventory.Item, origin *inventory.Origin) []byte {
	start, out := bsoncore.AppendDocumentElementStart(out, key)
	out = appendInt(out, itemSeq, item.Seq)
	if item.ID != "" && item.ID != string(origin.AppendID(make([]byte, 0, 40), item.Seq)) {
		out = bsoncore.AppendStringElement(out, itemID, item.ID)
	}
	out = bsoncore.AppendStringElement(out, itemPrototype, item.PrototypeID)
	if item.Quantity != 1 {
		out = appendInt(out, itemQuantity, item.Quantity)
	}
	if len(item.Attributes) > 0 {
		out = appendAttribute(out, itemAttributes, item.Attributes)
	}
	if !item.ExpiresAt.IsZero() {
		out = bsoncore.AppendTimeElement(out, itemExpiry, item.ExpiresAt)
	}
	return finish(appendText(appendText(out, itemSlot, item.Slot), itemSender, item.Sender), start)
}

func encodeItem(item *inventory.Item, origin *inventory.Origin) bson.Raw {
	return appendItem(nil, "", item, origin)[2:]
}

// itemKey is the argument from which [positionOf] finds an item.
func itemKey(id string, origin *inventory.Origin) bson.D {
	return doc(itemSeq, origin.Seq(id), itemID, id)
}

// Item is a view of the fetched fields of a stored item. It copies nothing.
type Item struct {
	Seq      int64
	Quantity int64
	// PrototypeID is as stored, so it may be a former id.
	PrototypeID  []byte
	ExpiresAt    time.Time
	Slot, Sender []byte
	// Keys are what a sorted page was sorted by.
	Keys []prototypes.SortKey

	id, attributes []byte
	origin         *inventory.Origin
}

// viewItem returns nil for an absent item.
func viewItem(stored []byte, origin *inventory.Origin) *Item {
	if stored == nil {
		return nil
	}
	item := new(Item)
	item.read(stored, origin)
	return item
}

func (i *Item) read(stored []byte, origin *inventory.Origin) {
	*i = Item{Quantity: 1, origin: origin}
	for key, value := range elements(stored) {
		switch string(key) {
		case itemSeq:
			i.Seq = integer(value)
		case itemID:
			i.id = text(value)
		case itemPrototype:
			i.PrototypeID = text(value)
		case itemQuantity:
			i.Quantity = integer(value)
		case itemAttributes:
			i.attributes = value.Data
		case itemExpiry:
			i.ExpiresAt = moment(value)
		case itemSlot:
			i.Slot = text(value)
		case itemSender:
			i.Sender = text(value)
		}
	}
}

// AppendID appends the item's id, which has only letters, digits and a hyphen.
func (i *Item) AppendID(out []byte) []byte {
	if i.id != nil {
		return append(out, i.id...)
	}
	return i.origin.AppendID(out, i.Seq)
}

// Attributes returns the item's own attributes, as far as they were fetched.
func (i *Item) Attributes() attr.Map { return decodeAttributes(i.attributes) }

// AttributeBytes returns the size of the attributes that were fetched.
func (i *Item) AttributeBytes() int { return len(i.attributes) }

// Attribute returns the item's own value at a dotted path, and whether the item settles it.
// One that has something other than an object on the way settles that there is none.
func (i *Item) Attribute(path string) (any, bool) {
	for object := i.attributes; ; {
		key, rest, nested := strings.Cut(path, ".")
		value := field(object, key)
		if !nested {
			return decodeAttribute(value), value.Type != 0
		}
		if value.Type != bsoncore.TypeEmbeddedDocument {
			return nil, value.Type != 0
		}
		object, path = value.Data, rest
	}
}

func decodeItem(stored []byte, origin *inventory.Origin) *inventory.Item {
	view := viewItem(stored, origin)
	return &inventory.Item{
		ID: string(view.AppendID(make([]byte, 0, 40))), Seq: view.Seq, PrototypeID: string(view.PrototypeID),
		Quantity: view.Quantity, Attributes: view.Attributes(),
		ExpiresAt: view.ExpiresAt, Slot: string(view.Slot), Sender: string(view.Sender),
	}
}
