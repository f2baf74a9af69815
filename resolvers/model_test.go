package resolvers_test

import (
	"maps"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"satchel/inventory"
	"satchel/prototypes"
)

// world holds whole inventories, and answers queries in the plainest way.
type world struct {
	catalog *prototypes.Catalog
	players map[string]*modelPlayer
	// cursors has the cursor of each Seq from 1, whether or not its item remains.
	cursors []string
}

type modelPlayer struct {
	attributes object
	version    int
	bag        []*inventory.Item
}

// node is a GraphQL object. Each field is a value, or a function of its arguments.
type (
	node     map[string]any
	computed = func(arguments object) any
)

func evaluate(value any, selections ast.SelectionSet, variables vars) any {
	switch typed := value.(type) {
	case []node:
		list := []any{}
		for _, element := range typed {
			list = append(list, evaluate(element, selections, variables))
		}
		return list
	case node:
		answer, below, fields := object{}, map[string]ast.SelectionSet{}, flatten(selections, variables)
		for _, field := range fields {
			below[field.Alias] = append(below[field.Alias], field.SelectionSet...)
		}
		for _, field := range fields {
			member := typed[field.Name]
			if compute, is := member.(computed); is {
				member = compute(field.ArgumentMap(variables))
			} else if field.Name == "__typename" {
				member = field.ObjectDefinition.Name
			}
			answer[field.Alias] = evaluate(member, below[field.Alias], variables)
		}
		return answer
	}
	return value
}

func flatten(selections ast.SelectionSet, variables vars) (fields []*ast.Field) {
	for _, selection := range selections {
		var directives ast.DirectiveList
		var found []*ast.Field
		switch typed := selection.(type) {
		case *ast.Field:
			directives, found = typed.Directives, []*ast.Field{typed}
		case *ast.InlineFragment:
			directives, found = typed.Directives, flatten(typed.SelectionSet, variables)
		case *ast.FragmentSpread:
			directives, found = typed.Directives, flatten(typed.Definition.SelectionSet, variables)
		}
		if !slices.ContainsFunc(directives, func(d *ast.Directive) bool { return d.ArgumentMap(variables)["if"] == (d.Name == "skip") }) {
			fields = append(fields, found...)
		}
	}
	return fields
}

func (w *world) root() node {
	return node{
		"player":    func(a object) any { return w.player(a["id"].(string)) },
		"inventory": func(a object) any { return w.inventory(a["playerId"].(string), a["container"].(string)) },
		"prototype": func(a object) any {
			if found := w.catalog.Find(a["id"].(string)); found != nil {
				return prototypeNode(found)
			}
			return nil
		},
	}
}

func (w *world) player(id string) any {
	if w.players[id] == nil {
		return nil
	}
	return withAttributes(nil, w.players[id].attributes, node{
		"id":          id,
		"inventory":   func(a object) any { return w.inventory(id, a["container"].(string)) },
		"inventories": []node{w.inventory(id, "bag").(node), w.inventory(id, "pouch").(node)},
	})
}

func (w *world) inventory(player, container string) any {
	held := w.players[player]
	if held == nil {
		return nil
	}
	if container != "bag" {
		held = &modelPlayer{}
	}
	declared, _ := w.catalog.Container(container)
	return node{
		"playerId": player, "container": container, "version": held.version, "capacity": declared.Capacity, "itemCount": len(held.bag),
		"items": func(a object) any { return w.page(held.bag, a) },
		"item": func(a object) any {
			if at := slices.IndexFunc(held.bag, func(item *inventory.Item) bool { return item.ID == a["id"] }); at >= 0 {
				return w.item(held.bag[at])
			}
			return nil
		},
		"quantityOf": func(a object) any {
			var sum int64
			for _, item := range held.bag {
				if w.catalog.Resolve(item.PrototypeID).ID == w.catalog.Resolve(a["prototypeId"].(string)).ID {
					sum += item.Quantity
				}
			}
			return sum
		},
	}
}

// page answers Inventory.items, given the items that it lists, in their order.
func (w *world) page(all []*inventory.Item, a object) node {
	number := func(name string, otherwise int) int {
		switch value := a[name].(type) {
		case int:
			return value
		case int64:
			return int(value)
		}
		return otherwise
	}
	start, end := 0, len(all)
	for i, item := range all {
		if after, given := a["after"].(string); given && int(item.Seq) <= slices.Index(w.cursors, after)+1 {
			start = i + 1
		}
		if before, given := a["before"].(string); given && int(item.Seq) >= slices.Index(w.cursors, before)+1 {
			end = min(end, i)
		}
	}
	end = max(start, end)
	if a["last"] != nil || a["first"] == nil && a["after"] == nil && a["before"] != nil {
		end = max(start, end-number("offset", 0))
		start = max(start, end-number("last", 50))
	} else {
		start = min(end, start+number("offset", 0))
		end = min(end, start+number("first", 50))
	}
	var nodes, edges []node
	for _, item := range all[start:end] {
		nodes, edges = append(nodes, w.item(item)), append(edges, node{"cursor": w.cursors[item.Seq-1], "node": w.item(item)})
	}
	info := node{"hasPreviousPage": start > 0, "hasNextPage": end < len(all)}
	if edges != nil {
		info["startCursor"], info["endCursor"] = edges[0]["cursor"], edges[len(edges)-1]["cursor"]
	}
	return node{"totalCount": len(all), "nodes": nodes, "edges": edges, "pageInfo": info}
}

func (w *world) item(item *inventory.Item) node {
	prototype := w.catalog.Resolve(item.PrototypeID)
	return withAttributes(prototype.Attributes, item.Attributes, node{
		"id": item.ID, "prototypeId": prototype.ID, "prototype": prototypeNode(prototype),
		"quantity": item.Quantity, "ownAttributes": item.OwnAttributes(),
	})
}

func prototypeNode(p *prototypes.Prototype) node {
	return withAttributes(p.Attributes, nil, node{
		"id": p.ID, "name": p.LocalName(""), "tags": []any{}, "price": p.Price, "maxStack": p.MaxStack, "missing": p.Missing,
	})
}

func withAttributes(inherited, own object, fields node) node {
	effective := func(path string) (any, bool) {
		base, inherits := valueAt(inherited, path)
		if value, found := valueAt(own, path); found {
			return overlay(base, value), true
		}
		return base, inherits
	}
	fields["attributes"] = func(a object) any {
		keys, given := a["keys"].([]any)
		if !given {
			return overlay(inherited, own)
		}
		var picked any = object{}
		// Longer paths come first, so that a path which contains them has the last word.
		for _, key := range slices.SortedFunc(slices.Values(keys), func(a, b any) int { return len(b.(string)) - len(a.(string)) }) {
			if value, found := effective(key.(string)); found {
				picked = plant(picked, strings.Split(key.(string), "."), value)
			}
		}
		return picked
	}
	for name, fits := range map[string]func(any) bool{
		"int": is[int64], "string": is[string], "bool": is[bool], "float": func(v any) bool { return is[int64](v) || is[float64](v) },
	} {
		fields[name] = func(a object) any {
			if value, _ := effective(a["key"].(string)); fits(value) {
				return value
			}
			return nil
		}
	}
	return fields
}

func is[T any](value any) bool { _, matches := value.(T); return matches }

func valueAt(value any, path string) (_ any, found bool) {
	for key := range strings.SplitSeq(path, ".") {
		parent, _ := value.(object)
		value, found = parent[key]
	}
	return value, found
}

func plant(tree any, path []string, value any) any {
	if len(path) == 0 {
		return value
	}
	grown, old := object{}, asObject(tree)
	maps.Copy(grown, old)
	grown[path[0]] = plant(old[path[0]], path[1:], value)
	return grown
}

func asObject(value any) object { found, _ := value.(object); return found }

func overlay(base, own any) any {
	if !is[object](base) || !is[object](own) {
		return own
	}
	merged := object{}
	maps.Copy(merged, asObject(base))
	for key, value := range asObject(own) {
		merged[key] = overlay(merged[key], value)
	}
	return merged
}
