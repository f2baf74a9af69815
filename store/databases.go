package store

import (
	"context"
	"errors"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/mongo"
)

// HoldsGame reports whether Satchel has stored players, inventories or catalogs in a database, and the URI's user may
// read them. It creates nothing.
func HoldsGame(ctx context.Context, uri, database string) (bool, error) {
	return inspect(ctx, uri, database, func(ctx context.Context, db *mongo.Database) error {
		// Without this, the collections may be another program's.
		if err := db.Collection(metaName).FindOne(ctx, doc("_id", formatID)).Err(); err != nil {
			return err
		}
		return findAnyIn(ctx, db, "players", "inventories", "catalogs")
	})
}

// HoldsPlayers is [HoldsGame] for the MongoDB of players who live apart from their items.
func HoldsPlayers(ctx context.Context, uri, database string) (bool, error) {
	return inspect(ctx, uri, database, func(ctx context.Context, db *mongo.Database) error {
		return findAnyIn(ctx, db, "players")
	})
}

// inspect reports whether a search finds something, on a connection of its own.
func inspect(ctx context.Context, uri, database string, find func(context.Context, *mongo.Database) error) (bool, error) {
	d, err := connect(uri, nil)
	if err != nil {
		return false, fmt.Errorf("connect to MongoDB: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, DefaultTimeout)
	defer cancel()
	defer d.client.Disconnect(ctx) //nolint:errcheck // nothing was written
	if err := d.greet(ctx); err != nil {
		return false, err
	}
	switch err := find(ctx, d.client.Database(database)); {
	case err == nil:
		return true, nil
	case errors.Is(err, mongo.ErrNoDocuments), hasCode(err, codeUnauthorized, codeAtlasError):
		return false, nil
	default:
		return false, fmt.Errorf("look for data in the database %q: %w", database, err)
	}
}

// findAnyIn returns mongo.ErrNoDocuments if all the collections are empty.
func findAnyIn(ctx context.Context, db *mongo.Database, collections ...string) error {
	for _, name := range collections {
		if err := db.Collection(name).FindOne(ctx, doc()).Err(); !errors.Is(err, mongo.ErrNoDocuments) {
			return err
		}
	}
	return mongo.ErrNoDocuments
}
