package store

import (
	"strconv"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"

	"satchel/internal/attr"
	"satchel/inventory"
)

// Plan is a compiled [Selection]. It is immutable, and serves any inventory.
type Plan struct {
	Selection
	shape *shape
	// arguments are the cursors and prototype ids. Item ids join them for each inventory.
	arguments bson.D
}

// The prefixes of a projection's computed fields; an index into the Selection follows.
const (
	outWindow   = "w"
	outLow      = "lo"
	outHigh     = "hi"
	outLookup   = "item"
	outQuantity = "sum"
)

func numbered(prefix string, index int) string { return prefix + strconv.Itoa(index) }

// Compile returns the plan that fetches a selection and nothing else.
func Compile(selection Selection) *Plan {
	c := compiler{projection: doc("_id", 1)}
	for i := range selection.Windows {
		window := &selection.Windows[i]
		// A page with no item fields still has a length, and that follows from the counts.
		window.Counted = window.Counted || window.Fields.none()
		selection.Count = selection.Count || window.Counted
		c.window(i, window)
	}
	for i, lookup := range selection.Lookups {
		c.lookup(i, lookup)
	}
	for i, prototypeIDs := range selection.Quantities {
		stacks := filter("$"+fieldItems, op("$in", "$$this."+itemPrototype, c.argument(prototypeIDs)))
		c.add(numbered(outQuantity, i), withArguments(doc("$sum", mapEach(stacks, "e", quantityOf("$$e")))))
	}
	if selection.Version {
		c.add(fieldVersion, 1)
	}
	if selection.Count {
		c.add(fieldCount, 1)
	}
	return &Plan{Selection: selection, shape: newShape(c.projection), arguments: c.arguments}
}

type compiler struct {
	projection, arguments bson.D
}

func (c *compiler) add(name string, expression any) {
	c.projection = append(c.projection, bson.E{Key: name, Value: expression})
}

// argument returns an expression for a value, valid inside [withArguments].
func (c *compiler) argument(value any) string {
	name := numbered("x", len(c.arguments))
	c.arguments = append(c.arguments, bson.E{Key: name, Value: value})
	return "$$a." + name
}

func (p *Plan) argumentsFor(origin *inventory.Origin) bson.Raw {
	if len(p.arguments)+len(p.Lookups) == 0 {
		return nil
	}
	arguments := p.arguments[:len(p.arguments):len(p.arguments)]
	for i, lookup := range p.Lookups {
		arguments = append(arguments, bson.E{Key: numbered(outLookup, i), Value: itemKey(lookup.ID, origin)})
	}
	return mustMarshal(arguments)
}

func (c *compiler) window(index int, w *Window) {
	var items any = "$" + fieldItems
	var bounds []any
	bound := func(count, counted, kept string, seq int64) {
		cursor := c.argument(seq)
		bounds = append(bounds, op(kept, "$$this."+itemSeq, cursor))
		if w.Counted {
			c.add(numbered(count, index), withArguments(doc("$size", filter(items, op(counted, "$$this."+itemSeq, cursor)))))
		}
	}
	if w.After != 0 {
		bound(outLow, "$lte", "$gt", w.After)
	}
	if w.Before != 0 {
		bound(outHigh, "$lt", "$lt", w.Before)
	}
	if w.Size == 0 || w.Fields.none() {
		return
	}
	if bounds != nil {
		items = filter(items, op("$and", bounds...))
	}
	page := mapEach(slice(items, w), "e", trimmed("$$e", &w.Fields))
	if bounds != nil {
		page = withArguments(page)
	}
	c.add(numbered(outWindow, index), page)
}

func slice(items any, w *Window) bson.D {
	switch {
	case !w.FromEnd:
		return op("$slice", items, w.Offset, w.Size)
	case w.Offset == 0:
		return op("$slice", items, -w.Size)
	}
	kept := op("$max", op("$subtract", doc("$size", "$$all"), w.Offset), 0)
	return let("all", items, op("$slice", op("$slice", "$$all", kept), -w.Size))
}

func (c *compiler) lookup(index int, lookup Lookup) {
	name, items := numbered(outLookup, index), "$"+fieldItems
	item := let("e", op("$arrayElemAt", items, "$$at"), trimmed("$$e", &lookup.Fields))
	c.add(name, withArguments(let("at", positionOf(items, "$$a."+name), op("$cond", op("$lt", "$$at", 0), "$$REMOVE", item))))
}

// stored lists the wanted fields of a stored item, as dotted paths.
func (f *ItemFields) stored() []string {
	var paths []string
	for _, part := range []struct {
		wanted bool
		name   string
	}{
		{f.Seq || f.ID, itemSeq}, {f.ID, itemID}, {f.Prototype, itemPrototype},
		{f.Quantity, itemQuantity}, {f.AllAttributes, itemAttributes},
	} {
		if part.wanted {
			paths = append(paths, part.name)
		}
	}
	return attr.Outermost(append(paths, storedPaths(itemAttributes, f.Paths)...))
}

// storedPaths places attribute paths under a field. It drops those at which nothing can be
// stored, which also keeps users' text from becoming an operator.
func storedPaths(under string, paths []string) []string {
	var stored []string
	for _, path := range paths {
		if attr.CheckPath(path) == nil {
			stored = append(stored, under+"."+path)
		}
	}
	return attr.Outermost(stored)
}

// trimmed is the item in a variable, with only the wanted fields.
func trimmed(item string, fields *ItemFields) any { return pruned(item, fields.stored(), 0) }

// pruned is the object at a path with only some of the paths below it.
func pruned(object string, paths []string, depth int) any {
	var keys []string
	below := map[string][]string{}
	for _, path := range paths {
		key, rest, nested := strings.Cut(path, ".")
		if _, seen := below[key]; !seen {
			keys, below[key] = append(keys, key), nil
		}
		if nested {
			below[key] = append(below[key], rest)
		}
	}
	kept := doc()
	for _, key := range keys {
		var value any = object + "." + key
		if below[key] != nil {
			value = pruned(object+"."+key, below[key], depth+1)
		}
		kept = append(kept, bson.E{Key: key, Value: value})
	}
	// An item and its attributes are objects. Anything deeper may be a list, which a path would enter.
	if depth < 2 {
		return kept
	}
	return op("$cond", op("$eq", doc("$type", object), "object"), kept, "$$REMOVE")
}
