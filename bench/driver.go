package main

import (
	"context"
	"math/rand/v2"
	"strconv"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	mongooptions "go.mongodb.org/mongo-driver/v2/mongo/options"

	"satchel/internal/bench"
)

// peerInventory is how the Node peer and both ways of using the driver store a player.
type peerInventory struct {
	ID      string     `bson:"_id"`
	Count   int        `bson:"n"`
	Version int        `bson:"v"`
	Items   []peerItem `bson:"items"`
}

type peerItem struct {
	ID         bson.ObjectID `bson:"i"`
	Prototype  string        `bson:"t"`
	Quantity   int           `bson:"q"`
	Attributes struct {
		Power  int `bson:"power"`
		Health int `bson:"health"`
	} `bson:"a"`
}

func newPeerItem() peerItem {
	item := peerItem{ID: bson.NewObjectID(), Prototype: "item" + strconv.Itoa(rand.N(standardPrototypes)), Quantity: 1} //nolint:gosec // any spread will do
	item.Attributes.Power, item.Attributes.Health = rand.N(500), rand.N(100)                                            //nolint:gosec // any spread will do
	return item
}

// peerCollection loads the peers' players unless they are there.
func (l *lab) peerCollection(ctx context.Context) (*mongo.Collection, error) {
	const batchSize = 500
	inventories := l.mongo.Database("peer").Collection("inventories")
	loaded, err := inventories.EstimatedDocumentCount(ctx)
	for first := int(loaded); first < l.Players && err == nil; first += batchSize {
		batch := make([]peerInventory, min(batchSize, l.Players-first))
		for i := range batch {
			batch[i] = peerInventory{ID: playerID(first + i), Count: bench.StandardItems + (first+i)%2}
			for range batch[i].Count {
				batch[i].Items = append(batch[i].Items, newPeerItem())
			}
		}
		_, err = inventories.InsertMany(ctx, batch)
	}
	if err != nil {
		return nil, err
	}
	return inventories, warm(ctx, inventories)
}

// startDriver sends one command for each operation, and decodes no more than it must.
func (l *lab) startDriver(ctx context.Context) (contender, error) {
	inventories, err := l.peerCollection(ctx)
	find := func(ctx context.Context, player, slice int) *mongo.SingleResult {
		return inventories.FindOne(ctx, bson.M{"_id": playerID(player)},
			mongooptions.FindOne().SetProjection(bson.M{"n": 1, "items": bson.M{"$slice": slice}}))
	}
	read := func(slice int) func(context.Context, int) error {
		return func(ctx context.Context, player int) error { return find(ctx, player, slice).Err() }
	}
	update := func(ctx context.Context, player int, modifiers bson.M) error {
		_, err := inventories.UpdateByID(ctx, playerID(player), modifiers)
		return err
	}
	return l.direct(map[string]func(context.Context, int) error{
		"last": read(-1), "page20": read(20), "page100": read(100),
		"churn": func(ctx context.Context, player int) error {
			var found peerInventory
			if err := find(ctx, player, -1).Decode(&found); err != nil {
				return err
			}
			if found.Count <= bench.StandardItems {
				return update(ctx, player, bson.M{"$inc": bson.M{"v": 1, "n": 1}, "$push": bson.M{"items": newPeerItem()}})
			}
			return update(ctx, player, bson.M{"$inc": bson.M{"v": 1, "n": -1}, "$pull": bson.M{"items": bson.M{"i": found.Items[0].ID}}})
		},
		"hot": func(ctx context.Context, _ int) error {
			return update(ctx, 0, bson.M{"$inc": bson.M{"v": 1, "items.0.a.power": 1}})
		},
	}), err
}

// startWholeDocument fetches and decodes everything, and replaces everything if the version has not moved.
func (l *lab) startWholeDocument(ctx context.Context) (contender, error) {
	inventories, err := l.peerCollection(ctx)
	fetch := func(ctx context.Context, player int) (found peerInventory, err error) {
		err = inventories.FindOne(ctx, bson.M{"_id": playerID(player)}).Decode(&found)
		return found, err
	}
	read := func(ctx context.Context, player int) error {
		_, err := fetch(ctx, player)
		return err
	}
	replace := func(ctx context.Context, player int, edit func(*peerInventory)) error {
		for {
			found, err := fetch(ctx, player)
			if err != nil {
				return err
			}
			edit(&found)
			found.Version, found.Count = found.Version+1, len(found.Items)
			result, err := inventories.ReplaceOne(ctx, bson.M{"_id": found.ID, "v": found.Version - 1}, found)
			if err != nil || result.MatchedCount == 1 {
				return err
			}
		}
	}
	return l.direct(map[string]func(context.Context, int) error{
		"last": read, "page20": read, "page100": read,
		"churn": func(ctx context.Context, player int) error {
			return replace(ctx, player, func(found *peerInventory) {
				if found.Count <= bench.StandardItems {
					found.Items = append(found.Items, newPeerItem())
				} else {
					found.Items = found.Items[:found.Count-1]
				}
			})
		},
		"hot": func(ctx context.Context, _ int) error {
			return replace(ctx, 0, func(found *peerInventory) { found.Items[0].Attributes.Power++ })
		},
	}), err
}
