package main

import (
	"cmp"
	"context"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"

	"satchel/internal/bench"
)

type scaleCommand struct {
	Size int `default:"1000000" help:"The number of players, and of rounds."`
}

func (s *scaleCommand) Run(ctx context.Context, l *lab) error {
	w := world{s.Size, bench.StandardItems, standardPrototypes}
	// Seeding is timed, so it must not be a resume.
	if err := l.mongo.Database(w.name()).Drop(ctx); err != nil {
		return err
	}
	d, err := l.satchel(ctx, w)
	if err != nil {
		return err
	}
	before, err := d.storedTotals(ctx)
	if err != nil {
		return err
	}
	note("seeded in %s; running %d rounds", d.seeding, s.Size)
	result, err := d.Measure(ctx, bench.Workloads["churn"], bench.Load{Clients: 10, Rounds: s.Size})
	if err != nil {
		return err
	}
	after, err := d.storedTotals(ctx)
	if want := d.AfterChurn(before); err == nil && (after != want || result.Errors > 0) {
		err = fmt.Errorf("%d errors (%s); the documents hold %+v and should hold %+v", result.Errors, result.FirstError, after, want)
	}
	if err := cmp.Or(err, l.settle(ctx)); err != nil {
		return err
	}
	var server struct{ PID int }
	var whole, inventories storageStats
	if err := cmp.Or(
		d.db.RunCommand(ctx, bson.M{"serverStatus": 1}).Decode(&server),
		d.db.RunCommand(ctx, bson.M{"dbStats": 1}).Decode(&whole),
		d.db.RunCommand(ctx, bson.M{"collStats": "inventories"}).Decode(&inventories),
	); err != nil {
		return err
	}
	printTable([]string{"Measure", "Result"}, [][]string{
		{"Seeding", fmt.Sprintf("%.0f s, in %s", d.seeding.Seconds(), megabytes(d.seedingBytes))},
		{"Churn", fmt.Sprintf("%d rounds in %.0f s, %.0f a second, p99 %.1f ms, no errors", result.Rounds, result.Seconds, result.PerSecond, result.P99)},
		{"Items before and after, counted in the arrays", fmt.Sprintf("%d and %d, as the receipts add up", before.Items, after.Items)},
		{"Satchel's peak memory", megabytes(peakMemory(d.process.Pid))},
		{"mongod's peak memory", megabytes(peakMemory(server.PID))},
		{"The index of inventories", megabytes(inventories.TotalIndexSize)},
		{"The database on disk", megabytes(int64(whole.TotalSize))},
	})
	return l.historyOnDisk(ctx)
}

type storageStats struct {
	TotalSize      float64 `bson:"totalSize"`
	TotalIndexSize int64   `bson:"totalIndexSize"`
}

// historyOnDisk needs a world of its own: at one change a player, history never leaves the inventories.
func (l *lab) historyOnDisk(ctx context.Context) error {
	const changes = 100_000
	w := world{1000, bench.StandardItems, standardPrototypes}
	d, err := l.satchel(ctx, w)
	if err != nil {
		return err
	}
	if _, err := d.Measure(ctx, bench.Workloads["churn"], bench.Load{Clients: 128, Rounds: changes}); err != nil {
		return err
	}
	var history storageStats
	var archived []struct{ Entries int64 }
	cursor, err := d.db.Collection("inventories").Aggregate(ctx, bson.A{bson.M{"$group": bson.M{"_id": nil, "entries": bson.M{"$sum": "$f"}}}})
	if err != nil {
		return err
	}
	if err := cmp.Or(cursor.All(ctx, &archived), l.settle(ctx), d.db.RunCommand(ctx, bson.M{"collStats": "history"}).Decode(&history)); err != nil {
		return err
	}
	fmt.Printf("| History on disk, with its index | %.0f bytes a change, over %d |\n", history.TotalSize/float64(archived[0].Entries), archived[0].Entries)
	return nil
}
