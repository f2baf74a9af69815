package resolvers_test

import (
	"cmp"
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
	// orders starts with the order of arrival.
	orders []*itemOrder
}

type modelPlayer struct {
	attributes object
	version    int
	bag        []*inventory.Item
	gold       int64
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
	var equipment []node
	for _, item := range held.bag {
		if item.Slot != "" {
			equipment = append(equipment, w.item(item))
		}
	}
	return node{
		"equipment": equipment, "balances": []node{{"currency": "gold", "amount": held.gold}, {"currency": "gems", "amount": 0}},
		"balance":  func(a object) any { return map[any]int64{"gold": held.gold}[a["currency"]] },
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

// page answers Inventory.items.
func (w *world) page(held []*inventory.Item, a object) node {
	order := w.orderOf(a["orderBy"])
	all := slices.DeleteFunc(slices.Clone(held), func(item *inventory.Item) bool { return !w.matches(item, asObject(a["where"])) })
	slices.SortFunc(all, func(a, b *inventory.Item) int { return w.compare(order, a, b) })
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
		if after, given := a["after"].(string); given && w.compare(order, item, order.itemAt[after]) <= 0 {
			start = i + 1
		}
		if before, given := a["before"].(string); given && w.compare(order, item, order.itemAt[before]) >= 0 {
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
		nodes, edges = append(nodes, w.item(item)), append(edges, node{"cursor": order.cursorOf[item.ID], "node": w.item(item)})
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
		"slot": unlessZero(item.Slot), "sender": unlessZero(item.Sender), "expiresAt": unlessZero(item.ExpiresAt),
	})
}

func prototypeNode(p *prototypes.Prototype) node {
	names := map[string]string{}
	maps.Copy(names, p.Names)
	return withAttributes(p.Attributes, nil, node{
		"id": p.ID, "price": p.Price, "maxStack": p.MaxStack, "missing": p.Missing, "category": unlessZero(p.Category),
		"tags": append([]string{}, p.Tags...), "formerIds": append([]string{}, p.FormerIDs...), "names": names,
		"tradable": p.Tradable, "retired": p.Retired, "hidden": p.Hidden, "expiresIn": unlessZero(p.Lifetime.Seconds()),
		"name": func(a object) any { return nameIn(p, a["locale"]) },
	})
}

func nameIn(p *prototypes.Prototype, locale any) string {
	text, _ := locale.(string)
	return cmp.Or(p.Names[text], p.Name)
}

func unlessZero[T comparable](value T) any {
	if value == *new(T) {
		return nil
	}
	return value
}

func withAttributes(inherited, own object, fields node) node {
	effective := func(path string) (any, bool) { return valueAt(overlay(inherited, own), path) }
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
