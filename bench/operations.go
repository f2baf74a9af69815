package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"satchel/internal/bench"
	"satchel/internal/fault"
	"satchel/inventory"
)

const (
	economyPlayers   = 20_000
	operationClients = 64
	// economyPrototypes differs from the standard world's, so that this one has a database to itself.
	economyPrototypes = 500
	// The shares of grantItem's throughput that operations should reach, in percent.
	singleTarget, linkedTarget = 80, 35
)

// step is one mutation. Its input is JSON in which <names> stand for the player's items, <other> for
// another player and <trade> for the trade that the step before offered.
type step struct {
	name, input string
	// byOther sends it for the other player.
	byOther bool
	// keyed gives it a new idempotency key, and refusal is the code that it must then get, if any.
	keyed   bool
	refusal fault.Code
}

// measured is an operation, or steps that one player takes in turn because each needs the one before.
type measured struct {
	label  string
	target int
	steps  []step
}

func alone(target int, name, input string) measured {
	return measured{name, target, []step{{name: name, input: input}}}
}

const theTrade = `{"tradeId":<trade>}`

var offer = step{name: "offerTrade", input: `{"toPlayerId":<other>,"give":{"items":[{"itemId":<ore>,"quantity":1}]},"want":{"currencies":[{"currency":"gold","amount":1}]}}`}

// operations starts with the one that the rest are compared with.
var operations = []measured{
	alone(0, "grantItem", `{"prototypeId":"blade"}`),
	{"grantItem: with a key", 0, []step{{name: "grantItem", input: `{"prototypeId":"blade"}`, keyed: true}}},
	{"adjustBalance: refused, with a key", 0, []step{{name: "adjustBalance", input: `{"currency":"gold","amount":-9000000000}`, keyed: true, refusal: fault.InsufficientFunds}}},
	alone(singleTarget, "removeItem", `{"prototypeId":"ore","quantity":1}`),
	alone(singleTarget, "updateItem", `{"itemId":<blade>,"increment":{"power":1}}`),
	alone(singleTarget, "removeItems", `{"where":{"prototype":{"category":"weapon"}},"limit":1}`),
	{"replacePrototype", singleTarget, []step{
		{name: "replacePrototype", input: `{"fromPrototypeId":"charm","toPrototypeId":"amulet"}`},
		{name: "replacePrototype", input: `{"fromPrototypeId":"amulet","toPrototypeId":"charm"}`},
	}},
	alone(singleTarget, "adjustBalance", `{"currency":"gold","amount":1}`),
	alone(singleTarget, "setBalance", `{"currency":"gold","amount":1000000000}`),
	alone(singleTarget, "reclaimBalance", `{"currency":"gold","amount":1}`),
	alone(singleTarget, "buyItem", `{"shopId":"smith","prototypeId":"blade","expectedUnitPrice":20}`),
	alone(singleTarget, "sellItem", `{"shopId":"smith","itemId":<ore>,"quantity":1}`),
	alone(singleTarget, "craft", `{"recipeId":"forge"}`),
	{"openItem: fixed contents", singleTarget, []step{{name: "openItem", input: `{"itemId":<kit>}`}}},
	{"openItem: loot", singleTarget, []step{{name: "openItem", input: `{"itemId":<chest>}`}}},
	alone(singleTarget, "splitStack", `{"itemId":<ore>,"quantity":1}`),
	alone(singleTarget, "mergeStacks", `{"fromItemId":<ore>,"intoItemId":<more ore>,"quantity":1}`),
	{"equip, unequip", singleTarget, []step{{name: "equip", input: `{"itemId":<blade>,"slot":"hand"}`}, {name: "unequip", input: `{"slot":"hand"}`}}},
	alone(singleTarget, "adjustCapacity", `{"slots":1}`),
	alone(linkedTarget, "moveItem", `{"itemId":<ore>,"quantity":1,"toContainer":"bank"}`),
	alone(linkedTarget, "transfer", `{"toPlayerId":<other>,"items":[{"itemId":<ore>,"quantity":1}]}`),
	alone(linkedTarget, "claimMail", `{"items":[{"itemId":<mail>,"quantity":1}]}`),
	{"offerTrade, acceptTrade", linkedTarget, []step{offer, {name: "acceptTrade", input: theTrade, byOther: true}}},
	{"offerTrade, declineTrade", linkedTarget, []step{offer, {name: "declineTrade", input: theTrade, byOther: true}}},
	{"offerTrade, cancelTrade", linkedTarget, []step{offer, {name: "cancelTrade", input: theTrade}}},
}

// turn is where one client is in an operation's steps.
type turn struct {
	player, other, step int
	// items is what the world was seeded with for each player, or one fewer.
	items int
	trade string
}

func (t *turn) value(name string) string {
	switch name {
	case "<other>":
		return playerID(t.other)
	case "<key>":
		return strconv.FormatUint(rand.Uint64(), 36) //nolint:gosec // distinct is enough
	case "<trade>":
		return t.trade
	case "<mail>":
		origin := inventory.Ref{Player: playerID(t.player)}.Mailbox().Origin()
		return origin.ID(1)
	}
	origin, seeded := inventory.Ref{Player: playerID(t.player), Container: "bag"}.Origin(), t.items+t.player%2
	return origin.ID(int64(seeded + 1 + slices.Index(stocked, name)))
}

var placeholder = regexp.MustCompile(`<[a-z ]+>`)

// compile returns the function that sends the step.
func (s step) compile() func(*bench.Client, *turn) error {
	fields := "version"
	if s == offer {
		fields = "trades { id }"
	}
	parameters, arguments, input := "", "", s.input
	if s.keyed {
		parameters, arguments, input = ", $k: String", ", options: {idempotencyKey: $k}", input+`,"k":<key>`
	}
	query := fmt.Sprintf(`mutation($p: ID!, $i: %s%sInput!%s) { r: %s(playerId: $p, input: $i%s) { %s } }`,
		strings.ToUpper(s.name[:1]), s.name[1:], parameters, s.name, arguments, fields)
	names, variables := placeholder.FindAllString(input, -1), `"p":%q,"i":`+placeholder.ReplaceAllString(input, "%q")
	return func(c *bench.Client, t *turn) error {
		args := []any{playerID(t.player)}
		if s.byOther {
			args[0] = playerID(t.other)
		}
		for _, name := range names {
			args = append(args, t.value(name))
		}
		if s != offer {
			_, err := c.Send(query, variables, args...)
			return s.check(err)
		}
		data, err := bench.Ask[struct {
			R struct{ Trades []struct{ ID string } }
		}](c, query, variables, args...)
		if err == nil {
			t.trade = data.R.Trades[0].ID
		}
		return err
	}
}

func (s step) check(err error) error {
	if s.refusal == "" {
		return err
	}
	if !strings.Contains(fmt.Sprint(err), string(s.refusal)) {
		return errors.Join(fmt.Errorf("%s was not refused with %s", s.name, s.refusal), err)
	}
	return nil
}

// workload keeps each client's turn from one measurement to the next, which may begin between two steps.
func (m measured) workload() bench.Workload {
	var sends []func(*bench.Client, *turn) error
	for _, s := range m.steps {
		sends = append(sends, s.compile())
	}
	turns, made := make([]turn, operationClients), 0
	return func(p *bench.Population, c *bench.Client, pick func() int) (func() error, error) {
		t := &turns[made%len(turns)]
		t.items = p.Items
		made++
		return func() error {
			if t.step == 0 {
				t.player = pick()
				t.other = (t.player + 1 + rand.N(p.Players-1)) % p.Players //nolint:gosec // any spread will do
			}
			send := sends[t.step]
			t.step = (t.step + 1) % len(sends)
			return send(c, t)
		}, nil
	}
}

type operationsCommand struct{}

func (operationsCommand) Run(ctx context.Context, l *lab) error {
	d, err := l.economy(ctx, world{min(l.Players, economyPlayers), bench.StandardItems, economyPrototypes})
	if err != nil {
		return err
	}
	trials := make([]*trial, len(operations))
	for i, m := range operations {
		trials[i] = &trial{row: "operations", column: m.label, clients: operationClients, run: over(d.Population, m.workload())}
	}
	if err := l.measure(ctx, trials); err != nil {
		return err
	}
	var rows [][]string
	for i, t := range trials {
		share, target := "", ""
		if t.results == nil {
			continue
		}
		if i > 0 && trials[0].results != nil {
			share = fmt.Sprintf("%.0f%%", 100*t.perSecond()/trials[0].perSecond())
		}
		if operations[i].target > 0 {
			target = fmt.Sprintf("%d%%", operations[i].target)
		}
		rows = append(rows, []string{t.column, t.rate(), fmt.Sprintf("%.1f", t.p99()), share, target})
	}
	printTable([]string{"Operation", "A second", "p99, ms", "Against grantItem", "Target"}, rows)
	return nil
}
