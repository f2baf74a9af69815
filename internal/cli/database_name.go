package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"satchel/store"
)

const defaultDatabase = "satchel"

// mongoDBsOwn are the databases that a URI names only to say where its user is defined.
var mongoDBsOwn = []string{"admin", "config", "local", "$external"}

// databaseIn returns the database that a URI names for data, or "". The driver says what is wrong with a bad URI.
// Its parser is of no use here, because it asks DNS for the hosts of a mongodb+srv URI.
func databaseIn(uri string) string {
	_, afterScheme, _ := strings.Cut(uri, "://")
	_, afterHosts, _ := strings.Cut(afterScheme, "/")
	path, _, _ := strings.Cut(afterHosts, "?")
	name, _ := url.QueryUnescape(path)
	if slices.Contains(mongoDBsOwn, name) {
		return ""
	}
	return name
}

// chosenDatabase is the name before any suffix for the demo, as it would be given to --database.
func (f *databaseFlags) chosenDatabase() string {
	return cmp.Or(f.Database, databaseIn(f.MongoURI), defaultDatabase)
}

func (f *databaseFlags) databaseName() string { return f.withDemoSuffix(f.chosenDatabase()) }

// playersDatabaseName is the database at --players-mongo-uri.
func (f *databaseFlags) playersDatabaseName() string {
	return f.withDemoSuffix(cmp.Or(f.Database, databaseIn(f.PlayersMongoURI), f.chosenDatabase()))
}

func (f *databaseFlags) withDemoSuffix(name string) string {
	if f.Demo {
		return name + "_demo"
	}
	return name
}

// checkNothingLeftBehind refuses a URI's database that is empty while the data is in the one that would be used
// without the URI's path. Players would otherwise find their items gone. It creates nothing.
func (f *databaseFlags) checkNothingLeftBehind(ctx context.Context) error {
	if f.Database != "" {
		return nil
	}
	usual, named := f.withDemoSuffix(defaultDatabase), f.databaseName()
	if left, err := leftBehind(ctx, store.HoldsGame, f.MongoURI, usual, named); err != nil {
		return err
	} else if left {
		return fmt.Errorf("--mongo-uri names the database %q, which has no data, and would leave behind the data in %q: "+
			"give --database %s to go on with that data, or --database %s to start afresh (or set SATCHEL_DATABASE)",
			named, usual, defaultDatabase, f.chosenDatabase())
	}
	players := f.playersDatabaseName()
	if left, err := leftBehind(ctx, store.HoldsPlayers, f.PlayersMongoURI, named, players); err != nil {
		return err
	} else if left {
		return fmt.Errorf("--players-mongo-uri names the database %q, which has no players, and would leave behind those "+
			"in %q: give --database %s to go on with them, or first copy the collection players to %[1]q",
			players, named, f.chosenDatabase())
	}
	return nil
}

// leftBehind reports whether there is data in the database from, and none in the database to.
func leftBehind(
	ctx context.Context, holds func(ctx context.Context, uri, database string) (bool, error), uri, from, to string,
) (bool, error) {
	if from == to {
		return false, nil
	}
	if inUse, err := holds(ctx, uri, to); inUse || err != nil {
		return false, err
	}
	return holds(ctx, uri, from)
}
