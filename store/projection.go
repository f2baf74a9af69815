package store

import (
	"math"
	"slices"
	"strconv"
	"sync"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"satchel/inventory"
)

// Plan is a compiled [Selection]. It is immutable, and serves any inventory.
type Plan struct {
	Selection
	// readings are compiled when they are first needed.
	readings map[variant]func() *reading
}

// variant is a way to read a plan. A live one leaves out expired items, and a whole one has the
// surveys fetch all that their pages need.
type variant struct{ live, whole bool }

// reading is one projection for a plan.
type reading struct {
	shape *shape
	// arguments are the cursors and prototype ids. Item ids and the time join them for each read.
	arguments bson.D
	live      bool
	cost      readingCost
}

// The prefixes of a projection's computed fields; an index into the Selection follows.
const (
	outWindow   = "w"
	outLookup   = "item"
	outQuantity = "sum"
)

// The fields of a window that comes with its own counts.
const (
	pageItems = "i"
	pageTotal = "n"
	pageLow   = "lo"
	pageHigh  = "hi"
)

func numbered(prefix string, index int) string { return prefix + strconv.Itoa(index) }

// Compile returns the plan that fetches a selection and nothing else.
func Compile(selection Selection) *Plan {
	plan := &Plan{selection, map[variant]func() *reading{}}
	for i := range plan.Windows {
		w := &plan.Windows[i]
		// A page with no item fields still has a length, and that follows from the counts.
		w.blank = len(w.Fields.stored()) == 0
		w.Counted = w.Counted || w.blank
		if w.Where != nil {
			w.condition, w.surveyed = conditionOf(w.Where, plan.Catalog)
		}
		if w.surveyed {
			w.matches = w.Where.Matcher(plan.Catalog)
		}
		if w.surveyed = w.surveyed || w.Order != nil; w.surveyed {
			w.completion = completionOf(w)
		}
		plan.Count = plan.Count || w.Counted && w.plain()
		plan.Version = plan.Version || w.surveyed
	}
	for _, way := range []variant{{}, {live: true}, {live: true, whole: true}} {
		plan.readings[way] = sync.OnceValue(func() *reading { return plan.compile(way.live, way.whole) })
	}
	return plan
}

// plain reports whether the page is a simple slice, whose place follows from the item count.
func (w *Window) plain() bool {
	return !w.surveyed && w.condition == nil && w.After.Seq == 0 && w.Before.Seq == 0
}

func (p *Plan) compile(live, whole bool) *reading {
	c := &compiler{live: live, trim: trimmed}
	projection := c.project(p, whole)
	read := &reading{
		shape: newShape(projection).atMost(p.mostBytes()), arguments: c.arguments, live: live, cost: p.costOf(variant{live, whole}),
	}
	read.shape.expecting(p.layout(whole))
	if paths := p.trimmableFirst(); paths != nil && !live {
		early := &compiler{trim: func(items any, _ *ItemFields) any { return items }}
		read.shape.trimFirst(append(p.storedFields(), paths...), early.project(p, false))
		if p.Windows[0].surveyed {
			read.shape.minAggregated = 1 // Every item is trimmed either way.
		}
	}
	return read
}

// storedFields lists the wanted fields that need no computing.
func (p *Plan) storedFields() []string {
	paths := []string{"_id", fieldVacant}
	want := func(wanted bool, path string) {
		if wanted {
			paths = append(paths, path)
		}
	}
	want(p.Version, fieldVersion)
	want(p.Count || p.Sized, fieldCount)
	want(p.Sized, fieldItemBytes)
	want(p.Sized, fieldEntryBytes)
	want(p.Capacity, fieldExtraCapacity)
	want(p.AllBalances, fieldBalances)
	want(p.Count || len(p.Windows)+len(p.Lookups)+len(p.Quantities) > 0, fieldNextExpiry)
	for _, currency := range p.Balances {
		want(!p.AllBalances, fieldBalances+"."+fieldName(currency))
	}
	for _, name := range p.Counters {
		want(true, fieldCounters+"."+fieldName(name))
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

type compiler struct {
	live bool
	// trim cuts a list of items down to some fields.
	trim                  func(items any, fields *ItemFields) any
	projection, arguments bson.D
}

func (c *compiler) project(p *Plan, whole bool) bson.D {
	c.projection = including(slices.DeleteFunc(p.storedFields(), func(path string) bool { return c.live && p.Count && path == fieldCount })...)
	if c.live && p.Count {
		c.add(fieldCount, false, func(items string) any { return doc("$size", items) })
	}
	for i := range p.Windows {
		if w := &p.Windows[i]; w.surveyed || !w.plain() || w.Size > 0 && !w.blank {
			c.add(numbered(outWindow, i), !w.surveyed && w.After.Seq+w.Before.Seq != 0, func(items string) any { return c.window(items, w, whole) })
		}
	}
	for i, lookup := range p.Lookups {
		name := numbered(outLookup, i)
		c.add(name, true, func(items string) any {
			found := op("$first", c.trim(op("$slice", items, "$$at", 1), &lookup.Fields))
			return let("at", positionOf(items, "$$a."+name), op("$cond", op("$lt", "$$at", 0), "$$REMOVE", found))
		})
	}
	for i, prototypeIDs := range p.Quantities {
		c.add(numbered(outQuantity, i), true, func(items string) any {
			return doc("$sum", mapEach(filter(items, op("$in", "$$this."+itemPrototype, c.argument(prototypeIDs))), "e", quantityOf("$$e")))
		})
	}
	return c.projection
}

// add computes a field from the inventory's items, which build is given as a path.
func (c *compiler) add(name string, usesArguments bool, build func(items string) any) {
	var expression any
	if c.live {
		unexpired := op("$or", op("$not", "$$this."+itemExpiry), op("$gt", "$$this."+itemExpiry, "$$a.now"))
		expression = let("live", filter("$"+fieldItems, unexpired), build("$$live"))
	} else {
		expression = build("$" + fieldItems)
	}
	if c.live || usesArguments {
		expression = withArguments(expression)
	}
	c.projection = append(c.projection, bson.E{Key: name, Value: expression})
}

// argument returns an expression for a value that may differ between the reads of one command.
func (c *compiler) argument(value any) string {
	name := numbered("x", len(c.arguments))
	c.arguments = append(c.arguments, bson.E{Key: name, Value: value})
	return "$$a." + name
}

func (r *reading) argumentsFor(p *Plan, origin *inventory.Origin, now time.Time) string {
	if len(r.arguments)+len(p.Lookups) == 0 && !r.live {
		return ""
	}
	arguments := slices.Clip(r.arguments)
	for i, lookup := range p.Lookups {
		arguments = append(arguments, bson.E{Key: numbered(outLookup, i), Value: itemKey(lookup.ID, origin)})
	}
	if r.live {
		arguments = append(arguments, bson.E{Key: "now", Value: now})
	}
	return string(mustMarshal(arguments))
}

func (c *compiler) window(items string, w *Window, whole bool) any {
	var matching any = items
	if w.condition != nil {
		matching = filter(items, w.condition)
	}
	switch {
	case w.surveyed:
		return c.trim(matching, w.surveyFields(whole))
	case w.plain():
		return c.trim(slice(items, w), &w.Fields)
	case !w.Counted && !w.FromEnd && w.After.Seq+w.Before.Seq == 0 && w.Size > 0:
		// Nothing past the page matters, so the filter stops there.
		matching = doc("$filter", doc("input", items, "cond", w.condition, "limit", min(w.Offset+w.Size, math.MaxInt32)))
	}
	return let("all", matching, c.boundedWindow(w))
}

// boundedWindow cuts a page from $$all, and says where it lies. The items are sorted by Seq,
// so a cursor's place is the number of Seqs before it.
func (c *compiler) boundedWindow(w *Window) any {
	place := func(cursor Cursor, comparison string, otherwise any) any {
		if cursor.Seq == 0 {
			return otherwise
		}
		return let("cursor", c.argument(cursor.Seq), doc("$size", filter("$$all."+itemSeq, op(comparison, "$$this", "$$cursor"))))
	}
	total := doc("$size", "$$all")
	page := doc(pageTotal, total, pageLow, "$$lo", pageHigh, "$$hi")
	if w.Size > 0 && !w.blank {
		inBounds := op("$cond", op("$lt", "$$lo", "$$hi"), op("$slice", "$$all", "$$lo", op("$max", op("$subtract", "$$hi", "$$lo"), 1)), bson.A{})
		page = append(page, bson.E{Key: pageItems, Value: c.trim(slice(inBounds, w), &w.Fields)})
	}
	return doc("$let", doc("vars", doc("lo", place(w.After, "$lte", 0), "hi", place(w.Before, "$lt", total)), "in", page))
}

func slice(items any, w *Window) bson.D {
	switch {
	case !w.FromEnd:
		return op("$slice", items, w.Offset, w.Size)
	case w.Offset == 0:
		return op("$slice", items, -w.Size)
	}
	kept := op("$max", op("$subtract", doc("$size", "$$list"), w.Offset), 0)
	return let("list", items, op("$slice", op("$slice", "$$list", kept), -w.Size))
}
