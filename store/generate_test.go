package store_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"satchel/internal/attr"
	"satchel/inventory"
	"satchel/prototypes"
)

// generator makes requests that mostly fit the model's state.
type generator struct {
	*rand.Rand
	model inventory.States
	refs  []inventory.Ref
	keyed []inventory.Request
	// trades are those that the model has open, and moments are the times of expiry asked for.
	trades  *[]*inventory.Trade
	moments []time.Time
	// alone is set when no other request runs at the same time.
	alone bool
}

// operationMakers has an entry for each form of each operation.
var operationMakers = slices.Concat(itemMakers, economyMakers, exchangeMakers)

type maker = func(*generator, inventory.Ref) inventory.Operation

var itemMakers = []maker{
	func(g *generator, _ inventory.Ref) inventory.Operation { return grant(g.prototype(), g.quantity()) },
	func(g *generator, _ inventory.Ref) inventory.Operation {
		return &inventory.GrantItem{PrototypeID: g.prototype(), Quantity: g.quantity(), Attributes: pick(g, stackAttributes...)}
	},
	func(g *generator, _ inventory.Ref) inventory.Operation { return spend(g.prototype(), g.quantity()) },
	func(g *generator, ref inventory.Ref) inventory.Operation {
		return &inventory.RemoveItem{ItemID: new(g.item(ref)), Quantity: pick(g, nil, new(int64(1)))}
	},
	func(g *generator, ref inventory.Ref) inventory.Operation {
		return &inventory.UpdateItem{ItemID: g.item(ref), Set: attr.Map{g.path(): pick(g, awkwardValues...)}}
	},
	func(g *generator, ref inventory.Ref) inventory.Operation {
		return &inventory.UpdateItem{ItemID: g.item(ref), Unset: []string{g.path()}}
	},
	func(g *generator, ref inventory.Ref) inventory.Operation {
		return &inventory.UpdateItem{ItemID: g.item(ref), Increment: attr.Map{"health": pick[any](g, int64(-60), 0.5)}, RemoveAtZero: new("health")}
	},
	func(g *generator, ref inventory.Ref) inventory.Operation {
		return &inventory.Require{ItemID: g.item(ref), Attributes: pick(g, nil, []attr.Filter{{Key: "note", Eq: "$items"}})}
	},
}

var awkwardValues = []any{
	"$items", "$i", "$$ROOT", `{"$gt":0}`, "", "a\x00b", nil, true, 1.5, int64(1), int64(math.MaxInt64),
	[]any{}, []any{"$v", attr.Map{"b": nil, "a": "$n"}}, attr.Map{}, attr.Map{"b": int64(2), "a": "$i"},
}

var stackAttributes = []attr.Map{
	{"note": "$items"}, {"note": `{"$gt":0}`}, {"note": nil}, {"note": []any{"$i"}, "0": int64(1)},
	{"stats": attr.Map{}}, {"stats": attr.Map{"0": attr.Map{}}, "note": nil},
	{"stats": attr.Map{"a": "$i", "b": int64(2)}}, {"stats": attr.Map{"a": int64(1)}},
}

// catalogs differ as those of two servers can during a change of catalog.
var catalogs = []*prototypes.Catalog{economyCatalog(40, 10), economyCatalog(40, 10), economyCatalog(25, 4)}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func (g *generator) prototype() string { return pick(g, "sword", "potion", "elixir", "arrow") }

func (g *generator) quantity() int64 { return pick[int64](g, 1, 1, 1, 2, 3, 7) }

func (g *generator) path() string {
	return pick(g, "note", "health", "0", "stats", "stats.a", "stats.b", "stats.0.x")
}

// item names an item that is held, or now and then the next to be made.
func (g *generator) item(ref inventory.Ref) string {
	state := g.model[ref]
	if len(state.Items) == 0 || g.oneIn(12) {
		return itemID(ref, state.LastSeq+1)
	}
	return pick(g, state.Items...).ID
}

func (g *generator) part(ref inventory.Ref) inventory.Part {
	made := part(ref)
	for range pick(g, 1, 1, 1, 2, 3, 5) {
		made.Operations = append(made.Operations, pick(g, operationMakers...)(g, ref))
	}
	if g.oneIn(15) {
		made.IfVersion = new(g.model[ref].Version)
	}
	return made
}

func (g *generator) request() *inventory.Request {
	if len(g.keyed) > 0 && g.oneIn(8) {
		return new(pick(g, g.keyed...))
	}
	request := across()
	refs := g.refs[:pick(g, 2, 2, 2, len(g.refs))]
	for _, i := range g.Perm(len(refs))[:pick(g, 1, 1, 1, 1, 1, 2)] {
		request.Parts = append(request.Parts, g.part(refs[i]))
	}
	reason := pick(g, "", "$h")
	if g.oneIn(3) {
		// A player's reason is stored on only some sides of a change, which the model does not follow.
		reason = ""
		request.Actor = inventory.Actor{ID: request.Parts[0].Ref.Player, Role: inventory.PlayerRole}
	}
	request.Catalog = pick(g, catalogs...)
	request.Options = inventory.Options{DryRun: g.oneIn(12), Reason: reason}
	if g.oneIn(3) {
		request.Options.Permanent = g.oneIn(2)
		g.keyed = append(g.keyed, *keyed("$"+strconv.Itoa(g.IntN(200)), request))
	}
	return request
}
