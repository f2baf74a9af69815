package economy_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"testing"

	"satchel/internal/apitest"
	"satchel/internal/auth"
	"satchel/internal/fault"
)

// receipt is what the market keeps of one.
type receipt struct {
	Replayed bool
	Version  int64
	Items    []struct {
		Prototype     struct{ ID string }
		Before, After struct{ Quantity int64 }
	}
	Balances []struct {
		Currency      string
		Before, After int64
	}
	Trades []struct{ ID string }
	Linked []struct{ PlayerID, Container string }
}

// goods are quantities by prototype or currency.
type goods map[string]int64

func (g goods) add(other goods) {
	for id, quantity := range other {
		if g[id] += quantity; g[id] == 0 {
			delete(g, id)
		}
	}
}

func (r receipt) effect() goods {
	effect := goods{}
	for _, item := range r.Items {
		effect.add(goods{item.Prototype.ID: item.After.Quantity - item.Before.Quantity})
	}
	for _, balance := range r.Balances {
		effect.add(goods{balance.Currency: balance.After - balance.Before})
	}
	return effect
}

// market is a few players whom many clients change at once, and the books kept from the receipts.
type market struct {
	*testing.T
	servers []*apitest.Server
	players []string

	mu       sync.Mutex
	expected goods
	versions map[string]int64
	accepted map[string]int
	offers   map[string][]string
}

// order is one mutation. Its effect on the whole market is known beforehand, unless it is nil.
type order struct {
	name, input string
	effect      goods
}

var containers = []string{"bag", "bank", "mailbox"}

func (m *market) read(player, container string) contents {
	query := fmt.Sprintf(`{ inventory(playerId: %q, container: %q) { ...all } } %s`, player, container, contentsFragment)
	return decode[contents](m.T, m.servers[0].Admin().Do(query, nil).At("inventory"))
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func (m *market) order(random *rand.Rand, player string) order {
	held := slices.Concat(m.read(player, "bag").Items.Nodes, []item{{ID: "none"}})
	one, other := pick(random, held...), pick(random, m.players...)
	of := func(prototype string) item {
		return pick(random, append(slices.DeleteFunc(slices.Clone(held), func(i item) bool { return i.PrototypeID != prototype }), one)...)
	}
	portion := fmt.Sprintf(pick(random, `itemId: %q`, `itemId: %q, quantity: 1`), one.ID)
	const gold = `currencies: [{currency: "gold", amount: 3}]`
	prices := goods{"sword": 20, "potion": 4, "ore": 2, "axe": 10, "chest": 6}
	bought := pick(random, "sword", "potion", "ore", "ore", "chest", "chest")
	m.mu.Lock()
	offers := append([]string{"none"}, m.offers[player]...)
	m.mu.Unlock()
	answer := fmt.Sprintf(`{tradeId: %q}`, pick(random, offers[max(len(offers)-2, 0):]...))
	buy := order{"buyItem", fmt.Sprintf(`{shopId: "smith", prototypeId: %q, quantity: 3}`, bought), goods{bought: 3, "gold": -3 * prices[bought]}}
	return pick(random, buy, buy,
		order{"sellItem", fmt.Sprintf(`{shopId: "smith", itemId: %q, quantity: 1}`, one.ID), goods{one.PrototypeID: -1, "gold": prices[one.PrototypeID] / 2}},
		order{"craft", `{recipeId: "forge"}`, goods{"ore": -3, "gold": -5, "sword": 1}},
		order{"craft", `{recipeId: "melt"}`, nil},
		order{"openItem", fmt.Sprintf(`{itemId: %q}`, of("chest").ID), nil},
		order{"splitStack", fmt.Sprintf(`{itemId: %q, quantity: 1}`, one.ID), goods{}},
		order{"mergeStacks", fmt.Sprintf(`{fromItemId: %q, intoItemId: %q}`, one.ID, of(one.PrototypeID).ID), goods{}},
		order{"moveItem", `{toContainer: "bank", ` + portion + `}`, goods{}},
		order{"transfer", fmt.Sprintf(`{toPlayerId: %q, items: [{%s}], %s}`, other, portion, gold), goods{}},
		order{"claimMail", `{}`, goods{}},
		order{"offerTrade", fmt.Sprintf(`{toPlayerId: %q, give: {items: [{%s}]}, want: {prototypes: [{prototypeId: "ore"}], %s}}`, other, portion, gold), goods{}},
		order{"acceptTrade", answer, goods{}}, order{"acceptTrade", answer, goods{}}, order{"declineTrade", answer, goods{}},
	)
}

// send sends an order, sometimes through both servers at once, and books it if any copy was accepted.
func (m *market) send(random *rand.Rand, player, key string, o order) {
	role := pick(random, auth.Server, auth.Player)
	query := fmt.Sprintf(`mutation { receipt: %s(playerId: %q, input: %s, options: {idempotencyKey: %q}) { replayed version trades { id toPlayerId }
		items { prototype { id } before { quantity } after { quantity } } balances { currency before after } linked { playerId container } } }`, o.name, player, o.input, key)
	responses, first := make([]*apitest.Response, pick(random, 1, 1, 2, 3)), random.IntN(2)
	var copies sync.WaitGroup
	for i := range responses {
		copies.Go(func() {
			client := m.servers[(first+i)%2].As(role, player)
			for responses[i] == nil || responses[i].Code() == fault.Unavailable {
				responses[i] = client.Do(query, nil)
			}
		})
	}
	copies.Wait()
	var kept *receipt
	for _, response := range responses {
		if response.Code() == fault.Internal {
			m.Errorf("%s: %+v", query, response.Errors)
		}
		if response.Errors != nil {
			continue
		}
		got := decode[receipt](m.T, response.At("receipt"))
		if got.Replayed = false; kept == nil {
			kept = &got
			to, _ := response.At("receipt.trades.0.toPlayerId").(string)
			m.book(player, to, o, got)
		}
		equal(m.T, "the receipt of a repeat", got, *kept)
	}
}

func (m *market) book(player, offeredTo string, o order, r receipt) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if o.effect == nil {
		o.effect = r.effect()
	} else if len(r.Linked) == 0 {
		equal(m.T, "the effect of "+o.name, r.effect(), o.effect)
	}
	m.expected.add(o.effect)
	m.accepted[o.name]++
	m.versions[player+"/bag"]++
	for _, link := range r.Linked {
		m.versions[link.PlayerID+"/"+link.Container]++
	}
	if o.name == "offerTrade" {
		m.offers[offeredTo] = append(m.offers[offeredTo], r.Trades[0].ID)
	}
}

// busy reports whether some kind of order has yet to be accepted a few times.
func (m *market) busy() bool {
	const kinds, enough = 12, 3
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.accepted) < kinds || slices.Min(slices.Collect(maps.Values(m.accepted))) < enough
}

func TestEveryItemAndCoinIsAccountedFor(t *testing.T) {
	const players, clients, rounds = 6, 16, 50
	server := start(t)
	m := &market{
		T: t, servers: []*apitest.Server{server, apitest.Start(t, server.Config)},
		expected: goods{}, versions: map[string]int64{}, accepted: map[string]int{}, offers: map[string][]string{},
	}
	for number := range players {
		player := "p" + strconv.Itoa(number)
		server.Admin().Do(`mutation($p: ID!) { createPlayer(id: $p) { id } apply(playerId: $p, operations: [{adjustCapacity: {slots: 20}},
			{setBalance: {currency: "gold", amount: 2000}}, {grantItem: {prototypeId: "ore", quantity: 70}}]) { version } }`, apitest.Vars{"p": player}).OK()
		m.players, m.versions[player+"/bag"] = append(m.players, player), 1
		m.expected.add(goods{"gold": 2000, "ore": 70})
	}
	var crowd sync.WaitGroup
	for client := range clients {
		crowd.Go(func() {
			random := rand.New(rand.NewPCG(uint64(client), 5))
			for round := 0; round < rounds || m.busy() && round < 10*rounds; round++ {
				player := pick(random, m.players...)
				m.send(random, player, fmt.Sprint(client, "-", round), m.order(random, player))
			}
		})
	}
	crowd.Wait()
	if m.busy() {
		t.Errorf("too few orders were accepted: %v", m.accepted)
	}

	held, versions, places := goods{}, map[string]int64{}, map[string]string{}
	for _, player := range m.players {
		for _, container := range containers {
			place, found := player+"/"+container, m.read(player, container)
			if found.Version > 0 {
				versions[place] = found.Version
			}
			for _, balance := range found.Balances {
				held.add(goods{balance.Currency: balance.Amount})
			}
			for _, item := range found.Items.Nodes {
				equal(t, "another place of "+item.ID, places[item.ID], "")
				places[item.ID] = place
				held.add(goods{item.PrototypeID: item.Quantity})
			}
		}
	}
	equal(t, "all that is held", held, m.expected)
	equal(t, "versions", versions, m.versions)
}
