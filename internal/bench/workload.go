package bench

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
)

// Population is the players that workloads use: Prefix and a number below Players.
type Population struct {
	Server  Server
	Prefix  string
	Players int
	// Items is how many items each holds, or one fewer. Churn keeps it so.
	Items int
	// PrototypeIDs are what churn grants.
	PrototypeIDs []string

	// added and removed count churn's changes.
	added, removed atomic.Int64
}

// Workload makes the round that one client repeats.
type Workload func(p *Population, c *Client, pick func() int) (round func() error, err error)

// StandardItems is the Items of the standard workloads.
const StandardItems = 100

// ItemFields is what the paging workloads select of each item.
const ItemFields = `id power: int(key: "power") prototype { name price }`

const lastItemQuery = `query($p: ID!) { inventory(playerId: $p) { itemCount items(last: 1) { nodes { id } } } }`

// Workloads are the standard ones, by name.
var Workloads = map[string]Workload{
	"last":    Reading(lastItemQuery),
	"page20":  Reading(PageQuery(20)),
	"page100": Reading(PageQuery(100)),
	"churn":   churn,
	"hot":     hot,
}

// PageQuery selects the first items of the inventory of the player $p.
func PageQuery(size int) string {
	return fmt.Sprintf(`query($p: ID!) { inventory(playerId: $p) { items(first: %d) { nodes { %s } } } }`, size, ItemFields)
}

// Measure runs a workload.
func (p *Population) Measure(ctx context.Context, workload Workload, load Load) (Result, error) {
	if load.Clients < 1 || load.Clients > p.Players {
		return Result{}, fmt.Errorf("the number of clients must be from 1 to the number of players, %d", p.Players)
	}
	rounds := make([]func() error, load.Clients)
	for number := range rounds {
		client := p.Server.Connect()
		defer client.Close()
		var err error
		if rounds[number], err = workload(p, client, Picker(p.Players, load.Clients, number)); err != nil {
			return Result{}, err
		}
	}
	return Run(ctx, load, func(number int) func() error { return rounds[number] }), nil
}

// Picker chooses players at random from one client's share, so that no two clients remove the same item.
func Picker(players, clients, number int) func() int {
	share := (players - number + clients - 1) / clients
	return func() int { return rand.N(share)*clients + number } //nolint:gosec // any spread will do
}

// Reading is the workload that sends one query about the player $p.
func Reading(query string) Workload {
	return func(p *Population, c *Client, pick func() int) (func() error, error) {
		return func() error {
			body, err := c.Send(query, `"p":"%s%d"`, p.Prefix, pick())
			if bytes.HasSuffix(body, []byte(`":null}}`)) && len(body) < 40 {
				return errNoPlayer
			}
			return err
		}, nil
	}
}

var errNoPlayer = errors.New("a player is missing or has no items")

func (p *Population) lastItem(c *Client, player int) (count int, id string, err error) {
	data, err := Ask[struct {
		Inventory struct {
			ItemCount int
			Items     struct{ Nodes []struct{ ID string } }
		}
	}](c, lastItemQuery, `"p":"%s%d"`, p.Prefix, player)
	if err != nil || len(data.Inventory.Items.Nodes) == 0 {
		return 0, "", cmp.Or(err, errNoPlayer)
	}
	return data.Inventory.ItemCount, data.Inventory.Items.Nodes[0].ID, nil
}

// churn reads a player's item count, then adds an item if it is p.Items or less, else removes one.
func churn(p *Population, c *Client, pick func() int) (func() error, error) {
	const grant = `mutation($p: ID!, $i: GrantItemInput!) { grantItem(playerId: $p, input: $i) { itemCount } }`
	const remove = `mutation($p: ID!, $i: RemoveItemInput!) { removeItem(playerId: $p, input: $i) { itemCount } }`
	return func() error {
		player := pick()
		count, last, err := p.lastItem(c, player)
		if err != nil {
			return err
		}
		tally := &p.added
		if count <= p.Items {
			// No other item has this much power, so the new one never joins a stack.
			_, err = c.Send(grant, `"p":"%s%d","i":{"prototypeId":%s,"attributes":{"power":%d,"health":100}}`,
				p.Prefix, player, quoted(p.PrototypeIDs[rand.N(len(p.PrototypeIDs))]), 1e6+rand.N(1_000_000_000)) //nolint:gosec // as above
		} else {
			tally = &p.removed
			_, err = c.Send(remove, `"p":"%s%d","i":{"itemId":%q}`, p.Prefix, player, last)
		}
		if err == nil {
			tally.Add(1)
		}
		return err
	}, nil
}

// hot has every client increment an attribute of the same item.
func hot(p *Population, c *Client, _ func() int) (func() error, error) {
	const update = `mutation($p: ID!, $i: UpdateItemInput!) { updateItem(playerId: $p, input: $i) { version } }`
	_, id, err := p.lastItem(c, 0)
	return func() error {
		_, err := c.Send(update, `"p":"%s0","i":{"itemId":%q,"increment":{"power":1}}`, p.Prefix, id)
		return err
	}, err
}
