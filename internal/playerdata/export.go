// Package playerdata writes out all that is kept about one player.
package playerdata

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"io"
	"iter"
	"slices"
	"time"

	"satchel/inventory"
	"satchel/store"
)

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
		ref := inventory.Ref{Player: id, Container: container}
		if e.err == nil {
			e.ok(db.Contents(ctx, ref, func(state *inventory.State, items iter.Seq2[*inventory.Item, error]) {
				e.inventory(ctx, ref, state, items)
			}))
		}
	}
	e.write(jsontext.EndArray, "trades", jsontext.BeginArray)
	e.ok(db.EachTrade(ctx, id, func(trade *inventory.Trade) error {
		e.write(showTrade(trade))
		return e.err
	}))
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

func (e *exporter) inventory(
	ctx context.Context, ref inventory.Ref, state *inventory.State, items iter.Seq2[*inventory.Item, error],
) {
	history, err := e.db.History(ctx, ref, store.HistoryQuery{Through: state.Version, OldestFirst: true})
	if !e.ok(err) {
		return
	}
	counters := object{}
	for name, counter := range state.Counters {
		counters[name] = showCounter(counter)
	}
	e.write(jsontext.BeginObject, "container", ref.Container, "version", state.Version, "extraCapacity", state.ExtraCapacity,
		"balances", state.Balances, "counters", counters, "items", jsontext.BeginArray)
	for item, err := range items {
		if !e.ok(err) {
			return
		}
		e.write(showItem(item))
	}
	e.write(jsontext.EndArray, "history", jsontext.BeginArray)
	for change, err := range history.Changes(ctx) {
		if !e.ok(err) {
			return
		}
		e.write(showChange(change))
	}
	e.write(jsontext.EndArray, jsontext.EndObject)
}
