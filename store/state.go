package store

import (
	"cmp"
	"context"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/x/bsonx/bsoncore"

	"satchel/internal/fault"
	"satchel/inventory"
)

// fetcher is [Store.fetch], or [fetchInSession] inside a transaction.
type fetcher func(context.Context, *mongo.Collection, *shape, []lookup) ([]bson.Raw, error)

// readGroups gives each record the state that its jobs need, unless its group turns out to be limited.
func (s *Store) readGroups(ctx context.Context, fetch fetcher, groups []*group) (err error) {
	defer fault.Catch(&err)
	for _, g := range groups {
		if err := s.refreshPast(g); err != nil {
			return err
		}
	}
	// Trades come first: one that is seen closed by this very request must be seen with its key.
	if err := s.refreshTrades(groups); err != nil {
		return err
	}
	now := time.Now().UTC().Truncate(time.Millisecond)
	for _, g := range groups {
		for _, r := range g.records {
			g.now, r.before = now, nil
		}
	}
	for unread := slices.Clone(groups); len(unread) > 0; unread = slices.DeleteFunc(unread, (*group).informed) {
		for _, g := range unread {
			g.stateNeeds()
		}
		if err := s.readStates(ctx, fetch, recordsOf(unread)); err != nil {
			return err
		}
	}
	groups = slices.DeleteFunc(slices.Clone(groups), (*group).limited)
	records := recordsOf(groups)
	// Keys are copied to idempotency before they are trimmed from the document, so this order cannot miss one.
	if err := s.readReceipts(records); err != nil {
		return err
	}
	if err := s.readPlayers(records); err != nil {
		return err
	}
	return s.countOffers(groups)
}

func (g *group) stateNeeds() {
	needs, known := make(inventory.Needs, len(g.records)), g.states()
	for _, j := range g.jobs {
		needs.Add(j.request, known, g.now)
	}
	for _, r := range g.records {
		// What was all needed once stays so, or a busy inventory could be read for ever.
		wasAll := known != nil && r.need.All
		r.need = needs[r.ref]
		r.need.All = r.need.All || wasAll
	}
}

// informed reports whether what was read is enough. Only bundles, expiry and a very large inventory take a second read.
func (g *group) informed() bool {
	return g.limited() || !slices.ContainsFunc(g.records, func(r *record) bool { return !r.need.Holds(r.before, g.now) })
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

// State reads all of an inventory's items and balances, expired items included.
func (s *Store) State(ctx context.Context, ref inventory.Ref) (*inventory.State, error) {
	r := &record{ref: ref, origin: ref.Origin(), need: &inventory.Need{All: true}}
	err := s.readStates(ctx, s.fetch, []*record{r})
	return r.before, unavailableIfPassing(err)
}

func (r *record) decode(stored bson.Raw) error {
	state := &inventory.State{}
	*r = record{
		ref: r.ref, origin: r.origin, need: r.need, limits: r.limits,
		before: state, stored: stored != nil, positions: map[int64]int{}, fetchedBytes: len(stored),
	}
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
		case outSpare:
			state.SpareBytes = int(integer(value))
		case fieldExtraCapacity:
			state.ExtraCapacity = int(integer(value))
		case fieldGifts:
			state.Gifts = int(integer(value))
		case fieldNextExpiry:
			state.NextExpiry = moment(value)
		case fieldBalances:
			state.Balances = decodeBalances(value)
		case fieldEntryBytes:
			r.entryBytes = int(integer(value))
		case fieldArchived:
			r.archived = integer(value)
		case fieldErasedAt:
			state.ErasedAt = integer(value)
		case fieldFence:
			r.fence = decodeFence(value)
		case fieldVacant:
			r.vacant = true
		default:
			if err := r.decodeSection(string(key), value); err != nil {
				return err
			}
		}
	}
	if r.limits.section > 0 && r.entryBytes > r.limits.section {
		r.leftOut += r.entryBytes
	}
	slices.SortFunc(state.Items, func(a, b *inventory.Item) int { return cmp.Compare(a.Seq, b.Seq) })
	return nil
}

func decodeBalances(stored bsoncore.Value) map[string]int64 {
	balances := map[string]int64{}
	for name, amount := range elements(stored.Data) {
		balances[fromFieldName(string(name))] = integer(amount)
	}
	return balances
}

func (r *record) decodeSection(name string, section bsoncore.Value) error {
	if section.IsNumber() {
		r.leftOut += int(integer(section))
	}
	if section.Type != bsoncore.TypeArray {
		return nil
	}
	position := 0
	for _, element := range elements(section.Data) {
		switch name {
		case outNamed, outStacks, outEquipped:
			r.knowPlaced(element)
		case outAll:
			r.know(element.Data, position)
		case outCounters:
			if r.before.Counters == nil {
				r.before.Counters = map[string]inventory.Counter{}
			}
			r.before.Counters[fromFieldName(string(text(field(element.Data, "k"))))] = decodeCounter(field(element.Data, "v"))
		case outKeys:
			if err := r.knowReceipt(element.Data); err != nil {
				return err
			}
		}
		position++
	}
	return nil
}

func (r *record) knowPlaced(pair bsoncore.Value) {
	r.know(field(pair.Data, "1").Data, int(integer(field(pair.Data, "0"))))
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
	if change.Version <= r.before.ErasedAt {
		return err
	}
	if r.before.Receipts == nil {
		r.before.Receipts = map[string]*inventory.Change{}
	}
	for _, name := range change.Names() {
		r.before.Receipts[name] = change
	}
	return err
}

// readPlayers looks for the players whom no inventory's document shows to exist.
func (s *Store) readPlayers(records []*record) error {
	if !slices.ContainsFunc(records, func(r *record) bool { return !r.stored || r.vacant }) {
		return nil
	}
	shown := map[string]bool{}
	for _, r := range records {
		shown[r.ref.Player] = shown[r.ref.Player] || r.stored && !r.vacant
	}
	var lookups []lookup
	asking := map[string][]*record{}
	for _, r := range records {
		// During an erasure, a player's other documents are no proof.
		if id := r.ref.Player; r.vacant || !shown[id] {
			if asking[id] = append(asking[id], r); len(asking[id]) == 1 {
				lookups = append(lookups, lookup{id: id})
			}
		}
	}
	if lookups == nil {
		return nil
	}
	players, err := s.fetch(s.lifetime, s.players, playerExistence, lookups)
	for i, player := range players {
		for _, r := range asking[lookups[i].id] {
			r.before.Unknown = !isPlayer(player)
		}
	}
	return err
}
