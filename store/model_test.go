package store_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"satchel/inventory"
)

func TestGeneratedRequestsMatchTheModel(t *testing.T) {
	t.Parallel()
	for seed, c := range []struct{ servers, atOnce, waves int }{{1, 1, 250}, {1, 8, 40}, {1, 60, 8}, {2, 10, 30}} {
		t.Run(fmt.Sprintf("%d servers, %d at once", c.servers, c.atOnce), func(t *testing.T) {
			w := newWorld(t)
			var servers []*server
			for range c.servers {
				servers = append(servers, w.server())
			}
			m := newModel(w, servers[0])
			g := &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 1)), model: m.states, refs: []inventory.Ref{ann, veteran}}
			for range c.waves {
				wave := make([]*call, c.atOnce)
				for i := range wave {
					request := g.request()
					wave[i] = &call{request: request, wait: w.start(pick(g, servers...), request)}
				}
				m.follow(wave)
				m.compare(servers[0])
			}
			for _, ref := range g.refs {
				w.equal("history", plainChanges(w.history(ref)), plainChanges(m.changes[ref]))
				w.equal("some history was archived", w.document(ref).Archived > 0, true)
			}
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
				} else if modifier.Key() != "$unset" && slices.ContainsFunc(must(fields.Elements()), func(e bson.RawElement) bool { return e.Key()[0] == 'i' }) {
					forms[modifier.Key()] = true
				}
			}
		}
	}
	return forms
}

// veteran starts with stacks under a former id, and an item whose prototype has left the catalog.
var veteran = inventory.Ref{Player: "ann:1", Container: "bag"}

// model runs the pure rules on whole inventories.
type model struct {
	*world
	states  inventory.States
	changes map[inventory.Ref][]*inventory.Change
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
	return &model{w, inventory.States{ann: {}, veteran: seeded}, map[inventory.Ref][]*inventory.Change{}}
}

type call struct {
	request *inventory.Request
	wait    func() result
	result
}

func (c *call) wrote() bool { return c.err == nil && !c.Replayed && !c.request.Options.DryRun }

// follow replays a wave's changes in order of version. Every other answer must be the model's at some step.
func (m *model) follow(wave []*call) {
	var changes, others []*call
	for _, c := range wave {
		switch c.result = c.wait(); {
		case c.wrote():
			changes = append(changes, c)
		case len(wave) == 1 || len(c.request.Parts) == 1 || c.Replayed:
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
		for _, change := range want.Changes {
			m.changes[change.Ref] = append(m.changes[change.Ref], change)
		}
		changes = slices.Delete(changes, next, next+1)
	}
	for _, c := range others {
		m.Fatalf("the model never answers %s (%v) to %+v", c.verdict(), c.err, c.request)
	}
}

func (m *model) isNext(c *call) bool {
	return !slices.ContainsFunc(c.Changes, func(change *inventory.Change) bool { return change.Version != m.states[change.Ref].Version+1 })
}

func (m *model) agrees(c *call) bool {
	trial, at := *c.request, time.Time{}
	trial.Options.DryRun = true
	if c.err == nil {
		at = c.Changes[0].At
	}
	want, err := m.states.Apply(&trial, at)
	return reflect.DeepEqual(c.err, err) && c.Replayed == want.Replayed && reflect.DeepEqual(plainChanges(c.Changes), plainChanges(want.Changes))
}

func (m *model) compare(s *server) {
	for ref, state := range m.states {
		var items []*inventory.Item
		bytes := 0
		for _, item := range state.Items {
			items, bytes = append(items, plainItem(item)), bytes+item.Bytes()
		}
		m.equal("items", m.items(s, ref), items)
		stored := m.document(ref)
		m.equal("version, last seq, count and bytes", []any{stored.Version, stored.LastSeq, stored.Count, stored.ItemBytes},
			[]any{state.Version, state.LastSeq, len(items), bytes})
	}
}
