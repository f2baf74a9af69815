package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

const setupClients = 32

// ReadCatalog sets PrototypeIDs from the server's catalog.
func (p *Population) ReadCatalog() error {
	client := p.Server.Connect()
	defer client.Close()
	data, err := Ask[struct {
		Prototypes struct {
			Nodes []struct {
				ID        string
				Retired   bool
				ExpiresIn int64
			}
		}
	}](client, `{ prototypes(first: 1000) { nodes { id retired expiresIn } } }`, "")
	for _, node := range data.Prototypes.Nodes {
		// Items that expire would spoil the counts.
		if !node.Retired && node.ExpiresIn == 0 {
			p.PrototypeIDs = append(p.PrototypeIDs, node.ID)
		}
	}
	if err == nil && p.PrototypeIDs == nil {
		return errors.New("the catalog has no prototypes to make items of")
	}
	return err
}

// Create makes the players who hold nothing yet through the API, with p.Items items or one more.
func (p *Population) Create(ctx context.Context, progress func(players int)) error {
	return p.eachPlayer(ctx, progress, func(c *Client, player int) error {
		const create = `mutation($p: ID!) { createPlayer(id: $p) { inventory { itemCount } } }`
		const fill = `mutation($p: ID!, $o: [Operation!]!) { apply(playerId: $p, operations: $o) { version } }`
		data, err := Ask[struct {
			CreatePlayer struct{ Inventory struct{ ItemCount int } }
		}](c, create, `"p":"%s%d"`, p.Prefix, player)
		missing := p.Items + player%2 - data.CreatePlayer.Inventory.ItemCount
		if err != nil || missing < 2 {
			return err
		}
		grants := make([]string, missing)
		for i := range grants {
			grants[i] = fmt.Sprintf(`{"grantItem":{"prototypeId":%s,"attributes":{"power":%d,"health":100}}}`,
				quoted(p.PrototypeIDs[rand.N(len(p.PrototypeIDs))]), i) //nolint:gosec // any spread will do
		}
		// The second change moves the first one's large history entry out, as play soon would.
		for _, operations := range [][]string{grants[1:], grants[:1]} {
			if _, err := c.Send(fill, `"p":"%s%d","o":[%s]`, p.Prefix, player, strings.Join(operations, ",")); err != nil {
				return err
			}
		}
		return nil
	})
}

// Totals are sums over a population.
type Totals struct {
	Items    int64 `json:"items"`
	Versions int64 `json:"versions"`
}

// Count adds up every player's item count and version.
func (p *Population) Count(ctx context.Context, progress func(players int)) (Totals, error) {
	var items, versions atomic.Int64
	err := p.eachPlayer(ctx, progress, func(c *Client, player int) error {
		data, err := Ask[struct {
			Inventory *struct{ ItemCount, Version int64 }
		}](c, `query($p: ID!) { inventory(playerId: $p) { itemCount version } }`, `"p":"%s%d"`, p.Prefix, player)
		if err != nil || data.Inventory == nil {
			return cmp.Or(err, errors.New("there is no player "+p.Prefix+strconv.Itoa(player)))
		}
		items.Add(data.Inventory.ItemCount)
		versions.Add(data.Inventory.Version)
		return nil
	})
	return Totals{items.Load(), versions.Load()}, err
}

// AfterChurn returns what the totals must be after the churn that this Population has run.
func (p *Population) AfterChurn(before Totals) Totals {
	added, removed := p.added.Load(), p.removed.Load()
	return Totals{before.Items + added - removed, before.Versions + added + removed}
}

func (p *Population) eachPlayer(ctx context.Context, progress func(int), visit func(*Client, int) error) error {
	var next atomic.Int64
	clients, ctx := errgroup.WithContext(ctx)
	for range setupClients {
		clients.Go(func() error {
			client := p.Server.Connect()
			defer client.Close()
			for player := int(next.Add(1) - 1); player < p.Players; player = int(next.Add(1) - 1) {
				if err := cmp.Or(ctx.Err(), visit(client, player)); err != nil {
					return err
				}
				progress(1)
			}
			return nil
		})
	}
	return clients.Wait()
}
