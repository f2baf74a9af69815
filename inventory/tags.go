package inventory

import (
	"maps"
	"slices"

	"satchel/internal/fault"
	"satchel/prototypes"
)

// consumeTagged takes, in order of use, the items that make up a quantity of each tag. An item with several of
// the tags counts for one, whichever lets the rest be met.
func (d *draft) consumeTagged(wanted map[string]int64) error {
	if len(wanted) == 0 {
		return nil
	}
	plan := tagPlan{missing: maps.Clone(wanted), placed: map[string]map[*prototypes.Prototype]int64{}}
	for tag := range wanted {
		plan.placed[tag] = map[*prototypes.Prototype]int64{}
	}
	untagged := func(item *Item) bool {
		tags := d.catalog.Resolve(item.PrototypeID).Tags
		return !slices.ContainsFunc(tags, func(tag string) bool { return wanted[tag] > 0 })
	}
	stacks := spendable(slices.DeleteFunc(slices.Clone(d.Items), untagged))
	d.addCost(len(d.Items) + sortedItemCost*len(stacks))
	for _, stack := range stacks {
		prototype, left := d.catalog.Resolve(stack.PrototypeID), stack.Quantity
		for left > 0 {
			way := plan.findWay(prototype, &d.meter)
			if err := d.checkCost(); err != nil {
				return err
			}
			if way == nil {
				break
			}
			left -= plan.follow(way, left)
		}
		if left == stack.Quantity {
			continue
		}
		if err := d.setQuantity(stack, left); err != nil || plan.met() {
			return err
		}
	}
	for _, tag := range slices.Sorted(maps.Keys(wanted)) {
		if plan.missing[tag] > 0 {
			return fault.New(fault.InsufficientQuantity, "%d items tagged %q are needed, and %s", wanted[tag], tag, d.holds(wanted[tag]-plan.missing[tag]))
		}
	}
	return nil
}

// tagPlan is how much of each prototype counts for each tag so far.
type tagPlan struct {
	missing map[string]int64
	placed  map[string]map[*prototypes.Prototype]int64
}

func (p *tagPlan) met() bool { return slices.Max(slices.Collect(maps.Values(p.missing))) == 0 }

func byIndex(a, b *prototypes.Prototype) int { return a.Index - b.Index }

// placement counts a prototype for a tag. With makesRoomFor, it stops counting for that one's tag.
type placement struct {
	prototype    *prototypes.Prototype
	tag          string
	makesRoomFor *placement
}

// findWay returns the end of the shortest chain of placements by which more of a prototype can count, or nil.
func (p *tagPlan) findWay(prototype *prototypes.Prototype, meter *meter) *placement {
	var ways []*placement
	branch := func(prototype *prototypes.Prototype, from *placement) {
		meter.addCost(sortedItemCost + len(prototype.Tags)/2)
		for _, tag := range prototype.Tags {
			if p.placed[tag] != nil && !slices.ContainsFunc(ways, func(way *placement) bool { return way.tag == tag }) {
				ways = append(ways, &placement{prototype, tag, from})
			}
		}
	}
	branch(prototype, nil)
	for i := 0; i < len(ways); i++ { //nolint:intrange // the list grows
		way := ways[i]
		if p.missing[way.tag] > 0 {
			return way
		}
		// In a fixed order, so that a refusal always names the same tag.
		for _, other := range slices.SortedFunc(maps.Keys(p.placed[way.tag]), byIndex) {
			if p.placed[way.tag][other] > 0 {
				branch(other, way)
			}
		}
	}
	return nil
}

// follow places as much of a quantity as the way allows, and returns how much that is.
func (p *tagPlan) follow(last *placement, quantity int64) int64 {
	quantity = min(quantity, p.missing[last.tag])
	for step := last; step.makesRoomFor != nil; step = step.makesRoomFor {
		quantity = min(quantity, p.placed[step.makesRoomFor.tag][step.prototype])
	}
	p.missing[last.tag] -= quantity
	for step := last; step != nil; step = step.makesRoomFor {
		p.placed[step.tag][step.prototype] += quantity
		if step.makesRoomFor != nil {
			p.placed[step.makesRoomFor.tag][step.prototype] -= quantity
		}
	}
	return quantity
}
