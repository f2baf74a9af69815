package store

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"

	"satchel/internal/attr"
	"satchel/internal/budget"
	"satchel/inventory"
)

// The costs of MongoDB's work for each item that it passes over, in the unit of package budget.
const (
	passCost      = 3
	conditionCost = 8
	fieldCost     = 2
	// searchesPerCost is for finding the items of a surveyed page again, each by a search of the list.
	searchesPerCost = 20
	// bytesPerItem makes large attributes count as more items, since each lookup passes over them.
	bytesPerItem = 512

	// askFirstAbove is the cost for each item at which a large inventory could be more than a request may spend.
	askFirstAbove = 40
)

const (
	// maxReplyBytes is the most that MongoDB sends at once.
	maxReplyBytes = 16 << 20
	// bareItemBytes bounds an item without its attributes, and headBytes an inventory without its items.
	bareItemBytes = 512
	headBytes     = 4 << 10
)

// readingCost is what one read with a projection costs.
type readingCost struct {
	// fixed is for the items on the pages, and perItem for each that the inventory holds.
	fixed, perItem int
	// furtherLoads counts the commands that go with it, each of which takes the document from storage again.
	furtherLoads int
}

func (p *Plan) costOf(how variant) (cost readingCost) {
	passes := len(p.Lookups) + len(p.Quantities)
	for i := range p.Windows {
		w := &p.Windows[i]
		cost.fixed += w.Size * len(w.Fields.Paths) * fieldCost
		if !w.plain() {
			passes++
		}
		if w.Where != nil {
			cost.perItem += len(w.Where.Attributes) * conditionCost
		}
		if w.surveyed {
			cost.perItem += len(w.surveyFields(how.whole).stored())*fieldCost + len(w.Order)*passCost
		}
		if w.completion != nil {
			cost.perItem += w.Size / searchesPerCost
			cost.furtherLoads++
		}
	}
	if how.live {
		passes += 1 + len(p.Windows) + len(p.Lookups) + len(p.Quantities)
	}
	cost.perItem += passes * passCost
	if cost.paidFirst() {
		cost.furtherLoads++
	}
	return cost
}

// on returns the cost for an inventory whose count and bytes were fetched.
func (c readingCost) on(stored bson.Raw) int {
	items := int(integer(field(stored, fieldCount)) + integer(field(stored, fieldItemBytes))/bytesPerItem)
	bytes := int(integer(field(stored, fieldItemBytes)) + integer(field(stored, fieldEntryBytes)))
	return c.fixed + items*c.perItem + (1+c.furtherLoads)*bytes/storedBytesPerCost
}

// paidFirst reports whether the work could be too much to do before it is charged for.
func (c readingCost) paidFirst() bool {
	return c.perItem > askFirstAbove || c.fixed > budget.RequestCost
}

var sizeShape = newShape(including(fieldCount, fieldItemBytes, fieldEntryBytes)).atMost(headBytes)

// chargeBefore charges a player for a costly read by the size of the inventory, which it asks for first.
func (s *Store) chargeBefore(ctx context.Context, ref inventory.Ref, way *reading) error {
	account := budget.Of(ctx)
	if !account.IsPlayers() || !way.cost.paidFirst() {
		return nil
	}
	size, err := s.load(ctx, s.inventoriesFor(ctx), sizeShape, lookup{id: ref.Key()})
	if err != nil {
		return err
	}
	return account.Spend(way.cost.on(size))
}

// chargeAfter charges a player for any other read, by the size that came with it.
func chargeAfter(ctx context.Context, way *reading, stored bson.Raw) error {
	account := budget.Of(ctx)
	if !account.IsPlayers() || way.cost.paidFirst() {
		return nil
	}
	return account.Spend(way.cost.on(stored))
}

// mostBytes bounds what the plan fetches of one inventory.
func (p *Plan) mostBytes() int {
	most := headBytes
	for i := range p.Windows {
		w := &p.Windows[i]
		if w.surveyed {
			return maxReplyBytes
		}
		most += w.Size * w.Fields.mostBytes()
	}
	for i := range p.Lookups {
		most += p.Lookups[i].Fields.mostBytes()
	}
	return most
}

func (f *ItemFields) mostBytes() int {
	if f.AllAttributes || len(f.Paths) > 0 {
		return bareItemBytes + attr.MaxBytes
	}
	return bareItemBytes
}

// Bytes estimates the memory that the plan holds. Each of its readings has the projection several times over.
func (p *Plan) Bytes() int {
	const copies = 12
	return copies * len(p.readings[variant{}]().shape.key)
}
