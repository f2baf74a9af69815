package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"satchel/inventory"
)

// holding is an item in one slot of the inventory with some key.
type holding struct {
	id, key string
	seq     int64
}

func (v *verifier) noteItems(stored bson.Raw) {
	key := keyIn(stored)
	v.homes[refOf([]byte(key)).Origin()] = key
	for _, item := range elements(field(stored, fieldItems).Data) {
		if id := text(field(item.Data, itemID)); id != nil {
			v.moved = append(v.moved, holding{string(id), key, integer(field(item.Data, itemSeq))})
		}
	}
}

// findDoubles looks for each moved item in every place where it was seen, and where it was made.
func (v *verifier) findDoubles(ctx context.Context) error {
	places := v.moved
	for _, moved := range v.moved {
		var origin inventory.Origin
		copy(origin[:], moved.id)
		if home, known := v.homes[origin]; known {
			places = append(places, holding{moved.id, home, origin.Seq(moved.id)})
		}
	}
	slices.SortFunc(places, func(a, b holding) int {
		return cmp.Or(cmp.Compare(a.id, b.id), cmp.Compare(a.key, b.key), cmp.Compare(a.seq, b.seq))
	})
	places = sharingIDs(slices.Compact(places))
	// A Seq is never used again, so an item that has the same one at two readings stayed put between
	// them. One that moved while it was being looked for cannot do that in two places.
	for range 2 {
		var held []holding
		for batch := range slices.Chunk(places, verifyBatch) {
			still, err := v.stillHeld(ctx, batch)
			if err != nil {
				return err
			}
			held = append(held, still...)
		}
		places = sharingIDs(held)
	}
	for i := 1; i < len(places); i++ {
		if this, other := places[i], places[i-1]; this.id == other.id {
			ref := refOf([]byte(other.key))
			v.suspects[this.key] = append(v.suspects[this.key], fmt.Sprintf("the item %s is also in the %s of player %q", this.id, ref.Container, ref.Player))
		}
	}
	return nil
}

// sharingIDs keeps those of a sorted list whose id a neighbor has too.
func sharingIDs(places []holding) (shared []holding) {
	for i, place := range places {
		if i > 0 && places[i-1].id == place.id || i+1 < len(places) && places[i+1].id == place.id {
			shared = append(shared, place)
		}
	}
	return shared
}

func (v *verifier) stillHeld(ctx context.Context, places []holding) ([]holding, error) {
	keys := make([]string, len(places))
	for i, place := range places {
		keys[i] = place.key
	}
	found, err := v.findAll(ctx, v.inventories, doc("_id", doc("$in", keys)),
		options.Find().SetProjection(including(fieldItems+"."+itemSeq, fieldItems+"."+itemID)))
	held := map[holding]bool{}
	for _, stored := range found {
		key := keyIn(stored)
		origin := refOf([]byte(key)).Origin()
		for _, element := range elements(field(stored, fieldItems).Data) {
			item := viewItem(element.Data, &origin)
			held[holding{string(item.AppendID(nil)), key, item.Seq}] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(places), func(place holding) bool { return !held[place] }), err
}
