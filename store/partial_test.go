package store_test

import (
	"sync/atomic"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"

	"satchel/inventory"
	"satchel/prototypes"
)

func under(catalog *prototypes.Catalog, operations ...inventory.Operation) *inventory.Request {
	request := on(ann, operations...)
	request.Catalog = catalog
	return request
}

func TestPityIsKeptWhenABundleBecomesAnother(t *testing.T) {
	t.Parallel()
	replace := &inventory.ReplacePrototype{FromPrototypeID: "kit", ToPrototypeID: "chest"}
	openKit := &inventory.OpenItem{ItemID: itemID(ann, 2), Quantity: 1}
	for name, open := range map[string]func(*world, *server) result{
		"in the same request": func(w *world, s *server) result { return w.apply(s, under(catalogs[0], replace, openKit)) },
		"between the two reads": func(w *world, s *server) result {
			var seen atomic.Int32
			hold := s.proxy.HoldCommand(func(command bson.Raw) bool { return reads(command) && seen.Add(1) == 2 })
			opened := w.start(s, under(catalogs[0], openKit))
			hold.Wait()
			w.apply(w.server(), under(catalogs[0], replace))
			hold.Release()
			return w.expect("applied", opened)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			s := w.server()
			w.apply(s, under(catalogs[0], grant("chest", 1), grant("kit", 1), &inventory.OpenItem{ItemID: itemID(ann, 1), Quantity: 1}))
			w.equal("counters", open(w, s).Changes[0].Counters, []inventory.CounterChange{
				{Name: inventory.PityCounter("loot"), Before: inventory.Counter{Count: 1}, After: inventory.Counter{Count: 2}},
			})
		})
	}
}

func TestARangedDropJoinsAStackThatRolledTheSame(t *testing.T) {
	w := newWorld(t)
	s := w.server()
	w.apply(s, under(catalogs[0], grant("chest", 2)))
	for range 2 {
		w.apply(s, under(catalogs[0], &inventory.OpenItem{ItemID: itemID(ann, 1), Quantity: 1}))
	}
	w.holds(s, ann, 3, 2)
}

func TestEquippedStacksHideNoIngredient(t *testing.T) {
	w := newWorld(t)
	s := w.server()
	w.apply(s, under(catalogs[0], grant("arrow", 6), grant("sword", 2), &inventory.SetBalance{Currency: coin, Amount: 1},
		&inventory.Equip{ItemID: itemID(ann, 1), Slot: "hand"}, &inventory.Equip{ItemID: itemID(ann, 2), Slot: "belt"}))
	w.apply(s, under(catalogs[0], &inventory.Craft{RecipeID: "melt", Times: 1}))
	w.holds(s, ann, 2, 3, 3, 1, 1)
}
