package main

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"satchel/internal/bench"
)

// The small data set. The large one has largeScale times as much of each.
const (
	surveyPlayers    = 1000
	surveyPrototypes = 1000
	// surveyRules is the number of recipes, and of entries in a loot table.
	surveyRules = 100
	// measuredItems and measuredChanges are player0's.
	measuredItems, measuredChanges = 500, 500
	csvRows                        = 10_000

	largeScale = 10
)

type everythingCommand struct{}

func (everythingCommand) Run(ctx context.Context, l *lab) error {
	help, err := command(ctx, l.path("satchel"), "--help").Output()
	if err != nil {
		return err
	}
	if missing := append(untimedFields(), untimedCommands(string(help))...); len(missing) > 0 {
		return fmt.Errorf("nothing times %s", strings.Join(missing, ", "))
	}
	small, large := newSurvey(l, 1), newSurvey(l, largeScale)
	for _, s := range []*survey{small, large} {
		if err := s.run(ctx); err != nil {
			return err
		}
	}
	var rows [][]string
	for _, name := range small.names {
		a, b := small.median(name), large.median(name)
		rows = append(rows, []string{name, fmt.Sprintf("%.1f", a), fmt.Sprintf("%.1f", b), fmt.Sprintf("%.1f", b/a)})
	}
	printTable([]string{"What", "Small, ms", "Large, ms", "Ratio"}, rows)
	return nil
}

// survey times everything on one data set.
type survey struct {
	*lab
	scale int
	// name is that of its database, and of its folder.
	name string
	// values are what <names> in calls and commands stand for.
	values map[string]string
	names  []string
	times  map[string][]time.Duration
}

func newSurvey(l *lab, scale int) *survey {
	s := &survey{lab: l, scale: scale, name: "everything_" + strconv.Itoa(scale), times: map[string][]time.Duration{}}
	s.values = map[string]string{
		"<database>": s.name,
		"<players>":  strconv.Itoa(surveyPlayers * scale),
		"<items>":    strconv.Itoa(measuredItems * scale),
		"<halfway>":  strconv.Itoa(measuredItems * scale / 2),
		"<lately>":   strconv.Itoa(measuredChanges * scale * 4 / 5),
	}
	return s
}

func (s *survey) file(name string) string { return filepath.Join(s.path(s.name), name) }

func (s *survey) fill(text string) string {
	return placeholder.ReplaceAllStringFunc(text, func(name string) string { return s.values[name] })
}

// time adds one sample to a row, unless it has no name.
func (s *survey) time(name string, work func() error) error {
	started := time.Now()
	if err := work(); err != nil {
		return fmt.Errorf("%s: %w", cmp.Or(name, "setting up"), err)
	}
	if name != "" {
		if s.times[name] == nil {
			s.names = append(s.names, name)
		}
		s.times[name] = append(s.times[name], time.Since(started))
	}
	return nil
}

func (s *survey) median(name string) float64 {
	slices.Sort(s.times[name])
	return bench.Percentile(s.times[name], 50)
}

func (s *survey) run(ctx context.Context) error {
	note("timing everything on %s players", s.values["<players>"])
	for _, stage := range []func() error{
		func() error { return s.prepare(ctx) },
		func() error { return s.timeCommands(ctx, commandsBefore) },
		func() error { return s.serving(ctx, "from the database", s.timeAPI) },
		func() error { return s.timeCommands(ctx, commandsAfter) },
		func() error {
			return s.serving(ctx, "from catalog files", s.timeSave, "--catalog", s.file("plain"), "--watch")
		},
		func() error {
			return s.serving(ctx, "a new demo, with its mongod", nil, "--demo", "--data-dir", s.file("demo"))
		},
	} {
		if err := stage(); err != nil {
			return err
		}
	}
	return nil
}

// serving times a server from its start until it is ready, and stops it after some work, if there is any.
func (s *survey) serving(ctx context.Context, how string, work func(context.Context, bench.Server) error, flags ...string) error {
	server := bench.Server{Token: s.values["<token>"]}
	var process *os.Process
	err := s.time("`satchel serve` until ready: "+how, func() (err error) {
		server.URL, process, err = s.serveSatchel(ctx, append([]string{"--data-dir", s.Dir, "--database", s.name}, flags...)...)
		return err
	})
	if err != nil {
		return err
	}
	if work != nil {
		err = work(ctx, server)
	}
	return errors.Join(err, process.Signal(syscall.SIGTERM))
}

func (s *survey) timeSave(ctx context.Context, server bench.Server) error {
	client := server.Connect()
	defer client.Close()
	if err := s.repeat(ctx, s.inTurn(client, reload)); err != nil {
		return err
	}
	return s.time("A saved catalog file until it is live", func() error { return goLive(ctx, server, s.file("plain"), s.settings()) })
}

// prepare removes what an earlier run left, and writes a plain catalog, one with an economy, and rows to import.
func (s *survey) prepare(ctx context.Context) error {
	w := world{surveyPlayers * s.scale, measuredItems * s.scale, surveyPrototypes * s.scale}
	rows := []byte("id,player,prototype,power\n")
	for n := range csvRows * s.scale {
		rows = fmt.Appendf(rows, "row%d,imported%d,item%d,%d\n", n, n%w.players, n*7%w.prototypes, n%500)
	}
	err := cmp.Or(s.mongo.Database(s.name).Drop(ctx), s.mongo.Database(s.name+"_copy").Drop(ctx), os.RemoveAll(s.file("")),
		writeCatalog(s.file("plain"), w), writeCatalog(s.file("full"), w), writeEconomy(s.file("full"), s.settings()),
		os.WriteFile(s.file("rows.csv"), rows, 0o600))
	table, readErr := os.ReadFile(s.file("full/items.csv"))
	s.values["<table>"] = base64.StdEncoding.EncodeToString(table)
	s.values["<economy>"] = base64.StdEncoding.EncodeToString([]byte(economyItems))
	return cmp.Or(err, readErr)
}

// settings are the economy's, and a shop, recipes and a loot table that grow with the catalog.
func (s *survey) settings() string {
	var recipes, entries []byte
	for n := range surveyRules * s.scale {
		recipes = fmt.Appendf(recipes, "{id: recipe%d, consumes: {items: {item%d: 1}}, produces: {items: {item%[1]d: 1}}}, ", n, n+1)
		entries = fmt.Appendf(entries, "{item: item%d, weight: %[1]d}, ", n+1)
	}
	return strings.NewReplacer(
		"shops: [", "shops: [{id: market, currency: gold, stock: {categories: [weapon]}, buyBackPercent: 50}, ",
		"recipes: [", "recipes: ["+string(recipes),
		"bundles: [", "bundles: [{item: item0, table: hoard}, ",
		"lootTables:\n", "lootTables:\n  - {id: hoard, rolls: 3, entries: ["+string(entries)+"]}\n",
	).Replace(economySettings)
}
