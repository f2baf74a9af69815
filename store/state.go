package store

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/x/bsonx/bsoncore"

	"satchel/internal/attr"
	"satchel/inventory"
)

// maxScans bounds the passes that MongoDB makes over one inventory for one read.
// Past it, fetching every item once is cheaper.
const maxScans = 16

// sections are the optional parts of the projection that reads states.
// A command has only those that some member needs, because MongoDB parses it each time.
type sections struct{ named, stacks, all, keys bool }

// The computed fields of that projection, and their arguments.
const (
	outNamed  = "named"
	outStacks = "stacks"
	outAll    = "all"
	outKeys   = "keys"
)

var stateShapes sync.Map

func (s sections) shape() *shape {
	known, found := stateShapes.Load(s)
	if !found {
		known, _ = stateShapes.LoadOrStore(s, newShape(s.projection()))
	}
	return known.(*shape) //nolint:forcetypeassert // nothing else is stored
}

func (s sections) projection() bson.D {
	const items = "$" + fieldItems
	projection := doc(fieldVersion, 1, fieldCount, 1, fieldLastSeq, 1, fieldItemBytes, 1, fieldEntryBytes, 1, fieldArchived, 1)
	add := func(wanted bool, name string, expression func() any) {
		if wanted {
			projection = append(projection, bson.E{Key: name, Value: withArguments(expression())})
		}
	}
	placed := func(positions any) any {
		return mapEach(positions, "at", bson.A{"$$at", op("$arrayElemAt", items, "$$at")})
	}
	add(s.named, outNamed, func() any {
		return placed(filter(mapEach("$$a."+outNamed, "key", positionOf(items, "$$key")), op("$gte", "$$this", 0)))
	})
	add(s.stacks, outStacks, func() any {
		return mapEach("$$a."+outStacks, "want", placed(doc("$filter", doc(
			"input", op("$range", 0, doc("$size", items)), "limit", "$$want.limit",
			"cond", let("e", op("$arrayElemAt", items, "$$this"), stackIsWanted())))))
	})
	add(s.all, outAll, func() any { return op("$cond", "$$a."+outAll, items, "$$REMOVE") })
	add(s.keys, outKeys, func() any {
		return filter("$"+fieldEntries, op("$in", "$$this."+entryKey, op("$ifNull", "$$a."+outKeys, bson.A{})))
	})
	return projection
}

// stackIsWanted tests the item $$e against $$want. It ignores the contents of nested objects,
// whose keys may be in any order; the planner compares those.
func stackIsWanted() bson.D {
	own := doc("$objectToArray", op("$ifNull", "$$e."+itemAttributes, doc()))
	hasRoom := op("$and", op("$lt", quantityOf("$$e"), "$$want.below"),
		let("own", own, op("$and", op("$eq", doc("$size", "$$own"), "$$want.size"), op("$setIsSubset", "$$want.pairs", "$$own"))))
	return op("$and", op("$in", "$$e."+itemPrototype, "$$want.ids"), op("$or", "$$want.any", hasRoom))
}

// arguments describes the record's need to the projection, and notes the sections that it uses.
func (r *record) arguments(used *sections) bson.D {
	need, arguments := r.need, doc()
	add := func(section *bool, name string, value any) {
		*section, arguments = true, append(arguments, bson.E{Key: name, Value: value})
	}
	if need.Keys != nil {
		add(&used.keys, outKeys, need.Keys)
	}
	if len(need.ItemIDs)+len(need.Stocks)+len(need.Rooms) > maxScans {
		add(&used.all, outAll, true)
		return arguments
	}
	var named, stacks bson.A
	for _, id := range need.ItemIDs {
		named = append(named, itemKey(id, &r.origin))
	}
	for _, stock := range need.Stocks {
		stacks = append(stacks, doc("ids", stock.PrototypeIDs, "any", true, "limit", min(need.StacksPerStock(), math.MaxInt32)))
	}
	for _, room := range need.Rooms {
		pairs := bson.A{}
		for key, value := range room.Attributes {
			if _, nested := value.(attr.Map); !nested {
				pairs = append(pairs, doc("k", key, "v", encodeAttribute(value)))
			}
		}
		limit := int64(math.MaxInt32)
		if len(pairs) == len(room.Attributes) { // Otherwise some of the stacks found may not match.
			limit = min(limit, need.StacksPerRoom())
		}
		stacks = append(stacks, doc("ids", room.PrototypeIDs, "below", room.MaxStack, "size", len(room.Attributes), "pairs", pairs, "limit", limit))
	}
	if named != nil {
		add(&used.named, outNamed, named)
	}
	if stacks != nil {
		add(&used.stacks, outStacks, stacks)
	}
	return arguments
}

// fetcher is [Store.fetch], or [fetchInSession] inside a transaction.
type fetcher func(context.Context, *mongo.Collection, *shape, []lookup) ([]bson.Raw, error)

// readGroups gives each record the state that its jobs need.
func (s *Store) readGroups(ctx context.Context, fetch fetcher, groups []*group) error {
	needs := inventory.Needs{}
	for _, g := range groups {
		for _, j := range g.jobs {
			needs.Add(j.request)
		}
	}
	records := recordsOf(groups)
	if len(records) == 0 {
		return nil
	}
	for _, r := range records {
		r.need = needs[r.ref]
	}
	if err := s.readStates(ctx, fetch, records); err != nil {
		return err
	}
	if err := s.readPlayers(records); err != nil {
		return err
	}
	// Only now: a key on its way out of the document would be missed in both places by an earlier look.
	return s.readReceipts(records)
}

func (s *Store) readStates(ctx context.Context, fetch fetcher, records []*record) error {
	var used sections
	arguments := make([]bson.D, len(records))
	for i, r := range records {
		arguments[i] = r.arguments(&used)
	}
	lookups := make([]lookup, len(records))
	for i, r := range records {
		if lookups[i].id = r.ref.Key(); used != (sections{}) {
			lookups[i].arguments = string(mustMarshal(arguments[i]))
		}
	}
	docs, err := fetch(ctx, s.inventories, used.shape(), lookups)
	if err != nil {
		return err
	}
	for i, r := range records {
		if err := r.decode(docs[i]); err != nil {
			return err
		}
	}
	return nil
}

func (r *record) decode(stored bson.Raw) error {
	state := &inventory.State{}
	r.before, r.stored, r.positions, r.copied = state, stored != nil, map[int64]int{}, copied{}
	r.archived, r.entryBytes = 0, 0
	for key, value := range elements(stored) {
		switch string(key) {
		case fieldVersion:
			state.Version = integer(value)
		case fieldCount:
			state.Count = int(integer(value))
		case fieldLastSeq:
			state.LastSeq = integer(value)
		case fieldItemBytes:
			state.Bytes = int(integer(value))
		case fieldEntryBytes:
			r.entryBytes = int(integer(value))
		case fieldArchived:
			r.archived = integer(value)
		case outNamed:
			r.decodePlaced(value)
		case outStacks:
			for _, found := range elements(value.Data) {
				r.decodePlaced(found)
			}
		case outAll:
			for _, item := range elements(value.Data) {
				r.know(item.Data, len(state.Items))
			}
		case outKeys:
			for _, entry := range elements(value.Data) {
				if err := r.knowReceipt(entry.Data); err != nil {
					return err
				}
			}
		}
	}
	slices.SortFunc(state.Items, func(a, b *inventory.Item) int { return cmp.Compare(a.Seq, b.Seq) })
	return nil
}

func (r *record) decodePlaced(list bsoncore.Value) {
	for _, pair := range elements(list.Data) {
		r.know(field(pair.Data, "1").Data, int(integer(field(pair.Data, "0"))))
	}
}

func (r *record) know(stored []byte, position int) {
	item := decodeItem(stored, &r.origin)
	if _, known := r.positions[item.Seq]; !known {
		r.positions[item.Seq] = position
		r.before.Items = append(r.before.Items, item)
	}
}

func (r *record) knowReceipt(entry []byte) error {
	change, err := decodeEntry(entry, r.ref, &r.origin)
	if r.before.Receipts == nil {
		r.before.Receipts = map[string]*inventory.Change{}
	}
	r.before.Receipts[change.Key.Name] = change
	return err
}

// readPlayers looks for the players of inventories that have never been written.
func (s *Store) readPlayers(records []*record) error {
	var lookups []lookup
	asking := map[string][]*record{}
	for _, r := range records {
		if id := r.ref.Player; !r.stored {
			if asking[id] = append(asking[id], r); len(asking[id]) == 1 {
				lookups = append(lookups, lookup{id: id})
			}
		}
	}
	if lookups == nil {
		return nil
	}
	players, err := s.fetch(s.lifetime, s.players, existence, lookups)
	for i, player := range players {
		for _, r := range asking[lookups[i].id] {
			r.before.Unknown = player == nil
		}
	}
	return err
}
