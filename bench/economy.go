package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"satchel/internal/bench"
)

const economyItems = `id,maxStack,tags
ore,1000000000000,metal
kit,1000000000000,
chest,1000000000000,
blade,1,blade
charm,1,
amulet,1,
`

const economySettings = `containers: [{id: bag, capacity: 20000}, {id: bank, capacity: 20000}]
shops: [{id: smith, currency: gold, prices: {ore: 2, blade: 20}, buyBackPercent: 50}]
recipes: [{id: forge, consumes: {items: {ore: 3}, currencies: {gold: 5}}, produces: {items: {blade: 1}}}]
bundles: [{item: kit, contents: {items: {blade: 1}, currencies: {gold: 5}}}, {item: chest, table: loot}]
lootTables:
  - id: loot
    pity: 10
    entries:
      - {item: ore, weight: 6, quantity: [1, 5]}
      - {currency: gold, weight: 3, quantity: [1, 9]}
      - {item: blade, rare: true, attributes: {power: [1, 500]}}
slots: [{id: hand, accepts: {tags: [blade]}}]
`

// stock gives a player more than any run uses up. The items in the bag are those of stocked, in order.
const stock = `mutation($p: ID!, $ore: ID!) {
	apply(playerId: $p, operations: [{setBalance: {currency: "gold", amount: 1000000000}},
		{grantItem: {prototypeId: "ore", quantity: 1000000000}}, {splitStack: {itemId: $ore, quantity: 1000}},
		{grantItem: {prototypeId: "kit", quantity: 1000000000}}, {grantItem: {prototypeId: "chest", quantity: 1000000000}},
		{grantItem: {prototypeId: "blade"}}, {grantItem: {prototypeId: "charm"}}]) { version }
	grantItem(playerId: $p, container: "mailbox", input: {prototypeId: "ore", quantity: 1000000000}) { version } }`

var stocked = []string{"<ore>", "<more ore>", "<kit>", "<chest>", "<blade>"}

func (t *turn) stockUp(client *bench.Client) error {
	_, err := client.Send(stock, `"p":%q,"ore":%q`, playerID(t.player), t.value("<ore>"))
	return err
}

// economy serves a new world whose players are stocked. The goods that operations use join
// the catalog only after seeding, so that the seeded items are none of them.
func (l *lab) economy(ctx context.Context, w world) (*deployment, error) {
	folder := l.path(w.name() + "_catalog")
	if err := errors.Join(l.mongo.Database(w.name()).Drop(ctx), os.RemoveAll(folder)); err != nil {
		return nil, err
	}
	d, err := l.satchel(ctx, w)
	if err != nil {
		return nil, err
	}
	if err := goLive(ctx, d.Server, folder, economySettings); err != nil {
		return nil, err
	}
	var clients errgroup.Group
	for first := range operationClients {
		clients.Go(func() (err error) {
			client := d.Server.Connect()
			defer client.Close()
			for t := (turn{player: first, items: w.items}); t.player < w.players && err == nil; t.player += operationClients {
				err = t.stockUp(client)
			}
			return err
		})
	}
	return d, cmp.Or(clients.Wait(), l.settle(ctx))
}

func writeEconomy(folder, settings string) error {
	return errors.Join(os.WriteFile(filepath.Join(folder, "economy.csv"), []byte(economyItems), 0o600),
		os.WriteFile(filepath.Join(folder, "catalog.yaml"), []byte(settings), 0o600))
}

// goLive adds the economy to the folder that a server follows, and waits until the server has loaded it.
func goLive(ctx context.Context, server bench.Server, folder, settings string) error {
	if err := writeEconomy(folder, settings); err != nil {
		return err
	}
	client := server.Connect()
	defer client.Close()
	return until(ctx, "the catalog has shops", func() (bool, error) {
		data, err := bench.Ask[struct{ Shops []struct{ ID string } }](client, `{ shops { id } }`, "")
		return len(data.Shops) > 0, err
	})
}
