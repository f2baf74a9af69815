package store

import (
	"bytes"
	"cmp"
	"context"
	"iter"
	"math"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"

	"satchel/internal/budget"
)

const (
	// trimCost is MongoDB's work to fetch one item without its attributes.
	trimCost = 10
	// touchedMemory is one member of [pastItems.touched], apart from its stored item.
	touchedMemory = 96
)

// pastItems finds a run of an inventory's past items from a run of its present ones, and the changes in between.
// Items are in order of Seq, so the changes also tell how many of those before the run were there in the past.
type pastItems struct {
	// present is the run, which follows so many skipped items. It has all the items from lowest to highest Seq.
	present         [][]byte
	skipped         int
	lowest, highest int64

	// touched has, by Seq, the items up to the run's end that have changed since, and memory is what they take.
	touched map[int64]touchedItem
	memory  int
}

type touchedItem struct {
	// then is the stored item in the past, or nil if it was not there.
	then      []byte
	isPresent bool
}

// newPastItems takes a document that has only the items at some positions.
func newPastItems(stored bson.Raw, fetched Positions) pastItems {
	if fetched.none() {
		return pastItems{}
	}
	p := pastItems{present: entriesIn(stored, fieldItems), highest: math.MaxInt64, touched: map[int64]touchedItem{}}
	if len(p.present) == fetched.Before-fetched.From {
		p.highest = seqOf(p.present[len(p.present)-1])
	}
	switch {
	case fetched.From == 0:
	case len(p.present) == 0:
		p.skipped, p.lowest = int(integer(field(stored, fieldCount))), math.MaxInt64
	default:
		p.skipped, p.lowest = fetched.From, seqOf(p.present[0])
	}
	return p
}

func seqOf(item []byte) int64 { return integer(field(item, itemSeq)) }

// touchedBy yields each stored item before and after an entry's change, in the order for stepping back.
// Either is nil where the item was not there.
func touchedBy(entry []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(before, after []byte) bool) {
		for _, change := range elements(field(entry, entryItems).Data) {
			if !yield(field(change.Data, changeBefore).Data, field(change.Data, changeAfter).Data) {
				return
			}
		}
		for _, item := range elements(field(entry, entryExpired).Data) {
			if !yield(item.Data, nil) {
				return
			}
		}
	}
}

// stepBack takes the entries newest first.
func (p *pastItems) stepBack(ctx context.Context, entry []byte) error {
	if p.touched == nil {
		return nil
	}
	grown := 0
	for before, after := range touchedBy(entry) {
		seq := max(seqOf(before), seqOf(after))
		if seq > p.highest {
			continue
		}
		item, known := p.touched[seq]
		if !known {
			item.isPresent = after != nil
			grown += touchedMemory
		}
		grown += len(before) - len(item.then)
		item.then = bytes.Clone(before) // A part of the entry would keep its whole document in memory.
		p.touched[seq] = item
	}
	p.memory += grown
	if grown < 0 {
		budget.Of(ctx).Give(-grown)
		return nil
	}
	return budget.Of(ctx).Take(grown)
}

// place gives the past its items at some positions. It reports false if the run does not cover them.
func (p *pastItems) place(past *AsOf, wanted Positions) bool {
	if wanted.none() {
		return true
	}
	isLive := func(item []byte) bool { return item != nil && !past.lapsed(field(item, itemExpiry)) }
	past.first = p.skipped
	past.items = slices.DeleteFunc(p.present, func(item []byte) bool {
		_, touched := p.touched[seqOf(item)]
		return touched || !isLive(item)
	})
	for seq, item := range p.touched {
		if seq < p.lowest && item.isPresent {
			past.first--
		}
		switch {
		case !isLive(item.then):
		case seq < p.lowest:
			past.first++
		default:
			past.items = append(past.items, item.then)
		}
	}
	if past.first > wanted.From || past.first+len(past.items) < wanted.Before && p.highest != math.MaxInt64 {
		return false
	}
	slices.SortFunc(past.items, func(a, b []byte) int { return cmp.Compare(seqOf(a), seqOf(b)) })
	past.items, past.first = slices.Clone(past.itemsAt(wanted)), wanted.From
	return true
}
