package store_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"satchel/inventory"
)

func TestGeneratedRequestsMatchTheModel(t *testing.T) {
	t.Parallel()
	for seed, c := range []struct{ servers, atOnce, waves int }{{1, 1, 500}, {1, 8, 80}, {1, 60, 15}, {2, 10, 50}} {
		t.Run(fmt.Sprintf("%d servers, %d at once", c.servers, c.atOnce), func(t *testing.T) {
			w := newWorld(t)
			var servers []*server
			for range c.servers {
				servers = append(servers, w.server())
			}
			m := newModel(w, servers[0])
			g := &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 1)), model: m.states, refs: modelled, trades: &m.trades, alone: c.atOnce == 1}
			for waves := 0; waves < c.waves || g.alone && len(m.unseen) > 0; waves++ {
				if waves > 20*c.waves {
					w.Fatalf("never accepted: %v", m.unseen)
				}
				wave, started := make([]*call, c.atOnce), time.Now()
				for i := range wave {
					request := g.request()
					request.Arrived = started
					wave[i] = &call{request: request, wait: w.start(pick(g, servers...), request)}
				}
				for _, c := range wave {
					c.result = c.wait()
				}
				m.moments = momentsSince(started, g.moments)
				for ref := range m.follow(wave) {
					m.compare(servers[0], ref)
				}
			}
			for _, ref := range g.refs {
				m.compare(servers[0], ref)
				w.equal("history", plainChanges(w.history(ref)), plainChanges(m.changes[ref]))
			}
			w.equal("some history was archived", w.document(ann).Archived > 0 && w.document(veteran).Archived > 0, true)
			if c.atOnce == 1 {
				w.equal("forms of update", updateForms(servers[0].sent(writes)),
					map[string]bool{"pipeline": true, "$pull": true, "$push": true, "$set": true})
			}
		})
	}
}

// updateForms names the ways in which updates changed the items. It fails on a replacement.
func updateForms(commands []bson.Raw) map[string]bool {
	forms := map[string]bool{}
	for _, command := range commands {
		for _, statement := range must(command.Lookup("updates").Array().Values()) {
			update, isDocument := statement.Document().Lookup("u").DocumentOK()
			if !isDocument {
				forms["pipeline"] = true
				continue
			}
			for _, modifier := range must(update.Elements()) {
				fields, _ := modifier.Value().DocumentOK()
				if modifier.Key()[0] != '$' {
					forms["replacement"] = true
				} else if modifier.Key() != "$unset" && modifier.Key() != "$setOnInsert" && slices.ContainsFunc(must(fields.Elements()), func(e bson.RawElement) bool { return e.Key()[0] == 'i' }) {
					forms[modifier.Key()] = true
				}
			}
		}
	}
	return forms
}

// veteran starts with stacks under a former id, and an item whose prototype has left the catalog.
var veteran = inventory.Ref{Player: "ann:1", Container: "bag"}

// modelled starts with the two inventories that most requests go to.
var modelled = []inventory.Ref{ann, veteran, {Player: ann.Player, Container: "bank"}, ann.Mailbox(), veteran.Mailbox()}

// model runs the pure rules on whole inventories.
type model struct {
	*world
	states  inventory.States
	changes map[inventory.Ref][]*inventory.Change
	trades  []*inventory.Trade
	// moments are the times at which the current wave may have been refused.
	moments []time.Time
	// unseen is what has yet to happen in an accepted request.
	unseen map[string]bool
}

func newModel(w *world, s *server) *model {
	seeded := &inventory.State{Count: 13, LastSeq: 13}
	for i := range int64(12) {
		seeded.Items = append(seeded.Items, &inventory.Item{PrototypeID: "elixir", Quantity: 9 - i%9})
	}
	seeded.Items = append(seeded.Items, &inventory.Item{PrototypeID: "relic", Quantity: 2})
	w.seed(s, veteran, seeded.Items)
	for _, item := range seeded.Items {
		item.ID, seeded.Bytes = itemID(veteran, item.Seq), seeded.Bytes+item.Bytes()
	}
	m := &model{
		world: w, states: inventory.States{}, changes: map[inventory.Ref][]*inventory.Change{},
		unseen: map[string]bool{"an expiry": true, "a gift": true},
	}
	for _, ref := range modelled {
		m.states[ref] = &inventory.State{}
	}
	m.states[veteran] = seeded
	g := &generator{Rand: rand.New(rand.NewPCG(0, 0)), model: m.states, refs: modelled, trades: &m.trades}
	for _, makeOne := range operationMakers {
		m.unseen[makeOne(g, ann).Name()] = true
	}
	return m
}

type call struct {
	request *inventory.Request
	wait    func() result
	result
}

func (c *call) wrote() bool { return c.err == nil && !c.Replayed && !c.request.Options.DryRun }

// follow replays a wave's changes in order of version. Every other answer must be the model's at some step.
func (m *model) follow(wave []*call) (changed map[inventory.Ref]bool) {
	changed = map[inventory.Ref]bool{}
	var changes, others []*call
	for _, c := range wave {
		switch {
		case c.wrote():
			// Items that expire stack only with those made at the same moment.
			changes, m.moments = append(changes, c), append(m.moments, c.Changes[0].At)
		case len(wave) == 1 || len(c.request.Refs()) == 1 || c.Replayed:
			others = append(others, c)
		}
	}
	// Two inventories can pass through pairs of versions that this replay does not, so only
	// their replays are compared.
	for others = slices.DeleteFunc(others, m.agrees); len(changes) > 0; others = slices.DeleteFunc(others, m.agrees) {
		next := slices.IndexFunc(changes, m.isNext)
		m.equal("a change has the next version", next >= 0, true)
		c := changes[next]
		want, err := m.states.Apply(c.request, c.Changes[0].At)
		m.ok(err)
		m.equal("receipt", plainChanges(c.Changes), plainChanges(want.Changes))
		m.note(want)
		for _, change := range want.Changes {
			changed[change.Ref] = true
		}
		changes = slices.Delete(changes, next, next+1)
	}
	for _, c := range others {
		m.Fatalf("the model never answers %s (%v) to %s", c.verdict(), c.err, string(must(json.Marshal(c.request.Parts))))
	}
	return changed
}

func (m *model) isNext(c *call) bool {
	return !slices.ContainsFunc(c.Changes, func(change *inventory.Change) bool { return change.Version != m.states[change.Ref].Version+1 })
}

func (m *model) agrees(c *call) bool {
	trial, moments := *c.request, m.moments
	trial.Options.DryRun = true
	if malformed := trial.Prepare(); malformed != nil {
		return reflect.DeepEqual(c.err, malformed)
	}
	if c.err == nil {
		moments = []time.Time{c.Changes[0].At}
	}
	return slices.ContainsFunc(moments, func(at time.Time) bool {
		want, err := m.states.Apply(&trial, at)
		return reflect.DeepEqual(c.err, err) && c.Replayed == want.Replayed && reflect.DeepEqual(plainChanges(c.Changes), plainChanges(want.Changes))
	})
}

// momentsSince lists the times since a start at which a refusal, which bears no time, could differ.
func momentsSince(start time.Time, expiries []time.Time) []time.Time {
	start, end := start.Truncate(time.Millisecond), time.Now()
	return append(slices.DeleteFunc(slices.Clone(expiries), func(at time.Time) bool { return at.Before(start) || at.After(end) }), start, end)
}

// note records what an accepted request did.
func (m *model) note(outcome inventory.Outcome) {
	for _, change := range outcome.Changes {
		m.changes[change.Ref] = append(m.changes[change.Ref], change)
		for _, operation := range change.Operations {
			delete(m.unseen, strings.Fields(operation)[0])
		}
		if change.Expired != nil {
			delete(m.unseen, "an expiry")
		}
		if m.states[change.Ref].Gifts > 0 {
			delete(m.unseen, "a gift")
		}
	}
	for _, trade := range outcome.Trades {
		m.trades = slices.DeleteFunc(m.trades, func(open *inventory.Trade) bool { return open.ID == trade.ID })
		if trade.Status == inventory.TradeOpen {
			m.trades = append(m.trades, trade)
		}
	}
}

func (m *model) compare(s *server, ref inventory.Ref) {
	want, got := *m.states[ref], *must(s.State(m.Context(), ref))
	got.Counters = map[string]inventory.Counter{}
	bytes, gifts := 0, 0
	for stored, value := range m.document(ref).Counters {
		name, counter := must(url.PathUnescape(stored)), inventory.Counter{Period: value[0], Count: value[1]}
		got.Counters[name], bytes = counter, bytes+inventory.CounterBytes(name, counter)
	}
	for _, item := range got.Items {
		if bytes += item.Bytes(); item.Sender != "" {
			gifts++
		}
	}
	m.equal("state", plainState(got), plainState(want))
	m.equal("count, bytes and gifts", []int{got.Count, got.Bytes, got.Gifts}, []int{len(got.Items), bytes, gifts})
	// A page hides what has expired by the time that it is read.
	if page := m.items(s, ref); !want.HasExpiry(time.Now()) {
		m.equal("items", page, plainItems(want.Items))
	}
}

func plainState(state inventory.State) inventory.State {
	state.Items, state.Receipts = plainItems(state.Items), nil
	state.Balances, state.Counters = maps.Collect(maps.All(state.Balances)), maps.Collect(maps.All(state.Counters))
	return state
}
