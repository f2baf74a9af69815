// Package playerdata writes out all that is kept about one player.
package playerdata

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"satchel/inventory"
	"satchel/store"
)

const tradesPerRead = 100

// Export streams a player's profile, every container with its history, and trades, as one JSON
// object. It holds one inventory in memory at a time. It returns PLAYER_NOT_FOUND for an unknown player.
func Export(ctx context.Context, db *store.Store, id string, to io.Writer, options ...jsontext.Options) error {
	if err := inventory.CheckID("the player id", id); err != nil {
		return err
	}
	player, err := db.Player(ctx, id, store.PlayerFields{CreatedAt: true, AllAttributes: true})
	if err != nil {
		return err
	}
	if player == nil {
		return inventory.ErrNoPlayer(id)
	}
	containers, err := db.Containers(ctx, id)
	slices.Sort(containers)
	e := &exporter{db: db, out: jsontext.NewEncoder(to, options...), err: err}
	e.write(jsontext.BeginObject, "id", id, "createdAt", player.CreatedAt.UTC(), "exportedAt", time.Now().UTC(),
		"attributes", player.Attributes, "inventories", jsontext.BeginArray)
	for _, container := range containers {
		e.inventory(ctx, inventory.Ref{Player: id, Container: container})
	}
	e.write(jsontext.EndArray, "trades", jsontext.BeginArray)
	e.trades(ctx, id)
	e.write(jsontext.EndArray, jsontext.EndObject)
	return e.err
}

// exporter writes nothing after its first error.
type exporter struct {
	db  *store.Store
	out *jsontext.Encoder
	err error
}

// ok keeps the first error, and reports whether there has been none.
func (e *exporter) ok(err error) bool {
	if e.err == nil {
		e.err = err
	}
	return e.err == nil
}

// write takes brackets, names and values.
func (e *exporter) write(parts ...any) {
	for _, part := range parts {
		if token, is := part.(jsontext.Token); is && e.err == nil {
			e.err = e.out.WriteToken(token)
		} else if e.err == nil {
			e.err = json.MarshalEncode(e.out, part, json.Deterministic(true))
		}
	}
}

func (e *exporter) inventory(ctx context.Context, ref inventory.Ref) {
	state, err := e.db.Contents(ctx, ref)
	if !e.ok(err) || state == nil {
		return
	}
	history, err := e.db.History(ctx, ref, store.HistoryQuery{Through: state.Version, OldestFirst: true})
	if !e.ok(err) {
		return
	}
	counters := object{}
	for name, counter := range state.Counters {
		counters[name] = showCounter(counter)
	}
	e.write(jsontext.BeginObject, "container", ref.Container, "version", state.Version, "extraCapacity", state.ExtraCapacity,
		"balances", state.Balances, "counters", counters, "items", each(state.Items, showItem), "history", jsontext.BeginArray)
	for change, err := range history.Changes(ctx) {
		if !e.ok(err) {
			return
		}
		e.write(showChange(change))
	}
	e.write(jsontext.EndArray, jsontext.EndObject)
}

func (e *exporter) trades(ctx context.Context, id string) {
	for query := (store.TradeQuery{Player: id, Limit: tradesPerRead}); ; {
		trades, err := e.db.Trades(ctx, query)
		if !e.ok(err) || len(trades) == 0 {
			return
		}
		for _, trade := range trades {
			e.write(showTrade(trade))
			query.After = store.Place{ID: trade.ID, CreatedAt: trade.CreatedAt}
		}
	}
}
