package resolvers

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"satchel/graph"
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
		return func(out []byte, p *prototype) []byte { return model.AppendString(out, p.ID) }, nil
	case "name":
		locale := orZero(argument[*string](field, "locale"))
		return func(out []byte, p *prototype) []byte { return model.AppendString(out, p.LocalName(locale)) }, nil
	case "category":
		return func(out []byte, p *prototype) []byte {
			if p.Category == "" {
				return appendNull(out)
			}
			return model.AppendString(out, p.Category)
		}, nil
	case "tags":
		return func(out []byte, p *prototype) []byte {
			return appendList(out, slices.Values(p.Tags), model.AppendString)
		}, nil
	case "price":
		return func(out []byte, p *prototype) []byte {
			if p.Price == nil {
				return appendNull(out)
			}
			return appendInt(out, *p.Price)
		}, nil
	case "maxStack":
		return func(out []byte, p *prototype) []byte { return appendInt(out, p.MaxStack) }, nil
	case "missing":
		return func(out []byte, p *prototype) []byte { return strconv.AppendBool(out, p.Missing) }, nil
	case "attributes":
		keys := argument[[]string](field, "keys")
		return func(out []byte, p *prototype) []byte {
			return model.AppendJSON(out, effectiveAttributes(p.Attributes, nil, keys))
		}, nil
	}
	return typedAttribute(field, func(p *prototype, key string) any {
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

func (queryResolver) Prototype(ctx context.Context, id string) (*model.Written, error) {
	return writePrototype(ctx, catalogOf(ctx).Find(id))
}

func (itemChangeResolver) Prototype(ctx context.Context, change *inventory.ItemChange) (*model.Written, error) {
	return writePrototype(ctx, catalogOf(ctx).Resolve(change.Item().PrototypeID))
}

// prototypePage is some of a list of prototypes.
type prototypePage struct {
	all        []*prototype
	start, end int
}

func (queryResolver) Prototypes(ctx context.Context, first *int, after *string) (*model.Written, error) {
	size, sizeErr := pageSize("first", first)
	afterID, cursorErr := prototypeCursor.text(after)
	write, writeErr := compiled(current(ctx), 'T', compilePrototypes)
	if err := cmp.Or(sizeErr, cursorErr, writeErr); err != nil {
		return nil, err
	}
	page := prototypePage{all: catalogOf(ctx).All()}
	if after != nil {
		previous := catalogOf(ctx).Find(afterID)
		if previous == nil {
			return nil, errBadCursor(*after)
		}
		page.start = previous.Index + 1
	}
	page.end = min(page.start+size, len(page.all))
	return write.of(page), nil
}

func compilePrototypes(field selected) (writer[prototypePage], error) {
	return object(field, func(member selected) (writer[prototypePage], error) {
		switch member.name() {
		case "totalCount":
			return func(out []byte, page prototypePage) []byte { return appendInt(out, len(page.all)) }, nil
		case "nodes":
			write, err := compilePrototype(member)
			return func(out []byte, page prototypePage) []byte {
				return appendList(out, slices.Values(page.all[page.start:page.end]), write)
			}, err
		case "pageInfo":
			write, _, _, err := compilePageInfo(member)
			return func(out []byte, page prototypePage) []byte { return write(out, page.info()) }, err
		}
		return nil, errNoWriter(member)
	})
}

func (p prototypePage) info() graph.PageInfo {
	info := graph.PageInfo{HasPreviousPage: p.start > 0, HasNextPage: p.end < len(p.all)}
	if p.start < p.end {
		info.StartCursor, info.EndCursor = prototypeCursor.ofText(p.all[p.start].ID), prototypeCursor.ofText(p.all[p.end-1].ID)
	}
	return info
}
