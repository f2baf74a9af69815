package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/valyala/fasthttp"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"satchel/internal/auth"
	"satchel/internal/bench"
	"satchel/internal/seed"
)

const standardPrototypes = 1000

// world is the size of one of Satchel's databases.
type world struct{ players, items, prototypes int }

func (l *lab) standardWorld() world { return world{l.Players, bench.StandardItems, standardPrototypes} }

func (w world) name() string {
	return fmt.Sprintf("satchel_%d_%d_%d", w.players, w.items, w.prototypes)
}

// deployment is a running Satchel and its players.
type deployment struct {
	*bench.Population
	db      *mongo.Database
	process *os.Process
	// seeding is how long the players took to create, and the most memory that it used.
	seeding      time.Duration
	seedingBytes int64
}

// satchel seeds a world if it is new, and serves it, as a user would.
func (l *lab) satchel(ctx context.Context, w world) (_ *deployment, err error) {
	catalog := l.path(w.name() + "_catalog")
	if err := writeCatalog(catalog, w); err != nil {
		return nil, err
	}
	flags := []string{"--data-dir", l.Dir, "--database", w.name(), "--catalog", catalog}
	seeding := []string{"seed", "--players", strconv.Itoa(w.players), "--items", fmt.Sprintf("%d-%d", w.items, w.items+1)}
	note("seeding %s", w.name())
	d, started := &deployment{db: l.mongo.Database(w.name())}, time.Now()
	if d.seedingBytes, err = runMeasured(command(ctx, l.path("satchel"), slices.Concat(seeding, flags)...)); err != nil {
		return nil, err
	}
	d.seeding = time.Since(started)
	if w.players*w.items <= itemsThatFitTheCache {
		if err := warm(ctx, d.db.Collection("inventories")); err != nil {
			return nil, err
		}
	}
	token, err := command(ctx, l.path("satchel"), "token", "--role", string(auth.Server), "--data-dir", l.Dir).Output()
	if err != nil {
		return nil, err
	}
	url, process, err := l.serveSatchel(ctx, append(flags, "--watch")...)
	d.process, d.Population = process, population(url, strings.TrimSpace(string(token)), w)
	return d, err
}

// serveSatchel returns a new server's GraphQL endpoint once it is ready.
func (l *lab) serveSatchel(ctx context.Context, flags ...string) (url string, process *os.Process, err error) {
	address, process, err := l.serve(ctx, func(port string) *exec.Cmd {
		return command(ctx, l.path("satchel"), append([]string{"--listen", "127.0.0.1:" + port}, flags...)...)
	})
	if err != nil {
		return "", nil, err
	}
	return "http://" + address + "/graphql", process, until(ctx, "Satchel is ready", func() (bool, error) {
		status, _, err := fasthttp.Get(nil, "http://"+address+"/readyz")
		return status == fasthttp.StatusOK, err
	})
}

const itemsThatFitTheCache = 15_000_000

// warm reads a collection into MongoDB's cache, where data kept from an earlier run is not.
func warm(ctx context.Context, collection *mongo.Collection) error {
	_, err := collection.CountDocuments(ctx, bson.M{"n": -1})
	return err
}

func population(url, token string, w world) *bench.Population {
	p := &bench.Population{Server: bench.Server{URL: url, Token: token}, Prefix: seed.Prefix, Players: w.players, Items: w.items}
	for n := range w.prototypes {
		p.PrototypeIDs = append(p.PrototypeIDs, "item"+strconv.Itoa(n))
	}
	return p
}

func writeCatalog(folder string, w world) error {
	categories := []string{"weapon", "armor", "trinket", "material"}
	table := []byte("id,name,price,category,attack\n")
	for n := range w.prototypes {
		table = fmt.Appendf(table, "item%d,Item number %d,%d,%s,%d\n", n, n, n, categories[n%len(categories)], n*7%200)
	}
	settings := fmt.Appendf(nil, "containers: [{id: bag, capacity: %d}]\n", w.items+900)
	return errors.Join(os.MkdirAll(folder, 0o700),
		os.WriteFile(filepath.Join(folder, "items.csv"), table, 0o600),
		os.WriteFile(filepath.Join(folder, "catalog.yaml"), settings, 0o600))
}

func playerID(number int) string { return seed.Prefix + strconv.Itoa(number) }

// storedTotals counts in MongoDB itself, so that it trusts none of Satchel's counters.
func (d *deployment) storedTotals(ctx context.Context) (bench.Totals, error) {
	var totals []bench.Totals
	cursor, err := d.db.Collection("inventories").Aggregate(ctx, bson.A{bson.M{"$group": bson.M{
		"_id": nil, "items": bson.M{"$sum": bson.M{"$size": "$i"}}, "versions": bson.M{"$sum": "$v"},
	}}})
	if err == nil {
		err = cursor.All(ctx, &totals)
	}
	if err != nil {
		return bench.Totals{}, err
	}
	return totals[0], nil
}
