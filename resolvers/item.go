package resolvers

import (
	"time"

	"satchel/internal/attr"
	"satchel/prototypes"
	"satchel/store"
)

// joined is a stored item beside its prototype, which is looked up if a field asks.
type joined struct {
	*store.Item
	catalog *prototypes.Catalog
	found   *prototypes.Prototype
}

func (j *joined) prototype() *prototypes.Prototype {
	if j.found == nil {
		// Find alone does not allocate.
		if j.found = j.catalog.Find(string(j.PrototypeID)); j.found == nil {
			j.found = j.catalog.Resolve(string(j.PrototypeID))
		}
	}
	return j.found
}

// The stored bytes of attributes that are passed over, or decoded, for one unit of cost.
const (
	scannedBytesPerCost = 128
	decodedBytesPerCost = 8
)

func (j *joined) ownAttributes(out *output) attr.Map {
	out.Spend(j.AttributeBytes() / decodedBytesPerCost)
	return j.Attributes()
}

func attributeOf(out *output, j *joined, key string) any {
	out.Spend(j.AttributeBytes() / scannedBytesPerCost)
	value, own := j.Attribute(key)
	if !own {
		value, _ = attr.Lookup(j.prototype().Attributes, key)
	}
	return value
}

// compileItem is the one definition of Item's fields: what each fetches, which it adds to fetch,
// and what it writes.
func compileItem(field selected, fetch *store.ItemFields) (writer[*joined], error) {
	return object(field, func(member selected) (writer[*joined], error) {
		switch member.name() {
		case "id":
			fetch.ID = true
			return func(out *output, item *joined) { out.Pending = append(item.AppendID(append(out.Pending, '"')), '"') }, nil
		case "prototypeId":
			fetch.Prototype = true
			return func(out *output, item *joined) { out.Text(item.prototype().ID) }, nil
		case "prototype":
			fetch.Prototype = true
			write, err := compilePrototype(member)
			return func(out *output, item *joined) { write(out, item.prototype()) }, err
		case "quantity":
			fetch.Quantity = true
			return func(out *output, item *joined) { out.Int(item.Quantity) }, nil
		case "expiresAt":
			fetch.Expiry = true
			return func(out *output, item *joined) {
				if item.ExpiresAt.IsZero() {
					out.Null()
					return
				}
				out.Pending = append(item.ExpiresAt.AppendFormat(append(out.Pending, '"'), time.RFC3339Nano), '"')
			}, nil
		case "slot":
			fetch.Slot = true
			return func(out *output, item *joined) { writeOptional(out, item.Slot) }, nil
		case "sender":
			fetch.Sender = true
			return func(out *output, item *joined) { writeOptional(out, item.Sender) }, nil
		case "ownAttributes":
			fetch.AllAttributes = true
			return func(out *output, item *joined) { out.Value(item.ownAttributes(out)) }, nil
		case "attributes":
			keys := argument[[]string](member, "keys")
			fetch.Prototype, fetch.AllAttributes, fetch.Paths = true, fetch.AllAttributes || keys == nil, append(fetch.Paths, keys...)
			cost := lookupCost(keys...)
			return func(out *output, item *joined) {
				out.Spend(cost)
				out.Value(effectiveAttributes(item.prototype().Attributes, item.ownAttributes(out), keys))
			}, nil
		}
		fetch.Prototype, fetch.Paths = true, append(fetch.Paths, argument[string](member, "key"))
		return typedAttribute(member, attributeOf)
	})
}
