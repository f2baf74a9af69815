package resolvers_test

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"satchel/inventory"
	"satchel/prototypes"
)

// enum is written without quotes in a query.
type enum string

func several(r *rand.Rand, most int, draw func() any) []any {
	list := make([]any, 1+r.IntN(most))
	for i := range list {
		list[i] = draw()
	}
	return list
}

// some is an object with about one in so many of the members.
func some(r *rand.Rand, oneIn int, members object) object {
	for _, key := range slices.Sorted(maps.Keys(members)) {
		if r.IntN(oneIn) > 0 {
			delete(members, key)
		}
	}
	return members
}

func anyConditions(r *rand.Rand) []any {
	return several(r, 1+r.IntN(2), func() any {
		condition := pick(r, object{}, object{"eq": anyValue(r)}, some(r, 2, object{"gte": pick(r, -3, 1.5, 7), "lte": pick(r, 2.5, 7, 100)}),
			object{"eq": pick[any](r, int64(100), "red", 1.5, object{"x": 1.5}, []any{object{"x": int64(1)}})})
		condition["key"] = pick(r, pick(r, attributePaths...), pick(r, "health", "label", "list", "stats.fire", "stats.deep", "stats.deep.x"))
		return condition
	})
}

func anyFilter(g *generator) any {
	r := g.Rand
	prototype := some(r, 4, object{
		"ids":      several(r, 7, func() any { return pick(r, storedPrototypes...) })[1:],
		"category": pick(r, "weapon", "weapon", "drink", "$p"), "search": pick(r, "O", "劍", "sw ORD", "lame", "gone", ""),
		"tags": several(r, 2, func() any { return pick(r, "metal", "sharp") }), "attributes": anyConditions(r),
	})
	filter := some(r, 2, object{"prototype": prototype, "attributes": anyConditions(r)})
	maps.Copy(filter, some(r, 5, object{"equipped": r.IntN(2) == 0}))
	return filter
}

func asList(value any) []any { list, _ := value.([]any); return list }

func (w *world) matches(item *inventory.Item, where object) bool {
	p := w.catalog.Resolve(item.PrototypeID)
	return w.prototypeMatches(p, asObject(where["prototype"])) && meets(overlay(p.Attributes, item.Attributes), where["attributes"]) &&
		(where["equipped"] == nil || where["equipped"] == (item.Slot != ""))
}

func (w *world) prototypeMatches(p *prototypes.Prototype, where object) bool {
	if ids, given := where["ids"].([]any); given && !slices.ContainsFunc(ids, func(id any) bool { return w.catalog.Resolve(id.(string)).ID == p.ID }) {
		return false
	}
	search, _ := where["search"].(string)
	if p.Missing {
		return search == "" && where["category"] == nil && where["tags"] == nil && where["attributes"] == nil
	}
	text := strings.ToLower(strings.Join(append(slices.Collect(maps.Values(p.Names)), p.ID, p.Name), " "))
	return (where["category"] == nil || where["category"] == p.Category) && meets(p.Attributes, where["attributes"]) &&
		!slices.ContainsFunc(asList(where["tags"]), func(tag any) bool { return !slices.Contains(p.Tags, tag.(string)) }) &&
		!slices.ContainsFunc(strings.Fields(strings.ToLower(search)), func(word string) bool { return !strings.Contains(text, word) })
}

func meets(attributes, conditions any) bool {
	for _, condition := range asList(conditions) {
		wanted := asObject(condition)
		value, found := valueAt(attributes, wanted["key"].(string))
		number, isNumber := asNumber(value)
		low, hasLow := asNumber(wanted["gte"])
		high, hasHigh := asNumber(wanted["lte"])
		_, exact := wanted["eq"]
		if !found || exact && literal(wanted["eq"]) != literal(value) ||
			hasLow && (!isNumber || number < low) || hasHigh && (!isNumber || number > high) {
			return false
		}
	}
	return true
}

func asNumber(value any) (float64, bool) {
	if whole, is := value.(int64); is {
		return float64(whole), true
	}
	number, is := value.(float64)
	return number, is
}

// itemOrder is an orderBy, with the cursors that the server gave for it, also of items since removed.
type itemOrder struct {
	by       []any
	cursors  []string
	cursorOf map[string]string
	itemAt   map[string]*inventory.Item
}

func anySort(r *rand.Rand, field enum) object {
	by := some(r, 2, object{"direction": pick[enum](r, "ASC", "DESC", "DESC"), "locale": "fr"})
	if by["field"] = field; field == "ATTRIBUTE" {
		by["key"] = pick(r, "health", "health", "label", "stats.fire", "stats.deep.x", "list.x", "$items")
	}
	return by
}

func (g *generator) order() *itemOrder {
	return pick(g.Rand, g.world.orders[0], pick(g.Rand, g.world.orders...))
}

func (w *world) orderOf(by any) *itemOrder {
	wanted := toJSON(append([]any{}, asList(by)...))
	return w.orders[slices.IndexFunc(w.orders, func(order *itemOrder) bool { return toJSON(order.by) == wanted })]
}

func (w *world) compare(order *itemOrder, a, b *inventory.Item) int {
	for _, element := range order.by {
		by := asObject(element)
		kindA, numberA, textA := rank(w.sortValue(a, by))
		kindB, numberB, textB := rank(w.sortValue(b, by))
		difference := cmp.Or(cmp.Compare(kindA, kindB), cmp.Compare(numberA, numberB), cmp.Compare(textA, textB))
		if by["direction"] == enum("DESC") && max(kindA, kindB) != unsortable {
			difference = -difference
		}
		if difference != 0 {
			return difference
		}
	}
	return cmp.Compare(a.Seq, b.Seq)
}

func (w *world) sortValue(item *inventory.Item, by object) any {
	p := w.catalog.Resolve(item.PrototypeID)
	values := map[any]any{
		enum("ARRIVAL"): item.Seq, enum("QUANTITY"): item.Quantity, enum("PROTOTYPE_ID"): p.ID,
		enum("NAME"): nameIn(p, by["locale"]), enum("CATEGORY"): unlessZero(p.Category),
	}
	if key, given := by["key"].(string); given {
		values[enum("ATTRIBUTE")], _ = valueAt(overlay(p.Attributes, item.Attributes), key)
	}
	if !item.ExpiresAt.IsZero() {
		values[enum("EXPIRES_AT")] = item.ExpiresAt.Unix()
	}
	if !p.Missing {
		values[enum("CATALOG")] = int64(p.Index)
	}
	if p.Price != nil {
		values[enum("PRICE")] = *p.Price
	}
	return values[by["field"]]
}

const unsortable = 3

// rank puts numbers before text, text before booleans, and all else last.
func rank(value any) (kind int, number float64, text string) {
	switch typed := value.(type) {
	case int64, float64:
		number, _ = asNumber(value)
		return 0, number, ""
	case string:
		return 1, 0, strings.ToLower(typed)
	case bool:
		return 2, 0, toJSON(typed)
	}
	return unsortable, 0, ""
}
