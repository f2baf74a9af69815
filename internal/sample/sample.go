// Package sample is the catalog and the players of `satchel --demo`.
package sample

import (
	"context"
	"embed"
	"io/fs"
	"math/rand/v2"
	"strconv"

	"golang.org/x/sync/errgroup"

	"satchel/internal/attr"
	"satchel/internal/fault"
	"satchel/internal/livecatalog"
	"satchel/internal/seed"
	"satchel/inventory"
	"satchel/prototypes"
	"satchel/store"
)

// Players is how many sample players there are: player0 and up.
const Players = 36

//go:embed catalog
var files embed.FS

// Catalog returns the sample catalog.
func Catalog() (*prototypes.Catalog, error) {
	folder, err := fs.Sub(files, "catalog")
	if err != nil {
		return nil, err
	}
	return prototypes.LoadFS(folder)
}

const actor = "demo"

// Publish gives the database the sample catalog, unless someone has edited the one that it has.
func Publish(ctx context.Context, db *store.Store, revisions *livecatalog.Database) error {
	newest, err := db.NewestRevision(ctx, store.PublishedRevision, 0)
	if err != nil || newest.Number > 0 && newest.Actor != actor {
		return err
	}
	catalog, err := Catalog()
	if err != nil {
		return err
	}
	_, err = revisions.Publish(ctx, livecatalog.Publication{Actor: actor, Note: "The sample catalog", Edit: livecatalog.Replacing(catalog)})
	return err
}

// Populate creates the sample players and gives each a starter kit from the catalog, once.
func Populate(ctx context.Context, db *store.Store, catalog *prototypes.Catalog) error {
	var players errgroup.Group
	for number := range Players {
		players.Go(func() error { return populate(ctx, db, catalog, number) })
	}
	return players.Wait()
}

func populate(ctx context.Context, db *store.Store, catalog *prototypes.Catalog, number int) error {
	random := rand.New(rand.NewPCG(uint64(number), 1)) //nolint:gosec // repeatable on purpose
	id, classes := seed.Prefix+strconv.Itoa(number), []string{"knight", "ranger", "mage", "rogue"}
	err := db.CreatePlayer(ctx, id, attr.Map{"class": classes[number%len(classes)], "level": 1 + random.Int64N(60)})
	kit := starterKit(catalog, random)
	if err != nil || kit == nil {
		return err
	}
	_, err = db.Apply(ctx, &inventory.Request{
		Actor: inventory.Actor{ID: actor, Role: "server"}, Catalog: catalog,
		Parts:   []inventory.Part{{Ref: inventory.Ref{Player: id, Container: catalog.Containers()[0].ID}, Operations: kit}},
		Options: inventory.Options{IdempotencyKey: new("starter-kit"), Permanent: true, Reason: "Starter kit"},
	})
	if fault.CodeOf(err) == fault.IdempotencyMismatch {
		return nil // The player had a kit from another catalog.
	}
	return err
}

func starterKit(catalog *prototypes.Catalog, random *rand.Rand) (kit []inventory.Operation) {
	all := catalog.All()
	size := min(12+random.IntN(12), catalog.Containers()[0].Capacity)
	for _, index := range random.Perm(len(all)) {
		prototype := all[index]
		if prototype.Retired || prototype.Hidden || len(kit) == size {
			continue
		}
		grant := &inventory.GrantItem{PrototypeID: prototype.ID, Quantity: 1 + random.Int64N(min(prototype.MaxStack, 40))}
		if health, wears := prototype.Attributes["health"].(int64); wears && health > 0 {
			grant.Attributes = attr.Map{"health": 1 + random.Int64N(health)}
		}
		kit = append(kit, grant)
	}
	for _, currency := range catalog.Currencies() {
		kit = append(kit, &inventory.AdjustBalance{Currency: currency.ID, Amount: 200 + random.Int64N(2000)})
	}
	return kit
}
