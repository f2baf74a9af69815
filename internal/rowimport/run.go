package rowimport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"satchel/internal/attr"
	"satchel/internal/fault"
	"satchel/inventory"
	"satchel/prototypes"
	"satchel/store"
)

const (
	// Rows are gathered by inventory up to these bounds, so that their order matters little.
	gatheredRows  = 100_000
	gatheredBytes = 32 << 20

	rowsPerRequest  = 200
	playersInFlight = 64
	// attempts bounds the sendings of a request that times out. Rows' marks make each one safe.
	attempts = 3
)

// Config says where rows go.
type Config struct {
	Store   *store.Store
	Catalog *prototypes.Catalog
	Actor   inventory.Actor
	// IncludeErased imports the rows of players who have been erased.
	IncludeErased bool
	// Bad is told of each row that is left out, and Progress of rows as they are dealt with, one call at a time.
	Bad      func(row int, reason error)
	Progress func(rows int)
}

// Summary counts what became of the rows.
type Summary struct{ Imported, AlreadyThere, Bad int }

type importer struct {
	Config
	mu      sync.Mutex
	summary Summary
}

// Import brings in the good rows that are not in yet. After an error it can be called again.
func (f *File) Import(ctx context.Context, config Config) (Summary, error) {
	m := &importer{Config: config}
	byPlayer, rows, bytes := map[string][]*Row{}, 0, 0
	err := f.Check(ctx, config.Catalog, func(row *Row, bad error) error {
		if bad != nil {
			m.settle(bad, row)
			return nil
		}
		byPlayer[row.Ref.Player] = append(byPlayer[row.Ref.Player], row)
		if rows, bytes = rows+1, bytes+attr.Size(row.Attributes); rows < gatheredRows && bytes < gatheredBytes {
			return nil
		}
		defer clear(byPlayer)
		rows, bytes = 0, 0
		return m.importPlayers(ctx, byPlayer)
	})
	if err == nil {
		err = m.importPlayers(ctx, byPlayer)
	}
	return m.summary, err
}

// settle records the outcome of some rows.
func (m *importer) settle(refusal error, rows ...*Row) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, row := range rows {
		switch {
		case refusal == nil:
			m.summary.Imported++
		case errors.Is(refusal, inventory.ErrImported):
			m.summary.AlreadyThere++
		default:
			m.summary.Bad++
			m.Bad(row.Number, refusal)
		}
	}
	m.Progress(len(rows))
}

func (m *importer) importPlayers(ctx context.Context, byPlayer map[string][]*Row) error {
	players, ctx := errgroup.WithContext(ctx)
	players.SetLimit(playersInFlight)
	for id, rows := range byPlayer {
		players.Go(func() error { return m.importPlayer(ctx, id, rows) })
	}
	return players.Wait()
}

func (m *importer) importPlayer(ctx context.Context, id string, rows []*Row) error {
	// The player is read first, or an erasure between the two reads would be missed.
	player, err := m.Store.Player(ctx, id, store.PlayerFields{})
	if err != nil {
		return err
	}
	if !m.IncludeErased {
		// Every erasure leaves its version in the mailbox.
		mailbox, err := m.Store.History(ctx, inventory.Ref{Player: id}.Mailbox(), store.HistoryQuery{})
		if err != nil {
			return err
		}
		if mailbox.ErasedAt > 0 {
			m.settle(errErased(id), rows...)
			return nil
		}
	}
	if player == nil {
		err = m.Store.CreatePlayer(ctx, id, nil)
	}
	slices.SortStableFunc(rows, func(a, b *Row) int { return cmp.Compare(a.Ref.Container, b.Ref.Container) })
	for err == nil && len(rows) > 0 {
		count := 1
		for count < min(len(rows), rowsPerRequest) && rows[count].Ref == rows[0].Ref {
			count++
		}
		err, rows = m.send(ctx, rows[:count]), rows[count:]
	}
	return err
}

// errErased keeps a second run from undoing an erasure, and from making again what the player gave away.
func errErased(id string) error {
	return fmt.Errorf("the player %q was erased, and with that the record of which rows are in; "+
		"remove the row, or give --include-erased", id)
}

// send applies rows of one inventory together, and narrows a refusal down to the rows that cause it.
func (m *importer) send(ctx context.Context, rows []*Row) (err error) {
	if len(rows) == 0 {
		return nil
	}
	for range attempts {
		_, err = m.Store.Apply(ctx, requestFor(m.Catalog, m.Actor, rows...))
		if fault.CodeOf(err) != fault.Unavailable || ctx.Err() != nil {
			break
		}
	}
	switch code := fault.CodeOf(err); {
	case code == fault.Unavailable || code == fault.Internal:
		return err
	case err == nil || len(rows) == 1:
		m.settle(err, rows...)
		return nil
	}
	if rows, err = m.withoutRefused(ctx, rows); err != nil {
		return err
	}
	// What is left may be too much for one change.
	if err := m.send(ctx, rows[:len(rows)/2]); err != nil {
		return err
	}
	return m.send(ctx, rows[len(rows)/2:])
}

// withoutRefused settles, with one reading, the rows that would be refused even alone.
func (m *importer) withoutRefused(ctx context.Context, rows []*Row) (rest []*Row, err error) {
	requests := make([]*inventory.Request, len(rows))
	for i, row := range rows {
		requests[i] = requestFor(m.Catalog, m.Actor, row)
	}
	refusals, err := m.Store.Preview(ctx, requests)
	for i, refusal := range refusals {
		if refusal == nil {
			rest = append(rest, rows[i])
		} else {
			m.settle(refusal, rows[i])
		}
	}
	return rest, err
}
