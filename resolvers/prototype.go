package resolvers

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"satchel/internal/attr"
	"satchel/inventory"
	"satchel/prototypes"
	"satchel/resolvers/model"
)

type prototype = prototypes.Prototype

// compilePrototype is the one definition of Prototype's fields.
func compilePrototype(field selected) (writer[*prototype], error) {
	write, err := object(field, prototypeField)
	if err != nil {
		return nil, err
	}
	var signature []byte
	children, _ := field.children()
	for _, child := range children {
		arguments, _ := json.Marshal(child.Args) // They are strings.
		signature = fmt.Appendf(signature, "%s:%s%s", child.alias(), child.name(), arguments)
	}
	return remembered(string(signature), write), nil
}

func prototypeField(field selected) (writer[*prototype], error) {
	switch field.name() {
	case "id":
		return func(out *output, p *prototype) { out.Text(p.ID) }, nil
	case "name":
		locale := orZero(argument[*string](field, "locale"))
		return func(out *output, p *prototype) { out.Text(p.LocalName(locale)) }, nil
	case "category":
		return func(out *output, p *prototype) { writeOptional(out, p.Category) }, nil
	case "tags":
		return func(out *output, p *prototype) {
			writeList(out, slices.Values(p.Tags), (*output).Text)
		}, nil
	case "price":
		return func(out *output, p *prototype) {
			if p.Price == nil {
				out.Null()
				return
			}
			out.Int(*p.Price)
		}, nil
	case "maxStack":
		return func(out *output, p *prototype) { out.Int(p.MaxStack) }, nil
	case "missing":
		return func(out *output, p *prototype) { out.Bool(p.Missing) }, nil
	case "tradable":
		return func(out *output, p *prototype) { out.Bool(p.Tradable) }, nil
	case "retired":
		return func(out *output, p *prototype) { out.Bool(p.Retired) }, nil
	case "hidden":
		return func(out *output, p *prototype) { out.Bool(p.Hidden) }, nil
	case "formerIds":
		return func(out *output, p *prototype) {
			writeList(out, slices.Values(p.FormerIDs), (*output).Text)
		}, nil
	case "expiresIn":
		return func(out *output, p *prototype) {
			if p.Lifetime == 0 {
				out.Null()
				return
			}
			out.Int(int64(p.Lifetime / time.Second))
		}, nil
	case "names":
		return func(out *output, p *prototype) {
			names := attr.Map{}
			for locale, name := range p.Names {
				names[locale] = name
			}
			out.Value(names)
		}, nil
	case "attributes":
		keys := argument[[]string](field, "keys")
		cost := lookupCost(keys...)
		return func(out *output, p *prototype) {
			out.Spend(cost)
			out.Value(effectiveAttributes(p.Attributes, nil, keys))
		}, nil
	}
	return typedAttribute(field, func(_ *output, p *prototype, key string) any {
		value, _ := attr.Lookup(p.Attributes, key)
		return value
	})
}

// writePrototype answers the current field, of type Prototype.
func writePrototype(ctx context.Context, p *prototype) (*model.Written, error) {
	write, err := compiled(current(ctx), 't', compilePrototype)
	if p == nil || err != nil {
		return nil, err
	}
	return write.of(p), nil
}

// writeMasked is writePrototype for one that the catalog or a trade refers to, with no item behind it.
func writeMasked(ctx context.Context, p *prototype) (*model.Written, error) {
	return writePrototype(ctx, actorOf(ctx).Mask(p))
}

// findPrototype looks up an id that the caller has sent.
func findPrototype(ctx context.Context, id string) *prototype {
	return actorOf(ctx).Find(catalogOf(ctx), id)
}

func (queryResolver) Prototype(ctx context.Context, id string) (*model.Written, error) {
	return writePrototype(ctx, findPrototype(ctx, id))
}

func (itemChangeResolver) Prototype(ctx context.Context, change *inventory.ItemChange) (*model.Written, error) {
	return writePrototype(ctx, catalogOf(ctx).Resolve(change.Item().PrototypeID))
}

func (itemSnapshotResolver) Prototype(ctx context.Context, item *inventory.Item) (*model.Written, error) {
	return writePrototype(ctx, catalogOf(ctx).Resolve(item.PrototypeID))
}

func (prototypeQuantityResolver) Prototype(ctx context.Context, kind *inventory.Kind) (*model.Written, error) {
	return writeMasked(ctx, catalogOf(ctx).Resolve(kind.PrototypeID))
}
